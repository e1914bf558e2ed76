//! Finding spammers by their behaviour, in a simulated crowd or in a real log.

mod recorded;
mod simulated;
mod tables;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use recorded::{DEFAULT_FOLDS, Request, recorded};
pub(crate) use simulated::simulate;

use super::metrics::Metrics;
use crate::files::Remarks;
use crate::records::Names;
use crate::records::activity::{Activity, History};
use crate::spam::{Model, roc_curve};
use crate::statistics::{Tally, auc};
use crate::text::{counted, thousands};
use simulated::SimulatedDay;

/// Below this, the user is told not to rely on the flags.
const USEFUL_AUC: f64 = 0.65;

/// The ELM's judgement of a crowd.
#[derive(Debug, Clone)]
pub(crate) struct Detection {
    pub workers: Arc<Names>,
    /// From 0 to 1 for each worker, by a model that did not train on them.
    pub scores: Vec<f64>,
    /// Whether each worker is a spammer, where that is known.
    pub labels: Vec<Option<bool>>,
    pub threshold: f64,
    pub model: Model,
    /// The workers whom the model learnt from. Empty for a saved model.
    pub training: Scored,
    /// Those of `workers` who have a label.
    pub unseen: Scored,
    pub remarks: Remarks,
    source: Source,
}

#[derive(Debug, Clone)]
enum Source {
    Simulated(SimulatedDay),
    Recorded(Arc<Activity>),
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
    pub fn with_threshold(&self, threshold: f64) -> Self {
        Self { threshold, ..self.clone() }
    }

    pub fn is_flagged(&self, worker: usize) -> bool {
        self.scores[worker] > self.threshold
    }

    pub fn flags(&self) -> Vec<bool> {
        (0..self.scores.len()).map(|worker| self.is_flagged(worker)).collect()
    }

    pub fn history(&self, worker: usize) -> Cow<'_, History> {
        match &self.source {
            Source::Simulated(day) => Cow::Owned(day.history(worker)),
            Source::Recorded(activity) => Cow::Borrowed(&activity.histories[worker]),
        }
    }

    /// Whether each of another table's `workers` is flagged here under the same name.
    pub fn flags_for(&self, workers: &Names) -> Vec<bool> {
        workers
            .iter()
            .map(|name| self.workers.find(name).is_some_and(|at| self.is_flagged(at)))
            .collect()
    }

    /// The activity, if it is real.
    pub fn recorded_activity(&self) -> Option<&Activity> {
        match &self.source {
            Source::Simulated(_) => None,
            Source::Recorded(activity) => Some(activity),
        }
    }

    pub fn flagged_above(&self, threshold: f64) -> usize {
        self.scores.iter().filter(|&&score| score > threshold).count()
    }

    /// What flagging above `threshold` comes to, as the rest of a sentence about the ELM.
    pub fn catch(&self, threshold: f64) -> String {
        if self.unseen.scores.is_empty() {
            return format!(
                "flags {} of {}",
                thousands(self.flagged_above(threshold)),
                counted(self.scores.len(), "worker")
            );
        }
        let tally = self.unseen.tally(threshold);
        let spammers = counted(tally.true_positives + tally.false_negatives, "spammer");
        let honest = counted(tally.false_positives + tally.true_negatives, "honest worker");
        let [caught, accused] = [tally.true_positives, tally.false_positives].map(thousands);
        format!("catches {caught} of {spammers} and accuses {accused} of {honest}")
    }

    /// [`Self::catch`] as a sentence, and how far the scores can be relied on.
    pub fn summary(&self, threshold: f64) -> String {
        let ranking = match self.unseen.auc() {
            Some(auc) if auc < USEFUL_AUC => {
                format!(" At AUC {auc:.2}, behaviour says little about who spams.")
            }
            Some(auc) => format!(" AUC {auc:.2}."),
            None => String::new(),
        };
        format!("The ELM {}.{ranking}", self.catch(threshold))
    }

    /// [`Self::metrics`], for a command whose only result is this.
    pub fn full_metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        metrics.set("workers", self.scores.len());
        metrics.set("workers_labelled", self.unseen.scores.len());
        metrics.set("elm_features", self.model.features.name());
        metrics.merge(&self.metrics());
        let tally = self.unseen.tally(self.threshold);
        metrics.set("elm_precision", tally.precision());
        metrics.set("elm_recall", tally.recall());
        metrics.set("elm_training_auc", self.training.auc());
        metrics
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
            detection.map(|detection| detection.flagged_above(detection.threshold)),
        );
        metrics.set("elm_lambda", detection.map(|detection| detection.model.elm.lambda));
        metrics
    }
}
