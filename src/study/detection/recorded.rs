//! The ELM on real activity.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Detection, Scored, Source};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::activity::{ActivityOptions, read_activity, read_spammer_labels};
use crate::files::model::read_model;
use crate::files::table::{ReadOptions, Table};
use crate::progress::Progress;
use crate::records::activity::Activity;
use crate::scenario::Scenario;
use crate::spam::{Elm, ElmParams, FeatureSet, Features, Model, Signal, cross_validate};
use crate::text::counted;

/// A fold's training workers need one of each kind, and its held-out workers another.
const FEWEST_OF_A_KIND: usize = 2;
/// With fewer of a kind than this, the cross-validated figures are rough.
const FEW_OF_A_KIND: usize = 10;
pub(crate) const DEFAULT_FOLDS: usize = 5;

/// What to detect spammers in, and how.
#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub activity: PathBuf,
    pub table: ReadOptions,
    pub columns: ActivityOptions,
    /// Known spammers: to train on, or with `model` only to score it.
    pub labels: Option<PathBuf>,
    pub label_column: Option<String>,
    pub model: Option<PathBuf>,
    /// `None` takes the saved model's, or else the default.
    pub features: Option<FeatureSet>,
    pub params: ElmParams,
    pub folds: usize,
    pub threshold: f64,
}

/// The detection on the activity that a scenario's `[elm]` names, if it names any.
pub(crate) fn recorded(scenario: &Scenario, progress: &Progress) -> Result<Option<Detection>> {
    let (settings, resolve) =
        (scenario.settings(), |path: &String| scenario.origin().resolve(path));
    let section = &settings.elm;
    let Some(activity) = section.activity.as_ref().map(resolve) else { return Ok(None) };
    let request = Request {
        activity,
        table: ReadOptions::default(),
        columns: ActivityOptions { date_order: section.date_order, ..ActivityOptions::default() },
        labels: section.labels.as_ref().map(resolve),
        label_column: None,
        model: section.model.as_ref().map(resolve),
        features: section.model.is_none().then_some(section.features),
        params: section.params(settings.general.seed),
        folds: DEFAULT_FOLDS,
        threshold: section.threshold,
    };
    request.run(progress).map(Some).map_err(|error| scenario.with_keys_for_flags("elm", error))
}

impl Request {
    pub fn inputs(&self) -> Vec<&PathBuf> {
        [&self.activity].into_iter().chain(&self.labels).chain(&self.model).collect()
    }

    pub fn run(&self, progress: &Progress) -> Result<Detection> {
        let saved = self.model.as_deref().map(read_model).transpose()?;
        let mut remarks = Remarks::default();
        let table = Table::open(&self.activity, &self.table, progress)?;
        let activity = read_activity(&table, &self.columns, &mut remarks, progress)?;
        drop(table);
        let labels = self.read_labels(&activity, &mut remarks, progress)?;
        let signals = Signal::found_in(&activity);
        if !signals.contains(&Signal::Durations) {
            let file = self.activity.display();
            remarks.warnings.push(format!(
                "{file}: no task has both a start and an end, so the ELM cannot see haste"
            ));
        }
        if let Some((model, path)) = saved.as_ref().zip(self.model.as_ref()) {
            self.check_fit(model, &signals, &mut remarks).map_err(|error| error.in_file(path))?;
        }
        let set = saved.as_ref().map(|model| model.features).or(self.features).unwrap_or_default();
        if set != FeatureSet::Summary && !activity.has_clock {
            return Err(Error::new(format!(
                "the `{}` features need times of day, and it has only durations",
                set.name()
            ))
            .with_remedy("use the summary features")
            .in_file(&self.activity));
        }
        let features =
            Features::of(set, labels.len(), |worker| &activity.histories[worker], progress)?;

        let (known, spammer): (Vec<_>, Vec<_>) = labels
            .iter()
            .enumerate()
            .filter_map(|(worker, label)| Some((worker, (*label)?)))
            .unzip();
        let of_known = |scores: &[f64]| Scored {
            scores: known.iter().map(|&worker| scores[worker]).collect(),
            spammer: spammer.clone(),
        };
        let (model, scores, training) = match saved {
            Some(model) => {
                let scores = model.elm.score(&features);
                (model, scores, Scored::default())
            }
            None => {
                let (folds, examples) =
                    (self.folds(&spammer, &mut remarks)?, features.select(&known));
                let elm = Elm::train(&examples, &spammer, &self.params, progress)?;
                let mut scores = elm.score(&features);
                let training = of_known(&scores);
                let out_of_fold =
                    cross_validate(&examples, &spammer, folds, &self.params, progress)?;
                known.iter().zip(out_of_fold).for_each(|(&worker, score)| scores[worker] = score);
                (Model { features: set, signals, elm }, scores, training)
            }
        };
        Ok(Detection {
            workers: activity.workers.clone(),
            unseen: of_known(&scores),
            scores,
            labels,
            threshold: self.threshold,
            model,
            training,
            remarks,
            source: Source::Recorded(Arc::new(activity)),
        })
    }

    fn read_labels(
        &self,
        activity: &Activity,
        remarks: &mut Remarks,
        progress: &Progress,
    ) -> Result<Vec<Option<bool>>> {
        let Some(path) = &self.labels else { return Ok(vec![None; activity.workers.len()]) };
        let table = Table::open_companion(path, self.table.encoding.as_deref(), progress)?;
        let worker_column = self.columns.worker_column.as_deref();
        read_spammer_labels(
            table,
            worker_column,
            self.label_column.as_deref(),
            &activity.workers,
            remarks,
        )
    }

    /// As many folds as were asked for, unless the rarer kind cannot fill them.
    fn folds(&self, spammer: &[bool], remarks: &mut Remarks) -> Result<usize> {
        let spammers = spammer.iter().filter(|&&spammer| spammer).count();
        let rarer = spammers.min(spammer.len() - spammers);
        let mix = format!(
            "{} and {}",
            counted(spammers, "spammer"),
            counted(spammer.len() - spammers, "honest worker")
        );
        if rarer < FEWEST_OF_A_KIND {
            let problem = if rarer == 0 {
                "its labels are of one class only"
            } else {
                "it has too few labels to learn from"
            };
            return Err(Error::new(format!("{problem}: {mix}"))
                .with_remedy(format!("label at least {FEWEST_OF_A_KIND} of each kind, 1 for a spammer and 0 for an honest worker"))
                .in_file(self.labels.as_ref().unwrap_or(&self.activity)));
        }
        let folds = self.folds.min(rarer);
        remarks.notes.push(format!("trained on {mix}, each scored out of fold ({folds} folds)"));
        if rarer < FEW_OF_A_KIND {
            remarks.warnings.push(format!(
                "with only {rarer} workers of one kind, the model and its figures are rough"
            ));
        }
        Ok(folds)
    }

    /// Whether a saved model suits the features that were asked for and what the activity records.
    fn check_fit(&self, model: &Model, signals: &[Signal], remarks: &mut Remarks) -> Result<()> {
        if let Some(asked) = self.features.filter(|&asked| asked != model.features) {
            let (made, asked) = (model.features.name(), asked.name());
            return Err(Error::new(format!(
                "this model was made from the `{made}` features, not `{asked}`"
            ))
            .with_remedy("leave out --features, or train another model"));
        }
        let only_in = |these: &[Signal], those: &[Signal]| -> Vec<_> {
            these.iter().copied().filter(|signal| !those.contains(signal)).collect()
        };
        let in_words = |signals: &[Signal]| {
            signals.iter().map(|signal| signal.in_words()).collect::<Vec<_>>().join(", ")
        };
        let (lacking, extra) = (only_in(&model.signals, signals), only_in(signals, &model.signals));
        // A small batch may hold no decline by chance. Anything else is another kind of log.
        if lacking.iter().any(|&signal| signal != Signal::Declines) {
            return Err(Error::new(format!(
                "this model was made from other features: the activity has no {}",
                in_words(&lacking)
            ))
            .with_remedy("train a model on activity of the same kind, with --labels"));
        }
        let differing = [lacking, extra].concat();
        if !differing.is_empty() {
            let (count, names) = (counted(differing.len(), "signal"), in_words(&differing));
            remarks.warnings.push(format!(
                "this activity and the model's differ in {count} ({names}), which shifts the scores"
            ));
        }
        Ok(())
    }
}
