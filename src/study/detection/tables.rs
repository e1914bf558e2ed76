//! A detection as files.

use std::io;

use super::{Detection, Source};
use crate::error::Result;
use crate::files::activity::{LOG_COLUMNS, write_events};
use crate::files::output::{Csv, Folder};
use crate::statistics::median;

impl Detection {
    /// Adds the scores and the ROC curve. A simulated day adds its log and its true spammers, which
    /// `crowdveil detect` reads.
    pub fn write(&self, folder: &mut Folder) -> Result<()> {
        folder.csv("elm.csv", |csv| self.write_scores(csv))?;
        let roc = self.unseen.roc();
        if !roc.is_empty() {
            folder.csv("roc.csv", |csv| {
                csv.row(["false_positive_rate", "true_positive_rate"])?;
                roc.iter().try_for_each(|point| csv.value(point.0).value(point.1).end_row())
            })?;
        }
        let Source::Simulated(day) = &self.source else { return Ok(()) };
        folder.csv("activity.csv", |csv| {
            csv.row(LOG_COLUMNS)?;
            let mut workers = self.workers.iter().enumerate();
            workers.try_for_each(|(worker, name)| {
                write_events(csv, name, &day.history(worker), &day.tasks)
            })
        })?;
        folder.csv("spammers.csv", |csv| {
            csv.row(["worker", "spammer"])?;
            let mut workers = self.workers.iter().zip(&self.labels);
            workers.try_for_each(|(name, label)| {
                csv.text(name).optional(label.map(u8::from)).end_row()
            })
        })
    }

    pub fn write_scores(&self, csv: &mut Csv) -> io::Result<()> {
        csv.row(["worker", "score", "spammer", "known", "tasks", "median_seconds"])?;
        for (worker, name) in self.workers.iter().enumerate() {
            let (tasks, seconds) = self.pace(worker);
            csv.text(name).value(format_args!("{:.6}", self.scores[worker]));
            csv.value(u8::from(self.is_flagged(worker)))
                .optional(self.labels[worker].map(u8::from));
            csv.value(tasks)
                .optional(seconds.map(|seconds| (seconds * 1e3).round() / 1e3))
                .end_row()?;
        }
        Ok(())
    }

    /// How many tasks `worker` finished, and their median seconds.
    pub fn pace(&self, worker: usize) -> (usize, Option<f64>) {
        let seconds: Vec<_> =
            self.history(worker).finished_tasks().iter().map(|task| task.1).collect();
        (seconds.len(), median(seconds))
    }
}
