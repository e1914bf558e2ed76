//! Half steps, and the weights that explain a posterior.
use super::*;
use crate::aggregate::Rate;

fn open_ended(method: Method) -> Settings {
    Settings { tolerance: Some(0.0), max_iterations: Some(5), ..Settings::of(method) }
}

#[test]
fn two_half_steps_are_one_step_forwards_and_back() {
    let (answers, truth) = crowd(3, [30, 6, 3, 3]);
    let mut gold = vec![None; truth.len()];
    gold[0] = truth[0];
    let rates = |aggregator: &Aggregator| aggregator.estimates().map(|all| all.rates(1));
    for settings in iterative_methods().map(open_ended) {
        let [mut whole, mut halved] = [(); 2].map(|()| prepared(&answers, &settings, &gold));
        let mut seen = vec![(whole.posteriors(), rates(&whole))];
        while whole.step() {
            seen.push((whole.posteriors(), rates(&whole)));
        }
        assert_eq!(seen.len(), 6);
        for iteration in (0..5).chain((0..5).rev()) {
            let (before, after) = (&seen[iteration], &seen[iteration + 1]);
            let state = |it: &Aggregator| (it.posteriors(), rates(it));
            halved.seek(iteration);
            halved.maximise();
            assert_eq!(state(&halved), (before.0.clone(), after.1.clone()), "{settings:?}");
            halved.seek(iteration);
            assert_eq!(&state(&halved), before, "{settings:?}");
            halved.maximise();
            halved.maximise();
            halved.step();
            assert_eq!(&state(&halved), after, "{settings:?}");
            assert_eq!(halved.trace(), &whole.trace()[..iteration + 2]);
        }
    }
}

#[test]
fn the_weights_add_up_to_the_posterior_or_the_method_says_why_not() {
    for (method, classes) in iterative_methods().flat_map(|method| [(method, 2), (method, 4)]) {
        let (answers, _) = crowd(5, [30, 6, classes, 3]);
        let aggregator = finished(&answers, &open_ended(method), &[]);
        let (estimates, posteriors) = (aggregator.estimates().unwrap(), aggregator.posteriors());
        let gap = |task: usize| {
            let (given, row) = (Vec::from_iter(answers.of_task(task)), posteriors.row(task));
            let sum = estimates.weigh(&given, [1, 0]).sum();
            (1.0 / (1.0 + (-sum).exp()) - row[1] / (row[0] + row[1])).abs()
        };
        let answered = (0..30).filter(|&task| !answers.range(task).is_empty());
        let largest = answered.map(gap).fold(0.0, f64::max);
        assert!(largest < 1e-9 || estimates.remainder.is_some(), "{method}: {largest}");
        assert!(method != Method::DawidSkene || estimates.remainder.is_none());
    }
}

#[test]
fn dawid_skenes_first_rates_are_the_smoothed_shares_of_the_vote() {
    let rows = [("1", "a", "x"), ("1", "b", "y"), ("2", "a", "y"), ("2", "b", "y")];
    let mut aggregator =
        Aggregator::new(Answers::from_rows(&rows), &Settings::of(Method::DawidSkene)).unwrap();
    aggregator.maximise();
    let estimates = aggregator.estimates().unwrap();
    // `a` saw 1.5 tasks of class y and called 0.5 of them x, beside 1 imaginary mistake in 5.
    let (rate, value) = estimates.rates(0)[1];
    assert_eq!(rate, Rate::Says { truth: 1, said: 0 });
    assert_close(value, 1.5 / 6.5, 1e-9);
    assert_close(estimates.prior()[1], 2.5 / 4.0, 1e-9);
}
