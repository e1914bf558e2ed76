//! One figure over several seeds, with Student's interval for its mean.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Interval, mean, standard_deviation};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Sample {
    pub runs: usize,
    pub mean: f64,
    /// Between runs. One run has none, and so no interval.
    pub deviation: Option<f64>,
}

impl Sample {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.into_iter().collect();
        // Measured from the first value, a constant has exactly its own mean and no deviation.
        let first = *values.first()?;
        let offsets: Vec<_> = values.iter().map(|value| value - first).collect();
        let mean = first + mean(offsets.iter().copied())?;
        let deviation = standard_deviation(&offsets).filter(|deviation| deviation.is_finite());
        mean.is_finite().then_some(Self { runs: values.len(), mean, deviation })
    }

    /// Half the width of Student's interval.
    pub fn margin(&self) -> Option<f64> {
        Some(student_975(self.runs - 1)? * self.deviation? / (self.runs as f64).sqrt())
    }

    pub fn low(&self) -> Option<f64> {
        Some(self.mean - self.margin()?)
    }

    pub fn high(&self) -> Option<f64> {
        Some(self.mean + self.margin()?)
    }

    pub fn interval(&self) -> Interval {
        let margin = self.margin().unwrap_or(0.0);
        Interval { estimate: self.mean, low: self.mean - margin, high: self.mean + margin }
    }
}

/// The 97.5% quantile of Student's t, which needs at least one degree of freedom.
fn student_975(freedom: usize) -> Option<f64> {
    // A summary asks for the same quantile in each of its rows, and finding one takes a search.
    static KNOWN: [OnceLock<f64>; 1024] = [const { OnceLock::new() }; 1024];
    let student = StudentsT::new(0.0, 1.0, freedom as f64).ok()?;
    let find = || student.inverse_cdf(0.975);
    Some(KNOWN.get(freedom).map_or_else(find, |known| *known.get_or_init(find)))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn quantiles_match_scipy() {
        let freedoms = [1, 2, 3, 9, 29, 40, 41, 1000, 249_999];
        let scipy = [
            12.706205, 4.302653, 3.182446, 2.262157, 2.04523, 2.021075, 2.019541, 1.962339,
            1.959973,
        ];
        for (freedom, expected) in freedoms.into_iter().zip(scipy) {
            assert!((student_975(freedom).unwrap() - expected).abs() < 2e-6, "{freedom}");
        }
    }

    #[test]
    fn intervals_hold_the_true_mean_95_times_in_100() {
        let mut random = crate::random::stream(1, "coverage");
        let covers = |_: &usize| {
            let estimate = Sample::of((0..4).map(|_| random.sample(StandardNormal))).unwrap();
            estimate.mean.abs() < estimate.margin().unwrap()
        };
        assert!((18_880..19_120).contains(&(0..20_000).filter(covers).count()));
    }

    #[test]
    fn a_constant_is_exact_and_one_run_has_no_interval() {
        let constant = Sample::of([0.1; 3]).unwrap();
        assert_eq!((constant.low(), constant.high()), (Some(0.1), Some(0.1)));
        assert_eq!(Sample::of([0.1]).unwrap().margin(), None);
        assert_eq!(Sample::of([]), None);
    }
}
