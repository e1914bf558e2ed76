//! Which of a campaign's answers a method gets. Every answer that is dropped is dropped here.

use std::sync::Arc;

use crate::records::Answers;
use crate::study::campaign::{Campaign, Truth};

#[derive(Debug, Clone)]
pub(crate) struct Screening {
    pub campaign: Arc<Campaign>,
    /// It only scores the labels, and no method is given it.
    pub truth: Arc<Truth>,
    /// By answer, whether the location check lets it through. `None` if there is no check.
    pub passes: Option<Arc<Vec<bool>>>,
}

impl Screening {
    /// One that drops nothing.
    pub fn open(campaign: impl Into<Arc<Campaign>>, truth: impl Into<Arc<Truth>>) -> Self {
        Self { campaign: campaign.into(), truth: truth.into(), passes: None }
    }

    /// Whether the location check drops the answer at `index`.
    pub fn fails(&self, index: usize) -> bool {
        self.passes.as_ref().is_some_and(|passes| !passes[index])
    }

    /// The answers that are left, once some workers are `excluded` too.
    pub(super) fn keep(&self, excluded: &[u32]) -> Arc<Answers> {
        let answers = &self.campaign.answers;
        let mut is_out = vec![false; answers.workers().len()];
        excluded.iter().for_each(|&worker| is_out[worker as usize] = true);
        let passes = self.passes.as_ref().filter(|passes| passes.contains(&false));
        if passes.is_none() && !is_out.contains(&true) {
            return answers.clone();
        }
        let mut passes = passes.into_iter().flat_map(|passes| passes.iter());
        Arc::new(
            answers.filtered(|answer| {
                passes.next() != Some(&false) && !is_out[answer.worker as usize]
            }),
        )
    }
}
