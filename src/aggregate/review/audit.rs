//! The accuracy of the labels, from checks of tasks that were drawn at random.

use super::{Checks, Queue};
use crate::aggregate::Posteriors;
use crate::random::derive_seed;
use crate::records::Names;
use crate::statistics::Interval;

/// Every task, in a uniformly random order. A task's place depends on its id alone, so an audit
/// can go on after more answers have come.
pub(crate) fn audit_order(tasks: &Names, seed: u64) -> Vec<u32> {
    let seed = derive_seed(seed, "audit", 0);
    let mut drawn: Vec<_> = tasks.iter().map(|name| derive_seed(seed, name, 0)).zip(0..).collect();
    drawn.sort_unstable();
    drawn.into_iter().map(|(_, task)| task).collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Audit {
    pub audited: usize,
    /// Audited tasks that the method had right.
    pub right: usize,
    /// Of the method's labels, with those that are known put right.
    pub accuracy: Interval,
}

impl Audit {
    /// `labels` must owe nothing to the checks. `None` if no task was audited.
    pub fn new(labels: &Posteriors, checks: &Checks, gold: Option<&[Option<u16>]>) -> Option<Self> {
        let is_gold = |task: usize| gold.is_some_and(|gold| gold[task].is_some());
        let sample =
            checks.iter().filter(|(task, check)| check.queue == Queue::Audit && !is_gold(**task));
        let audited = sample.clone().count();
        let right =
            sample.filter(|(task, check)| labels.label(**task) == Some(check.class.into())).count();
        let unknown =
            (0..labels.tasks()).filter(|task| !is_gold(*task) && !checks.contains_key(task));
        (audited > 0).then(|| Self {
            audited,
            right,
            accuracy: predict(right, audited, unknown.count(), labels.tasks()),
        })
    }
}

/// Wilson's interval, widened to predict how many of the `unknown` tasks are right.
fn predict(right: usize, audited: usize, unknown: usize, tasks: usize) -> Interval {
    let (audited, unknown, tasks) = (audited as f64, unknown as f64, tasks as f64);
    let share = Interval::of_share(right as f64 / audited, audited * unknown / (audited + unknown));
    let overall = |right: f64| (tasks - unknown + right) / tasks;
    Interval {
        estimate: overall(unknown * share.estimate),
        low: overall((unknown * share.low).floor()),
        high: overall((unknown * share.high).ceil()),
    }
}
