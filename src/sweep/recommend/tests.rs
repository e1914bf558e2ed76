//! The search, on made-up curves whose right answer is known.

use rand::RngExt;

use super::*;
use crate::metrics::{Metrics, Name};
use crate::random::substream;

const TASKS: usize = 400;

/// `accuracy` takes the key's value and the seed. The attacker gains 1/k.
fn ask(question: Goal, accuracy: impl Fn(usize, u64) -> f64 + Sync) -> Recommendation {
    let measure = |scenario: &Scenario, _: &_, _: &_| {
        let count = scenario.value(question.key())?.as_number().map_or(TASKS, |n| n as usize);
        let mut metrics = Metrics::default();
        metrics.set(Name::Tasks, TASKS);
        metrics.set(Name::Workers, 50_usize);
        metrics.set(Name::Answers, TASKS * count.min(20));
        metrics.set(Name::Accuracy, accuracy(count, scenario.settings().general.seed));
        metrics.set(Name::Theta, 1.0 / count as f64);
        Ok(metrics)
    };
    let scenario = Scenario::from_toml("").unwrap();
    search::run(Trials::new(&measure, &scenario, question, 8, &Progress::default()), &mut |_| {})
        .unwrap()
}

fn largest_k(max_loss: f64, theta: f64) -> Goal {
    Goal::LargestK { which: WhichK::Answers, max_loss, theta }
}

fn chosen(recommendation: &Recommendation) -> Option<usize> {
    recommendation.chosen.map(|trial| trial.count)
}

/// Loses 0.001 for each k above 1, from a level that differs widely between seeds.
fn falling(k: usize, seed: u64) -> f64 {
    0.8 + (seed % 10) as f64 / 100.0 - (k - 1) as f64 / 1000.0
}

#[test]
fn the_largest_k_within_the_tolerance_is_found_between_the_rungs() {
    let found = ask(largest_k(0.0205, 0.2), falling);
    assert_eq!(chosen(&found), Some(21));
    assert!(found.accuracy_depends_on_k());
    assert!(found.reasons().concat().contains("k = 6 already meets θ"));
}

#[test]
fn loss_is_measured_against_the_best_k() {
    let peaked = |k: usize, seed| falling(1 + k.abs_diff(32), seed);
    let found = ask(largest_k(0.0205, 0.2), peaked);
    assert_eq!(chosen(&found), Some(52));
    assert!(found.reasons()[0].contains("2.00 ± 0.00 points of accuracy against the best, k = 32"));
    assert!(found.trials.iter().all(|trial| trial.loss.unwrap().mean >= 0.0));
}

#[test]
fn a_dip_below_the_chosen_k_is_named() {
    let dipping = |k: usize, _| if (20..40).contains(&k) { 0.7 } else { 0.8 + k as f64 / 1e5 };
    let found = ask(largest_k(0.02, 0.2), dipping);
    assert_eq!(chosen(&found), Some(ALL));
    assert!(found.reasons().concat().contains("not met at k = 24, 32."));
    assert!(!ask(largest_k(0.0205, 0.2), falling).reasons().concat().contains("Not every k"));
}

#[test]
fn targets_that_conflict_give_no_k() {
    let found = ask(largest_k(0.0045, 0.1), falling);
    assert_eq!(found.headline(), "No privacy.k meets both targets.");
    assert!(found.reasons()[0].contains("only up to k = 5"));
}

#[test]
fn noise_is_not_taken_for_a_cost_of_privacy() {
    let noisy = |k, seed| 0.9 + substream(seed, "noise", k).random_range(-0.01..0.01);
    let found = ask(largest_k(0.02, 0.2), noisy);
    assert_eq!(chosen(&found), Some(ALL));
    assert!(found.reasons().concat().contains("does not depend on privacy.k"));
}

#[test]
fn a_k_that_fails_on_fresh_seeds_is_set_aside() {
    let chooses_on = |seed| (0..8).any(|at| crate::sweep::grid::repeat_seed(42, at) == seed);
    let lucky = |k, seed| if k > 16 && !chooses_on(seed) { 0.5 } else { falling(k, seed) };
    let found = ask(largest_k(0.0205, 0.2), lucky);
    assert_eq!(chosen(&found), Some(16));
    assert!(found.reasons().concat().contains("21 was set aside"));
}

#[test]
fn the_fewest_answers_are_exact_and_the_search_ends_with_the_workers() {
    let rising = |answers: usize, _| 0.7 + answers.min(20) as f64 / 100.0;
    assert_eq!(chosen(&ask(Goal::FewestAnswers { accuracy: 0.825 }, rising)), Some(13));
    let out_of_reach = ask(Goal::FewestAnswers { accuracy: 0.95 }, rising);
    assert_eq!((chosen(&out_of_reach), out_of_reach.trials.last().unwrap().count), (None, 32));
}
