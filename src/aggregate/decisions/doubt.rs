//! Which labels most need another look.

use rayon::prelude::*;

use crate::aggregate::Posteriors;
use crate::aggregate::by_worker::class_counts;
use crate::records::Answers;
use crate::text::counted;

/// Labels, with the answers and the known classes behind them.
#[derive(Clone, Copy)]
pub(crate) struct Labelled<'a> {
    pub answers: &'a Answers,
    pub posteriors: &'a Posteriors,
    pub gold: Option<&'a [Option<u16>]>,
}

impl Labelled<'_> {
    fn gold_of(&self, task: usize) -> Option<u16> {
        self.gold?[task]
    }
}

/// The tasks in order of doubt. A method's confidence alone will not do: most of Dawid-Skene's
/// wrong labels can be above 0.99. So half the doubt comes from how the vote was split.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Doubts {
    /// Most doubtful first.
    pub ranked: Vec<u32>,
    /// For each task, from 0 (a gold task) to 1 (no answers). A ranking, not a probability.
    pub doubt: Vec<f32>,
}

impl Doubts {
    pub fn new(labelled: &Labelled) -> Self {
        let tasks = labelled.answers.tasks().len();
        let doubt: Vec<_> =
            (0..tasks).into_par_iter().map(|task| doubt_of(labelled, task) as f32).collect();
        let mut ranked: Vec<_> = (0..tasks as u32).collect();
        ranked.par_sort_by(|&a, &b| doubt[b as usize].total_cmp(&doubt[a as usize]));
        Self { ranked, doubt }
    }

    /// Why `task`'s label is in doubt, or why it is not.
    pub fn reason(labelled: &Labelled, task: usize) -> String {
        let Labelled { answers, posteriors, .. } = labelled;
        if labelled.gold_of(task).is_some() {
            return "a gold task, whose label is known".to_owned();
        }
        let Some(label) = posteriors.label(task) else { return "nobody answered it".to_owned() };
        let name = |class| format!("\"{}\"", answers.classes().get(class));
        let (total, support) = (answers.range(task).len(), support(answers, task, label));
        let rival = votes(answers, task).into_iter().find(|vote| vote.0 != label);
        match rival {
            _ if posteriors.is_tie(task) => {
                let mut tied: Vec<_> = posteriors.leaders(task).map(name).collect();
                let last = tied.pop().unwrap_or_default();
                format!("a tie between {} and {last}", tied.join(", "))
            }
            Some((rival, count)) if count > support => {
                format!("the label overrules the vote: {count} of {total} said {}", name(rival))
            }
            Some((rival, count)) if count == support => {
                format!("the vote is tied with {}; the workers' records decide", name(rival))
            }
            Some(_) => format!("{} of {total} answers disagree", total - support),
            None if total == 1 => "it has only one answer".to_owned(),
            None if posteriors.confidence(task) < 0.9 => {
                format!("{} agree, but from weak or little-known workers", counted(total, "answer"))
            }
            None => format!("all {} agree", counted(total, "answer")),
        }
    }
}

fn doubt_of(labelled: &Labelled, task: usize) -> f64 {
    match (labelled.gold_of(task), labelled.posteriors.label(task)) {
        (Some(_), _) => 0.0,
        (None, None) => 1.0,
        (None, Some(label)) => {
            // Half an answer each way makes two who agree less convincing than ten.
            let backing = support(labelled.answers, task, label) as f64 + 0.5;
            let vote_share = backing / (labelled.answers.range(task).len() + 1) as f64;
            1.0 - vote_share.midpoint(labelled.posteriors.confidence(task))
        }
    }
}

fn support(answers: &Answers, task: usize, class: usize) -> usize {
    answers.of_task(task).filter(|answer| usize::from(answer.class) == class).count()
}

/// The classes that `task` was given, with their counts, commonest first.
pub(crate) fn votes(answers: &Answers, task: usize) -> Vec<(usize, usize)> {
    let mut counts = class_counts(answers.of_task(task).map(|answer| answer.class));
    counts.sort_by_cached_key(|entry| std::cmp::Reverse(entry.1));
    counts.into_iter().map(|(class, count)| (usize::from(class), count)).collect()
}

/// Such as `dog: 3, cat: 2`.
pub(crate) fn votes_in_words(answers: &Answers, task: usize) -> String {
    let in_words = |(class, count)| format!("{}: {count}", answers.classes().get(class));
    votes(answers, task).into_iter().map(in_words).collect::<Vec<_>>().join(", ")
}
