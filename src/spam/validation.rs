//! Judging the ELM on workers that it was not trained on.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::elm::to_score;
use super::{Elm, ElmParams, Features};
use crate::error::Result;
use crate::progress::Progress;
use crate::random::{derive_seed, substream};
use crate::statistics::{mean, standard_deviation};

/// In a crowd up to this size, the luck of the deal moves scores enough to be worth averaging out.
const SMALL_CROWD: usize = 2_000;
const ROUNDS_IF_SMALL: usize = 3;

/// Scores every worker with models that never saw them: standardisation and λ are both settled
/// inside each fold. Each class needs at least `folds` members.
pub(crate) fn cross_validate(
    features: &Features,
    spammer: &[bool],
    folds: usize,
    params: &ElmParams,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let rounds = if spammer.len() <= SMALL_CROWD { ROUNDS_IF_SMALL } else { 1 };
    progress.begin("cross-validating the ELM", rounds * folds)?;
    let fit_fold = |fit: usize| {
        let (round, fold) = (fit / folds, fit % folds);
        // Dealing the classes out one after the other gives each fold its share of both.
        let mut deck: Vec<_> = (0..spammer.len()).collect();
        deck.shuffle(&mut substream(params.seed, "folds", round));
        deck.sort_by_cached_key(|&worker| spammer[worker]);
        let dealt = |held_out: bool| -> Vec<_> {
            let places = (0..deck.len()).filter(|place| (place % folds == fold) == held_out);
            places.map(|place| deck[place]).collect()
        };
        let (training, held_out) = (dealt(false), dealt(true));
        let labels: Vec<_> = training.iter().map(|&worker| spammer[worker]).collect();
        let params = ElmParams { seed: derive_seed(params.seed, "fold", fit as u64), ..*params };
        let elm =
            Elm::train(&features.select(&training), &labels, &params, &progress.unreported())?;
        progress.advance(1)?;
        let outputs = elm.outputs(features);
        Ok(Fit {
            centre: mean(outputs.iter().copied()).unwrap_or_default(),
            spread: standard_deviation(&outputs).unwrap_or_default(),
            held_out: held_out.into_iter().map(|worker| (worker, outputs[worker])).collect(),
        })
    };
    let fits: Vec<_> = (0..rounds * folds).into_par_iter().map(fit_fold).collect::<Result<_>>()?;
    // Each fold's model has an offset and a scale of its own. Pooled as they are, they pull the AUC
    // down, to about 0.45 for labels that mean nothing. Aligning them uses no label.
    let centre = mean(fits.iter().map(|fit| fit.centre)).unwrap_or_default();
    let spread = mean(fits.iter().map(|fit| fit.spread)).unwrap_or_default();
    let mut outputs = vec![centre; spammer.len()];
    for fit in fits.iter().filter(|fit| fit.spread > 1e-9) {
        for &(worker, output) in &fit.held_out {
            outputs[worker] += (output - fit.centre) / fit.spread * spread / rounds as f64;
        }
    }
    Ok(outputs.into_iter().map(to_score).collect())
}

/// What one fold's model makes of the whole crowd, and of each worker that it did not see.
struct Fit {
    centre: f64,
    spread: f64,
    held_out: Vec<(usize, f64)>,
}

/// The false and true positive rates as the threshold falls. Empty without both classes.
pub(crate) fn roc_curve(scores: &[f64], spammer: &[bool]) -> Vec<(f64, f64)> {
    let spammers = spammer.iter().filter(|&&spammer| spammer).count();
    let honest = spammer.len() - spammers;
    if spammers == 0 || honest == 0 {
        return Vec::new();
    }
    let mut ranked: Vec<_> = scores.iter().zip(spammer).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(a.0));
    let (mut flagged, mut caught) = (0, 0);
    let points = ranked.chunk_by(|a, b| a.0 == b.0).map(|tied| {
        flagged += tied.len();
        caught += tied.iter().filter(|entry| *entry.1).count();
        ((flagged - caught) as f64 / honest as f64, caught as f64 / spammers as f64)
    });
    [(0.0, 0.0)].into_iter().chain(points).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::stream;
    use crate::statistics::auc;

    #[test]
    fn noise_that_the_elm_can_memorise_scores_at_chance_out_of_fold() {
        let mut random = stream(1, "noise");
        let features =
            Features { width: 100, values: (0..40_000).map(|_| random.random()).collect() };
        let spammer: Vec<_> = (0..400).map(|worker| worker % 3 == 0).collect();
        let (params, progress) =
            (ElmParams { hidden: 150, lambda: Some(0.01), seed: 1 }, Progress::default());
        let memorised =
            Elm::train(&features, &spammer, &params, &progress).unwrap().score(&features);
        let out_of_fold = cross_validate(&features, &spammer, 5, &params, &progress).unwrap();
        assert!(auc(&memorised, &spammer).unwrap() > 0.8);
        assert!((auc(&out_of_fold, &spammer).unwrap() - 0.5).abs() < 0.1);
    }

    #[test]
    fn rare_meaningless_labels_score_at_chance_on_average() {
        let spammer: Vec<_> = (0..150).map(|worker| worker < 5).collect();
        let auc_of = |seed| {
            let mut random = stream(seed, "noise");
            let features =
                Features { width: 2, values: (0..300).map(|_| random.random()).collect() };
            let params = ElmParams { hidden: 8, lambda: None, seed };
            auc(
                &cross_validate(&features, &spammer, 5, &params, &Progress::default()).unwrap(),
                &spammer,
            )
            .unwrap()
        };
        let average = mean((0..300).map(auc_of)).unwrap();
        assert!((average - 0.5).abs() < 0.035, "{average}");
    }

    #[test]
    fn the_area_under_the_curve_is_the_auc() {
        let (scores, spammer) = ([0.9, 0.7, 0.7, 0.4, 0.1], [true, false, true, true, false]);
        let curve = roc_curve(&scores, &spammer);
        let area: f64 = curve
            .windows(2)
            .map(|ends| (ends[1].0 - ends[0].0) * (ends[0].1 + ends[1].1) / 2.0)
            .sum();
        assert!((area - auc(&scores, &spammer).unwrap()).abs() < 1e-12);
    }
}
