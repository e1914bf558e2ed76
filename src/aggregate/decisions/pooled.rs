//! One row for a worker who answered several questions.
//!
//! Skill is measured within each question and then pooled. Measuring it across them would credit
//! a guesser for knowing which answers go with which question.

use super::assessment::Regression;
use super::{Concern, WorkerReport, WorkerRow};
use crate::statistics::Interval;

impl Regression {
    /// Adds a question of so many `classes`, as the two-class question that would tell as much.
    fn add(&mut self, other: Self, classes: usize) {
        let width = |classes| other.skill(classes).map(|skill: Interval| skill.high - skill.low);
        let weight = width(2).zip(width(classes)).map_or(0.0, |(two, own)| (two / own).powi(2));
        self.covariance += weight * other.covariance;
        self.information += weight * other.information;
    }
}

/// Each report comes with its number of classes. All of them number the workers alike, and their
/// beliefs already rest on every question.
pub(crate) fn pool(reports: &[(&WorkerReport, usize)], worker: usize) -> WorkerRow {
    let rows = || reports.iter().filter_map(|it| Some((it.0.workers.get(worker)?, it.1)));
    let Some((busiest, _)) = rows().max_by_key(|row| row.0.answers) else {
        return WorkerRow::default();
    };
    let mut pooled = WorkerRow {
        belief: busiest.belief,
        concerns: busiest.concerns.clone(),
        seconds: busiest.seconds,
        ..WorkerRow::default()
    };
    for (own, classes) in rows() {
        pooled.answers += own.answers;
        pooled.compared += own.compared;
        pooled.outvoted += own.outvoted;
        pooled.gold_answers += own.gold_answers;
        pooled.gold_right += own.gold_right;
        let is_new = |it: &&Concern| {
            it.needs_review && !pooled.concerns.iter().any(|had| had.kind == it.kind)
        };
        let new: Vec<_> = own.concerns.iter().filter(is_new).cloned().collect();
        pooled.concerns.splice(..0, new);
        if classes > 1 {
            pooled.regression.add(own.regression, classes);
        }
        if own.collusion.partners.len() > pooled.collusion.partners.len() {
            pooled.collusion = own.collusion.clone();
        }
    }
    pooled.skill = pooled.regression.skill(2).map(|skill| skill.within(-1.0));
    pooled
}
