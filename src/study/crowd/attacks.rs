//! Sets the attackers on a campaign's cloaked answers, and scores them against the truth.

use super::AnswerCloaks;
use crate::error::Result;
use crate::privacy::attack::{Exposure, Follower, distance_error, gain, task_aware_success};
use crate::privacy::{Report, TimeBucket, Traces};
use crate::progress::Progress;
use crate::scenario::Settings;
use crate::study::campaign::{Campaign, Truth};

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
    /// What honest workers' cloaks give away together.
    pub traces: Option<Traces>,
    pub theta_allowed: f64,
    pub top_speed_kmh: f64,
}

impl Attacks {
    pub fn theta_mean_holds(&self) -> Option<bool> {
        self.theta.map(|theta| theta.mean <= self.theta_allowed)
    }

    /// Eq. 1 as the paper has it, which bounds every gain.
    pub fn theta_holds(&self) -> Option<bool> {
        self.theta.map(|theta| theta.worst <= self.theta_allowed)
    }
}

/// Depends on its arguments and `[privacy]`.
pub(super) fn attack(
    campaign: &Campaign,
    truth: &Truth,
    answers: &AnswerCloaks,
    settings: &Settings,
    progress: &Progress,
) -> Result<Attacks> {
    progress.begin("attacking the cloaks", 0)?;
    let (regions, cloaks) = (&answers.places.regions, &answers.cloaks);
    let mut answers_from = vec![0; regions.places().len()];
    let located = (0..campaign.answers.len()).filter_map(|answer| answers.region_of(answer));
    located.for_each(|region| answers_from[region] += 1);
    let by_region = |measure: &dyn Fn(usize) -> f64| {
        let cases =
            answers_from.iter().enumerate().map(|(region, &count)| (measure(region), count));
        Exposure::of(cases, f64::min)
    };
    let named = campaign.answers.iter().enumerate().filter_map(|(index, answer)| {
        let own = answers.places.region_of(answer.task as usize)?;
        Some((task_aware_success(regions, cloaks, answers.region_of(index)?, own), 1))
    });
    let top_speed_kmh = settings.privacy.top_speed_kmh;
    Ok(Attacks {
        entropy_bits: by_region(&|region| cloaks.entropy_bits(cloaks.cloak_of(region))),
        distance_error_km: by_region(&|region| {
            distance_error(regions, cloaks, region) * answers.places.scale_at(region)
        }),
        theta: theta(campaign, truth, answers, top_speed_kmh, progress)?,
        task_aware: Exposure::of(named, f64::max),
        traces: traces(campaign, truth, answers, settings),
        theta_allowed: settings.privacy.theta,
        top_speed_kmh,
    })
}

/// Spammers are left out, since a cloak that is shared only with them hides nobody.
fn traces(
    campaign: &Campaign,
    truth: &Truth,
    answers: &AnswerCloaks,
    settings: &Settings,
) -> Option<Traces> {
    let has_times = campaign.visits.hours().next().is_some();
    let bucket = if has_times { settings.privacy.time_bucket } else { TimeBucket::None };
    let report = |(answer, &person): (usize, &u32)| {
        let cloak = answers
            .cloak_of_answer(answer)
            .filter(|_| truth.is_spammer(person as usize) != Some(true))?;
        Some(Report {
            cloak: cloak as u32,
            bucket: bucket.of(campaign.visits.hour(answer)),
            person,
        })
    };
    let reports = campaign.answers.worker_column().iter().enumerate().filter_map(report).collect();
    Traces::of(reports, bucket, settings.general.seed)
}

fn theta(
    campaign: &Campaign,
    truth: &Truth,
    answers: &AnswerCloaks,
    top_speed_kmh: f64,
    progress: &Progress,
) -> Result<Option<Exposure>> {
    let (visits, cloaks, regions) = (&campaign.visits, &answers.cloaks, answers.places.count());
    let worker = |answer: usize| campaign.answers.worker_column()[answer] as usize;
    let honest = (0..campaign.answers.len())
        .filter(|&answer| truth.is_spammer(worker(answer)) != Some(true))
        .filter_map(|answer| Some((answer, answers.cloak_of_answer(answer)?)));
    if !visits.travels || cloaks.count() == 1 {
        let of_cloak = Vec::from_iter(
            (0..cloaks.count()).map(|cloak| gain(&answers.places.regions, cloaks.members(cloak))),
        );
        let gains = honest.map(|(_, cloak)| (of_cloak[cloak], 1));
        return Ok(Exposure::of(gains, f64::max));
    }
    let mut order: Vec<_> = honest.collect();
    order
        .sort_by_cached_key(|&(answer, _)| (worker(answer), visits.hour(answer).map(f64::to_bits)));
    let stride = (order.len() * (regions / cloaks.count())).div_ceil(REGIONS_TO_WEIGH).max(1);
    let mut gains = Vec::new();
    for day in order.chunk_by(|a, b| worker(a.0) == worker(b.0)).step_by(stride) {
        let mut follower = Follower::new(&answers.places.regions, cloaks, top_speed_kmh);
        for &(answer, cloak) in day {
            let possible = match visits.hour(answer) {
                Some(hour) => follower.observe(cloak, hour),
                None => cloaks.members(cloak),
            };
            gains.push((gain(&answers.places.regions, possible), 1));
        }
        progress.check()?;
    }
    Ok(Exposure::of(gains, f64::max))
}
