//! The extreme learning machine: a random hidden layer, and output weights fitted in one step.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::hidden::BLOCK;
use super::ridge::Regression;
use super::{Features, HiddenLayer};
use crate::error::Result;
use crate::limits::Limit;
use crate::progress::Progress;
use crate::random::stream;

pub(crate) const HIDDEN_UNITS: Limit = Limit { things: "hidden units", most: 2_000 };

/// Below this range, rounding in HᵀH would outweigh the penalty.
pub(crate) const LAMBDA_RANGE: RangeInclusive<f64> = 1e-3..=1e6;

/// Spreads outputs between the targets −1 and 1 over scores from 0.05 to 0.95.
const SCORE_SLOPE: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ElmParams {
    pub hidden: usize,
    /// The ridge penalty. `None` chooses it by leave-one-out error.
    pub lambda: Option<f64>,
    pub seed: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Elm {
    pub layer: HiddenLayer,
    pub output_weights: Vec<f64>,
    pub lambda: f64,
}

impl Elm {
    /// Trains on one row of features for each of the labels in `spammer`.
    pub fn train(
        features: &Features,
        spammer: &[bool],
        params: &ElmParams,
        progress: &Progress,
    ) -> Result<Self> {
        HIDDEN_UNITS.check(params.hidden, "a few hundred are plenty")?;
        let layer =
            HiddenLayer::draw(features, params.hidden, &mut stream(params.seed, "hidden layer"));
        let (beta, lambda) =
            Regression::new(&layer, features, spammer).solve(params.lambda, progress)?;
        Ok(Self { layer, output_weights: beta.data.into(), lambda })
    }

    /// A score from 0 to 1 for each row. Above one half, a worker looks more like the spammers
    /// than like the others, were the two kinds equally common.
    pub fn score(&self, features: &Features) -> Vec<f64> {
        self.outputs(features).into_iter().map(to_score).collect()
    }

    /// The same model with the log-odds of every score multiplied by `slope`.
    pub fn rescaled(mut self, slope: f64) -> Self {
        self.output_weights.iter_mut().for_each(|weight| *weight *= slope);
        self
    }

    /// Whether it gives anyone another score than one half.
    pub fn has_signal(&self) -> bool {
        self.output_weights.iter().any(|&weight| weight != 0.0)
    }

    /// The regression's output for each row: it aims at −1 for honest workers and 1 for spammers.
    pub(super) fn outputs(&self, features: &Features) -> Vec<f64> {
        let output = |units: &[f32]| -> f64 {
            let terms = units.iter().zip(&self.output_weights);
            terms.map(|(&unit, weight)| f64::from(unit) * weight).sum()
        };
        let of_block = |rows| -> Vec<_> {
            self.layer
                .activate(rows)
                .as_slice()
                .chunks_exact(self.layer.units())
                .map(output)
                .collect()
        };
        features.values.par_chunks(BLOCK * features.width).flat_map_iter(of_block).collect()
    }
}

pub(super) fn to_score(output: f64) -> f64 {
    // With nothing to go by, rounding alone would put everyone on one side of a half.
    let output = if output.abs() < 1e-5 { 0.0 } else { output };
    1.0 / (1.0 + (-SCORE_SLOPE * output).exp())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::statistics::auc;

    /// Spammers fill two opposite quadrants, which no linear model can find.
    fn chequerboard(workers: usize, seed: u64) -> (Features, Vec<bool>) {
        let mut random = stream(seed, "chequerboard");
        let values: Vec<f32> = (0..2 * workers).map(|_| random.random_range(-1.0..1.0)).collect();
        let spammer = values.chunks(2).map(|point| point[0] * point[1] > 0.0).collect();
        (Features { width: 2, values }, spammer)
    }

    fn train(workers: usize) -> Elm {
        let (features, spammer) = chequerboard(workers, 1);
        let params = ElmParams { hidden: 40, lambda: None, seed: 1 };
        Elm::train(&features, &spammer, &params, &Progress::default()).unwrap()
    }

    #[test]
    fn it_learns_what_no_line_separates() {
        let (unseen, spammer) = chequerboard(500, 2);
        assert!(auc(&train(500).score(&unseen), &spammer).unwrap() > 0.97);
    }

    #[test]
    fn the_number_of_threads_changes_no_bit() {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| train(9000))
        };
        assert_eq!(on(1), on(3));
    }
}
