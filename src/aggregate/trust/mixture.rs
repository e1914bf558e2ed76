//! Weighs every witness against how common each kind of worker is, and learns that from them.
//!
//! Honest workers' attention is spread as a bell, whose tail may reach chance. Spammers are a spike
//! beside it: they ignore the task, invert it, or follow a ring.

use std::sync::LazyLock;

use super::kinds::{ATTENTIONS, ByLevel, IDLE, LEVELS};
use super::{Odds, Witnesses};
use crate::aggregate::posteriors::{normalise, top};
use crate::aggregate::special::{dot, exp, ln};

/// The imaginary honest workers and spammers whom every campaign starts from. Where its own data
/// cannot tell the two apart, these decide.
pub(super) const IMAGINED: [f64; 2] = [9.0, 1.0];
/// How the imaginary spammers attend to the honest camp's labels, and to those of any ring.
const SPAMMERS: ByLevel = [0.85, 0.1, 0.05, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
const RING: ByLevel = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.3, 0.4];

/// The bells that honest attention may follow.
static BELLS: LazyLock<Vec<ByLevel>> = LazyLock::new(|| {
    let bell = |centre: f64, spread: f64| {
        let below = |level: usize| match level {
            ..=1 => 0.0,
            LEVELS => 1.0,
            _ => {
                let edge = ATTENTIONS[level - 1].midpoint(ATTENTIONS[level]);
                0.5 * libm::erfc((centre - edge) / (spread * std::f64::consts::SQRT_2))
            }
        };
        std::array::from_fn(|level| (below(level + 1) - below(level)).max(1e-100))
    };
    let centres = (4..=20).map(|step| f64::from(step) / 20.0);
    centres.flat_map(|centre| [0.1, 0.15, 0.2, 0.27, 0.35].map(|it| bell(centre, it))).collect()
});

pub(super) struct Mixture<'a> {
    witnesses: &'a Witnesses,
    /// The share of honest workers at each level.
    pub honest: ByLevel,
    /// The share of spammers at each level of each camp.
    pub spammers: Vec<ByLevel>,
    /// For each witness that learns, the honest workers and the spammers of each of its kinds.
    counts: [Vec<[f64; 2]>; 3],
    /// The log-odds that a worker of whom nothing is known is a spammer.
    base: f64,
}

/// What is believed of one worker.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Standing {
    pub odds: Odds,
    /// The chance that they are honest and attend at all.
    pub follows: f64,
    /// The chance that they are a spammer who ignores the task.
    pub idles: f64,
    /// The camp and the level that fit best, if they are a spammer.
    pub as_spammer: (usize, usize),
}

impl<'a> Mixture<'a> {
    pub fn new(witnesses: &'a Witnesses, camps: usize) -> Self {
        let mut spammers = imagined_spammers(camps);
        normalise(spammers.as_flattened_mut());
        Self {
            witnesses,
            honest: bell_of(&ByLevel::default()),
            spammers,
            counts: imagined_kinds(witnesses),
            base: ln(IMAGINED[1] / IMAGINED[0]),
        }
    }

    /// One step of EM. `likelihoods` has a row for each camp of each worker, and `attentions` gets
    /// the expected attention to each. Unless it `learns`, it only judges.
    pub fn step(
        &mut self,
        likelihoods: &[ByLevel],
        learns: bool,
        standings: &mut [Standing],
        attentions: &mut [f64],
    ) {
        let (camps, witnesses) = (self.spammers.len(), self.witnesses.learning());
        let (mut honest, mut spammers) = (ByLevel::default(), imagined_spammers(camps));
        let (mut counts, mut unlocated) = (imagined_kinds(self.witnesses), [0.0; 2]);
        // Where people have origins, the location's counts are their base rate too. Otherwise a
        // campaign in which only spammers were located would cast suspicion on everyone else.
        let centres = [self.base, log_ratio(&self.counts[1]), log_ratio(&self.counts[2])];
        for (worker, own) in likelihoods.chunks_exact(camps).enumerate() {
            let if_honest = dot(&own[0], &self.honest).max(f64::MIN_POSITIVE);
            let if_spammer =
                dot(own.as_flattened(), self.spammers.as_flattened()).max(f64::MIN_POSITIVE);
            let seen = [0, 1, 2].map(|at| witnesses[at]?.chances(worker, &self.counts[at]));
            let [location, haste, forms] =
                [0, 1, 2].map(|at| seen[at].map_or(0.0, |it| ln(it[1] / it[0]) - centres[at]));
            let odds = Odds {
                base: self.base,
                answers: ln(if_spammer) - ln(if_honest) + forms,
                location,
                behaviour: haste + self.witnesses.elm(worker),
            };
            let sides = [1.0 - odds.p_spammer(), odds.p_spammer()];

            let (mut standing, mut best) = (Standing { odds, ..Standing::default() }, 0.0);
            let attentions = &mut attentions[worker * camps..][..camps];
            attentions.fill(0.0);
            for level in 0..LEVELS {
                let chance = sides[0] * own[0][level] * self.honest[level] / if_honest;
                honest[level] += chance;
                standing.follows += chance * f64::from(ATTENTIONS[level] > 0.0);
                attentions[0] += chance * ATTENTIONS[level].max(0.0);
                for camp in 0..camps {
                    let share = own[camp][level] * self.spammers[camp][level] / if_spammer;
                    spammers[camp][level] += sides[1] * share;
                    attentions[camp] += sides[1] * share * ATTENTIONS[level].max(0.0);
                    if share > best {
                        (standing.as_spammer, best) = ((camp, level), share);
                    }
                }
            }
            standing.idles = sides[1] * own[0][IDLE] * self.spammers[0][IDLE] / if_spammer;
            standings[worker] = standing;
            for side in 0..2 {
                unlocated[side] += sides[side] * f64::from(seen[0].is_none());
                for at in 0..witnesses.len() {
                    let Some((witness, chances)) = witnesses[at].zip(seen[at]) else { continue };
                    for (kind, own) in witness.likelihoods[worker].iter().enumerate() {
                        let share = own * self.counts[at][kind][side] / chances[side];
                        counts[at][kind][side] += sides[side] * share;
                    }
                }
            }
        }
        if !learns {
            return;
        }
        let usual = if witnesses[0].is_some() { totals(&counts[0]) } else { IMAGINED };
        let scale = (IMAGINED[0] + IMAGINED[1]) / (usual[0] + usual[1]);
        self.base = ln((unlocated[1] + scale * usual[1]) / (unlocated[0] + scale * usual[0]));
        normalise(spammers.as_flattened_mut());
        (self.honest, self.spammers, self.counts) = (bell_of(&honest), spammers, counts);
    }
}

fn imagined_spammers(camps: usize) -> Vec<ByLevel> {
    let of_camp = |camp| if camp == 0 { SPAMMERS } else { RING }.map(|share| IMAGINED[1] * share);
    (0..camps).map(of_camp).collect()
}

fn imagined_kinds(witnesses: &Witnesses) -> [Vec<[f64; 2]>; 3] {
    witnesses.learning().map(|witness| {
        let usual = witness.into_iter().flat_map(|witness| witness.usual);
        usual.map(|shares| [0, 1].map(|side| IMAGINED[side] * shares[side])).collect()
    })
}

fn totals(counts: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|side| counts.iter().map(|count| count[side]).sum())
}

fn log_ratio(counts: &[[f64; 2]]) -> f64 {
    let [honest, spammers] = totals(counts);
    if counts.is_empty() { 0.0 } else { ln(spammers / honest) }
}

/// The mean of the bells, each weighed by how well it fits so many workers at each level.
fn bell_of(counts: &ByLevel) -> ByLevel {
    static LOGS: LazyLock<Vec<ByLevel>> =
        LazyLock::new(|| BELLS.iter().map(|bell| bell.map(ln)).collect());
    let fits: Vec<_> = LOGS.iter().map(|logs| dot(logs, counts)).collect();
    let (best, mut mean) = (top(&fits), ByLevel::default());
    for (bell, fit) in BELLS.iter().zip(fits) {
        let weight = exp(fit - best);
        mean.iter_mut().zip(bell).for_each(|(mean, share)| *mean += weight * share);
    }
    normalise(&mut mean);
    mean
}
