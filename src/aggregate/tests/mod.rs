//! Tests that hold across the methods.

mod cases;
mod halves;
mod properties;
mod reference;

use std::sync::Arc;

use rand::RngExt;

use super::{Aggregator, Method, Settings};
use crate::progress::Progress;
use crate::random::stream;
use crate::records::{Answer, Answers, Names};

/// A crowd of mixed skill in which tasks get from none to `2 * depth` answers, and its truth.
fn crowd(
    seed: u64,
    [tasks, workers, classes, depth]: [usize; 4],
) -> (Arc<Answers>, Vec<Option<u16>>) {
    let mut random = stream(seed, "test crowd");
    let skills: Vec<f64> = (0..workers).map(|_| random.random()).collect();
    let (mut answers, mut truth) = (Vec::new(), Vec::new());
    for task in 0..tasks as u32 {
        let right = random.random_range(0..classes as u16);
        truth.push(Some(right));
        for _ in 0..random.random_range(usize::from(task == 0)..=2 * depth) {
            let worker = random.random_range(0..workers);
            let guess = random.random_range(0..classes as u16);
            let class = if random.random_bool(skills[worker]) { right } else { guess };
            answers.push(Answer { task, worker: worker as u32, class });
        }
    }
    let [tasks, workers, classes] =
        [tasks, workers, classes].map(|count| Names::numbered("", count));
    (Arc::new(Answers::new(tasks, workers, classes, answers)), truth)
}

fn prepared(answers: &Arc<Answers>, settings: &Settings, gold: &[Option<u16>]) -> Aggregator {
    let gold = Some(Arc::new(gold.to_vec()));
    Aggregator::prepare(answers.clone(), settings, gold, None, &Progress::default()).unwrap()
}

fn finished(answers: &Arc<Answers>, settings: &Settings, gold: &[Option<u16>]) -> Aggregator {
    let mut aggregator = prepared(answers, settings, gold);
    aggregator.finish(&Progress::default()).unwrap();
    aggregator
}

fn iterative_methods() -> impl Iterator<Item = Method> {
    Method::ALL.iter().copied().filter(|method| method.facts().objective.is_some())
}

#[track_caller]
fn assert_close(found: f64, expected: f64, slack: f64) {
    assert!(
        (found - expected).abs() <= slack * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}
