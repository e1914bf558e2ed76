//! What a requester must decide once the labels are in: whom to trust, and what to relabel.

mod assessment;
mod doubt;
mod pooled;
mod reference;
mod report;
mod row;
#[cfg(test)]
mod tests;
mod verdict;

pub(crate) use doubt::{Doubts, votes, votes_in_words};
pub(crate) use pooled::pool;
pub(crate) use report::WorkerReport;
pub(crate) use row::{Verdict, WorkerRow};

pub(crate) use super::agreement::krippendorff_alpha;
use super::{Posteriors, Vetting};
use crate::records::Answers;

/// All that decisions rest on. The truth is no part of it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub answers: &'a Answers,
    pub posteriors: &'a Posteriors,
    /// The known class of each control task.
    pub gold: Option<&'a [Option<u16>]>,
    /// Each worker's median seconds for an answer.
    pub seconds: Option<&'a [Option<f64>]>,
    /// Whose answers are no evidence, and whether anyone's are.
    pub vetting: Option<&'a Vetting>,
    /// Whether the labels were made without those whom vetting discounts.
    pub is_vetted: bool,
    /// Whether some gold tasks were picked for being doubtful, so that good workers miss them too.
    pub has_hard_gold: bool,
}

impl<'a> Evidence<'a> {
    /// The answers and their labels, with nothing else known.
    pub fn of(answers: &'a Answers, posteriors: &'a Posteriors) -> Self {
        let (gold, seconds, vetting) = (None, None, None);
        Self { answers, posteriors, gold, seconds, vetting, is_vetted: false, has_hard_gold: false }
    }

    fn is_discounted(&self, worker: usize) -> bool {
        self.vetting.is_some_and(|vetting| vetting.discount(worker).is_some())
    }

    fn classes(&self) -> usize {
        self.answers.classes().len()
    }

    #[inline]
    fn gold_of(&self, task: usize) -> Option<usize> {
        self.gold.and_then(|gold| gold[task]).map(usize::from)
    }
}
