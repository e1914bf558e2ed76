//! `[stress]`: known spammers, added to real answers.

use crate::crowd::answering::Strategy;
use crate::crowd::stress::{Hideout, StressParams};
use crate::scenario::NamedVariants;
use crate::scenario::field::{choice, number, section};

section! {
    /// Simulated spammers who are added to real answers, to see what k costs.
    StressSection in "stress" {
        /// The share of all answers that the added spammers give.
        share: f64 = number(0.0, 0.9, 0.05).or("0");
        /// How they pick their answers.
        strategy: Strategy = choice::<Strategy>().or("mimic");
        /// Whether they submit from anywhere, from one place, or from one of their own tasks.
        origin: Hideout = choice::<Hideout>().or("roam");
        /// The error on each axis for real answers that have no recorded origin.
        gps_error_m: f64 = number(0.0, 100_000.0, 5.0).or("0");
    }
}

impl NamedVariants for Hideout {}

impl StressSection {
    /// `None` if it would change nothing.
    pub fn params(&self) -> Option<StressParams> {
        let Self { share, strategy, origin, gps_error_m } = *self;
        let params =
            StressParams { share, strategy, hideout: origin, gps_error_km: gps_error_m / 1e3 };
        (share > 0.0 || gps_error_m > 0.0).then_some(params)
    }
}
