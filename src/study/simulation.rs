//! The simulated stages: world, workers' cloaks, assignment, answers, and answers' cloaks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Cache;
use super::cache::{Inputs, Stage};
use super::geography::{self, Geography, Terrain};
use crate::crowd::answering::{Submission, answer};
use crate::crowd::visits::Assignment;
use crate::crowd::world::{Hidden, World};
use crate::error::Result;
use crate::privacy::Release;
use crate::progress::Progress;
use crate::records::{Answer, Answers};
use crate::scenario::Scenario;

/// Everything up to the answers, none of which depends on `privacy.k`.
#[derive(Debug)]
pub(super) struct Day {
    terrain: Arc<Terrain>,
    workers: Arc<Release>,
    assignment: Arc<Assignment>,
    submissions: Arc<Vec<Submission>>,
    busy_hours: RangeInclusive<u8>,
}

impl Day {
    fn live(scenario: &Scenario, progress: &Progress) -> Result<Self> {
        let (settings, seed) = (scenario.settings(), scenario.settings().general.seed);
        let terrain = geography::build_world(scenario, progress)?;
        let workers = geography::cloak_workers(
            &terrain.world,
            &settings.privacy.worker_params(),
            seed,
            progress,
        )?;
        let assignment = geography::assign(&terrain.world, &workers, settings, progress)
            .map_err(|error| scenario.blame("assignment.method", error))?;
        progress.begin("answering", 0)?;
        let submissions = answer(
            &terrain.world,
            &terrain.hidden,
            &assignment,
            &settings.answering_params(),
            seed,
        );
        let first = terrain.world.tasks.iter().map(|task| task.open.start).fold(f64::MAX, f64::min);
        let last = assignment.visits.iter().map(|visit| visit.submitted).fold(first, f64::max);
        Ok(Self {
            terrain: terrain.into(),
            workers: workers.into(),
            assignment: assignment.into(),
            submissions: submissions.into(),
            busy_hours: first.ceil() as u8..=last.ceil() as u8,
        })
    }
}

/// A simulated day with its answers cloaked, before any is dropped.
#[derive(Debug, Clone)]
pub(crate) struct Simulation {
    pub geography: Arc<Geography>,
    /// The full hours from the first task's release to the last answer.
    pub busy_hours: RangeInclusive<u8>,
}

impl Simulation {
    pub(super) fn of(scenario: &Scenario, cache: &Cache, progress: &Progress) -> Result<Self> {
        let settings = scenario.settings();
        let day = cache
            .days
            .get_or(Inputs::of(scenario, &[Stage::Day]), || Day::live(scenario, progress))?;
        let geography = cache.geographies.get_or(
            Inputs::of(scenario, &[Stage::Day, Stage::AnswerCloaks]),
            || {
                let (k, seed) = (settings.privacy.k.count(), settings.general.seed);
                let answers = geography::cloak_answers(
                    &day.terrain.world,
                    &day.assignment,
                    &day.submissions,
                    k,
                    seed,
                    progress,
                )?;
                let attacks =
                    geography::attack(&day.terrain, &day.assignment, &answers, settings, progress)?;
                Ok(Geography {
                    terrain: day.terrain.clone(),
                    workers: day.workers.clone(),
                    assignment: day.assignment.clone(),
                    submissions: day.submissions.clone(),
                    answers: answers.into(),
                    attacks: attacks.into(),
                })
            },
        )?;
        Ok(Self { geography, busy_hours: day.busy_hours.clone() })
    }

    pub fn world(&self) -> &World {
        &self.geography.terrain.world
    }

    /// For scoring and for drawing. No stage that stands for the platform is given it.
    pub fn hidden(&self) -> &Hidden {
        &self.geography.terrain.hidden
    }

    /// The number of answers that were collected.
    pub fn collected(&self) -> usize {
        self.geography.submissions.len()
    }

    /// The number of answers whose cloak misses their task.
    pub fn failing_check(&self) -> usize {
        self.geography.answers.passes.iter().filter(|&&passes| !passes).count()
    }

    /// The answers that are left after the location check, if `check`, and without the `barred` workers.
    pub(super) fn screened(&self, check: bool, barred: Option<&[bool]>) -> Answers {
        let Geography { assignment, submissions, answers, .. } = &*self.geography;
        let kept =
            assignment.visits.iter().zip(submissions.iter()).zip(&answers.passes).filter_map(
                |((visit, given), &passes)| {
                    let is_barred = barred.is_some_and(|barred| barred[visit.worker as usize]);
                    ((passes || !check) && !is_barred).then_some(Answer {
                        task: visit.task,
                        worker: visit.worker,
                        class: given.class,
                    })
                },
            );
        let world = self.world();
        Answers::new(
            world.task_names.clone(),
            world.worker_names.clone(),
            world.class_names.clone(),
            kept.collect(),
        )
    }
}
