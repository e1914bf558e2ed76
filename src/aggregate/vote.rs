//! The rules that only count answers.

use rayon::prelude::*;

use super::Posteriors;
use super::posteriors::normalise;
use crate::error::{Error, Result};
use crate::records::Answers;
use crate::text::counted;

const TASKS_FOR_ONE_THREAD: usize = 20_000;

/// The majority vote. A worker who answered a task several times splits one vote among them.
pub(crate) fn vote(answers: &Answers) -> Posteriors {
    shares_by(answers, |workers, labels, row| {
        let mut labels = labels.iter();
        for repeats in workers.chunk_by(|a, b| a == b) {
            let weight = 1.0 / repeats.len() as f64;
            labels.by_ref().take(repeats.len()).for_each(|&l| row[usize::from(l)] += weight);
        }
    })
}

/// Each class's share of a task's answers, repeats and all. Every iterative method starts here.
pub(super) fn answer_shares(answers: &Answers) -> Posteriors {
    shares_by(answers, |_, labels, row| labels.iter().for_each(|&l| row[usize::from(l)] += 1.0))
}

/// Gives a task the positive class if any of its answers does.
pub(super) fn any_positive(answers: &Answers, positive: Option<usize>) -> Result<Posteriors> {
    let classes = answers.classes().len();
    if classes > 2 {
        let found = counted(classes, "class");
        return Err(Error::new(format!(
            "the method \"or\" is for two classes, but there are {found}"
        ))
        .with_remedy("choose another method, such as auto"));
    }
    if let Some(positive) = positive.filter(|&positive| positive >= classes) {
        return Err(Error::new(format!("there is no class number {positive} to call positive"))
            .with_remedy("classes are numbered from 0, in sorted order"));
    }
    let positive = positive.unwrap_or(classes.saturating_sub(1));
    Ok(shares_by(answers, |_, labels, row| {
        let found = labels.iter().any(|&label| usize::from(label) == positive);
        row[if found { positive } else { 1 - positive }] = 1.0;
    }))
}

/// Normalises what `count` adds to each answered task's row, given its workers and labels.
fn shares_by(answers: &Answers, count: impl Fn(&[u32], &[u16], &mut [f64]) + Sync) -> Posteriors {
    let classes = answers.classes().len();
    let mut scores = vec![0.0; answers.tasks().len() * classes];
    let rows = scores.par_chunks_exact_mut(classes.max(1)).with_min_len(TASKS_FOR_ONE_THREAD);
    rows.enumerate().for_each(|(task, row)| {
        let range = answers.range(task);
        if !range.is_empty() {
            count(&answers.worker_column()[range.clone()], &answers.class_column()[range], row);
            normalise(row);
        }
    });
    Posteriors::new(answers, scores)
}
