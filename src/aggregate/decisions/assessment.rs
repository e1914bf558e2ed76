//! Measuring one worker against the others.

use super::reference::{Panel, Reference};
use crate::aggregate::special::add;
use crate::error::Result;
use crate::progress::Progress;
use crate::statistics::Interval;

/// Each row of a confusion matrix starts from this many answers of an ordinary worker, so that a
/// class which someone never met counts neither for nor against them.
const PRIOR_ANSWERS: f64 = 1.0;

/// The regression of a worker's answers on what the others believe.
///
/// Its slope is the worker's skill: 1 for always right, 0 for answers that ignore the task, and
/// below 0 for inverted ones. With two classes that is sensitivity + specificity − 1. Tasks that
/// the others are unsure of, or that are all of one class, carry little information.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Regression {
    pub covariance: f64,
    pub information: f64,
}

impl Regression {
    pub fn skill(self, classes: usize) -> Option<Interval> {
        // The variance of an answer that is right half the time, which is the largest.
        let variance = classes as f64 / (4 * classes.saturating_sub(1)) as f64;
        (self.information > 1e-6).then(|| {
            Interval::normal(
                self.covariance / self.information,
                (variance / self.information).sqrt(),
            )
        })
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Assessment {
    /// Tasks that someone else answered too, or that are gold.
    pub compared: usize,
    pub accuracy: Option<Interval>,
    pub regression: Regression,
    pub spammer_score: Option<f64>,
}

/// One worker's sums over the tasks that could be compared.
#[derive(Clone, Copy, Default)]
struct Sums {
    compared: usize,
    right: f64,
    products: f64,
    squares: f64,
}

/// Assesses each worker of `panel`. `typical_accuracy` is the crowd's, and serves as the prior of
/// the spammer score.
pub(super) fn assess(
    reference: &Reference,
    panel: &Panel,
    classes: usize,
    typical_accuracy: f64,
    progress: &Progress,
) -> Result<Vec<Assessment>> {
    let (cells, workers) = (panel.cells.len(), panel.workers.len());
    let (mut answer_sums, mut confusions) = (vec![0.0; cells], vec![0.0; cells * classes]);
    let (mut sums, mut belief_sums) =
        (vec![Sums::default(); workers], vec![0.0; workers * classes]);
    reference.visit(panel, progress, |view| {
        let at = view.worker - panel.workers.start;
        let (sums, weight) = (&mut sums[at], 1.0 / view.given.len() as f64);
        sums.compared += 1;
        sums.squares += dot(view.by_others, view.by_others);
        add(&mut belief_sums[at * classes..], view.by_others);
        for &cell in view.given {
            let (class, place) = (reference.cells.label(cell as usize), panel.place(cell));
            answer_sums[place] += weight;
            sums.right += weight * view.by_all[class];
            sums.products += weight * view.by_others[class];
            let column = confusions[place * classes..].iter_mut();
            column.zip(view.by_all).for_each(|(count, chance)| *count += weight * chance);
        }
    })?;
    let assessment = |at: usize| {
        let Sums { compared, right, products, squares } = sums[at];
        if compared == 0 {
            return Assessment::default();
        }
        let own = reference.cells.of_worker(panel.workers.start + at);
        let (first, said) = (own.start - panel.cells.start, reference.cells.labels(own));
        let beliefs = &belief_sums[at * classes..][..classes];
        let by_habit = said.iter().zip(&answer_sums[first..]);
        let by_habit: f64 = by_habit.map(|(&class, sum)| sum * beliefs[usize::from(class)]).sum();
        let (tasks, chance) = (compared as f64, 1.0 / classes as f64);
        // A task counts as a whole trial only if the others are sure of it.
        let trials = match classes {
            1 => tasks,
            _ => ((squares - tasks * chance) / (1.0 - chance)).max(0.0),
        };
        let confusion = &confusions[first * classes..][..said.len() * classes];
        Assessment {
            compared,
            accuracy: Some(Interval::of_share(right / tasks, trials)),
            regression: Regression {
                covariance: products - by_habit / tasks,
                information: squares - dot(beliefs, beliefs) / tasks,
            },
            spammer_score: (classes > 1)
                .then(|| spammer_score(said, confusion, classes, typical_accuracy)),
        }
    };
    Ok((0..workers).map(assessment).collect())
}

#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Raykar and Yu's score: the root of the mean, over pairs of rows of the confusion matrix, of half
/// their squared distance. That mean is the sum of the columns' variances, so only the columns in
/// `said`, which `counts` holds one after another, need be visited in full.
fn spammer_score(said: &[u16], counts: &[f64], classes: usize, typical_accuracy: f64) -> f64 {
    let mut totals = vec![PRIOR_ANSWERS; classes];
    counts.iter().zip((0..classes).cycle()).for_each(|(count, truth)| totals[truth] += count);
    let others = (classes - 1) as f64;
    let (right, wrong) =
        (PRIOR_ANSWERS * typical_accuracy, PRIOR_ANSWERS * (1.0 - typical_accuracy) / others);
    let moments = |cells: &mut dyn Iterator<Item = f64>| {
        cells.fold((0.0, 0.0), |sums, cell| (sums.0 + cell, sums.1 + cell * cell))
    };
    let all_wrong = moments(&mut totals.iter().map(|total| wrong / total));
    let variance = |class: usize| {
        let (sum, squares) = match said.binary_search(&(class as u16)) {
            Ok(place) => moments(&mut (0..classes).map(|truth| {
                (counts[place * classes + truth] + if truth == class { right } else { wrong })
                    / totals[truth]
            })),
            Err(_) => {
                let (right, wrong) = (right / totals[class], wrong / totals[class]);
                (all_wrong.0 - wrong + right, all_wrong.1 - wrong * wrong + right * right)
            }
        };
        (squares - sum * sum / classes as f64) / others
    };
    (0..classes).map(variance).sum::<f64>().clamp(0.0, 1.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_two_classes_the_score_is_sensitivity_plus_specificity_less_one() {
        let score = spammer_score(&[0, 1], &[9e6, 3e6, 1e6, 7e6], 2, 0.8);
        assert!((score - (0.9 + 0.7 - 1.0)).abs() < 1e-6);
    }

    #[test]
    fn the_sparse_score_equals_comparing_every_pair_of_rows() {
        let columns = [[3.0, 1.0, 0.0, 0.5], [0.0; 4], [1.0, 2.0, 5.0, 0.0], [0.0; 4]];
        let cell = |truth: usize, said: usize| {
            let total: f64 = columns.iter().map(|column| column[truth]).sum();
            (columns[said][truth] + if truth == said { 0.7 } else { 0.1 }) / (total + 1.0)
        };
        let distance =
            |a, b| (0..4).map(|said| (cell(a, said) - cell(b, said)).powi(2)).sum::<f64>();
        let halves: f64 = (0..4)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| distance(a, b) / 2.0)
            .sum();
        let score = spammer_score(&[0, 2], &[columns[0], columns[2]].concat(), 4, 0.7);
        assert!((score - (halves / 6.0).sqrt()).abs() < 1e-12);
    }
}
