//! One verdict for a worker who answered several questions.
//!
//! Skill is measured within each question and then pooled. Measuring it across them would credit
//! a guesser for knowing which answers go with which question.

use super::assessment::Regression;
use super::verdict::Norms;
use super::{WorkerReport, WorkerRow};
use crate::statistics::Interval;
use crate::statistics::{median, share};

impl Regression {
    /// Adds a question of so many `classes`, as the two-class question that would tell as much.
    fn add(&mut self, other: Self, classes: usize) {
        let width = |classes| other.skill(classes).map(|skill: Interval| skill.high - skill.low);
        let weight = width(2).zip(width(classes)).map_or(0.0, |(two, own)| (two / own).powi(2));
        self.covariance += weight * other.covariance;
        self.information += weight * other.information;
    }
}

/// A worker's rows pooled, with the crowd's skill beside it.
pub(crate) struct Pooled {
    pub rows: Vec<WorkerRow>,
    pub crowd_skill: Option<f64>,
}

/// For each of `count` workers, one row from those in `reports`. Each report comes with its number of
/// classes, and with the number here of each of its workers. Everyone must be in some report.
pub(crate) fn pool(reports: &[(&WorkerReport, usize, Vec<usize>)], count: usize) -> Pooled {
    let mut rows: Vec<Option<WorkerRow>> = vec![None; count];
    for (report, classes, numbers) in
        reports.iter().map(|(report, classes, numbers)| (report, *classes, numbers))
    {
        for (own, &number) in report.workers.iter().zip(numbers) {
            let blank = || WorkerRow {
                answers: 0,
                compared: 0,
                outvoted: 0,
                favourite: (0, 0),
                gold_answers: 0,
                gold_right: 0,
                invalid: 0,
                regression: Regression::default(),
                spammer_score: None,
                ..own.clone()
            };
            let row = rows[number].get_or_insert_with(blank);
            row.answers += own.answers;
            row.compared += own.compared;
            row.outvoted += own.outvoted;
            row.gold_answers += own.gold_answers;
            row.gold_right += own.gold_right;
            row.invalid += own.invalid;
            row.seconds = row.seconds.or(own.seconds);
            if classes > 1 {
                row.regression.add(own.regression, classes);
            }
            if own.collusion.partners.len() > row.collusion.partners.len() {
                row.collusion = own.collusion.clone();
            }
        }
    }
    let mut rows: Vec<_> = rows.into_iter().flatten().collect();
    let mut crowd = Regression::default();
    rows.iter()
        .filter(|row| row.collusion.partners.is_empty())
        .for_each(|row| crowd.add(row.regression, 2));
    let total = |count: fn(&WorkerRow) -> u32| rows.iter().map(|row| count(row) as usize).sum();
    let norms = Norms {
        classes: reports.iter().map(|report| report.1).max().unwrap_or(0),
        is_at_chance: crowd.skill(2).is_none_or(|skill| skill.low <= 0.0),
        has_hard_gold: reports.iter().any(|report| report.0.norms.has_hard_gold),
        skill: crowd.skill(2).map(|skill| skill.within(0.0)),
        gold_accuracy: share(total(|row| row.gold_right), total(|row| row.gold_answers)),
        seconds: median(rows.iter().filter_map(|row| row.seconds).collect()),
    };
    for row in &mut rows {
        row.skill = row.regression.skill(2);
        (row.verdict, row.finding) = norms.judge(row);
        row.weigh_invalid();
        row.skill = row.skill.map(|skill| skill.within(-1.0));
    }
    Pooled { rows, crowd_skill: norms.skill.map(|skill| skill.estimate) }
}
