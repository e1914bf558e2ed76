//! `[em]`: how answers become labels.

use crate::aggregate::{self, MOST_ITERATIONS, MOST_SMOOTHING, Method};
use crate::scenario::field::{choice, integer, number, section};
use crate::scenario::{Choice, Settings};

section! {
    /// How answers become labels.
    EmSection in "em" {
        /// The model of how workers answer.
        method: Method = choice::<Method>().or("dawid-skene");
        /// Imaginary answers added to each worker. 0 is maximum likelihood.
        smoothing: f64 = number(0.0, MOST_SMOOTHING, 0.25).or("1");
        /// The change that is small enough to stop. 0 runs to the cap.
        tolerance: Option<f64> = number(0.0, 1.0, 1e-6).optional("usual", "1e-6");
        /// The cap on iterations. Each method has its usual one.
        max_iterations: Option<usize> = integer(0, MOST_ITERATIONS, 10).optional("usual", "200");
    }
}

impl Choice for Method {
    fn options() -> Vec<(&'static str, Self)> {
        Self::ALL.iter().map(|&method| (method.name(), method)).collect()
    }
}

impl Settings {
    pub fn aggregate_settings(&self) -> aggregate::Settings {
        let EmSection { method, smoothing, tolerance, max_iterations } = self.em;
        let seed = self.general.seed;
        aggregate::Settings { method, smoothing, tolerance, max_iterations, seed, positive: None }
    }
}
