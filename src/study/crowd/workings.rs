//! How an iteration came about: its estimates, and the iteration before it.
use std::sync::OnceLock;

use super::Labelling;
use crate::aggregate::{Estimates, Posteriors};

/// Only a run that is being stepped has any.
#[derive(Debug, Default)]
pub(crate) struct Workings {
    /// What the E-step of this iteration used.
    pub estimates: Option<Estimates>,
    /// The labels an iteration ago, and what their E-step used.
    pub earlier: Option<(Labelling, Option<Estimates>)>,
    /// What the next iteration's M-step found, while its E-step has yet to come.
    pub halfway: Option<Estimates>,
    flips: OnceLock<Vec<u32>>,
}

impl Workings {
    pub(super) fn new(
        estimates: Option<Estimates>,
        earlier: Option<(Labelling, Option<Estimates>)>,
        halfway: Option<Estimates>,
    ) -> Self {
        Self { estimates, earlier, halfway, flips: OnceLock::new() }
    }

    /// The tasks whose label is not what it was an iteration before `now`, the largest move first.
    pub(super) fn flips(&self, now: &Posteriors) -> &[u32] {
        let Some(before) = self.earlier.as_ref().map(|earlier| earlier.0.posteriors()) else {
            return &[];
        };
        self.flips.get_or_init(|| {
            let flipped = (0..now.tasks()).filter(|&task| before.label(task) != now.label(task));
            let mut moves: Vec<_> = flipped.map(|task| (moved(before, now, task), task)).collect();
            moves.sort_by(|a, b| b.0.total_cmp(&a.0));
            moves.into_iter().map(|entry| entry.1 as u32).collect()
        })
    }
}

/// The largest change in any of a task's probabilities.
pub(crate) fn moved(before: &Posteriors, after: &Posteriors, task: usize) -> f64 {
    let changes = before.row(task).iter().zip(after.row(task)).map(|(old, new)| (new - old).abs());
    changes.fold(0.0, f64::max)
}
