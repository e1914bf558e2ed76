//! `auto`: a hierarchical model whose priors are learnt from the crowd at hand.
//!
//! The other methods are its corners. Where workers differ only in accuracy it acts as one-coin,
//! where each has a pattern of their own as Dawid-Skene, and where they err together as EBCC. This
//! file decides how much of that model the answers can support and the machine can afford.

mod hedged;

use std::sync::Arc;

use self::hedged::Hedged;
use super::Prepared;
use super::bayesian::Bayesian;
use super::bwa::Bwa;
use super::weighted::Weighted;
use crate::aggregate::Method;
use crate::aggregate::engine::Layout;
use crate::aggregate::model::Evidence;
use crate::error::Result;
use crate::progress::Progress;
use crate::text::{counted, thousands};

/// Roughly the clear, the disputed and the misleading tasks of a class.
const SUBTYPES: usize = 3;
const MANY_CLASSES: usize = 15;
const MOST_WEIGHTS: usize = 8_000_000;
/// What a run may cost, in visits to a weight.
const WORK: usize = 1_000_000_000;
/// Labels barely move after this many iterations, though their probabilities still creep.
const FEWEST_ITERATIONS: usize = 30;
/// Among this many answers some task's probabilities always creep, as unneeded subtypes die out.
/// Waiting for them takes up to ten times as long, and the labels get no better.
const MANY_ANSWERS: usize = 200_000;
const LOOSE_TOLERANCE: f64 = 0.01;
const USUAL_ITERATIONS: usize = Method::Auto.facts().stop.1;

/// The subtypes and the cap on iterations, or `None` if even plain confusion matrices are too big.
fn affordable(answers: usize, cells: usize, classes: usize) -> Option<(usize, usize)> {
    let weights = |subtypes: usize| cells.saturating_mul(classes * subtypes);
    if classes > MANY_CLASSES && weights(1) > answers {
        // Most entries of the matrices have met no answer, so there is little to split or refine.
        return (weights(1) <= MOST_WEIGHTS).then_some((1, FEWEST_ITERATIONS));
    }
    let subtypes = [SUBTYPES, 1].into_iter().find(|&count| weights(count) <= MOST_WEIGHTS)?;
    // Estimating a weight costs about ten visits to it.
    let work = answers * classes * subtypes + 10 * weights(subtypes);
    Some((subtypes, (WORK / work).clamp(FEWEST_ITERATIONS, USUAL_ITERATIONS)))
}

pub(super) fn prepare(evidence: &Evidence, progress: &Progress) -> Result<Prepared> {
    if !can_judge_workers(evidence) {
        let why = "auto chose the vote: no task has two workers or a gold label, so there is \
                   nothing to judge a worker by.";
        return Ok(Prepared { notes: vec![why.to_owned()], ..Prepared::default() });
    }
    progress.begin("arranging the answers", 0)?;
    let layout = Arc::new(Layout::new(evidence)?);
    let answers = evidence.answers.len();
    let Some((subtypes, cap)) = affordable(answers, layout.cells.len(), evidence.classes()) else {
        return Ok(weighted_vote(evidence));
    };
    let mut notes = vec![
        "auto chose a confusion matrix for each worker, since there are answers to check them \
         against. It learns its priors from this crowd, and mixes in the vote to temper confidence."
            .to_owned(),
    ];
    if subtypes < SUBTYPES {
        notes
            .push("With so many workers and classes, it does not look for shared mistakes.".into());
    }
    if cap < USUAL_ITERATIONS {
        notes.push(format!(
            "It scaled its effort down for {} answers: the default cap is {cap} iterations rather \
             than {USUAL_ITERATIONS}.",
            thousands(answers),
        ));
    }
    let tolerance = (answers > MANY_ANSWERS).then_some(LOOSE_TOLERANCE);
    notes.extend(tolerance.map(|loose| format!("At this size, the default tolerance is {loose}.")));
    // With fewer tasks than subtypes, the prior that empties unneeded ones would empty whole classes.
    let can_split = evidence.answered().nth(subtypes * evidence.classes()).is_some();
    let subtypes = if can_split { subtypes } else { 1 };
    let model = Weighted::new(layout.clone(), Bayesian::learning(evidence, subtypes))?;
    Ok(Prepared { cap: Some(cap), tolerance, notes, ..Prepared::of(Hedged::new(evidence, model)) })
}

fn can_judge_workers(evidence: &Evidence) -> bool {
    evidence
        .answered()
        .any(|task| evidence.answers.overlap_on(task) || evidence.gold_of(task).is_some())
}

/// BWA, or the plain vote if even its table of workers and classes is over the limit.
fn weighted_vote(evidence: &Evidence) -> Prepared {
    let (mut prepared, choice) = match Bwa::new(evidence) {
        Ok(model) => (Prepared::of(Hedged::new(evidence, model).unmixed()), "BWA, a weighted vote"),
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
    use rand::RngExt;

    use super::*;
    use crate::aggregate::{Aggregator, Settings};
    use crate::random::stream;
    use crate::records::Answers;

    #[test]
    fn a_large_run_stops_early_with_labels_as_good() {
        let (tasks, mut random) = (MANY_ANSWERS / 5 + 1_000, stream(1, "answers"));
        let answer = |at: usize| {
            let (task, worker) = (at / 5, at % 5 * 80 + random.random_range(0..80));
            let knows = random.random_bool(0.5 + (worker % 10) as f64 / 20.0);
            let label = if knows { task % 5 } else { random.random_range(0..5) };
            (format!("{task:06}"), worker.to_string(), label.to_string())
        };
        let rows: Vec<_> = (0..5 * tasks).map(answer).collect();
        let rows: Vec<_> = rows.iter().map(|row| (&*row.0, &*row.1, &*row.2)).collect();
        let answers = Arc::new(Answers::try_from_rows(&rows).unwrap());
        let [(loose, as_loose), (strict, as_strict)] = [None, Some(1e-3)].map(|tolerance| {
            let settings = Settings { tolerance, ..Settings::of(Method::Auto) };
            let mut run = Aggregator::new(answers.clone(), &settings).unwrap();
            while run.step() {}
            let labels = run.posteriors();
            let right = (0..tasks).filter(|&task| labels.label(task) == Some(task % 5)).count();
            (run.iteration(), right as f64 / tasks as f64)
        });
        assert!(2 * loose < strict, "{loose} against {strict} iterations");
        assert!(as_loose > as_strict - 0.001, "{as_loose} against {as_strict}");
    }

    #[test]
    fn effort_falls_as_the_input_grows() {
        assert_eq!(affordable(100_000, 2_000, 2), Some((3, 500)));
        assert_eq!(affordable(10_000_000, 40_000, 2), Some((3, 30)));
        assert_eq!(affordable(1_000_000, 50_000, 100), Some((1, 30)));
        assert_eq!(affordable(20_000, 5_000, 30), Some((1, 30)));
        assert_eq!(affordable(1_000_000, 500_000, 100), None);
    }
}
