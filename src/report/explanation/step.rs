//! What the last half step changed.
use super::is_telling;
use crate::aggregate::{Estimates, Rate};
use crate::error::Result;
use crate::progress::Progress;
use crate::statistics::sort_key;
use crate::study::crowd::{Labelling, Run, moved};

/// Beyond the flipped tasks, only this many of the largest moves are listed.
const MOST_MOVES: usize = 200;

/// The latest M-step of a run.
pub(super) struct MStep<'a> {
    pub iteration: usize,
    /// The labels that it learnt from.
    pub from: &'a Labelling,
    pub before: Option<&'a Estimates>,
    pub after: &'a Estimates,
}

impl<'a> MStep<'a> {
    pub fn of(run: &'a Run) -> Option<Self> {
        let workings = run.workings();
        let (from, before, after) = match &workings.halfway {
            Some(after) => (run.labelling(), &workings.estimates, after),
            None => {
                let (from, before) = workings.earlier.as_ref()?;
                (from, before, workings.estimates.as_ref()?)
            }
        };
        Some(Self { iteration: from.iteration() + 1, from, before: before.as_ref(), after })
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct RateMove {
    pub worker: usize,
    pub rate: Rate,
    /// The first M-step has nothing before it.
    pub before: Option<f64>,
    pub after: f64,
}

pub(crate) enum StepAccount {
    /// No step has been taken.
    Start,
    /// The prior before and after, and the rates that moved most or, at first, are highest.
    M { priors: [Vec<f64>; 2], rates: Vec<RateMove> },
    /// The flipped tasks, and then the others that moved most.
    E { tasks: Vec<u32> },
}

impl StepAccount {
    pub fn of(run: &Run, progress: &Progress) -> Result<Self> {
        let Some(step) = MStep::of(run) else { return Ok(Self::Start) };
        if !run.is_halfway() {
            let (before, now) = (step.from.posteriors(), run.labelling().posteriors());
            let steady = (0..now.tasks()).filter(|&task| before.label(task) == now.label(task));
            let mut moves: Vec<_> =
                steady.map(|task| (moved(before, now, task), task as u32)).collect();
            moves.retain(|entry| entry.0 > 0.0);
            keep_largest(&mut moves);
            let others = moves.into_iter().map(|entry| entry.1);
            return Ok(Self::E { tasks: run.flips().iter().copied().chain(others).collect() });
        }
        let mut moves = Vec::new();
        for worker in 0..step.from.answers().workers().len() {
            let earlier = step.before.map(|before| before.rates(worker));
            for (place, (rate, after)) in step.after.rates(worker).into_iter().enumerate() {
                let before = earlier.as_ref().map(|rates| rates[place].1);
                let size = (after - before.unwrap_or(0.0)).abs();
                moves.extend(
                    is_telling(rate).then_some((size, RateMove { worker, rate, before, after })),
                );
            }
            if moves.len() > 50 * MOST_MOVES {
                progress.check()?;
                keep_largest(&mut moves);
            }
        }
        keep_largest(&mut moves);
        let before =
            step.before.map_or_else(|| step.from.trace()[0].prior.clone(), Estimates::prior);
        let rates = moves.into_iter().map(|entry| entry.1).collect();
        Ok(Self::M { priors: [before, step.after.prior()], rates })
    }
}

fn keep_largest<T>(moves: &mut Vec<(f64, T)>) {
    moves.sort_by_cached_key(|entry| sort_key(-entry.0));
    moves.truncate(MOST_MOVES);
}
