//! Sets the attackers on a day's cloaked answers, and scores them against the truth.

use super::{AnswerCloaks, Terrain};
use crate::crowd::visits::Assignment;
use crate::error::Result;
use crate::privacy::attack::{Exposure, Follower, distance_error, gain, task_aware_success};
use crate::progress::Progress;
use crate::scenario::Settings;

/// Past this many regions to weigh, the history attacker follows an even sample of the workers.
const REGIONS_TO_WEIGH: usize = 50_000_000;

/// Each is `None` if there was no answer to attack.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Attacks {
    /// For the attacker who sees one cloak.
    pub entropy_bits: Option<Exposure>,
    pub distance_error_km: Option<Exposure>,
    /// The gain of the attacker who follows an honest worker.
    pub theta: Option<Exposure>,
    /// The chance that the attacker who knows the task names the right region.
    pub task_aware: Option<Exposure>,
    pub theta_allowed: f64,
    pub top_speed_kmh: f64,
    /// The share of answers that come from a random region, which the task-aware attacker knows.
    pub off_site: f64,
}

impl Attacks {
    pub fn theta_holds(&self) -> Option<bool> {
        self.theta.map(|theta| theta.mean <= self.theta_allowed)
    }
}

/// Depends on its arguments, `[privacy]` and `[spammers]`.
pub(crate) fn attack(
    terrain: &Terrain,
    assignment: &Assignment,
    answers: &AnswerCloaks,
    settings: &Settings,
    progress: &Progress,
) -> Result<Attacks> {
    progress.begin("attacking the cloaks", 0)?;
    let (regions, cloaks) = (&answers.regions, &answers.cloaks);
    let mut answers_from = vec![0; regions.places().len()];
    answers.region_of.iter().for_each(|&region| answers_from[region as usize] += 1);
    let by_region = |measure: &dyn Fn(usize) -> f64| {
        let cases =
            answers_from.iter().enumerate().map(|(region, &count)| (measure(region), count));
        Exposure::of(cases, f64::min)
    };
    let named = assignment.visits.iter().zip(&answers.region_of).map(|(visit, &region)| {
        (task_aware_success(cloaks, region as usize, visit.task as usize), 1)
    });
    let top_speed_kmh = settings.privacy.top_speed_kmh;
    Ok(Attacks {
        entropy_bits: by_region(&|region| cloaks.entropy_bits(cloaks.cloak_of(region))),
        distance_error_km: by_region(&|region| distance_error(regions, cloaks, region)),
        theta: theta(terrain, assignment, answers, top_speed_kmh, progress)?,
        task_aware: Exposure::of(named, f64::max),
        theta_allowed: settings.privacy.theta,
        top_speed_kmh,
        off_site: settings.spammers.ratio * (1.0 - settings.spammers.on_site),
    })
}

fn theta(
    terrain: &Terrain,
    assignment: &Assignment,
    answers: &AnswerCloaks,
    top_speed_kmh: f64,
    progress: &Progress,
) -> Result<Option<Exposure>> {
    let (visits, cloaks, regions) =
        (&assignment.visits, &answers.cloaks, terrain.world.tasks.len());
    let worker = |visit: usize| visits[visit].worker as usize;
    let honest = (0..visits.len()).filter(|&visit| !terrain.hidden.spammer[worker(visit)]);
    if !assignment.travels || cloaks.count() == 1 {
        let size = |visit| cloaks.members(answers.cloak_of_visit(visit)).len();
        return Ok(Exposure::of(honest.map(|visit| (gain(size(visit), regions), 1)), f64::max));
    }
    let mut order: Vec<_> = honest.collect();
    order.sort_by_key(|&visit| (worker(visit), visits[visit].submitted.to_bits()));
    let stride = (order.len() * (regions / cloaks.count())).div_ceil(REGIONS_TO_WEIGH).max(1);
    let mut gains = Vec::new();
    for day in order.chunk_by(|&a, &b| worker(a) == worker(b)).step_by(stride) {
        let mut follower = Follower::new(&answers.regions, cloaks, top_speed_kmh);
        for &visit in day {
            let possible = follower.observe(answers.cloak_of_visit(visit), visits[visit].submitted);
            gains.push((gain(possible.len(), regions), 1));
        }
        progress.check()?;
    }
    Ok(Exposure::of(gains, f64::max))
}
