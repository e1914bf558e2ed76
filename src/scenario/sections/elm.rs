//! `[elm]`: the spammer detector.

use crate::error::Error;
use crate::files::table::DateOrder;
use crate::scenario::field::{Conflict, choice, integer, number, section, share};
use crate::scenario::kind::Kind;
use crate::scenario::{Choice, Scenario};
use crate::spam::{ElmParams, FeatureSet, HIDDEN_UNITS, LAMBDA_RANGE};

section! {
    /// The detector that finds spammers by their behaviour.
    ElmSection in "elm" checked by check_examples {
        /// Drop every answer of each worker that the detector flags.
        enabled: bool = Kind::Flag.or("true");
        /// Totals for the day, or hour by hour as in the paper (all, line).
        features: FeatureSet = choice::<FeatureSet>().or("summary");
        /// The number of random units in the hidden layer.
        hidden: usize = integer(1, HIDDEN_UNITS.most, 25).or("200");
        /// The ridge penalty. Unset, leave-one-out error chooses it.
        lambda: Option<f64> = number(*LAMBDA_RANGE.start(), *LAMBDA_RANGE.end(), 0.0).optional("chosen", "10");
        /// Workers who score above this are flagged.
        threshold: f64 = share().or("0.5");
        /// Real answers with times, or a log of events, in place of a simulated day.
        activity: Option<String> = Kind::Path.optional("none", "activity.csv");
        /// The known spammers in that activity, to train on.
        labels: Option<String> = Kind::Path.optional("none", "spammers.csv");
        /// A saved model for that activity. Labels then only score it.
        model: Option<String> = Kind::Path.optional("none", "elm.json");
        /// Whether the activity's dates have the day or the month first.
        date_order: Option<DateOrder> = choice::<DateOrder>().optional("found", "dmy");
    }
}

impl Choice for DateOrder {
    fn options() -> Vec<(&'static str, Self)> {
        vec![("dmy", Self::DayFirst), ("mdy", Self::MonthFirst)]
    }
}

fn check_examples(scenario: &Scenario) -> Result<(), Conflict> {
    let elm = &scenario.settings().elm;
    if elm.activity.is_some() && elm.labels.is_none() && elm.model.is_none() {
        let error = Error::new("the ELM cannot judge real activity without examples");
        return Err(error
            .with_remedy("first set elm.labels, or elm.model")
            .blaming("elm.activity"));
    }
    Ok(())
}

impl ElmSection {
    pub fn params(&self, seed: u64) -> ElmParams {
        ElmParams { hidden: self.hidden, lambda: self.lambda, seed }
    }
}

impl Choice for FeatureSet {
    fn options() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|set| (set.name(), set)).to_vec()
    }
}
