//! Hides where each answer came from, and checks it against its task.

use crate::crowd::answering::Submission;
use crate::crowd::visits::{Assignment, Visit};
use crate::crowd::world::World;
use crate::error::Result;
use crate::privacy::{RegionCloaks, Regions};
use crate::progress::Progress;

#[derive(Debug, Clone)]
pub(crate) struct AnswerCloaks {
    pub regions: Regions,
    pub cloaks: RegionCloaks,
    /// The region of each visit's answer. The requester is told only its cloak.
    pub region_of: Vec<u32>,
    /// Whether each visit's answer passes the location check, be it switched on or not.
    pub passes: Vec<bool>,
}

/// A `k` of `None` makes the whole map one cloak.
pub(crate) fn cloak_answers(
    world: &World,
    assignment: &Assignment,
    submissions: &[Submission],
    k: Option<usize>,
    seed: u64,
    progress: &Progress,
) -> Result<AnswerCloaks> {
    let regions = Regions::new(world.tasks.iter().map(|task| task.place).collect());
    let cloaks = RegionCloaks::new(&regions, k, seed, progress)?;
    let locate = |(visit, submission): (&Visit, &Submission)| {
        let region = regions.of_answer(submission.from, visit.task as usize);
        (region as u32, cloaks.passes_check(region, visit.task as usize))
    };
    let (region_of, passes) = assignment.visits.iter().zip(submissions).map(locate).unzip();
    Ok(AnswerCloaks { regions, cloaks, region_of, passes })
}

impl AnswerCloaks {
    pub fn cloak_of_visit(&self, visit: usize) -> usize {
        self.cloaks.cloak_of(self.region_of[visit] as usize)
    }
}
