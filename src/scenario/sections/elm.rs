//! `[elm]`: the spammer detector.

use crate::error::Error;
use crate::geo::Units;
use crate::scenario::field::{Conflict, choice, integer, number, section, share};
use crate::scenario::kind::Kind;
use crate::scenario::{NamedVariants, Scenario};
use crate::spam::{ElmParams, FeatureSet, HIDDEN_UNITS, LAMBDA_RANGE};

section! {
    /// The detector that finds spammers by their behaviour.
    ElmSection in "elm" checked by check_marks {
        /// Whether the detector runs at all.
        enabled: bool = Kind::Flag.or("true");
        /// Totals for the day, or hour by hour as in the paper (all, line).
        features: FeatureSet = choice::<FeatureSet>().or("summary");
        /// The number of random units in the hidden layer.
        hidden: usize = integer(1, HIDDEN_UNITS.most, 25).or("200");
        /// The ridge penalty. Unset, leave-one-out error chooses it.
        lambda: Option<f64> = number(*LAMBDA_RANGE.start(), *LAMBDA_RANGE.end(), 0.0).optional("chosen", "10");
        /// Workers who score above this are flagged.
        threshold: f64 = share().or("0.5");
        /// A log of events or timed answers, in place of the answers' own times.
        activity: Option<String> = Kind::Path.optional("none", "activity.csv");
        /// The known spammers in that activity, to train on.
        labels: Option<String> = Kind::Path.optional("none", "spammers.csv");
        /// Workers whom you mark as spammers, beside those of labels.
        spammers: Vec<String> = Kind::Texts.optional("none", r#"["w17"]"#);
        /// Workers whom you mark as honest.
        honest: Vec<String> = Kind::Texts.optional("none", r#"["w4"]"#);
        /// Drop every answer of a flagged worker, as the paper does.
        drop: bool = Kind::Flag.or("false");
/// A saved model for that activity. Labels then only score it.
        model: Option<String> = Kind::Path.optional("none", "elm.json");
        /// The number of folds in which labelled workers are scored.
        folds: usize = integer(2, 100, 1).or("5");
        /// The activity's column of workers.
        worker_column: Option<String> = Kind::Text.optional("auto", "worker");
        /// The column that says when an answer was begun.
        start_column: Option<String> = Kind::Text.optional("auto", "start");
        /// The column that says when an answer was submitted.
        end_column: Option<String> = Kind::Text.optional("auto", "end");
        /// The column that says how long an answer took.
        seconds_column: Option<String> = Kind::Text.optional("auto", "seconds");
        /// In a log, the column that says when an event happened.
        time_column: Option<String> = Kind::Text.optional("auto", "time");
        /// In a log, the column of the kind of event.
        event_column: Option<String> = Kind::Text.optional("auto", "event");
        /// In the labels, the column that says whether a worker is a spammer.
        label_column: Option<String> = Kind::Text.optional("auto", "spammer");
        /// What a log's x and y are in.
        units: Option<Units> = choice::<Units>().optional("auto", "degrees");
    }
}

fn check_marks(scenario: &Scenario) -> Result<(), Conflict> {
    let elm = &scenario.settings().elm;
    let Some(both) = elm.honest.iter().find(|worker| elm.spammers.contains(worker)) else {
        return Ok(());
    };
    let error = Error::new(format!("`{both}` is marked both as a spammer and as honest"));
    Err(error.with_remedy("take them off one of the lists").blaming("elm.honest"))
}

impl ElmSection {
    /// Whether the user has said anything of who spams.
    pub fn has_examples(&self) -> bool {
        self.labels.is_some() || self.model.is_some() || self.spammers.len() + self.honest.len() > 0
    }

    pub fn params(&self, seed: u64) -> ElmParams {
        ElmParams { hidden: self.hidden, lambda: self.lambda, seed }
    }
}

impl NamedVariants for FeatureSet {}
