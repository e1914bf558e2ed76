//! The tables that `run --out` writes for a clipping study: one for each of the paper's charts.

use std::io;

use super::measured::{GAIN, LOSS};
use super::{AGGREGATORS, ClippingStudy};
use crate::error::Result;
use crate::files::output::{Csv, Folder};
use crate::metrics::Name;
use crate::statistics::Tally;

impl ClippingStudy {
    pub fn write(&self, folder: &mut Folder) -> Result<()> {
        folder.csv("windows.csv", |csv| self.write_windows(csv))?;
        folder.csv("aggregators.csv", |csv| self.write_aggregators(csv))?;
        folder.csv("abilities.csv", |csv| self.write_abilities(csv))?;
        folder.csv("protocols.csv", |csv| self.write_protocols(csv))
    }

    fn write_windows(&self, csv: &mut Csv) -> io::Result<()> {
        let endings = ["", "_low", "_high", "_floor", "_tenth_smoothing", "_exact"];
        csv.text("window").text("chosen").text("mosaics");
        csv.row(
            [LOSS, GAIN]
                .map(Name::as_str)
                .iter()
                .flat_map(|name| endings.map(|end| format!("{name}{end}"))),
        )?;
        let chosen = self.outcome.chosen().map(|(window, _)| window);
        for (window, trial) in self.by_window() {
            csv.value(window).value(chosen == Some(window)).value(trial.mosaics);
            for (estimate, less_smoothed, exact) in [
                (trial.loss.estimate, trial.less_smoothed_loss, trial.exact.loss),
                (trial.gain.estimate, trial.less_smoothed_gain, trial.exact.gain),
            ] {
                let (low, high) = estimate.interval.unzip();
                csv.value(estimate.bits).optional(low).optional(high).optional(estimate.floor);
                csv.value(less_smoothed).value(exact);
            }
            csv.end_row()?;
        }
        Ok(())
    }

    fn write_aggregators(&self, csv: &mut Csv) -> io::Result<()> {
        let rows = self.by_window().flat_map(|(window, trial)| {
            trial.scores.iter().enumerate().flat_map(move |(aggregator, scores)| {
                let tallies =
                    [("baseline", scores.against_baseline), ("truth", scores.against_truth)];
                tallies.map(|(against, tally)| (window, aggregator, against, tally))
            })
        });
        write_scores(csv, rows)
    }

    fn write_abilities(&self, csv: &mut Csv) -> io::Result<()> {
        csv.row(["window", "worker", "careless", "sensitivity", "specificity"])?;
        for (window, trial) in self.by_window() {
            for (worker, ability) in (1..).zip(&trial.abilities) {
                let Some(ability) = ability else { continue };
                csv.value(window).value(worker).value(worker == trial.abilities.len());
                csv.value(ability.sensitivity).value(ability.specificity).end_row()?;
            }
        }
        Ok(())
    }

    fn write_protocols(&self, csv: &mut Csv) -> io::Result<()> {
        csv.row([
            "protocol",
            "setting",
            &LOSS.then("exact").to_string(),
            &GAIN.then("exact").to_string(),
            "attacker_success",
        ])?;
        for exact in self.tradeoffs() {
            let (name, setting) = self.outcome.laboratory.name_of(exact.transformation);
            csv.text(name).optional(setting).value(exact.loss).value(exact.gain);
            csv.value(exact.attacker_success).end_row()?;
        }
        Ok(())
    }
}

/// Each row has a window, a place among [`AGGREGATORS`], what it is scored against, and its tally.
pub(super) fn write_scores(
    csv: &mut Csv,
    mut rows: impl Iterator<Item = (usize, usize, &'static str, Tally)>,
) -> io::Result<()> {
    csv.row(["window", "method", "against", "precision", "recall", "f1"])?;
    rows.try_for_each(|(window, aggregator, against, tally)| {
        csv.value(window).text(AGGREGATORS[aggregator].0.name()).text(against);
        csv.optional(tally.precision()).optional(tally.recall()).optional(tally.f1()).end_row()
    })
}
