//! The location checks: of each answer on its own, and of each worker by all of theirs.
//!
//! The worker check reads no labels. It takes workers to be of two kinds, who are on site at
//! different rates, and tells them apart by their passes against those that chance would give.

use super::{RegionCloaks, Regions};
use crate::error::Result;
use crate::limits::Limit;

const NEIGHBOURS: Limit = Limit { things: "pairs of tasks within the radius", most: 20_000_000 };

/// The absent are on site at no more than this share of the honest workers' rate.
const MOST_ALIKE: f64 = 0.7;
const TOLERANCE: f64 = 1e-4;
const MOST_ITERATIONS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum LocationCheck {
    Off,
    /// The paper's: an answer is dropped if its cloak misses its task.
    Answer,
    /// All of a worker's answers are kept or dropped together.
    Cloak,
}

/// The cloaks that one task at a time accepts.
pub(crate) struct Acceptance<'a> {
    regions: &'a Regions,
    cloaks: &'a RegionCloaks,
    /// By cloak, the last region that accepted it.
    accepted_by: Vec<usize>,
    region: usize,
    pairs: usize,
}

impl<'a> Acceptance<'a> {
    pub fn new(regions: &'a Regions, cloaks: &'a RegionCloaks) -> Self {
        Self { regions, cloaks, accepted_by: vec![usize::MAX; cloaks.count()], region: 0, pairs: 0 }
    }

    /// Turns to a new task's `region`, which accepts its own cloak and any that holds a task within
    /// `radius`. Returns the chance that an answer from a random region passes.
    pub fn turn_to(&mut self, region: usize, radius: f64) -> Result<f64> {
        let (regions, mut accepted) = (self.regions, 0);
        let near = (radius > 0.0).then(|| regions.within(region, radius));
        for other in near.into_iter().flatten().chain([region]) {
            let cloak = self.cloaks.cloak_of(other);
            if std::mem::replace(&mut self.accepted_by[cloak], region) != region {
                accepted += self.cloaks.members(cloak).len();
            }
            self.pairs += 1;
        }
        NEIGHBOURS.check(self.pairs, "lower the radius: three times the GPS error is enough")?;
        self.region = region;
        Ok(accepted as f64 / regions.places().len() as f64)
    }

    pub fn accepts(&self, cloak: usize) -> bool {
        self.accepted_by[cloak] == self.region
    }
}

/// One checked answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Evidence {
    pub worker: u32,
    pub passes: bool,
    /// The chance that it would have passed from anywhere.
    pub chance: f64,
}

/// What the worker check makes of one worker.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Presence {
    /// The answers that could have failed.
    pub checked: usize,
    pub passes: usize,
    /// The passes that someone who never went would have by chance.
    pub expected: f64,
    /// The probability of being the kind of worker who is on site.
    pub on_site: f64,
}

impl Presence {
    pub fn is_kept(&self) -> bool {
        self.on_site >= 0.5
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WorkerCheck {
    /// By worker. One with no answer that could have failed has none, and is kept.
    pub workers: Vec<Option<Presence>>,
    /// How often each kind of worker is on site: the honest, then the absent.
    pub rates: [f64; 2],
}

/// Equal answers of one worker, and how many they are.
type Tally = (Evidence, f64);

impl WorkerCheck {
    pub fn fit(workers: usize, evidence: impl Iterator<Item = Evidence>) -> Self {
        let mut evidence: Vec<_> = evidence.filter(|answer| answer.chance < 1.0).collect();
        evidence
            .sort_unstable_by_key(|answer| (answer.worker, answer.passes, answer.chance.to_bits()));
        let tallies: Vec<Tally> =
            evidence.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f64)).collect();
        let by_worker: Vec<_> = tallies.chunk_by(|a, b| a.0.worker == b.0.worker).collect();
        let (mut honest, mut rates) = start(&by_worker);
        for _ in 0..MOST_ITERATIONS {
            if iterate(&by_worker, &mut honest, &mut rates) < TOLERANCE {
                break;
            }
        }
        let mut workers = vec![None; workers];
        for (own, on_site) in by_worker.into_iter().zip(honest) {
            let sum = |part: fn(&Evidence) -> f64| {
                own.iter().map(|(answer, count)| count * part(answer)).sum::<f64>()
            };
            workers[own[0].0.worker as usize] = Some(Presence {
                checked: sum(|_| 1.0) as usize,
                passes: sum(|answer| answer.passes.into()) as usize,
                expected: sum(|answer| answer.chance),
                on_site,
            });
        }
        Self { workers, rates }
    }

    pub fn keeps(&self, worker: usize) -> bool {
        self.workers[worker].is_none_or(|presence| presence.is_kept())
    }
}

/// The share of answers given on site that would explain their passes.
fn excess<'a>(tallies: impl Iterator<Item = &'a Tally>) -> f64 {
    let (mut beyond_chance, mut room) = (0.0, 0.0);
    for (answer, count) in tallies {
        beyond_chance += count * (f64::from(answer.passes) - answer.chance);
        room += count * (1.0 - answer.chance);
    }
    if room > 0.0 { beyond_chance / room } else { 0.0 }
}

/// Splits the workers at the crowd's own excess. A fixed start, such as a rate of 0.9, can drop
/// everyone where the GPS error exceeds the spacing of the tasks.
fn start(by_worker: &[&[Tally]]) -> (Vec<f64>, [f64; 2]) {
    let overall = excess(by_worker.iter().copied().flatten());
    let is_above = |own: &[Tally]| excess(own.iter()) >= overall - 1e-9;
    let [honest, absent] = [true, false].map(|side| {
        excess(by_worker.iter().copied().filter(|own| is_above(own) == side).flatten())
            .clamp(0.01, 0.99)
    });
    (
        by_worker.iter().map(|own| is_above(own).into()).collect(),
        [honest, absent.min(MOST_ALIKE * honest)],
    )
}

/// One step of EM, with weak priors that favour an honest crowd. Returns the largest change.
fn iterate(by_worker: &[&[Tally]], honest: &mut [f64], rates: &mut [f64; 2]) -> f64 {
    let absent_share =
        (honest.iter().map(|chance| 1.0 - chance).sum::<f64>() + 0.5) / (honest.len() as f64 + 2.5);
    let prior = libm::log((1.0 - absent_share) / absent_share);
    let (mut on_site, mut answers, mut change) = ([0.0; 2], [0.0; 2], 0.0_f64);
    for (own, honest) in by_worker.iter().zip(honest) {
        let passing = |answer: &Evidence| rates.map(|rate| rate + (1.0 - rate) * answer.chance);
        let log_ratio = |(answer, count): &Tally| {
            let [one, other] =
                passing(answer).map(|pass| if answer.passes { pass } else { 1.0 - pass });
            count * libm::log(one / other)
        };
        let now = 1.0 / (1.0 + libm::exp(-prior - own.iter().map(log_ratio).sum::<f64>()));
        change = change.max((now - std::mem::replace(honest, now)).abs());
        for (answer, count) in *own {
            for (kind, weight) in [now, 1.0 - now].into_iter().enumerate() {
                answers[kind] += weight * count;
                on_site[kind] +=
                    weight * count * f64::from(answer.passes) * rates[kind] / passing(answer)[kind];
            }
        }
    }
    let honest_rate = (on_site[0] + 1.0) / (answers[0] + 2.0);
    let absent_rate = f64::min((on_site[1] + 0.1) / (answers[1] + 2.0), MOST_ALIKE * honest_rate);
    let before = std::mem::replace(rates, [honest_rate, absent_rate]);
    change.max((before[0] - honest_rate).abs()).max((before[1] - absent_rate).abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(passes: &[usize], chance: f64) -> WorkerCheck {
        let answers = |(&passes, worker)| {
            (0..4).map(move |nth| Evidence { worker, passes: nth < passes, chance })
        };
        WorkerCheck::fit(passes.len() + 1, passes.iter().zip(0..).flat_map(answers))
    }

    /// The figures are those of an independent implementation in NumPy.
    #[test]
    fn five_workers_get_the_reference_probabilities() {
        let check = fit(&[4, 4, 3, 1, 0], 0.25);
        let found = check.workers.iter().flatten().map(|worker| worker.on_site).chain(check.rates);
        let expected = [0.995, 0.995, 0.930, 0.047, 0.003, 0.806, 0.018];
        assert_eq!(found.clone().count(), expected.len());
        assert!(
            found.zip(expected).all(|(found, expected)| (found - expected).abs() < 0.001),
            "{check:?}"
        );
        assert_eq!(check.workers[2].map(|worker| (worker.passes, worker.expected)), Some((3, 1.0)));
        assert_eq!(
            Vec::from_iter((0..6).map(|worker| check.keeps(worker))),
            [true, true, true, false, false, true]
        );
    }

    #[test]
    fn nobody_is_dropped_for_what_everyone_does_or_on_no_evidence() {
        for (passes, chance) in [(4, 0.01), (1, 0.01), (4, 0.9), (4, 1.0)] {
            let check = fit(&[passes; 20], chance);
            assert!((0..21).all(|worker| check.keeps(worker)), "{passes} {chance}");
        }
    }
}
