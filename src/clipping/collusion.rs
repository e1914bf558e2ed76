//! The chance that workers who pool what they saw hold two clips of one instance.

/// The chance that `colluders` of `workers` get at least two of `clips` clips, each dealt to a
/// different worker at random. `None` if there are too few workers to deal them so.
///
/// It equals 1 - [C(N-J, n) + J C(N-J, n-1)] / C(N, n). That subtraction loses every digit in a
/// large crowd, so this follows the deal clip by clip, adding only positive terms.
pub(crate) fn risk(workers: usize, colluders: usize, clips: usize) -> Option<f64> {
    if clips > workers || colluders > workers {
        return None;
    }
    let (mut hold_none, mut hold_one, mut hold_more) = (1.0, 0.0, 0.0);
    for dealt in 0..clips {
        let next_colludes = |idle: usize| (idle as f64 / (workers - dealt) as f64).min(1.0);
        let first = hold_none * next_colludes(colluders);
        let second = hold_one * next_colludes(colluders.saturating_sub(1));
        hold_none -= first;
        hold_one += first - second;
        hold_more += second;
    }
    Some(f64::min(hold_more, 1.0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::seq::index;

    use super::*;
    use crate::random::stream;
    use crate::statistics::ln_choose;

    #[test]
    fn one_block_is_safe_where_a_whole_image_is_not() {
        assert!((risk(1000, 10, 4).unwrap() - 0.000535).abs() < 5e-7);
        assert!((risk(1000, 10, 81).unwrap() - 0.191).abs() < 5e-4);
        assert_eq!(risk(80, 10, 81), None);
    }

    #[test]
    fn it_agrees_with_dealing_at_random() {
        let (mut random, deals) = (stream(1, "deals"), 40_000);
        let caught = (0..deals)
            .filter(|_| index::sample(&mut random, 1000, 81).iter().filter(|&w| w < 10).count() > 1)
            .count();
        // Four standard errors.
        assert!((caught as f64 / deals as f64 - risk(1000, 10, 81).unwrap()).abs() < 0.008);
    }

    #[test]
    fn a_million_workers_keep_full_precision() {
        // Two colluders succeed only by both being among the chosen.
        let expected = 81.0 * 80.0 / (1e6 * 999_999.0);
        assert!((risk(1_000_000, 2, 81).unwrap() / expected - 1.0).abs() < 1e-12);
        assert!((risk(1_000_000, 500_000, 10_000).unwrap() - 1.0).abs() < 1e-12);
    }

    proptest! {
        #[test]
        fn it_equals_the_closed_form(honest in 1..40_usize, colluders in 0..20_usize, pick in 0..60_usize) {
            let workers = honest + colluders;
            let clips = 1 + pick % workers;
            let ways = |chosen| (ln_choose(honest, chosen) - ln_choose(workers, clips)).exp();
            let expected = 1.0 - ways(clips) - colluders as f64 * ways(clips - 1);
            prop_assert!((risk(workers, colluders, clips).unwrap() - expected).abs() < 1e-10);
        }
    }
}
