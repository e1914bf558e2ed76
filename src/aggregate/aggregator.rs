//! Runs any method one iteration at a time, forwards and backwards.

use std::fmt;
use std::sync::Arc;

use super::history::History;
use super::methods::{self, Prepared};
use super::model::{Evidence, Model, Round, StopRule};
use super::trust::{Trust, Witnesses, without_repeats};
use super::vote::{any_positive, vote};
use super::{Estimates, Method, Posteriors, Settings};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::progress::Progress;
use crate::records::Answers;
use crate::text::counted;

pub(crate) const POSTERIORS: Limit =
    Limit { things: "pairs of a task and a class", most: 20_000_000 };

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The last change was below the tolerance.
    Converged,
    /// The cap on iterations came first.
    Cap,
    /// The method only counts answers, or there is one class, or there are no answers.
    NothingToIterate,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::Cap => "stopped at the cap",
            Self::NothingToIterate => "nothing to iterate",
        })
    }
}

/// What one iteration measured. Iteration 0 is the vote shares, and has only a prior.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Iteration {
    /// The natural logarithm of the probability of the answers.
    pub log_likelihood: Option<f64>,
    /// The quantity that the method climbs.
    pub objective: Option<f64>,
    /// The expected complete log-likelihood under the new posteriors, for the EM methods.
    pub q: Option<f64>,
    /// The change in `q` as a share of it, on which the EM methods stop.
    pub relative_change: Option<f64>,
    /// The largest change in any probability, on which the other methods stop. For BWA, it is a
    /// share of that probability.
    pub largest_change: Option<f64>,
    /// The share of each class.
    pub prior: Vec<f64>,
    /// The number of tasks whose label is not what it was an iteration before.
    pub labels_changed: usize,
}

/// A method at work on a crowd's answers.
///
/// ```
/// use crowdveil::{Aggregator, Answers, Settings, Stop};
///
/// let answers = Answers::try_from_rows(&[
///     ("t1", "ann", "cat"), ("t1", "bo", "cat"), ("t1", "cy", "dog"),
///     ("t2", "ann", "dog"), ("t2", "bo", "dog"), ("t2", "cy", "dog"),
/// ])?;
/// let mut aggregator = Aggregator::new(answers, &Settings::default())?;
/// while aggregator.step() {}
/// assert_eq!(aggregator.stop(), Some(Stop::Converged));
///
/// let label = aggregator.posteriors().label(0);
/// assert_eq!(label.and_then(|class| aggregator.answers().class_name(class)), Some("cat"));
///
/// aggregator.seek(0);
/// assert_eq!(aggregator.posteriors().confidence(0), 2.0 / 3.0);
/// # Ok::<(), crowdveil::Error>(())
/// ```
pub struct Aggregator {
    /// Every answer, and those of the workers who are not discounted.
    answers: Arc<Answers>,
    heard: Arc<Answers>,
    evidence: Evidence,
    /// The vote of all the answers, if some task has none that is heard.
    fallback: Option<Posteriors>,
    method: Method,
    rule: StopRule,
    state: State,
    notes: Vec<String>,
    iteration: usize,
    /// Whether the next iteration's M-step has been taken already.
    is_halfway: bool,
    /// Every iteration reached so far, which after stepping back runs past `iteration`.
    trace: Vec<Iteration>,
    history: History,
}

enum State {
    Settled(Posteriors),
    Iterating(Box<dyn Model>),
}

impl Aggregator {
    /// Readies a method at iteration 0. Methods with restarts run them here, and replay the best.
    ///
    /// # Errors
    /// If a setting is out of range, or the answers are too many for the method.
    pub fn new(answers: impl Into<Arc<Answers>>, settings: &Settings) -> Result<Self> {
        Self::prepare(answers.into(), settings, None, None, &Progress::default())
    }

    /// As [`Aggregator::new`], with the classes of the tasks that are known in advance. The method
    /// does not hear those whom `trust` discounts. Without it, `auto` goes by the answers alone.
    pub(crate) fn prepare(
        answers: Arc<Answers>,
        settings: &Settings,
        gold: Option<Arc<Vec<Option<u16>>>>,
        trust: Option<&Trust>,
        progress: &Progress,
    ) -> Result<Self> {
        settings.validate()?;
        let mut evidence = Evidence { answers: answers.clone(), gold: gold.unwrap_or_default() };
        validate(&evidence)?;
        let (all, is_auto) = (answers, settings.method == Method::Auto);
        let weigh = || Trust::new(&[(&all, &evidence.gold)], &Witnesses::default(), progress);
        let own = (is_auto && trust.is_none()).then(weigh).transpose()?;
        if let Some(heard) = trust.or(own.as_ref()).and_then(|trust| trust.heard(&all)) {
            evidence.answers = heard.into();
        }
        let is_lost = |task| evidence.answers.range(task).is_empty() && !all.range(task).is_empty();
        let fallback = (0..all.tasks().len()).any(is_lost).then(|| vote(&all));
        let (heard, mut repeats) = (evidence.answers.clone(), 0);
        if let Some(voices) = is_auto.then(|| without_repeats(&evidence.answers)).flatten() {
            repeats = evidence.answers.len() - voices.len();
            evidence.answers = voices.into();
        }
        let (tolerance, max_iterations) = settings.method.facts().stop;
        let mut rule = StopRule {
            tolerance: settings.tolerance.unwrap_or(tolerance),
            max_iterations: settings.max_iterations.unwrap_or(max_iterations),
        };
        let answers = &evidence.answers;
        let Prepared { model, cap, tolerance, mut notes } =
            match evidence.classes() > 1 && !answers.is_empty() {
                true => methods::prepare(&evidence, settings, rule, progress)?,
                false => Prepared::default(),
            };
        notes.extend(own.iter().flat_map(|trust| trust.notes(&all)));
        notes.extend((repeats > 0).then(|| {
            let repeats = counted(repeats, "repeated answer");
            format!("auto gave each worker one voice on a task, and so left out {repeats}.")
        }));
        rule.max_iterations = settings.max_iterations.or(cap).unwrap_or(max_iterations);
        rule.tolerance = settings.tolerance.or(tolerance).unwrap_or(rule.tolerance);
        let state = match (model, settings.method) {
            (Some(model), _) => State::Iterating(model),
            (None, Method::Or) => {
                State::Settled(any_positive(answers, settings.positive)?.with_gold(&evidence.gold))
            }
            (None, _) => State::Settled(vote(answers).with_gold(&evidence.gold)),
        };
        let (method, history, trace) = (settings.method, History::default(), Vec::new());
        let mut ready = Self {
            answers: all,
            heard,
            evidence,
            fallback,
            method,
            rule,
            state,
            notes,
            iteration: 0,
            is_halfway: false,
            trace,
            history,
        };
        let prior = ready.posteriors().class_shares();
        ready.trace.push(Iteration { prior, ..Iteration::default() });
        Ok(ready)
    }

    /// Runs one iteration. Returns `false`, and does nothing, once the run has stopped.
    pub fn step(&mut self) -> bool {
        let stopped = self.stop().is_some();
        let (State::Iterating(model), false) = (&mut self.state, stopped) else { return false };
        let is_halfway = std::mem::take(&mut self.is_halfway);
        let round = if is_halfway { model.expect() } else { model.iterate() };
        self.iteration += 1;
        self.history.offer(self.iteration, || model.parameters());
        if self.iteration == self.trace.len() {
            self.trace.push(record(round, &self.trace[self.iteration - 1]));
        }
        true
    }

    /// Takes the next iteration's M-step alone, unless the run has stopped, and leaves the E-step
    /// to [`Self::step`]. Seeking the current iteration takes it back.
    pub(crate) fn maximise(&mut self) {
        let is_due = self.stop().is_none() && !self.is_halfway;
        if let (State::Iterating(model), true) = (&mut self.state, is_due) {
            model.maximise();
            self.is_halfway = true;
        }
    }

    /// What the last M-step estimated, once there has been one.
    pub(crate) fn estimates(&self) -> Option<Estimates> {
        let State::Iterating(model) = &self.state else { return None };
        (self.iteration > 0 || self.is_halfway).then(|| model.explain())
    }

    /// Goes to `iteration`, or to the last one if the run stops before it.
    pub fn seek(&mut self, iteration: usize) {
        if let State::Iterating(model) = &mut self.state {
            let is_past = iteration < self.iteration + usize::from(self.is_halfway);
            match self.history.latest(iteration) {
                Some((kept, parameters)) if is_past || kept > self.iteration => {
                    model.restore(parameters);
                    (self.iteration, self.is_halfway) = (kept, false);
                }
                None if is_past => {
                    model.rewind();
                    (self.iteration, self.is_halfway) = (0, false);
                }
                _ => {}
            }
        }
        while self.iteration < iteration && self.step() {}
    }

    /// Runs until the method stops.
    pub(crate) fn finish(&mut self, progress: &Progress) -> Result<()> {
        let is_open_ended = self.rule.tolerance > 0.0;
        let left = self.rule.max_iterations.saturating_sub(self.iteration);
        progress.begin("aggregating", if is_open_ended { 0 } else { left })?;
        self.seek(self.trace.len() - 1);
        while self.step() {
            progress.advance(1)?;
        }
        Ok(())
    }

    /// The number of the current iteration.
    pub fn iteration(&self) -> usize {
        self.iteration
    }

    /// The user's tolerance, or else the one that the method chose.
    pub(crate) fn tolerance(&self) -> f64 {
        self.rule.tolerance
    }

    /// Why the run ends at the current iteration, if it does.
    pub fn stop(&self) -> Option<Stop> {
        if matches!(self.state, State::Settled(_)) {
            return Some(Stop::NothingToIterate);
        }
        let current = &self.trace[self.iteration];
        let change =
            if current.q.is_some() { current.relative_change } else { current.largest_change };
        if change.is_some_and(|change| change < self.rule.tolerance) {
            return Some(Stop::Converged);
        }
        (self.iteration >= self.rule.max_iterations).then_some(Stop::Cap)
    }

    /// Every iteration from 0 to the current one.
    pub fn trace(&self) -> &[Iteration] {
        &self.trace[..=self.iteration]
    }

    /// What the method believes at the current iteration.
    pub fn posteriors(&self) -> Posteriors {
        let Evidence { answers, gold } = &self.evidence;
        let posteriors = match &self.state {
            State::Settled(posteriors) => posteriors.clone(),
            State::Iterating(_) if self.iteration == 0 => self.evidence.starting_beliefs(),
            State::Iterating(model) => Posteriors::new(answers, model.scores()).with_gold(gold),
        };
        match &self.fallback {
            Some(vote) => posteriors.falling_back_on(vote),
            None => posteriors,
        }
    }

    /// Sentences on what the method chose for these answers, and why. Once it has stopped, they
    /// also say what it learnt about the crowd.
    pub fn notes(&self) -> Vec<String> {
        let findings = match &self.state {
            State::Iterating(model) if self.iteration > 0 && self.stop().is_some() => {
                model.findings()
            }
            _ => Vec::new(),
        };
        [self.notes.clone(), findings].concat()
    }

    pub(crate) fn heard(&self) -> &Arc<Answers> {
        &self.heard
    }

    /// The answers being aggregated.
    pub fn answers(&self) -> &Answers {
        &self.answers
    }

    /// The method that was asked for.
    pub fn method(&self) -> Method {
        self.method
    }
}

impl fmt::Debug for Aggregator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Aggregator");
        fields.field("method", &self.method).field("iteration", &self.iteration);
        fields.finish_non_exhaustive()
    }
}

fn validate(evidence: &Evidence) -> Result<()> {
    let (tasks, classes) = (evidence.answers.tasks().len(), evidence.classes());
    POSTERIORS.check(
        tasks.saturating_mul(classes),
        "check that the label column holds classes, or split the tasks into several files",
    )?;
    let fits = evidence.gold.is_empty() || evidence.gold.len() == tasks;
    if !fits || evidence.gold.iter().flatten().any(|&class| usize::from(class) >= classes) {
        return Err(Error::new(
            "a gold label names a task or a class that the answers do not have",
        )
        .with_remedy("check that the gold labels are spelt as the answers are"));
    }
    Ok(())
}

fn record(round: Round, previous: &Iteration) -> Iteration {
    let relative = |(q, before): (f64, f64)| (q - before).abs() / q.abs().max(f64::EPSILON);
    Iteration {
        log_likelihood: round.log_likelihood,
        objective: Some(round.objective),
        q: round.q,
        relative_change: round.q.zip(previous.q).map(relative),
        largest_change: Some(round.movement.largest_change),
        prior: round.prior,
        labels_changed: round.movement.labels_changed,
    }
}
