//! The kinds that a worker can be of.
//!
//! With the chance *attention*, a worker gives their camp's label, or at a negative attention some
//! other class. Otherwise they ignore the task: with the chance *lean* they give their favourite
//! class, and failing that any class.

use multiversion::multiversion;

use crate::aggregate::posteriors::leader;
use crate::aggregate::special::{exp, larger, ln};

pub(super) const LEVELS: usize = 11;
pub(super) const ATTENTIONS: ByLevel = [0.0, -0.9, -0.5, -0.2, 0.0, 0.1, 0.22, 0.4, 0.6, 0.8, 0.97];
/// The level of spammers who ignore the task. The others rise in order, and may be anyone's.
pub(super) const IDLE: usize = 0;
pub(super) const LEANS: [f64; 5] = [0.0, 0.4, 0.7, 0.9, 0.99];
/// Log-odds are rounded to this many steps, so that what follows from them can be looked up.
const STEPS: usize = 64;
const STEPS_IN_ONE: f64 = 4.0;
/// How many steps commoner a worker's favourite class may be on their own tasks than on all.
const TILTS: [u8; 6] = [0, 4, 8, 12, 16, 24];
/// In judging that, their own answers count as those of someone who is right this often.
const BENEFIT_OF_DOUBT: f64 = 0.8;
/// What each step of tilt costs in log-likelihood, so that a few answers cannot claim one.
const TILT_COST: f64 = 0.1;

/// A number for each level of attention.
pub(super) type ByLevel = [f64; LEVELS];
pub(super) type ByLean = [f64; LEANS.len()];
/// A number for each lean and each level within it, filled up to whole vector registers.
type ByKind<T> = [T; (LEANS.len() * LEVELS).next_multiple_of(8)];
/// So many logarithms can be added in single precision.
const ADDED_AT_ONCE: usize = 256;

pub(super) struct Kinds {
    /// For each lean, the chance that a guess is a given class: any other, and the favourite.
    pub guesses: [[f64; 2]; LEANS.len()],
    other_classes: f64,
    /// The log-likelihood of an answer, by its [`Kinds::grade`].
    logs: Vec<ByKind<f32>>,
    /// The same under each tilt, but for the scale of the tilted shares.
    tilted: Vec<[f64; TILTS.len()]>,
}

fn odds_of(steps: f64) -> f64 {
    exp(steps / STEPS_IN_ONE)
}

impl Kinds {
    pub fn new(classes: usize) -> Self {
        let guesses =
            LEANS.map(|lean| [0.0, lean].map(|extra| extra + (1.0 - lean) / classes as f64));
        let chance =
            |grade: usize| 1.0 / (1.0 + odds_of((STEPS / 2) as f64 - (grade / 2) as f64 - 0.5));
        let logs = (0..2 * STEPS).map(|grade| {
            let (right, wrong) = (chance(grade), (1.0 - chance(grade)) / (classes - 1) as f64);
            std::array::from_fn(|kind| {
                let (attention, guess) =
                    (ATTENTIONS[kind % LEVELS], guesses[kind / LEVELS % LEANS.len()]);
                let aimed = if attention < 0.0 { wrong } else { right };
                ln(attention.abs() * aimed + (1.0 - attention.abs()) * guess[grade % 2]) as f32
            })
        });
        let tilted = (0..2 * STEPS).map(|grade| {
            let right = BENEFIT_OF_DOUBT * chance(grade);
            let wrong = (1.0 - BENEFIT_OF_DOUBT) * (1.0 - chance(grade));
            let [other, favourite] = if grade % 2 == 1 { [wrong, right] } else { [right, wrong] };
            TILTS.map(|tilt| ln(other + favourite * odds_of(tilt.into())))
        });
        Self {
            logs: logs.collect(),
            tilted: tilted.collect(),
            guesses,
            other_classes: (classes - 1) as f64,
        }
    }

    /// All that matters of an answer: the `log_odds` that it is the camp's label, and whether it is
    /// the worker's favourite.
    #[inline]
    pub fn grade(log_odds: f64, is_favourite: bool) -> u8 {
        let step = ((log_odds * STEPS_IN_ONE + (STEPS / 2) as f64) as u8).min(STEPS as u8 - 1);
        2 * step + u8::from(is_favourite)
    }

    /// Tasks come in runs, so a worker's favourite class may be far commoner on theirs than its
    /// `share` of all. Regrades their answers as if it were, unless other workers show otherwise.
    pub fn tilt(&self, grades: &mut [u8], share: f64) {
        let scale = |tilt: u8| ln(1.0 + share * (odds_of(tilt.into()) - 1.0));
        let mut fits = TILTS.map(|it| -TILT_COST * f64::from(it) - grades.len() as f64 * scale(it));
        for &grade in &*grades {
            fits.iter_mut().zip(self.tilted[usize::from(grade)]).for_each(|(fit, log)| *fit += log);
        }
        let tilt = 2 * TILTS[leader(&fits)];
        for grade in grades {
            *grade = match *grade % 2 {
                1 => (*grade + tilt).min(2 * STEPS as u8 - 1),
                _ => grade.saturating_sub(tilt),
            };
        }
    }

    /// `priors` are the shares of the leans among others, and among the idle.
    pub fn likelihood(&self, grades: &[u8], priors: &[ByLean; 2]) -> Likelihood {
        // Over many answers, a habit that falls between two leans would pass for slight attention.
        let (favoured, all) =
            (grades.iter().filter(|&grade| grade % 2 == 1).count() as f64, grades.len() as f64);
        let habit = (favoured / all).clamp(self.guesses[1][1], self.guesses[LEANS.len() - 1][1]);
        let nearest = leader(&self.guesses.map(|guess| -(guess[1] - habit).abs()));
        let exact =
            favoured * ln(habit) + (all - favoured) * ln((1.0 - habit) / self.other_classes);
        likelihood(&self.logs, grades, priors, (nearest * LEVELS + IDLE, exact))
    }
}

/// Of one worker's answers.
pub(super) struct Likelihood {
    /// Its logarithm at each level, whatever their lean.
    pub logs: ByLevel,
    /// For each lean, its chance at each level.
    pub leans: [ByLevel; LEANS.len()],
}

#[multiversion(targets("x86_64+avx2"))]
fn likelihood(
    table: &[ByKind<f32>],
    grades: &[u8],
    priors: &[ByLean; 2],
    (idle, exact): (usize, f64),
) -> Likelihood {
    let mut sums: ByKind<f64> = [0.0; _];
    for some in grades.chunks(ADDED_AT_ONCE) {
        let mut part: ByKind<f32> = [0.0; _];
        for &grade in some {
            part.iter_mut().zip(&table[usize::from(grade)]).for_each(|(sum, log)| *sum += log);
        }
        sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += f64::from(part));
    }
    sums[idle] = exact;
    let mut most = [f64::MIN; LEVELS];
    for lean in 0..LEANS.len() {
        (0..LEVELS)
            .for_each(|level| most[level] = larger(most[level], sums[lean * LEVELS + level]));
    }
    for lean in 0..LEANS.len() {
        (0..LEVELS).for_each(|level| sums[lean * LEVELS + level] -= most[level]);
    }
    sums.iter_mut().for_each(|sum| *sum = exp(if *sum < 0.0 { *sum } else { 0.0 }));
    let (mut leans, mut totals) = ([[0.0; LEVELS]; LEANS.len()], [0.0; LEVELS]);
    for (lean, chances) in leans.iter_mut().enumerate() {
        for level in 0..LEVELS {
            chances[level] = sums[lean * LEVELS + level] * priors[usize::from(level == IDLE)][lean];
            totals[level] += chances[level];
        }
    }
    for level in 0..LEVELS {
        let scale = totals[level].recip();
        leans.iter_mut().for_each(|chances| chances[level] *= scale);
        most[level] += ln(totals[level]);
    }
    Likelihood { logs: most, leans }
}
