//! Finding spammers by their behaviour, in a simulated crowd or in a real log.

mod simulated;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use simulated::simulate;

use super::metrics::Metrics;
use crate::records::Names;
use crate::records::activity::History;
use crate::spam::{Elm, FeatureSet, roc_curve};
use crate::statistics::{Tally, auc};
use simulated::SimulatedDay;

/// The score above which a worker is flagged, unless the user chooses another.
pub(crate) const DEFAULT_THRESHOLD: f64 = 0.5;

/// The ELM's judgement of a crowd.
#[derive(Debug, Clone)]
pub(crate) struct Detection {
    pub workers: Arc<Names>,
    /// From 0 to 1 for each worker, by a model that did not train on them.
    pub scores: Vec<f64>,
    /// Whether each worker is a spammer, where that is known.
    pub labels: Vec<Option<bool>>,
    pub threshold: f64,
    pub features: FeatureSet,
    pub elm: Elm,
    /// The workers whom the model learnt from.
    pub training: Scored,
    /// Those of `workers` who have a label.
    pub unseen: Scored,
    source: SimulatedDay,
}

/// The scores of workers whose kind is known.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Scored {
    pub scores: Vec<f64>,
    pub spammer: Vec<bool>,
}

impl Scored {
    pub fn tally(&self, threshold: f64) -> Tally {
        Tally::of(
            self.scores.iter().map(|&score| score > threshold).zip(self.spammer.iter().copied()),
        )
    }

    pub fn auc(&self) -> Option<f64> {
        auc(&self.scores, &self.spammer)
    }

    pub fn roc(&self) -> Vec<(f64, f64)> {
        roc_curve(&self.scores, &self.spammer)
    }
}

impl Detection {
    pub fn is_flagged(&self, worker: usize) -> bool {
        self.scores[worker] > self.threshold
    }

    pub fn flags(&self) -> Vec<bool> {
        (0..self.scores.len()).map(|worker| self.is_flagged(worker)).collect()
    }

    pub fn history(&self, worker: usize) -> Cow<'_, History> {
        Cow::Owned(self.source.history(worker))
    }

    pub fn metrics(&self) -> Metrics {
        Self::metrics_of(Some(self))
    }

    /// With no detection, the same names in the same order, all missing.
    pub fn metrics_of(detection: Option<&Self>) -> Metrics {
        let judged = detection.filter(|detection| !detection.unseen.scores.is_empty());
        let tally = judged.map(|detection| detection.unseen.tally(detection.threshold));
        let mut metrics = Metrics::default();
        metrics.set("elm_tp", tally.map(|tally| tally.true_positives));
        metrics.set("elm_fp", tally.map(|tally| tally.false_positives));
        metrics.set("elm_fn", tally.map(|tally| tally.false_negatives));
        metrics.set("elm_tn", tally.map(|tally| tally.true_negatives));
        metrics.set("elm_f1", tally.and_then(|tally| tally.f1()));
        metrics.set("elm_auc", judged.and_then(|detection| detection.unseen.auc()));
        metrics.set(
            "elm_flagged",
            detection.map(|detection| detection.flags().into_iter().filter(|&flag| flag).count()),
        );
        metrics.set("elm_lambda", detection.map(|detection| detection.elm.lambda));
        metrics
    }
}
