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
    // With more cells than tasks, the pass adds log-odds where it would otherwise multiply odds.
    for (classes, workers) in [(2, 25), (3, 25), (7, 25), (4, 400), (8, 400)] {
        let (answers, _) = crowd(1, [300, workers, classes, 2]);
        let mut aggregator = prepared(&answers, &Settings::of(Method::DawidSkene), &[]);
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
            // A worker who answered nothing is no part of the model.
            let active =
                confusions.iter_mut().filter(|rows| rows.concat().iter().any(|&n| n > 0.0));
            for (class, row) in active.flat_map(|rows| rows.iter_mut().enumerate()) {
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

/// Checks the posteriors of the first iterations against `log_weight(posteriors, task, class)`.
fn assert_follows(method: Method, log_weight: impl Fn(&Answers, &Table, usize, usize) -> f64) {
    for classes in [2, 4] {
        let (answers, _) = crowd(8, [30, 6, classes, 2]);
        let mut aggregator = prepared(&answers, &Settings::of(method), &[]);
        let mut posteriors = shares(&answers);
        for _ in 0..3 {
            let before = posteriors.clone();
            aggregator.step();
            for task in answered(&answers) {
                let weights: Vec<_> = (0..classes)
                    .map(|class| log_weight(&answers, &before, task, class).exp())
                    .collect();
                posteriors[task] =
                    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
                assert_close(aggregator.posteriors().row(task)[1], posteriors[task][1], 1e-8);
            }
        }
    }
}

fn class_size(answers: &Answers, posteriors: &Table, class: usize) -> f64 {
    answered(answers).map(|task| posteriors[task][class]).sum()
}

#[test]
fn one_coin_follows_the_textbook() {
    assert_follows(Method::OneCoin, |answers, posteriors, task, class| {
        let (counts, others) = (counts(answers, posteriors), answers.classes().len() as f64 - 1.0);
        let chance = |answer: Answer| {
            let matrix = &counts[answer.worker as usize];
            let right: f64 = matrix.iter().enumerate().map(|(class, row)| row[class]).sum();
            let accuracy = (right + 4.0) / (matrix.iter().flatten().sum::<f64>() + 4.0 + others);
            if usize::from(answer.class) == class { accuracy } else { (1.0 - accuracy) / others }
        };
        ((class_size(answers, posteriors, class) + 1.0)
            * answers.of_task(task).map(chance).product::<f64>())
        .ln()
    });
}

#[test]
fn ibcc_follows_the_textbook() {
    let digamma = |x: f64| (libm::lgamma(x + 1e-5) - libm::lgamma(x - 1e-5)) / 2e-5;
    assert_follows(Method::Ibcc, |answers, posteriors, task, class| {
        let counts = counts(answers, posteriors);
        let expected_log = |answer: Answer| {
            let (row, label) = (&counts[answer.worker as usize][class], usize::from(answer.class));
            let imagined = if label == class { 4.0 } else { 1.0 };
            digamma(row[label] + imagined)
                - digamma(row.iter().sum::<f64>() + 3.0 + row.len() as f64)
        };
        digamma(class_size(answers, posteriors, class) + 1.0)
            + answers.of_task(task).map(expected_log).sum::<f64>()
    });
}

#[test]
fn an_evidence_lower_bound_is_exact_when_every_class_is_known() {
    // With flat priors, two tasks of different classes have the chance 1/2 × 1/3. The worker is
    // right on x with the chance 4/5, and wrong on y with the chance 1/5.
    let answers =
        Arc::new(Answers::from_rows(&[("1", "a", "x"), ("2", "a", "x"), ("3", "b", "y")]));
    let answers = Arc::new(answers.filtered(|answer| answer.task < 2));
    let aggregator = finished(&answers, &Settings::of(Method::Ibcc), &[Some(0), Some(1), None]);
    assert_close(aggregator.trace()[1].objective.unwrap(), (1.0_f64 / 6.0 * 0.8 * 0.2).ln(), 1e-11);
}

#[test]
fn bwa_matches_a_hand_worked_iteration() {
    // The shares of y are 1/2 and 1, so the error rate is 1/8 and there are 15/4 imaginary mistakes.
    // Both workers get the precision 17 / (15/4 + 1/4), and the mean share is 3/4.
    let answers =
        Answers::from_rows(&[("1", "a", "x"), ("1", "b", "y"), ("2", "a", "y"), ("2", "b", "y")]);
    let mut aggregator = prepared(&Arc::new(answers), &Settings::of(Method::Bwa), &[]);
    aggregator.step();
    assert_close(aggregator.posteriors().row(0)[1], (0.75 + 4.25) / 9.5, 1e-12);
    assert_close(aggregator.posteriors().row(1)[1], (0.75 + 8.5) / 9.5, 1e-12);
}
