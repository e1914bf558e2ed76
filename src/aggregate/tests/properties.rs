//! What must hold on any crowd.

use proptest::prelude::*;

use super::*;
use crate::aggregate::Stop;

/// The truth of every seventh task.
fn some_of(truth: &[Option<u16>]) -> Vec<Option<u16>> {
    truth.iter().enumerate().map(|(task, class)| class.filter(|_| task % 7 == 0)).collect()
}

fn for_exactly(iterations: usize, method: Method) -> Settings {
    Settings { tolerance: Some(0.0), max_iterations: Some(iterations), ..Settings::of(method) }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn the_objective_never_falls_and_posteriors_are_probabilities(
        seed: u64,
        shape in [1..40_usize, 1..12_usize, 2..6_usize, 1..4_usize],
        smoothing in prop::sample::select(vec![0.0, 0.01, 1.0, 30.0]),
        has_gold: bool,
    ) {
        let (answers, truth) = crowd(seed, shape);
        let gold = if has_gold { some_of(&truth) } else { Vec::new() };
        for method in iterative_methods() {
            let aggregator = finished(&answers, &Settings { smoothing, ..for_exactly(12, method) }, &gold);
            let objectives: Vec<_> = aggregator.trace().iter().filter_map(|step| step.objective).collect();
            prop_assert!(objectives.len() == 12 || method == Method::Auto);
prop_assert!(objectives.iter().all(|objective| objective.is_finite()));
            // GLAD's M-step takes bounded steps, and auto moves its own prior: neither promises a rise.
            for pair in objectives.windows(2).filter(|_| !matches!(method, Method::Glad | Method::Auto)) {
                prop_assert!(pair[1] >= pair[0] - 1e-7 * pair[0].abs().max(1.0), "{method}: {objectives:?}");
            }
            let posteriors = aggregator.posteriors();
            for row in (0..posteriors.tasks()).map(|task| posteriors.row(task)) {
                prop_assert!(row.iter().all(|score| (0.0..=1.0 + 1e-12).contains(score)), "{method}: {row:?}");
                prop_assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{method}: {row:?}");
            }
        }
    }
}

#[test]
fn going_back_and_forth_returns_to_the_same_bits() {
    for (method, classes) in iterative_methods().flat_map(|method| [(method, 2), (method, 3)]) {
        let (answers, truth) = crowd(2, [60, 10, classes, 3]);
        let mut aggregator = prepared(&answers, &for_exactly(6, method), &some_of(&truth));
        let mut seen = vec![aggregator.posteriors()];
        while aggregator.step() {
            seen.push(aggregator.posteriors());
        }
        let trace = aggregator.trace().to_vec();
        for iteration in [5, 2, 0, 4, 1, 0, 99] {
            aggregator.seek(iteration);
            let reached = iteration.min(6);
            assert_eq!(aggregator.posteriors(), seen[reached], "{method} at {reached}");
            assert_eq!(aggregator.trace(), &trace[..=reached]);
            assert_eq!(aggregator.step(), reached < 6);
            assert_eq!(
                aggregator.posteriors(),
                seen[(reached + 1).min(6)],
                "{method} after {reached}"
            );
        }
        assert_eq!(aggregator.stop(), Some(Stop::Cap));
    }
}

#[test]
fn one_thread_and_two_give_the_same_bits() {
    // The large crowds are cut into several parts, and the small one has many restarts.
    let large = [Method::DawidSkene, Method::Auto];
    let restarted = [Method::Ebcc, Method::Mace];
    for (shape, methods) in
        [([8000, 50, 2, 5], large), ([8000, 50, 3, 5], large), ([50, 9, 3, 3], restarted)]
    {
        let (answers, _) = crowd(3, shape);
        for method in methods {
            let [one, two] = [1, 2].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let aggregator = pool.install(|| finished(&answers, &for_exactly(3, method), &[]));
                (aggregator.posteriors(), aggregator.trace().to_vec())
            });
            assert!(one == two, "{method} on {shape:?}");
        }
    }
}

#[test]
fn dawid_skene_stops_at_the_first_small_relative_change_in_q() {
    let (answers, _) = crowd(5, [200, 20, 2, 3]);
    let aggregator = finished(
        &answers,
        &Settings { tolerance: Some(1e-4), ..Settings::of(Method::DawidSkene) },
        &[],
    );
    let q: Vec<_> = aggregator.trace().iter().filter_map(|step| step.q).collect();
    let first_small =
        q.windows(2).position(|pair| (pair[1] - pair[0]).abs() < 1e-4 * pair[1].abs());
    assert_eq!(first_small, Some(q.len() - 2));
    assert_eq!(aggregator.stop(), Some(Stop::Converged));
}

#[test]
fn every_model_beats_the_vote_on_a_crowd_of_mixed_skill() {
    let (answers, truth) = crowd(6, [500, 15, 3, 4]);
    let accuracy = |method| {
        let settings = Settings { max_iterations: Some(20), ..Settings::of(method) };
        finished(&answers, &settings, &[]).posteriors().accuracy(&truth).unwrap()
    };
    for method in iterative_methods() {
        assert!(accuracy(method) > accuracy(Method::Vote) + 0.02, "{method}");
    }
}

#[test]
fn a_cancelled_job_stops_every_method() {
    let (answers, _) = crowd(7, [20, 5, 2, 3]);
    let progress = Progress::default();
    progress.cancel();
    for method in iterative_methods() {
        let started =
            Aggregator::prepare(answers.clone(), &Settings::of(method), None, None, &progress);
        assert!(
            started.and_then(|mut aggregator| aggregator.finish(&progress)).is_err(),
            "{method}"
        );
    }
}
