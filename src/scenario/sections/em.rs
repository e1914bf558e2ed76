//! `[em]`: how answers become labels.

use crate::scenario::field::{number, section};

section! {
    /// How answers become labels.
    EmSection in "em" {
        /// Imaginary answers added to each worker's counts. 0 is plain maximum likelihood.
        smoothing: f64 = number(0.0, 1e6, 0.25).or("1");
    }
}
