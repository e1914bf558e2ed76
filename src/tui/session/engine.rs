//! Keeps the shown run in step with the scenario and the timeline, in the background.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::progress::{Progress, Status};
use crate::scenario::Scenario;
use crate::study::crowd::{Cache, Run, Runner};
use crate::tui::jobs::{Job, Jobs};

/// A long stretch of iterations reports back this often, so that curves grow as it goes and a new
/// target takes effect.
const SLICE: Duration = Duration::from_millis(150);

/// An iteration, and whether the M-step after it is taken too.
type Destination = (usize, bool);

/// What the status line says of a run, which takes too long to work out while drawing.
#[derive(Default)]
pub(super) struct RunStatus {
    pub warnings: Vec<String>,
    pub against_vote: usize,
}

#[derive(Default)]
pub(super) struct Engine {
    cache: Arc<Cache>,
    /// The scenario that `job` and `runner` belong to.
    scenario: Option<Scenario>,
    job: Option<Job<(Runner, RunStatus)>>,
    /// Present between jobs.
    runner: Option<Runner>,
    /// Whether the file of checks has changed since the runner read it.
    has_new_checks: bool,
    busy_since: Option<Instant>,
    /// The last good result. It stays up while the next is computed, and if that fails.
    pub run: Option<Run>,
    pub remarks: RunStatus,
    pub last_iteration: Option<usize>,
    pub failure: Option<Error>,
}

impl Engine {
    /// Forgets every stage, so that files are read anew.
    pub fn forget(&mut self) {
        *self = Self { run: self.run.take(), ..Self::default() };
    }

    pub fn cache(&self) -> &Arc<Cache> {
        &self.cache
    }

    pub fn collect(&mut self) {
        let Some(outcome) = self.job.as_ref().and_then(Job::poll) else { return };
        self.job = None;
        match outcome {
            Ok((runner, remarks)) => {
                (self.run, self.remarks) = (Some(runner.latest().clone()), remarks);
                if runner.latest().is_finished() {
                    self.last_iteration = Some(runner.latest().iteration());
                }
                self.runner = Some(runner);
            }
            Err(error) => self.failure = Some(error),
        }
    }

    /// Starts whatever brings the run to `goal` of `scenario`, cancelling stale work.
    pub fn pursue(&mut self, jobs: &Jobs, scenario: &Scenario, goal: Destination) {
        if !self.scenario.as_ref().is_some_and(|current| current.runs_like(scenario)) {
            let (scenario, cache) = (scenario.clone(), self.cache.clone());
            (self.scenario, self.runner, self.failure) = (Some(scenario.clone()), None, None);
            self.last_iteration = None;
            self.job = Some(jobs.spawn(move |progress| {
                advance(Runner::new(&scenario, &cache, progress)?, goal, progress)
            }));
        } else if let Some(mut runner) = self.runner.take_if(|_| self.has_new_checks) {
            self.has_new_checks = false;
            self.job = Some(jobs.spawn(move |progress| {
                runner.read_checks(progress)?;
                advance(runner, goal, progress)
            }));
        } else if let Some(runner) =
            self.runner.take_if(|runner| !runner.has_reached(goal.0, goal.1))
        {
            self.job = Some(jobs.spawn(move |progress| advance(runner, goal, progress)));
        }
        self.busy_since = self.job.as_ref().map(|_| self.busy_since.unwrap_or_else(Instant::now));
    }

    /// The run, if it belongs to the scenario that was last asked for and no work is pending.
    pub fn settled_run(&self) -> Option<&Run> {
        self.run.as_ref().filter(|_| self.runner.is_some())
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Where the work stands, once it has taken longer than `patience`.
    pub fn status_after(&self, patience: Duration) -> Option<Status> {
        self.job
            .as_ref()
            .filter(|_| self.busy_since.is_some_and(|since| since.elapsed() >= patience))
            .map(Job::status)
    }
}

/// Moves toward `goal` for one slice of time.
fn advance(
    mut runner: Runner,
    goal: Destination,
    progress: &Progress,
) -> Result<(Runner, RunStatus)> {
    let started = Instant::now();
    progress.begin("iterating", 0)?;
    while !runner.has_reached(goal.0, goal.1) && started.elapsed() < SLICE {
        runner.approach(goal.0, goal.1, progress)?;
    }
    let run = runner.latest();
    // Found here, so that drawing does not have to.
    run.flips();
    let remarks =
        RunStatus { warnings: run.warnings(), against_vote: run.labelling().against_vote() };
    Ok((runner, remarks))
}

impl super::Session {
    /// Brings the run up to date with the file of checks, without running its method again.
    pub fn read_checks_again(&mut self) {
        self.engine.has_new_checks = true;
    }

    /// The stages so far, for a view that runs one of its own.
    pub fn cache(&self) -> &Arc<Cache> {
        self.engine.cache()
    }
}
