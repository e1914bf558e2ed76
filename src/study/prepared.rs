//! Every stage before aggregation: the answers, simulated or read, and their screening.

use std::sync::Arc;

use super::cache::{Inputs, Stage};
use super::detection::{self, Detection};
use super::labelling::{Dataset, Labeller, Source};
use super::{Cache, Simulation};
use crate::error::Result;
use crate::progress::Progress;
use crate::scenario::Scenario;

/// It stays the same from one iteration to the next.
#[derive(Debug)]
pub(crate) struct Prepared {
    pub scenario: Scenario,
    /// `None` with real answers.
    pub simulation: Option<Simulation>,
    pub detection: Option<Arc<Detection>>,
    /// In a simulation, the answers that passed screening.
    pub dataset: Arc<Dataset>,
    /// By worker of the dataset, whether the ELM drops their answers. `None` if it judged none of them.
    pub flagged: Option<Vec<bool>>,
}

impl Prepared {
    pub(super) fn new(scenario: &Scenario, cache: &Cache, progress: &Progress) -> Result<Self> {
        scenario.check_files()?;
        let settings = scenario.settings();
        let detect = |make: &dyn Fn() -> Result<Option<Detection>>| -> Result<_> {
            let inputs = Inputs::of(scenario, &[Stage::Day, Stage::Detection]);
            let made = settings
                .elm
                .enabled
                .then(|| cache.detections.get_or(inputs, || Ok(make()?.map(Arc::new))));
            // The threshold changes no score, so moving it trains nothing anew.
            let threshold = settings.elm.threshold;
            Ok(made.transpose()?.and_then(Arc::unwrap_or_clone).map(|kept| {
                match kept.threshold == threshold {
                    true => kept,
                    false => Arc::new(kept.with_threshold(threshold)),
                }
            }))
        };
        let recorded = match settings.elm.activity {
            Some(_) => detect(&|| detection::recorded(scenario, progress))?,
            None => None,
        };
        let scenario = scenario.clone();
        if let Some(source) = Source::of(&scenario) {
            let dataset = cache
                .files
                .get_or(source.clone(), || Dataset::read(&source, progress))
                .map_err(|error| scenario.with_keys_for_flags("answers", error))?;
            let flagged =
                recorded.as_ref().map(|recorded| recorded.flags_for(dataset.answers.workers()));
            return Ok(Self { scenario, simulation: None, detection: recorded, dataset, flagged });
        }

        let simulation = Simulation::of(&scenario, cache, progress)?;
        let (world, hidden, assignment) =
            (simulation.world(), simulation.hidden(), &simulation.geography.assignment);
        // Real activity is of other people than the simulated crowd, so it cannot screen that crowd.
        let simulated = match recorded {
            Some(_) => None,
            None => detect(&|| {
                detection::simulate(settings, world, hidden, assignment, progress).map(Some)
            })?,
        };
        let flagged = simulated.as_deref().map(Detection::flags);
        let inputs = Inputs::of(
            &scenario,
            &[Stage::Day, Stage::AnswerCloaks, Stage::Detection, Stage::Screening],
        );
        let dataset = cache.screened.get_or(inputs, || {
            let kept = simulation.screened(settings.privacy.check, flagged.as_deref());
            Ok(Dataset::simulated(kept, hidden.truth.iter().copied()))
        })?;
        Ok(Self {
            scenario,
            simulation: Some(simulation),
            detection: recorded.or(simulated),
            dataset,
            flagged,
        })
    }

    /// The scenario's method at iteration 0, without the workers that the user or the ELM excludes.
    pub(super) fn labeller(&self, progress: &Progress) -> Result<Labeller> {
        let settings = self.scenario.settings();
        let (mut excluded, _) = self.dataset.excluded_workers(&settings.answers.excluded);
        if let Some(flagged) = self.flagged.as_ref().filter(|_| self.simulation.is_none()) {
            excluded
                .extend((0..).zip(flagged).filter(|(_, flag)| **flag).map(|(worker, _)| worker));
            excluded.sort_unstable();
            excluded.dedup();
        }
        Labeller::new(self.dataset.clone(), &settings.aggregate_settings(), &excluded, progress)
    }
}
