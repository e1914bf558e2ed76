//! Hides where each answer came from, and checks it against its task.

use std::sync::Arc;

use crate::error::Result;
use crate::privacy::{Acceptance, KCounts, Presence, RegionCloaks};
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
        Ok(Self { places, cloaks, region_of, passes, chances })
    }

    /// By worker, their passes against chance.
    pub(super) fn presences(&self, campaign: &Campaign) -> Vec<Presence> {
        let mut presences = vec![Presence::default(); campaign.answers.workers().len()];
        // An answer with no origin passes for want of one, which is no evidence.
        let answers = campaign.answers.iter().enumerate();
        for (index, answer) in answers.filter(|it| campaign.visits.origin(it.0).is_some()) {
            presences[answer.worker as usize]
                .add(self.passes[index], self.chances[answer.task as usize]);
        }
        presences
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
