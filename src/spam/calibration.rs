//! Makes the ELM's scores into probabilities, or finds that they have no signal.

use crate::statistics::auc;

/// Standard errors above chance at which scores are taken to rank spammers.
const BEYOND_LUCK: f64 = 2.0;
const STEEPEST: f64 = 20.0;

pub(crate) fn logit(score: f64) -> f64 {
    let score = score.clamp(1e-9, 1.0 - 1e-9);
    libm::log(score / (1.0 - score))
}

/// `score` with its log-odds multiplied by `slope`.
pub(crate) fn rescaled(score: f64, slope: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-slope * logit(score)))
}

/// The slope that makes held-out `scores` the chance of being a spammer, were the two kinds equally
/// common (Platt 1999). It is 0 if they rank no better than chance.
pub(crate) fn calibrating_slope(scores: &[f64], spammer: &[bool]) -> f64 {
    let counts = [false, true].map(|kind| spammer.iter().filter(|&&it| it == kind).count() as f64);
    let error = ((counts[0] + counts[1] + 1.0) / (12.0 * counts[0] * counts[1])).sqrt();
    // A few marks can prove nothing, but if they are ranked perfectly the user may go on from there.
    if auc(scores, spammer).is_none_or(|auc| auc < (0.5 + BEYOND_LUCK * error).min(1.0)) {
        return 0.0;
    }
    // Targets short of 0 and 1 keep a few examples from making anyone certain.
    let targets = [1.0 / (counts[0] + 2.0), 1.0 - 1.0 / (counts[1] + 2.0)];
    let gradient = |slope: f64| {
        let each = scores.iter().zip(spammer).map(|(&score, &is)| {
            let kind = usize::from(is);
            (targets[kind] - rescaled(score, slope)) * logit(score) / counts[kind]
        });
        each.sum::<f64>()
    };
    let (mut low, mut high) = (0.0, STEEPEST);
    for _ in 0..30 {
        let middle = f64::midpoint(low, high);
        *(if gradient(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::random::stream;

    fn slope_for(gap: f64) -> f64 {
        let mut random = stream(1, "scores");
        let spammer: Vec<_> = (0..20_000).map(|worker| worker % 4 == 0).collect();
        let mut score = |&is: &bool| {
            let output = random.sample::<f64, _>(StandardNormal) + if is { gap } else { -gap };
            1.0 / (1.0 + (-output).exp())
        };
        calibrating_slope(&Vec::from_iter(spammer.iter().map(&mut score)), &spammer)
    }

    /// Between unit normals at −m and m, the log-likelihood ratio of x is 2mx.
    #[test]
    fn two_normal_kinds_get_their_closed_form_and_noise_gets_nothing() {
        assert!((slope_for(0.3) - 0.6).abs() < 0.05 && (slope_for(1.0) - 2.0).abs() < 0.1);
        assert_eq!(slope_for(0.0), 0.0);
    }
}
