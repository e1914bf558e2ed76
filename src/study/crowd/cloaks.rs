//! Hides where each answer came from, and checks it against its task.

use std::sync::{Arc, OnceLock};

use crate::error::Result;
use crate::privacy::{Acceptance, Evidence, KCounts, LocationCheck, RegionCloaks, WorkerCheck};
use crate::progress::Progress;
use crate::records::Answer;
use crate::scenario::Settings;
use crate::study::campaign::{Campaign, Places};

#[derive(Debug, Clone)]
pub(crate) struct AnswerCloaks {
    pub places: Arc<Places>,
    pub cloaks: RegionCloaks,
    /// The region of each answer, if it or its task has a place. The requester is told only its cloak.
    region_of: Vec<Option<u32>>,
    /// Whether each answer passes the location check, be it switched on or not. One that cannot be
    /// checked passes.
    pub passes: Arc<Vec<bool>>,
    /// By task, the chance that an answer from a random region passes.
    chances: Vec<f64>,
    worker_check: OnceLock<WorkerCheck>,
}

impl AnswerCloaks {
    pub(super) fn new(
        campaign: &Campaign,
        places: &Arc<Places>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Self> {
        let (answers, regions) = (&campaign.answers, &places.regions);
        let (privacy, seed) = (&settings.privacy, settings.general.seed);
        let locate = |(index, answer): (usize, Answer)| {
            Some(places.region_of_answer(answer.task as usize, campaign.visits.origin(index))?
                as u32)
        };
        let region_of: Vec<_> = answers.iter().enumerate().map(locate).collect();
        let cloaks = match (privacy.k.count(), privacy.k_counts) {
            (Some(k), KCounts::People) => {
                let visits = region_of.iter().zip(answers.worker_column());
                let visits =
                    visits.filter_map(|(region, &worker)| Some(((*region)? as usize, worker)));
                RegionCloaks::of_people(regions, k, visits, seed, progress)?
            }
            (k, _) => RegionCloaks::new(regions, k, seed, progress)?,
        };
        let (mut passes, mut chances) =
            (vec![true; answers.len()], vec![1.0; answers.tasks().len()]);
        let mut acceptance = Acceptance::new(regions, &cloaks);
        for (task, chance) in chances.iter_mut().enumerate() {
            let Some(own) = places.region_of(task) else { continue };
            let radius = privacy.check_radius_m / 1000.0;
            *chance = acceptance
                .turn_to(own, if radius > 0.0 { radius / places.scale_at(own) } else { 0.0 })?;
            for index in answers.range(task) {
                passes[index] = region_of[index]
                    .is_none_or(|from| acceptance.accepts(cloaks.cloak_of(from as usize)));
            }
            progress.check()?;
        }
        let (places, passes) = (places.clone(), passes.into());
        Ok(Self { places, cloaks, region_of, passes, chances, worker_check: OnceLock::new() })
    }

    /// Each worker's passes against chance, be the worker check switched on or not.
    pub fn worker_check(&self, campaign: &Campaign) -> &WorkerCheck {
        self.worker_check.get_or_init(|| {
            // An answer with no origin passes for want of one, which is no evidence.
            let checked = campaign.answers.iter().enumerate();
            let checked = checked.filter(|(index, _)| campaign.visits.origin(*index).is_some());
            let evidence = checked.map(|(index, answer)| Evidence {
                worker: answer.worker,
                passes: self.passes[index],
                chance: self.chances[answer.task as usize],
            });
            WorkerCheck::fit(campaign.answers.workers().len(), evidence)
        })
    }

    /// By answer, whether `check` lets it through. `None` if it is off.
    pub fn kept_by(&self, check: LocationCheck, campaign: &Campaign) -> Option<Arc<Vec<bool>>> {
        match check {
            LocationCheck::Off => None,
            LocationCheck::Answer => Some(self.passes.clone()),
            LocationCheck::Cloak => {
                let (check, workers) =
                    (self.worker_check(campaign), campaign.answers.worker_column());
                Some(Arc::new(workers.iter().map(|&worker| check.keeps(worker as usize)).collect()))
            }
        }
    }

    pub fn region_of(&self, answer: usize) -> Option<usize> {
        self.region_of[answer].map(|region| region as usize)
    }

    pub fn cloak_of_answer(&self, answer: usize) -> Option<usize> {
        self.region_of(answer).map(|region| self.cloaks.cloak_of(region))
    }

    pub fn cloak_of_task(&self, task: usize) -> Option<usize> {
        self.places.region_of(task).map(|region| self.cloaks.cloak_of(region))
    }

    /// The number of answers whose cloak misses their task.
    pub fn failing(&self) -> usize {
        self.passes.iter().filter(|&&passes| !passes).count()
    }
}
