//! The screening table, in sentences and as a file.

use crate::error::Result;
use crate::files::output::Folder;
use crate::study::crowd::{Ablation, AblationStep};
use crate::text::percent;

impl Ablation {
    pub fn sentence(&self) -> String {
        let [_, em, check, elm, ideal] = &self.steps;
        let shown = |step: &AblationStep| step.accuracy.map_or(String::new(), percent);
        let screening = match [elm, check].into_iter().find(|step| step.accuracy.is_some()) {
            Some(last) => format!("Screening takes EM from {} to {}.", shown(em), shown(last)),
            None => "Screening is off.".to_owned(),
        };
        let ideal = ideal
            .accuracy
            .map(|_| format!(" Dropping just the spammers would give {}.", shown(ideal)));
        let basis = if self.has_truth {
            ""
        } else {
            "With no truth, this is agreement with the unscreened labels. "
        };
        format!("{basis}{screening}{}", ideal.unwrap_or_default())
    }

    pub(super) fn caption(&self) -> &'static str {
        match self.has_truth {
            true => "Accuracy, from all the answers and then stage by stage:",
            false => "With no truth, agreement with the unscreened labels, stage by stage:",
        }
    }

    /// What the figures are.
    pub fn measure(&self) -> &'static str {
        if self.has_truth { "accuracy" } else { "agreement" }
    }

    pub(super) fn report(&self) -> Vec<String> {
        let line = |step: &AblationStep| {
            format!("  {:<18}{:>7}", step.name, step.accuracy.map_or("off".to_owned(), percent))
        };
        self.steps.iter().map(line).collect()
    }

    pub(super) fn write(&self, folder: &mut Folder) -> Result<()> {
        const STAGES: [&str; 5] = ["vote", "em", "with_check", "with_elm", "without_spammers"];
        folder.csv("screening.csv", |csv| {
            csv.row(["stage", self.measure(), "answers"])?;
            STAGES.iter().zip(&self.steps).try_for_each(|(stage, step)| {
                csv.text(stage)
                    .optional(step.accuracy)
                    .optional(step.accuracy.map(|_| step.answers))
                    .end_row()
            })
        })
    }
}
