//! The check by distance: how far from their tasks each worker answered, with no radius to set.
//!
//! A worker's distances follow a heavy-tailed law at one of 21 scales, from 2 m to 2,000 km. How
//! common each scale is is learnt from the campaign, so that rough positions accuse nobody.

use rayon::prelude::*;

use crate::geo::Point;
use crate::statistics::median;

/// The kinds on site come first, then those away, and then those who are partly away.
const NEAR: usize = 8;
const SCALES: usize = 21;
const KINDS: usize = SCALES + NEAR;
/// The share of their answers that those on site, and those partly away, send from elsewhere.
const ELSEWHERE: [f64; 2] = [0.01, 0.2];
const FEWEST_FOR_A_HABIT: usize = 5;
const STILL: f64 = 10.0;
const ITERATIONS: usize = 100;

/// The shares of honest workers and of spammers who are on site, partly away and away, before
/// anything is learnt. Real people often upload from elsewhere, so partly away convicts nobody.
pub(crate) const USUAL_WHEREABOUTS: [[f64; 2]; 3] = [[0.85, 0.15], [0.149, 0.15], [0.001, 0.7]];

/// Where one answer came from. All lengths are metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Fix {
    pub origin: Point,
    pub task: Point,
    /// Over the ground, which a large map's plane does not keep.
    pub distance: f64,
    /// As the device stated it, or else 0.
    pub accuracy: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct DistanceCheck {
    /// By worker. One with no fix has none.
    pub workers: Vec<Option<Whereabouts>>,
    law: Law,
    shares: ByKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Whereabouts {
    /// How likely their fixes are if they are on site, partly away and away.
    pub likelihoods: [f64; 3],
    /// The probability that they are away, from distances alone.
    pub away: f64,
    /// Whether they sat in one place while their tasks moved.
    pub is_still: bool,
}

type ByKind = [f64; KINDS];

/// Student's law in the plane.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Law {
    freedom: i32,
}

impl Law {
    /// The density of `fix` at each scale, and that of an answer sent from anywhere far off.
    fn densities(self, fix: &Fix) -> ([f64; SCALES], f64) {
        let freedom = f64::from(self.freedom);
        let widening = libm::exp2(2.0 / freedom) - 1.0;
        let densities: [f64; SCALES] = std::array::from_fn(|scale| {
            let width = f64::from(2 << scale).max(fix.accuracy / 2.0).powi(2) / widening;
            let fall = (1.0 + fix.distance.powi(2) / width).sqrt().powi(self.freedom + 2);
            freedom / (2.0 * width * fall)
        });
        let far = densities[NEAR..].iter().zip(1..).map(|(own, step)| own / f64::from(1 << step));
        (densities, far.sum())
    }

    /// The likelihood of a worker's `fixes` under each kind, and the logarithm of their unit.
    fn likelihoods(self, fixes: &[Fix]) -> (ByKind, f64) {
        let (mut products, mut logs) = ([1.0; KINDS], [0.0; KINDS]);
        // So few densities can be multiplied without underflow.
        for some in fixes.chunks(3) {
            for (densities, far) in some.iter().map(|fix| self.densities(fix)) {
                for (kind, product) in products.iter_mut().enumerate() {
                    let mixed = |share: f64| (1.0 - share) * densities[kind % SCALES] + share * far;
                    *product *= match kind {
                        ..NEAR => mixed(ELSEWHERE[0]),
                        NEAR..SCALES => densities[kind],
                        _ => mixed(ELSEWHERE[1]),
                    };
                }
            }
            for (log, product) in logs.iter_mut().zip(&mut products) {
                *log += libm::log(std::mem::replace(product, 1.0));
            }
        }
        if fixes.len() < FEWEST_FOR_A_HABIT {
            logs[SCALES..].fill(f64::NEG_INFINITY);
        }
        let unit = logs.iter().copied().fold(f64::MIN, f64::max);
        (logs.map(|log| libm::exp(log - unit)), unit)
    }
}

impl DistanceCheck {
    /// `fixes` are by worker.
    pub fn fit(fixes: &[Vec<Fix>]) -> Self {
        let is_still: Vec<_> = fixes.par_iter().map(|own| stillness(own) >= STILL).collect();
        let moving: Vec<_> =
            (0..fixes.len()).filter(|&at| !fixes[at].is_empty() && !is_still[at]).collect();
        let [heavy, light] = [3, 10].map(|freedom| {
            let law = Law { freedom };
            let rows: Vec<_> = moving.par_iter().map(|&at| law.likelihoods(&fixes[at])).collect();
            let shares = learn_shares(&rows);
            let habitual =
                rows.iter().zip(&moving).filter(|it| fixes[*it.1].len() >= FEWEST_FOR_A_HABIT);
            let fit: f64 =
                habitual.map(|((row, unit), _)| unit + libm::log(dot(row, &shares))).sum();
            (fit, law, shares, rows)
        });
        let (_, law, shares, rows) = if light.0 > heavy.0 { light } else { heavy };
        let still = Whereabouts { likelihoods: [0.0, 0.0, 1.0], away: 1.0, is_still: true };
        let mut workers: Vec<_> = is_still.iter().map(|is| is.then_some(still)).collect();
        for (&worker, (row, _)) in moving.iter().zip(&rows) {
            let parts = [0..NEAR, SCALES..KINDS, NEAR..SCALES];
            let joint = parts.clone().map(|part| dot(&row[part.clone()], &shares[part]));
            let mut likelihoods =
                [0, 1, 2].map(|at| joint[at] / shares[parts[at].clone()].iter().sum::<f64>());
            // A few answers cannot tell who is partly away from who is on site.
            if fixes[worker].len() < FEWEST_FOR_A_HABIT {
                likelihoods[1] = likelihoods[0];
            }
            let away = joint[2] / joint.iter().sum::<f64>();
            workers[worker] = Some(Whereabouts { likelihoods, away, is_still: false });
        }
        Self { workers, law, shares }
    }

    /// Whether one answer more likely came from elsewhere than from its task's site.
    pub fn is_far(&self, fix: &Fix) -> bool {
        let (densities, far) = self.law.densities(fix);
        let shares: [f64; NEAR] =
            std::array::from_fn(|at| self.shares[at] + self.shares[SCALES + at]);
        let near = dot(&densities[..NEAR], &shares) / shares.iter().sum::<f64>();
        ELSEWHERE[1] * far > (1.0 - ELSEWHERE[1]) * near
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// How common each kind is, by EM. They add up to 1.
fn learn_shares(rows: &[(ByKind, f64)]) -> ByKind {
    let mut shares = [1.0; KINDS];
    for _ in 0..ITERATIONS {
        let mut counts = [0.01; KINDS];
        for (row, _) in rows {
            let total = dot(row, &shares).recip();
            (0..KINDS).for_each(|kind| counts[kind] += row[kind] * shares[kind] * total);
        }
        shares = counts;
    }
    let total: f64 = shares.iter().sum();
    shares.map(|count| count / total)
}

/// The log-odds that a worker's origins keep to one place rather than to their tasks. An offset
/// within the stated accuracy is no evidence, since a coarse fix can be the same mast all day.
fn stillness(fixes: &[Fix]) -> f64 {
    let spreads = |of: fn(&Fix) -> Point| {
        let middle =
            |axis: fn(Point) -> f64| median(fixes.iter().map(|fix| axis(of(fix))).collect());
        let centre = Point::new(middle(|at| at.x).unwrap_or(0.0), middle(|at| at.y).unwrap_or(0.0));
        fixes.iter().map(move |fix| of(fix).distance(centre))
    };
    let offsets = spreads(|fix| Point::new(fix.origin.x - fix.task.x, fix.origin.y - fix.task.y));
    let terms = spreads(|fix| fix.origin).zip(offsets).zip(fixes).map(|((origin, offset), fix)| {
        libm::log((1.0 + (offset - fix.accuracy).max(0.0)) / (1.0 + origin))
    });
    2.0 * terms.sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Origins and tasks on a line.
    fn fixes(pairs: &[(f64, f64)], accuracy: f64) -> Vec<Fix> {
        let fix = |&(origin, task): &(f64, f64)| Fix {
            origin: Point::new(origin, 0.0),
            task: Point::new(task, 0.0),
            distance: (origin - task).abs(),
            accuracy,
        };
        pairs.iter().map(fix).collect()
    }

    /// The figures are those of an independent implementation.
    #[test]
    fn five_workers_get_the_reference_probabilities() {
        let workers: [&[_]; 5] = [
            &[(10.0, 0.0), (980.0, 1000.0), (2015.0, 2000.0)],
            &[(5.0, 0.0), (0.0, 1000.0), (10.0, 2000.0)],
            &[(20.0, 0.0)],
            &[(300.0, 0.0)],
            &[(5000.0, 0.0)],
        ];
        let workers = workers.map(|own| fixes(own, 0.0));
        assert!((stillness(&workers[0]) + 17.19).abs() < 0.005);
        assert!((stillness(&workers[1]) - 20.46).abs() < 0.005);
        let check = DistanceCheck::fit(&workers);
        let away = check.workers.iter().map(|found| format!("{:.4}", found.unwrap().away));
        assert_eq!(Vec::from_iter(away), ["0.0000", "1.0000", "0.0001", "0.0437", "0.9933"]);
    }

    #[test]
    fn one_mast_all_day_is_a_desk_unless_the_fixes_say_how_coarse_they_are() {
        let pairs: Vec<_> = (0..20).map(|task| (0.0, 150.0 * f64::from(task) - 1500.0)).collect();
        let exact: Vec<_> = pairs.iter().map(|pair| (pair.1 + 5.0, pair.1)).collect();
        let away = |accuracy| {
            let check = DistanceCheck::fit(&[fixes(&pairs, accuracy), fixes(&exact, 5.0)]);
            check.workers[0].unwrap().away
        };
        assert!(away(5.0) > 0.99 && away(2000.0) < 0.1, "{}", away(2000.0));
    }
}
