//! The two measures of a privacy-preserving protocol, in bits, for any discrete results.

mod gain;
mod loss;

pub(crate) use gain::{Guesses, mutual_information};
pub(crate) use loss::{Comparison, binary_divergence};

use crate::statistics::quantile;

/// The number of shuffles behind a noise floor.
const SHUFFLES: usize = 200;

/// A plug-in estimate, with what is needed to judge it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bits {
    pub bits: f64,
    /// The middle 95% over resampled instances. It shows the spread, not the bias, so it need not
    /// hold the exact value. `None` with one instance.
    pub interval: Option<(f64, f64)>,
    /// What these sample sizes give when there is nothing to find. `None` where shuffling the
    /// samples cannot change the estimate.
    pub floor: Option<f64>,
}

/// How many resamples an interval gets when each takes `work` steps.
fn resamples(work: usize) -> usize {
    if work <= 10_000 { 1000 } else { 200 }
}

fn middle_95_percent(mut resampled: Vec<f64>) -> Option<(f64, f64)> {
    resampled.sort_unstable_by(f64::total_cmp);
    quantile(&resampled, 0.025).zip(quantile(&resampled, 0.975))
}

/// Removes the rounding error that would show an exact zero as a tiny or negative number of bits.
fn without_residue(bits: f64) -> f64 {
    if bits < 1e-12 { 0.0 } else { bits }
}

/// The choice of a window: the number of the `(loss, gain)` pair with the smallest gain among those
/// whose loss is within `tolerance`.
pub(crate) fn choose(
    candidates: impl IntoIterator<Item = (f64, f64)>,
    tolerance: f64,
) -> Option<usize> {
    let tolerable = candidates.into_iter().enumerate().filter(|(_, (loss, _))| *loss <= tolerance);
    tolerable.min_by(|(_, a), (_, b)| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_is_the_least_gain_within_the_tolerance() {
        let candidates = [(0.9, 0.1), (0.2, 0.6), (0.3, 0.4), (0.1, 0.9)];
        let chosen = [1.0, 0.3, 0.25, 0.05].map(|tolerance| choose(candidates, tolerance));
        assert_eq!(chosen, [Some(0), Some(2), Some(1), None]);
    }
}
