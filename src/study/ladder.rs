//! What each stage of screening buys: the accuracy with one more of them at a time.

use super::Prepared;
use super::labelling::{Dataset, Labeller};
use crate::error::Result;
use crate::files::output::Folder;
use crate::progress::Progress;
use crate::text::percent;

pub(crate) struct Rung {
    pub name: &'static str,
    /// `None` for a stage that is switched off.
    pub accuracy: Option<f64>,
    /// The change from the rung before.
    pub gain: Option<f64>,
    pub answers: usize,
}

pub(crate) struct Ladder {
    /// The vote, EM, the location check, the ELM, and last the ideal of dropping just the spammers.
    pub rungs: [Rung; 5],
}

impl Ladder {
    /// `None` with real answers, which have no stages to compare.
    pub fn climb(prepared: &Prepared, progress: &Progress) -> Result<Option<Self>> {
        let Some(simulation) = &prepared.simulation else { return Ok(None) };
        let (settings, hidden) = (prepared.scenario.settings(), simulation.hidden());
        let label = |check, barred| {
            let dataset = Dataset::simulated(
                simulation.screened(check, barred),
                hidden.truth.iter().copied(),
            );
            Labeller::new(dataset.into(), &settings.aggregate_settings(), &[], progress)?
                .finish_unscored(progress)
        };
        let check = settings.privacy.check;
        let everything = label(false, None)?;
        let stages = [
            ("EM", Some(everything.clone())),
            ("+ location check", check.then(|| label(true, None)).transpose()?),
            (
                "+ ELM",
                prepared
                    .flagged
                    .as_deref()
                    .map(|flagged| label(check, Some(flagged)))
                    .transpose()?,
            ),
            ("no true spammers", Some(label(false, Some(&hidden.spammer))?)),
        ];
        let mut below = everything.vote_accuracy();
        let vote =
            Rung { name: "vote", accuracy: below, gain: None, answers: simulation.collected() };
        let [em, check, elm, ideal] = stages.map(|(name, labelling)| {
            let accuracy = labelling.as_ref().and_then(|labelling| labelling.accuracy());
            let gain = accuracy.zip(below).map(|(now, before)| now - before);
            below = accuracy.or(below);
            Rung {
                name,
                accuracy,
                gain,
                answers: labelling.map_or(0, |labelling| labelling.answers().len()),
            }
        });
        Ok(Some(Self { rungs: [vote, em, check, elm, ideal] }))
    }

    pub fn sentence(&self) -> String {
        let [_, em, check, elm, ideal] = &self.rungs;
        let shown = |rung: &Rung| rung.accuracy.map_or(String::new(), percent);
        let ideal = format!("Dropping just the spammers would give {}.", shown(ideal));
        match [elm, check].into_iter().find(|rung| rung.accuracy.is_some()) {
            Some(last) => {
                format!("Screening takes EM from {} to {}. {ideal}", shown(em), shown(last))
            }
            None => format!("Screening is off. {ideal}"),
        }
    }

    pub(super) fn report(&self) -> Vec<String> {
        let line = |rung: &Rung| {
            format!("  {:<18}{:>7}", rung.name, rung.accuracy.map_or("off".to_owned(), percent))
        };
        self.rungs.iter().map(line).collect()
    }

    pub(super) fn write(&self, folder: &mut Folder) -> Result<()> {
        const STAGES: [&str; 5] = ["vote", "em", "with_check", "with_elm", "without_spammers"];
        folder.csv("screening.csv", |csv| {
            csv.row(["stage", "accuracy", "answers"])?;
            STAGES.iter().zip(&self.rungs).try_for_each(|(stage, rung)| {
                csv.text(stage)
                    .optional(rung.accuracy)
                    .optional(rung.accuracy.map(|_| rung.answers))
                    .end_row()
            })
        })
    }
}
