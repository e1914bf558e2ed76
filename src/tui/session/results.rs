//! Exporting results.
use std::path::PathBuf;

use super::Session;
use crate::error::Error;
use crate::report::{Compared, Extras, save_pins};
use crate::study::crowd::Run;
use crate::study::{self, Findings, Wants};
use crate::tui::jobs::Job;

impl Session {
    /// Writes what `run --out` writes and, with pinned runs, the tables that compare them.
    pub fn export(&mut self, folder: PathBuf) {
        if self.exporting.is_some() {
            return self
                .complain(Error::new("an export is still running").with_remedy("wait for it"));
        }
        let (scenario, cache) = (self.scenario().clone(), self.engine.cache().clone());
        let pins =
            self.pins.iter().map(|pin| (pin.compared(), pin.name.clone(), pin.scenario.clone()));
        let (pins, is_pinned): (Vec<_>, _) = (pins.collect(), self.current_pin().is_some());
        self.exporting = Some(self.jobs.spawn(move |progress| {
            let measured = |name, run: Run| Compared { name, metrics: run.metrics(), run };
            let mut runs = Vec::new();
            for (ready, name, scenario) in pins {
                runs.push(match ready {
                    Some(compared) => compared,
                    None => measured(name, Run::finished(&scenario, &cache, progress)?),
                });
            }
            let outcome = study::run(&scenario, Wants::EVERYTHING, &cache, progress)?;
            let pinned = runs.first().map(|it| it.run.clone());
            let mut written =
                outcome.save(&folder, &Extras { pinned, ..Extras::default() }, progress)?.remarks;
            let current = match &outcome.findings {
                Findings::Labels(labels, _) => labels.only(),
                Findings::Photos(quote) => {
                    return Ok([written.notes, quote.warnings(), written.warnings]
                        .concat()
                        .join("; "));
                }
                _ => None,
            };
            let warnings = &mut written.warnings;
            let what =
                if runs.is_empty() { "the results" } else { "the results, pins.md and pins.tex" };
            if !runs.is_empty() {
                runs.extend(current.filter(|_| !is_pinned).map(|run| measured(None, run.clone())));
                warnings.extend(save_pins(&folder, &runs)?.warnings);
            }
            let warnings: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
            Ok(format!("wrote {what} to {}{warnings}", folder.display()))
        }));
    }

    pub fn is_exporting(&self) -> bool {
        self.exporting.is_some()
    }

    pub(super) fn collect_results(&mut self) {
        self.collect_pins();
        if let Some(outcome) = self.exporting.as_ref().and_then(Job::poll) {
            (self.exporting, self.message) = (None, Some(outcome));
        }
    }
}
