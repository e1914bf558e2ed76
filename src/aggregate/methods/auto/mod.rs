//! `auto`: a hierarchical model whose priors are learnt from the crowd at hand.
//!
//! The other methods are its corners. Where workers differ only in accuracy it acts as one-coin,
//! where each has a pattern of their own as Dawid-Skene, and where they err together as EBCC. This
//! file decides how much of that model the answers can support and the machine can afford.

mod blend;
mod crowd_prior;

use std::sync::Arc;

use self::blend::Blend;
pub(super) use self::crowd_prior::CrowdPrior;
use super::Prepared;
use super::bayesian::Bayesian;
use super::bwa::Bwa;
use super::weighted::Weighted;
use crate::aggregate::engine::Layout;
use crate::aggregate::model::Evidence;
use crate::error::Result;
use crate::random::derive_seed;
use crate::text::{counted, thousands};

const SUBTYPES: usize = 3;
const STARTS: usize = 4;
/// With fewer tasks for each class, subtypes would fit chance and break true ties.
const FEWEST_TASKS_TO_SPLIT: usize = 20;
/// The most weights that all the starts together may keep.
const MOST_WEIGHTS: usize = 8_000_000;
/// In visits to a weight: what one iteration of all the starts may cost, and what the run may.
const ITERATION_WORK: usize = 30_000_000;
const RUN_WORK: usize = 3_000_000_000;
const FEWEST_ITERATIONS: usize = 50;

/// How much of the model is fitted.
#[derive(Debug, PartialEq, Eq)]
struct Effort {
    subtypes: usize,
    starts: usize,
    iterations: usize,
}

impl Effort {
    /// `None` if even one confusion matrix for each worker is too much.
    fn affordable(answers: usize, cells: usize, classes: usize, subtypes: usize) -> Option<Self> {
        let weights = |subtypes: usize| cells.saturating_mul(classes * subtypes);
        let subtypes = [subtypes, 1].into_iter().find(|&count| weights(count) <= MOST_WEIGHTS)?;
        // Estimating a weight costs about ten visits to it.
        let work = answers * classes * subtypes + 10 * weights(subtypes);
        let starts = if subtypes == 1 { 1 } else { (ITERATION_WORK / work).clamp(1, STARTS) };
        let iterations = (RUN_WORK / (work * starts)).max(FEWEST_ITERATIONS);
        Some(Self { subtypes, starts, iterations })
    }
}

pub(super) fn prepare(layout: Arc<Layout>, seed: u64, usual_cap: usize) -> Result<Prepared> {
    let evidence = &layout.evidence;
    let (answers, classes) = (evidence.answers.len(), evidence.classes());
    if !can_judge_workers(evidence) {
        let why = "auto chose the vote: no task has two workers or a gold label, so there is \
                   nothing to judge a worker by.";
        return Ok(Prepared { notes: vec![why.to_owned()], ..Prepared::default() });
    }
    let can_split = layout.answered() >= FEWEST_TASKS_TO_SPLIT * classes;
    let wanted = if can_split { SUBTYPES } else { 1 };
    let Some(effort) = Effort::affordable(answers, layout.cells.len(), classes, wanted) else {
        return Ok(weighted_vote(evidence));
    };

    let start = |number| {
        let seed = derive_seed(seed, "auto", number as u64);
        Weighted::new(layout.clone(), Bayesian::learning(evidence, effort.subtypes, seed))
    };
    let mut prepared =
        Prepared::of(Blend::new(evidence, (0..effort.starts).map(start).collect::<Result<_>>()?));
    prepared.cap = Some(effort.iterations.min(usual_cap));
    prepared.notes.push(
        "auto chose a confusion matrix for each worker, with priors learnt from this crowd, and \
         mixed in the vote to keep its confidence honest."
            .to_owned(),
    );
    if !can_split {
        prepared
            .notes
            .push("There are too few tasks to look for mistakes that workers share.".to_owned());
    }
    let mut savings = Vec::new();
    if effort.subtypes < wanted {
        savings.push("no search for mistakes that workers share".to_owned());
    } else if can_split && effort.starts < STARTS {
        savings.push(format!("{} rather than {STARTS}", counted(effort.starts, "random start")));
    }
    if effort.iterations < usual_cap {
        savings.push(format!(
            "a default cap of {} iterations rather than {usual_cap}",
            effort.iterations
        ));
    }
    if !savings.is_empty() {
        let (answers, savings) = (thousands(answers), savings.join(", and "));
        prepared.notes.push(format!("It scaled its effort down for {answers} answers: {savings}."));
    }
    Ok(prepared)
}

fn can_judge_workers(evidence: &Evidence) -> bool {
    evidence
        .answered()
        .any(|task| evidence.answers.overlap_on(task) || evidence.gold_of(task).is_some())
}

/// BWA, or the plain vote if even its table of workers and classes is over the limit.
fn weighted_vote(evidence: &Evidence) -> Prepared {
    let (mut prepared, choice) = match Bwa::new(evidence) {
        Ok(model) => (Prepared::of(model), "BWA, a weighted vote"),
        Err(_) => (Prepared::default(), "the vote"),
    };
    prepared.notes.push(format!(
        "auto scaled its effort down and chose {choice}: {} and {} are too many for confusion matrices.",
        counted(evidence.answers.workers().len(), "worker"),
        counted(evidence.classes(), "class"),
    ));
    prepared.cap = Some(FEWEST_ITERATIONS);
    prepared
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effort_falls_as_the_input_grows() {
        let effort = |answers, cells, classes| {
            let effort = Effort::affordable(answers, cells, classes, SUBTYPES)?;
            Some((effort.subtypes, effort.starts, effort.iterations.min(500)))
        };
        assert_eq!(effort(100_000, 2_000, 2), Some((3, 4, 500)));
        assert_eq!(effort(10_000_000, 40_000, 2), Some((3, 1, 50)));
        assert_eq!(effort(1_000_000, 50_000, 100), Some((1, 1, 50)));
        assert_eq!(effort(1_000_000, 500_000, 100), None);
    }
}
