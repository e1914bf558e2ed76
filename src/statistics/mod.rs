//! Small statistics that several models share.

mod interval;
mod sample;

pub(crate) use interval::Interval;
pub(crate) use sample::Sample;

/// A whole number that sorts as `number` does under [`f64::total_cmp`].
pub(crate) fn sort_key(number: f64) -> u64 {
    let bits = number.to_bits();
    if number.is_sign_negative() { !bits } else { bits | 1 << 63 }
}

/// The mean, or `None` of nothing.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0_usize), |(s, n), v| (s + v, n + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The sample standard deviation, or `None` of fewer than two values.
pub(crate) fn standard_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The linearly interpolated quantile of values that are already sorted.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let position = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
}

pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    quantile(&values, 0.5)
}

/// The chance that a positive outscores a negative, ties counting half. `None` without both kinds.
pub(crate) fn auc(scores: &[f64], positive: &[bool]) -> Option<f64> {
    let mut ranked: Vec<_> = scores.iter().copied().zip(positive.iter().copied()).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let tied_positives = tied.iter().filter(|entry| entry.1).count() as f64;
        let tied_negatives = tied.len() as f64 - tied_positives;
        wins += tied_positives * (negatives + tied_negatives / 2.0);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    (positives * negatives > 0.0).then(|| wins / (positives * negatives))
}

/// The natural logarithm of the binomial coefficient C(n, k); minus infinity when k > n.
pub(crate) fn ln_choose(n: usize, k: usize) -> f64 {
    let ln_factorial = |x: usize| libm::lgamma(x as f64 + 1.0);
    match n.checked_sub(k) {
        Some(rest) => ln_factorial(n) - ln_factorial(k) - ln_factorial(rest),
        None => f64::NEG_INFINITY,
    }
}

/// The confusion counts of a yes-or-no decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Tally {
    pub true_positives: usize,
    pub false_positives: usize,
    pub false_negatives: usize,
    pub true_negatives: usize,
}

impl Tally {
    /// Counts `(called positive, is positive)` pairs.
    pub fn of(decisions: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut tally = Self::default();
        for decision in decisions {
            *match decision {
                (true, true) => &mut tally.true_positives,
                (true, false) => &mut tally.false_positives,
                (false, true) => &mut tally.false_negatives,
                (false, false) => &mut tally.true_negatives,
            } += 1;
        }
        tally
    }

    pub fn precision(&self) -> Option<f64> {
        share(self.true_positives, self.true_positives + self.false_positives)
    }

    pub fn recall(&self) -> Option<f64> {
        share(self.true_positives, self.true_positives + self.false_negatives)
    }

    pub fn f1(&self) -> Option<f64> {
        let hits = 2 * self.true_positives;
        share(hits, hits + self.false_positives + self.false_negatives)
    }
}

/// `part / whole`, or `None` of nothing.
pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn summaries_match_hand_worked_values() {
        let values = [2.0, 4.0, 4.0, 10.0];
        assert_eq!(mean(values), Some(5.0));
        assert_eq!(standard_deviation(&values), Some(12_f64.sqrt()));
        assert_eq!(quantile(&values, 0.75), Some(5.5));
        assert_eq!(median(Vec::new()), None);
        assert!((ln_choose(10, 3).exp() - 120.0).abs() < 1e-9);
    }

    #[test]
    fn f1_is_the_harmonic_mean_of_precision_and_recall() {
        let tally = Tally::of([(true, true), (true, false), (true, false), (false, true)]);
        assert_eq!((tally.precision(), tally.recall()), (Some(1.0 / 3.0), Some(0.5)));
        assert_eq!(tally.f1(), Some(0.4));
    }

    proptest! {
        #[test]
        fn auc_equals_counting_every_pair(cases in prop::collection::vec((0..5_u8, any::<bool>()), 0..30)) {
            let of_kind = |kind| cases.iter().filter(move |case| case.1 == kind).map(|case| case.0);
            let pairs = of_kind(true).flat_map(|p| of_kind(false).map(move |n| p.cmp(&n) as i8));
            let expected = mean(pairs.map(|order| f64::from(order + 1) / 2.0));
            let (scores, positive): (Vec<_>, Vec<_>) = cases.iter().map(|c| (f64::from(c.0), c.1)).unzip();
            prop_assert_eq!(auc(&scores, &positive), expected);
        }
    }
}
