//! What a campaign's workers did and when, which is all that the ELM sees.

use std::borrow::Cow;
use std::sync::Arc;

use rand::RngExt;

use super::{Dispatch, Truth};
use crate::crowd::behaviour::Schedules;
use crate::error::Result;
use crate::files::Remarks;
use crate::files::activity::read_activity;
use crate::files::table::Table;
use crate::progress::Progress;
use crate::random::substream;
use crate::records::Names;
use crate::records::activity::{Activity, History};
use crate::scenario::{LogSource, Settings};

#[derive(Debug)]
pub(crate) enum Behaviour {
    Logged(Box<Log>),
    Drawn(SimulatedDay),
}

impl Behaviour {
    pub fn workers(&self) -> &Arc<Names> {
        match self {
            Self::Logged(log) => &log.activity.workers,
            Self::Drawn(day) => &day.workers,
        }
    }

    pub fn history(&self, worker: usize) -> Cow<'_, History> {
        match self {
            Self::Logged(log) => Cow::Borrowed(&log.activity.histories[worker]),
            Self::Drawn(day) => Cow::Owned(day.history(worker)),
        }
    }

    /// The user's own record of it, if it has one.
    pub fn log(&self) -> Option<&Log> {
        if let Self::Logged(log) = self { Some(log) } else { None }
    }
}

impl Log {
    pub fn read(source: &LogSource, progress: &Progress) -> Result<Self> {
        let mut remarks = Remarks::default();
        let mut read = |path| {
            let table = Table::open(path, &source.table, progress)?;
            read_activity(&table, &source.columns, &mut remarks, progress)
        };
        let mut activity = read(&source.files[0])?;
        for path in &source.files[1..] {
            activity = activity.joined(read(path)?);
        }
        Ok(Self { source: source.clone(), activity, remarks })
    }
}

#[derive(Debug)]
pub(crate) struct Log {
    pub source: LogSource,
    pub activity: Activity,
    pub remarks: Remarks,
}

/// A worker's events are drawn afresh when needed, the same each time, since a large crowd's would
/// not fit in memory.
#[derive(Debug)]
pub(crate) struct SimulatedDay {
    pub tasks: Arc<Names>,
    workers: Arc<Names>,
    schedules: Schedules,
    spammers: Vec<bool>,
    disguise: f64,
    seed: u64,
}

impl SimulatedDay {
    pub fn new(dispatch: &Dispatch, truth: &Truth, settings: &Settings) -> Option<Self> {
        Some(Self {
            tasks: dispatch.world.task_names.clone(),
            workers: dispatch.world.worker_names.clone(),
            schedules: Schedules::new(&dispatch.world, &dispatch.assignment),
            spammers: truth.spammers.clone()?,
            disguise: settings.spammers.disguise,
            seed: settings.general.seed,
        })
    }

    fn history(&self, worker: usize) -> History {
        let mut random = substream(self.seed, "behaviour", worker);
        self.schedules.live(worker, self.slack(self.spammers[worker]), &mut random)
    }

    /// A member of the training crowd: another person, with habits and a kind of their own, who
    /// is handed the schedule of a worker picked at random. Schedules know nothing of who spams.
    pub fn trainee_history(&self, trainee: usize, spammer: bool) -> History {
        let mut random = substream(self.seed, "training crowd", trainee);
        let schedule = random.random_range(0..self.schedules.len() as u64) as usize;
        self.schedules.live(schedule, self.slack(spammer), &mut random)
    }

    fn slack(&self, spammer: bool) -> f64 {
        if spammer { 1.0 - self.disguise } else { 0.0 }
    }
}
