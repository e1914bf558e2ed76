//! What stands between a campaign and a method: the gates that drop answers, and the verdict.

use std::sync::Arc;

use super::Observations;
use crate::aggregate::Trust;
use crate::error::Result;
use crate::progress::Progress;
use crate::records::Answers;
use crate::study::campaign::{Campaign, Truth};

#[derive(Debug, Clone)]
pub(crate) struct Screening {
    pub campaign: Arc<Campaign>,
    /// It only scores the labels, and no method is given it.
    pub truth: Arc<Truth>,
    /// By answer, whether the paper's gate lets it through. `None` if that gate is not used.
    pub passes: Option<Arc<Vec<bool>>>,
    pub observations: Arc<Observations>,
}

impl Screening {
    /// One with no location check and no ELM.
    pub fn open(campaign: impl Into<Arc<Campaign>>, truth: impl Into<Arc<Truth>>) -> Self {
        let campaign = campaign.into();
        let observations = Observations::new(&campaign, None, Vec::new()).into();
        Self { campaign, truth: truth.into(), passes: None, observations }
    }

    /// The verdict on every worker, from the `kept` answers with this `gold`, and from the other
    /// parts of a survey. The `excluded` have no say.
    pub(super) fn weigh(
        &self,
        (kept, gold): (&Answers, Option<&[Option<u16>]>),
        excluded: &[u32],
        progress: &Progress,
    ) -> Result<Trust> {
        let parts = self.campaign.parts().iter().filter(|_| self.passes.is_none());
        let others: Vec<_> = parts
            .map(|part| {
                let is_own = Arc::ptr_eq(&part.part, &self.campaign.part);
                (!is_own).then(|| (without(&part.answers, None, excluded), part.gold()))
            })
            .collect();
        let each = others.iter().map(|it| it.as_ref().map_or((kept, gold), |it| (&it.0, it.1)));
        let each = each.chain(others.is_empty().then_some((kept, gold)));
        let questions: Vec<_> = each.map(|it| (it.0, it.1.unwrap_or_default())).collect();
        Trust::new(&questions, &self.observations.witnesses, progress)
    }

    /// Whether the location check drops the answer at `index`.
    pub fn fails(&self, index: usize) -> bool {
        self.passes.as_ref().is_some_and(|passes| !passes[index])
    }

    /// The answers that are left, once some workers are `excluded` too.
    pub(super) fn keep(&self, excluded: &[u32]) -> Arc<Answers> {
        without(&self.campaign.answers, self.passes.as_ref().map(|it| &it[..]), excluded)
    }
}

fn without(answers: &Arc<Answers>, passes: Option<&[bool]>, excluded: &[u32]) -> Arc<Answers> {
    let mut is_out = vec![false; answers.workers().len()];
    excluded.iter().for_each(|&worker| is_out[worker as usize] = true);
    let passes = passes.filter(|passes| passes.contains(&false));
    if passes.is_none() && excluded.is_empty() {
        return answers.clone();
    }
    let mut passes = passes.into_iter().flatten();
    answers.filtered(|it| passes.next() != Some(&false) && !is_out[it.worker as usize]).into()
}
