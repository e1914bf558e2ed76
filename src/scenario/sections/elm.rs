//! `[elm]`: the spammer detector.

use crate::scenario::Choice;
use crate::scenario::field::{choice, integer, number, section, share};
use crate::scenario::kind::Kind;
use crate::spam::{ElmParams, FeatureSet, HIDDEN_UNITS, LAMBDA_RANGE};

section! {
    /// The detector that finds spammers by their behaviour.
    ElmSection in "elm" {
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
    }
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
