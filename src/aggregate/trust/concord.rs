//! Whether workers agree more than their habits explain.
//!
//! An answer's *residual* is its class, as a unit vector, less the shares in which that worker gives
//! the classes. The residuals of workers who ignore the task are independent, whatever they favour.

use super::question::Question;

/// Beyond this many visits to a worker's habit, evenly spaced tasks stand for all.
const MOST_WORK: usize = 2_000_000;

/// Sums over pairs of answers to one task.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Concord {
    products: f64,
    largest: f64,
    variance: f64,
    pub pairs: f64,
}

impl Concord {
    /// The agreement among workers, who each count by their `weight`.
    pub fn among(questions: &[Question], weight: &dyn Fn(usize) -> f64) -> Self {
        let mut concord = Self::default();
        questions.iter().for_each(|question| concord.add(question, weight));
        concord
    }

    pub fn within(questions: &[Question], group: &[bool]) -> Self {
        Self::among(questions, &|worker| f64::from(group[worker]))
    }

    /// The agreement of one group's members with the other's.
    pub fn between(questions: &[Question], [first, second]: [&[bool]; 2]) -> Self {
        let all = Self::among(questions, &|worker| f64::from(first[worker] || second[worker]));
        let [a, b] = [first, second].map(|group| Self::within(questions, group));
        Self {
            products: all.products - a.products - b.products,
            largest: all.largest - a.largest - b.largest,
            variance: all.variance - a.variance - b.variance,
            pairs: all.pairs - a.pairs - b.pairs,
        }
    }

    /// The correlation of two workers' answers to one task: 0 is chance and 1 is perfect.
    pub fn kappa(&self) -> f64 {
        if self.largest < 1e-6 { 0.0 } else { self.products / self.largest }
    }

    /// How many standard errors that is above chance.
    pub fn z(&self) -> f64 {
        if self.largest < 1e-6 { 0.0 } else { self.products / self.variance.sqrt() }
    }

    fn add(&mut self, question: &Question, weight: &dyn Fn(usize) -> f64) {
        let Question { answers, habits, class_shares, .. } = question;
        let [squares, cubes] = [2, 3].map(|n| class_shares.iter().map(|p| p.powi(n)).sum::<f64>());
        // The variance of the product of two residuals, over the product of their own variances.
        let spread = (squares - 2.0 * cubes + squares * squares) / (1.0 - squares).powi(2);
        let work = (0..habits.len()).map(|at| habits[at].len() * question.answers_of(at));
        let stride = work.sum::<usize>().div_ceil(MOST_WORK).max(1);
        let weights: Vec<_> = (0..habits.len()).map(weight).collect();
        let mut sums = vec![0.0; class_shares.len()];
        for task in (0..answers.tasks().len()).step_by(stride) {
            let (mut deviations, mut variances, mut count) = (0.0, 0.0, 0.0);
            let mut previous = None;
            for answer in answers.of_task(task) {
                let worker = answer.worker as usize;
                let (habit, weight) = (&habits[worker], weights[worker]);
                if previous.replace(worker) == Some(worker) || weight == 0.0 || habit.len() < 2 {
                    continue;
                }
                let mut variance = weight * weight;
                for &(class, given) in habit {
                    let share = given as f64 / question.answers_of(worker) as f64;
                    let residual = weight * (f64::from(class == answer.class) - share);
                    self.products += residual * sums[usize::from(class)];
                    sums[usize::from(class)] += residual;
                    variance -= (weight * share).powi(2);
                }
                self.largest += variance.sqrt() * deviations;
                self.variance += spread * variance * variances;
                self.pairs += count;
                (deviations, variances) = (deviations + variance.sqrt(), variances + variance);
                count += 1.0;
            }
            for answer in answers.of_task(task) {
                let habit = &habits[answer.worker as usize];
                habit.iter().for_each(|&(class, _)| sums[usize::from(class)] = 0.0);
            }
        }
    }
}
