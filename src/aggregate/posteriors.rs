//! What a method believes about every task.

use super::special::larger;
use crate::records::Answers;
use crate::statistics::mean;

/// Scores this close to the best one tie with it.
pub(super) const TIE: f64 = 1e-5;

/// The probability of each class for each task, both numbered in sorted order.
///
/// ```
/// use crowdveil::{Aggregator, Answers, Method, Settings};
///
/// let answers = Answers::try_from_rows(&[("t1", "ann", "cat"), ("t1", "bo", "dog")])?;
/// let posteriors = Aggregator::new(answers, &Settings::of(Method::Vote))?.posteriors();
/// assert_eq!(posteriors.row(0), [0.5, 0.5]);
/// assert!(posteriors.is_tie(0));
/// # Ok::<(), crowdveil::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Posteriors {
    classes: usize,
    scores: Vec<f64>,
    /// Whether anything is known of the task: an answer, or its gold label.
    informed: Vec<bool>,
}

impl Posteriors {
    /// Takes one row of scores for each task. The rows of unanswered tasks become uniform.
    pub(crate) fn new(answers: &Answers, mut scores: Vec<f64>) -> Self {
        let classes = answers.classes().len();
        let informed: Vec<_> =
            (0..answers.tasks().len()).map(|task| !answers.range(task).is_empty()).collect();
        for task in (0..informed.len()).filter(|&task| !informed[task]) {
            scores[task * classes..][..classes].fill(1.0 / classes as f64);
        }
        Self { classes, scores, informed }
    }

    /// Gives each task of which nothing is known the label of `vote`, but little confidence in it.
    pub(super) fn falling_back_on(mut self, vote: &Self) -> Self {
        const WEIGHT: f64 = 0.25;
        for (task, row) in self.scores.chunks_exact_mut(self.classes).enumerate() {
            if !self.informed[task] {
                row.iter_mut()
                    .zip(vote.row(task))
                    .for_each(|(own, it)| *own += WEIGHT * (it - *own));
                self.informed[task] = vote.informed[task];
            }
        }
        self
    }

    /// Makes each gold task certain of its known class.
    pub(super) fn with_gold(mut self, gold: &[Option<u16>]) -> Self {
        for (task, class) in gold.iter().enumerate().filter_map(|(task, &c)| Some((task, c?))) {
            let row = &mut self.scores[task * self.classes..][..self.classes];
            row.fill(0.0);
            row[usize::from(class)] = 1.0;
            self.informed[task] = true;
        }
        self
    }

    /// Every row, one after another.
    pub(super) fn into_scores(self) -> Vec<f64> {
        self.scores
    }

    /// The number of tasks.
    pub fn tasks(&self) -> usize {
        self.informed.len()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The probabilities of the classes, which sum to 1.
    ///
    /// # Panics
    /// Like every method here that takes a task, if there is no such task.
    #[inline]
    pub fn row(&self, task: usize) -> &[f64] {
        &self.scores[task * self.classes..][..self.classes]
    }

    /// The most probable class: the first of them in a tie, and `None` if nobody answered.
    #[inline]
    pub fn label(&self, task: usize) -> Option<usize> {
        self.informed[task].then(|| leader(self.row(task)))
    }

    /// The probability of the most probable class.
    #[inline]
    pub fn confidence(&self, task: usize) -> f64 {
        top(self.row(task))
    }

    /// Whether the answers leave several classes equally probable.
    #[inline]
    pub fn is_tie(&self, task: usize) -> bool {
        let least = self.confidence(task) - TIE;
        self.informed[task] && self.row(task).iter().filter(|&&score| score >= least).count() > 1
    }

    /// Whether `class` is the most probable, or ties for that.
    #[inline]
    pub(crate) fn is_leader(&self, task: usize, class: usize) -> bool {
        self.row(task)[class] >= self.confidence(task) - TIE
    }

    /// The classes that tie for the most probable. For an unanswered task, that is all of them.
    pub(crate) fn leaders(&self, task: usize) -> impl Iterator<Item = usize> + Clone {
        let (row, least) = (self.row(task), self.confidence(task) - TIE);
        (0..self.classes).filter(move |&class| row[class] >= least)
    }

    /// How right the label is if the truth is `class`: tied classes share the credit.
    pub(crate) fn credit(&self, task: usize, class: usize) -> f64 {
        let leaders = self.leaders(task);
        if leaders.clone().any(|leader| leader == class) {
            1.0 / leaders.count() as f64
        } else {
            0.0
        }
    }

    /// The mean credit over the tasks whose truth is known.
    pub(crate) fn accuracy(&self, truth: &[Option<u16>]) -> Option<f64> {
        mean(known(truth).map(|(task, class)| self.credit(task, class)))
    }

    /// The mean gap between confidence and accuracy, over ten equal bins of confidence.
    pub(crate) fn calibration_error(&self, truth: &[Option<u16>]) -> Option<f64> {
        let mut gaps = [0.0_f64; 10];
        let mut scored = 0_usize;
        for (task, class) in known(truth) {
            let confidence = self.confidence(task);
            gaps[((confidence * 10.0) as usize).min(9)] += confidence - self.credit(task, class);
            scored += 1;
        }
        (scored > 0).then(|| gaps.iter().map(|gap| gap.abs()).sum::<f64>() / scored as f64)
    }

    /// The mean probability of each class over the tasks that have a label.
    pub(crate) fn class_shares(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.classes];
        let mut labelled = 0.0;
        for task in (0..self.tasks()).filter(|&task| self.informed[task]) {
            sums.iter_mut().zip(self.row(task)).for_each(|(sum, score)| *sum += score);
            labelled += 1.0;
        }
        let even = 1.0 / self.classes as f64;
        sums.iter().map(|sum| if labelled > 0.0 { sum / labelled } else { even }).collect()
    }
}

fn known(truth: &[Option<u16>]) -> impl Iterator<Item = (usize, usize)> {
    truth.iter().enumerate().filter_map(|(task, &class)| Some((task, usize::from(class?))))
}

/// Scales `row` to sum to 1, and returns what it summed to.
#[inline(always)]
pub(super) fn normalise(row: &mut [f64]) -> f64 {
    let total = row.iter().sum();
    row.iter_mut().for_each(|score| *score /= total);
    total
}

/// The largest score.
#[inline]
pub(super) fn top(row: &[f64]) -> f64 {
    row.iter().copied().fold(f64::NEG_INFINITY, larger)
}

/// The first class that ties for the best score, found without a branch to mispredict.
#[inline]
pub(super) fn leader(row: &[f64]) -> usize {
    let least = top(row) - TIE;
    let mut first = 0;
    for (class, &score) in row.iter().enumerate().rev() {
        first = std::hint::select_unpredictable(score >= least, class, first);
    }
    first
}

#[cfg(test)]
mod tests {
    use super::*;

    fn three_tasks() -> Posteriors {
        let answers = Answers::from_rows(&[("1", "a", "x"), ("2", "a", "y"), ("3", "a", "")]);
        Posteriors::new(&answers, vec![0.1, 0.9, 0.499_999, 0.500_001, 0.0, 0.0])
    }

    #[test]
    fn ties_and_unanswered_tasks_share_the_credit() {
        let posteriors = three_tasks();
        assert_eq!([0, 1, 2].map(|task| posteriors.label(task)), [Some(1), Some(0), None]);
        assert_eq!([0, 1, 2].map(|task| posteriors.is_tie(task)), [false, true, false]);
        assert_eq!(posteriors.accuracy(&[Some(1); 3]), Some(2.0 / 3.0));
        assert_eq!(posteriors.accuracy(&[None; 3]), None);
        assert!((posteriors.class_shares()[1] - 0.7).abs() < 1e-5);
    }

    #[test]
    fn calibration_error_weighs_each_bin_by_its_tasks() {
        let error = three_tasks().calibration_error(&[Some(0); 3]).unwrap();
        assert!((error - 0.9 / 3.0).abs() < 1e-5);
    }
}
