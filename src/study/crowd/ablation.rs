//! What each stage of screening buys: the accuracy with one more of them at a time.

use super::{Labeller, Observations, Prepared, Screening};
use crate::error::Result;
use crate::progress::Progress;

pub(crate) struct AblationStep {
    pub name: &'static str,
    /// `None` for a stage that is switched off.
    pub accuracy: Option<f64>,
    /// The change from the step before.
    pub gain: Option<f64>,
    pub answers: usize,
}

pub(crate) struct Ablation {
    /// The vote, EM, the location check, the ELM, and last the ideal of dropping just the spammers.
    pub steps: [AblationStep; 5],
    /// If not, each accuracy is the agreement with the labels of all the real answers.
    pub has_truth: bool,
}

impl Ablation {
    /// `None` for a campaign without places, which has no stages to compare.
    pub fn of(prepared: &Prepared, progress: &Progress) -> Result<Option<Self>> {
        if prepared.location().is_none() {
            return Ok(None);
        }
        let Screening { campaign, truth, passes, observations } = &*prepared.screening;
        let settings = campaign.method(prepared.scenario.settings())?;
        let open = Screening::open(campaign.clone(), truth.clone());
        let checked = Screening {
            passes: passes.clone(),
            observations: Observations::new(campaign, observations.sites.clone(), Vec::new())
                .into(),
            ..open.clone()
        };
        let label = |screening: &Screening, is_out: &[bool]| {
            let excluded: Vec<_> =
                (0..is_out.len() as u32).filter(|&at| is_out[at as usize]).collect();
            Labeller::new(screening.clone().into(), &settings, &excluded, progress)?
                .finish_unscored(progress)
        };
        let everything = label(&open, &[])?;
        let stages = [
            ("EM", Some(everything.clone())),
            (
                "+ location check",
                (passes.is_some() || observations.sites.is_some())
                    .then(|| label(&checked, &[]))
                    .transpose()?,
            ),
            (
                "+ ELM",
                (prepared.flagged.is_some() || observations.has_elm())
                    .then(|| {
                        label(&prepared.screening, prepared.flagged.as_deref().unwrap_or_default())
                    })
                    .transpose()?,
            ),
            (
                if truth.knows_the_honest { "no true spammers" } else { "none simulated" },
                truth.spammers.as_deref().map(|spammers| label(&open, spammers)).transpose()?,
            ),
        ];
        let has_truth = truth.labels().is_some();
        // Without a truth, the labels of the untouched answers are all there is to compare with.
        let untouched = prepared.clean.as_deref().unwrap_or(&everything);
        let score =
            |posteriors| truth.accuracy(posteriors).or_else(|| untouched.agreement(posteriors));
        let mut below = score(everything.vote());
        let vote = AblationStep {
            name: "vote",
            accuracy: below,
            gain: None,
            answers: campaign.answers.len(),
        };
        let [em, check, elm, ideal] = stages.each_ref().map(|&(name, ref labelling)| {
            let accuracy = labelling.as_ref().and_then(|labelling| score(labelling.posteriors()));
            let gain = accuracy.zip(below).map(|(now, before)| now - before);
            below = accuracy.or(below);
            AblationStep {
                name,
                accuracy,
                gain,
                answers: labelling.as_ref().map_or(0, |labelling| labelling.heard().len()),
            }
        });
        Ok(Some(Self { steps: [vote, em, check, elm, ideal], has_truth }))
    }
}
