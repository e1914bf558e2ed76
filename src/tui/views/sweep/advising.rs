//! One recommendation on screen.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use serde::Deserialize;
use serde_json::{Value, json};

use super::sweeping::{show_run, turned};
use super::{Action, Pane};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::progress::Status;
use crate::scenario::Scenario;
use crate::sweep::recommend::{DEFAULT_REPEATS, Goal, Recommendation, Trial, WhichK, recommend};
use crate::tui::jobs::Job;
use crate::tui::session::Session;
use crate::tui::session::visit::Stored;
use crate::tui::widgets::Selection;

pub(super) struct Advice {
    pub question: Goal,
    pub repeats: usize,
    pub trials: Vec<Trial>,
    /// The chosen trial.
    pub selection: Selection,
    pub found: Option<Recommendation>,
    pub failure: Option<Error>,
    pub is_written: bool,
    /// The scenario's θ when it was last looked at.
    theta: f64,
    asked_of: Option<Scenario>,
    /// Whether it was asked in an earlier visit, and is to be worked out again.
    is_due: bool,
    running: Option<(Job<Recommendation>, Receiver<Vec<Trial>>)>,
}

impl Advice {
    pub fn new(question: Goal, theta: f64) -> Self {
        Self {
            question,
            repeats: DEFAULT_REPEATS,
            trials: Vec::new(),
            selection: Selection::default(),
            found: None,
            failure: None,
            is_written: false,
            theta,
            asked_of: None,
            is_due: false,
            running: None,
        }
    }

    /// Forgets the answer, and asks this instead.
    pub fn ask(&mut self, question: Goal, repeats: usize) {
        *self = Self { repeats, ..Self::new(question, self.theta) };
    }

    pub fn name(&self) -> &'static str {
        match self.question {
            Goal::LargestK { which: WhichK::Answers, .. } => "recommend k",
            Goal::LargestK { which: WhichK::Workers, .. } => "recommend worker k",
            Goal::FewestAnswers { .. } => "recommend answers",
        }
    }

    pub fn status(&self) -> Option<Status> {
        self.running.as_ref().map(|running| running.0.status())
    }

    /// Whether `scenario` has changed since the question, other than in the key that it is about.
    pub fn is_stale(&self, scenario: &Scenario) -> bool {
        let changes = self.asked_of.iter().flat_map(|asked| asked.differences(scenario));
        changes.into_iter().any(|change| change.key != self.question.key())
    }

    /// The question and what it was asked of. The seed makes the answer the same next time.
    pub fn remember(&self) -> Value {
        let is_open = self.is_due || self.found.is_some() || self.running.is_some();
        let targets = match self.question {
            Goal::LargestK { max_loss, theta, .. } => [max_loss, theta],
            Goal::FewestAnswers { accuracy } => [accuracy; 2],
        };
        json!((targets, self.repeats, self.asked_of.as_ref().filter(|_| is_open).map(Stored::of)))
    }

    pub fn recall(&mut self, memory: &Value) {
        let Ok(([first, theta], repeats @ 2.., asked_of)) =
            <([f64; 2], usize, Option<Stored>)>::deserialize(memory)
        else {
            return;
        };
        let question = match self.question {
            Goal::LargestK { which, .. } => Goal::LargestK { which, max_loss: first, theta },
            Goal::FewestAnswers { .. } => Goal::FewestAnswers { accuracy: first },
        };
        self.ask(question, repeats);
        self.asked_of = asked_of.and_then(|stored| stored.scenario().ok());
        self.is_due = self.asked_of.is_some();
    }

    fn start(&mut self, scenario: Scenario, session: &Session) {
        let (question, repeats) = (self.question, self.repeats);
        self.ask(question, repeats);
        self.asked_of = Some(scenario.clone());
        let (outbox, updates) = mpsc::channel();
        let job = session.jobs.spawn(move |progress| {
            recommend(&scenario, question, repeats, progress, &mut |trials| _ = outbox.send(trials))
        });
        self.running = Some((job, updates));
    }

    pub fn collect(&mut self, session: &Session) {
        let theta = session.scenario().settings().privacy.theta;
        if std::mem::replace(&mut self.theta, theta) != theta
            && let Goal::LargestK { which, max_loss, .. } = self.question
        {
            self.ask(Goal::LargestK { which, max_loss, theta }, self.repeats);
        }
        if let Some(scenario) = self.asked_of.take_if(|_| self.is_due) {
            self.start(scenario, session);
        }
        let Some((job, updates)) = &self.running else { return };
        if let Some(trials) = updates.try_iter().last() {
            self.trials = trials;
        }
        match job.poll() {
            Some(Ok(found)) => {
                let chosen = found.trials.iter().position(|trial| Some(*trial) == found.chosen);
                self.selection.index = chosen.unwrap_or(0);
                self.trials = found.trials.clone();
                (self.found, self.running) = (Some(found), None);
            }
            Some(Err(error)) => (self.failure, self.running) = (Some(error), None),
            None => {}
        }
    }

    pub fn act(&mut self, action: Action, pane: Pane, session: &mut Session) -> Result<()> {
        let is_due =
            self.found.is_none() || pane == Pane::List && self.is_stale(session.scenario());
        match (action, self.trials.get(self.selection.index)) {
            (Action::Enter, _) if self.running.is_some() => {}
            (Action::Enter, Some(trial)) if !is_due => {
                let (key, value) = (self.question.key(), trial.value().to_string());
                let scenario = session.scenario().with(key, &value)?;
                show_run(session, scenario, &format!("{key} = {value}"));
            }
            (Action::Enter | Action::Run, _) => self.start(session.scenario().clone(), session),
            (Action::Cancel, _) if self.running.is_some() => {
                self.running = None;
                session.say("cancelled");
            }
            (Action::Point { forward }, _) => {
                self.selection.index = turned(self.selection.index, self.trials.len(), forward);
            }
            (Action::Move(motion), _) => self.selection.apply(motion, self.trials.len()),
            (Action::Cancel, _) => {}
            _ => session.say("that key is for experiments, not for recommendations"),
        }
        Ok(())
    }

    pub fn write(&self, dir: PathBuf, session: &Session) -> Option<Job<Remarks>> {
        let found = self.found.clone()?;
        Some(session.jobs.spawn(move |_| found.save(&dir)))
    }
}
