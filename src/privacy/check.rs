//! The location checks that see only cloaks: of each answer on its own, and of each worker by their
//! passes against those that chance would give.

use super::{RegionCloaks, Regions};
use crate::error::Result;
use crate::limits::Limit;

const NEIGHBOURS: Limit = Limit { things: "pairs of tasks within the radius", most: 20_000_000 };

/// The shares of their tasks that each kind of worker is on site for.
const ON_SITE: [f64; 5] = [0.995, 0.9, 0.6, 0.3, 0.02];
/// The shares of honest workers and of spammers who are of those kinds, before anything is learnt.
pub(crate) const USUAL_PRESENCE: [[f64; 2]; 5] =
    [[0.8, 0.1], [0.12, 0.1], [0.06, 0.1], [0.018, 0.2], [0.002, 0.5]];

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum LocationCheck {
    /// The platform weighs exact origins, so k has no effect on it.
    Distance,
    /// The requester weighs how often a worker's cloaks hold their tasks.
    Cloak,
    /// The paper's gate: an answer is dropped if its cloak misses its task.
    Answer,
    Off,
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

/// One worker's passes. An answer passes if its cloak holds its task.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Presence {
    /// The answers that could have failed.
    pub checked: usize,
    pub passes: usize,
    /// The passes that someone who never went would have by chance.
    pub expected: f64,
    log_likelihoods: [f64; ON_SITE.len()],
}

impl Presence {
    /// Adds an answer that had this `chance` of passing from anywhere.
    pub fn add(&mut self, passes: bool, chance: f64) {
        if chance < 1.0 {
            self.checked += 1;
            self.passes += usize::from(passes);
            self.expected += chance;
            for (log, share) in self.log_likelihoods.iter_mut().zip(ON_SITE) {
                let fails = (1.0 - share) * (1.0 - chance);
                *log += libm::log(if passes { 1.0 - fails } else { fails });
            }
        }
    }

    /// How likely their passes are under each kind. Empty if none could have failed.
    pub fn likelihoods(&self) -> Vec<f64> {
        let best = self.log_likelihoods.iter().copied().fold(f64::MIN, f64::max);
        let each = self.log_likelihoods.iter().map(|log| libm::exp(log - best));
        each.filter(|_| self.checked > 0).collect()
    }

    /// The probability that they are on site for most of their tasks, from their passes alone.
    pub fn on_site(&self) -> Option<f64> {
        let likelihoods = self.likelihoods();
        let kinds =
            || likelihoods.iter().zip(USUAL_PRESENCE).map(|(own, it)| own * (it[0] + it[1]));
        let mostly: f64 = kinds().zip(ON_SITE).filter(|kind| kind.1 > 0.5).map(|it| it.0).sum();
        (self.checked > 0).then(|| mostly / kinds().sum::<f64>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn presence(passes: usize, chance: f64) -> Presence {
        let mut presence = Presence::default();
        (0..4).for_each(|nth| presence.add(nth < passes, chance));
        presence
    }

    #[test]
    fn the_likelihoods_are_binomial() {
        let found = presence(3, 0.25).likelihoods();
        let binomial =
            ON_SITE.map(|share| share + (1.0 - share) / 4.0).map(|p| p.powi(3) * (1.0 - p));
        for kind in 1..ON_SITE.len() {
            assert!((found[kind] / found[0] - binomial[kind] / binomial[0]).abs() < 1e-9);
        }
        assert!(
            presence(4, 0.25).on_site() > Some(0.95) && presence(0, 0.25).on_site() < Some(0.05)
        );
    }

    #[test]
    fn answers_that_could_not_fail_are_no_evidence() {
        assert_eq!((presence(4, 1.0).likelihoods(), presence(4, 1.0).on_site()), (vec![], None));
    }
}
