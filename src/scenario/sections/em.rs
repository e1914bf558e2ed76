//! `[em]`: how answers become labels.

use crate::aggregate::{MOST_ITERATIONS, MOST_SMOOTHING, Method};
use crate::scenario::Choice;
use crate::scenario::field::{choice, integer, number, section};
use crate::scenario::kind::Kind;

section! {
    /// How answers become labels.
    EmSection in "em" {
        /// The model of how workers answer.
        method: Method = choice::<Method>().or("auto");
        /// Imaginary answers that dawid-skene and one-coin add to each worker. 0 is maximum likelihood.
        smoothing: f64 = number(0.0, MOST_SMOOTHING, 0.25).or("1");
        /// The change that is small enough to stop. 0 runs to the cap.
        tolerance: Option<f64> = number(0.0, 1e6, 1e-6).optional("usual", "1e-6");
        /// The cap on iterations. Each method has its usual one.
        max_iterations: Option<usize> = integer(0, MOST_ITERATIONS, 10).optional("usual", "200");
        /// The label that "or" looks for. Unset, it is the last in sorted order.
        positive: Option<String> = Kind::Text.optional("last", "yes");
    }
}

impl Choice for Method {
    fn options() -> Vec<(&'static str, Self)> {
        Self::ALL.iter().map(|&method| (method.name(), method)).collect()
    }
}
