//! Each method against its textbook form, written with dense tables and plain loops.

use super::*;
use crate::aggregate::vote::answer_shares;

type Table = Vec<Vec<f64>>;

fn shares(answers: &Answers) -> Table {
    let shares = answer_shares(answers);
    (0..shares.tasks()).map(|task| shares.row(task).to_vec()).collect()
}

/// Expected counts by worker, true class and label.
fn counts(answers: &Answers, posteriors: &Table) -> Vec<Table> {
    let classes = answers.classes().len();
    let mut counts = vec![vec![vec![0.0; classes]; classes]; answers.workers().len()];
    for answer in answers.iter() {
        for (class, share) in posteriors[answer.task as usize].iter().enumerate() {
            counts[answer.worker as usize][class][usize::from(answer.class)] += share;
        }
    }
    counts
}

fn answered(answers: &Answers) -> impl Iterator<Item = usize> {
    (0..answers.tasks().len()).filter(|&task| !answers.range(task).is_empty())
}

#[test]
fn dawid_skene_follows_the_textbook() {
    for classes in [2, 3, 7] {
        let (answers, _) = crowd(1, [300, 25, classes, 2]);
        let mut aggregator = prepared(&answers, &Settings::default(), &[]);
        let mut posteriors = shares(&answers);
        let imagined = |class, label| if class == label { 4.0 } else { 1.0 };
        for _ in 0..4 {
            let tasks = answered(&answers).count() as f64;
            let prior: Vec<_> = (0..classes)
                .map(|class| answered(&answers).map(|task| posteriors[task][class]).sum::<f64>())
                .map(|count| (count + 1.0) / (tasks + classes as f64))
                .collect();
            let mut penalty: f64 = prior.iter().map(|share| share.ln()).sum();
            let mut confusions = counts(&answers, &posteriors);
            for (class, row) in confusions.iter_mut().flat_map(|rows| rows.iter_mut().enumerate()) {
                let total = row.iter().sum::<f64>() + 3.0 + classes as f64;
                for (label, entry) in row.iter_mut().enumerate() {
                    *entry = (*entry + imagined(class, label)) / total;
                    penalty += imagined(class, label) * entry.ln();
                }
            }
            let (mut likelihood, mut q) = (0.0, 0.0);
            for task in answered(&answers) {
                let chance = |class: usize, a: Answer| {
                    confusions[a.worker as usize][class][a.class as usize]
                };
                let joint: Vec<f64> = (0..classes)
                    .map(|c| {
                        prior[c] * answers.of_task(task).map(|a| chance(c, a)).product::<f64>()
                    })
                    .collect();
                let total: f64 = joint.iter().sum();
                likelihood += total.ln();
                q += joint.iter().map(|joint| joint / total * joint.ln()).sum::<f64>();
                posteriors[task] = joint.iter().map(|joint| joint / total).collect();
            }
            let before = aggregator.posteriors();
            assert!(aggregator.step());
            let (found, after) = (aggregator.trace().last().unwrap(), aggregator.posteriors());
            assert_close(found.log_likelihood.unwrap(), likelihood, 1e-11);
            assert_close(found.objective.unwrap(), likelihood + penalty, 1e-11);
            assert_close(found.q.unwrap(), q, 1e-11);
            assert_close(found.prior[0], prior[0], 1e-11);
            let changed = (0..300).filter(|&task| before.label(task) != after.label(task)).count();
            assert_eq!(found.labels_changed, changed);
            for (task, row) in posteriors.iter().enumerate() {
                assert_close(after.row(task)[1], row[1], 1e-11);
            }
        }
    }
}
