//! The tables of a field study, with the columns that a simulated study has.

use std::io;

use super::FieldStudy;
use crate::error::Result;
use crate::files::output::{Csv, Folder};
use crate::study::clipping::Rate;
use crate::study::clipping::measured::{GAIN, LOSS};
use crate::study::clipping::tables::write_scores;

impl FieldStudy {
    /// Adds the tables and the figures.
    pub fn write(&self, folder: &mut Folder) -> Result<()> {
        folder.csv("windows.csv", |csv| self.write_windows(csv))?;
        folder.csv("aggregators.csv", |csv| self.write_aggregators(csv))?;
        folder.csv("abilities.csv", |csv| self.write_abilities(csv))?;
        self.write_figures(folder)
    }

    /// The baseline's row has no window.
    fn write_windows(&self, csv: &mut Csv) -> io::Result<()> {
        let endings = ["", "_low", "_high", "_floor", "_tenth_smoothing"];
        csv.text("window").text("chosen").text("folder").text("mosaics").text("workers");
        csv.row(
            [LOSS, GAIN]
                .iter()
                .flat_map(|name| endings.map(|end| format!("{}{end}", name.as_str()))),
        )?;
        for arm in &self.arms {
            csv.optional(arm.window).value(self.is_chosen(arm)).text(&arm.folder.to_string_lossy());
            csv.value(arm.mosaics).value(arm.labels.worker_count());
            for (estimate, less_smoothed) in
                [arm.estimated_loss(), arm.estimated_gain()].map(Option::unzip)
            {
                let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
                csv.optional(estimate.map(|estimate| estimate.bits)).optional(low).optional(high);
                csv.optional(estimate.and_then(|estimate| estimate.floor)).optional(less_smoothed);
            }
            csv.end_row()?;
        }
        Ok(())
    }

    fn write_aggregators(&self, csv: &mut Csv) -> io::Result<()> {
        let rows = self.by_window().flat_map(|(window, arm)| {
            let tallies = arm.scores.into_iter().flatten().enumerate();
            tallies.map(move |(aggregator, tally)| (window, aggregator, "baseline", tally))
        });
        write_scores(csv, rows)
    }

    fn write_abilities(&self, csv: &mut Csv) -> io::Result<()> {
        csv.row(["window", "worker", "sensitivity", "specificity"])?;
        for (window, arm) in self.by_window() {
            let [found, passed] =
                [Rate::Sensitivity, Rate::Specificity].map(|rate| arm.labels.abilities(rate));
            for ((worker, sensitivity), (_, specificity)) in found.zip(passed) {
                csv.value(window).text(worker).optional(sensitivity).optional(specificity);
                csv.end_row()?;
            }
        }
        Ok(())
    }
}
