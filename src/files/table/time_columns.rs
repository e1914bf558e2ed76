//! The usual names of columns of times. Each list has the most exact name first.

use super::Table;

#[rustfmt::skip]
pub(crate) const STARTS: &[&str] = &[
    "start", "started", "start time", "started at", "start date", "accept time", "accepted",
    "accepted at", "ASSIGNMENT:started", "begin", "began",
];
#[rustfmt::skip]
pub(crate) const ENDS: &[&str] = &[
    "end", "ended", "end time", "ended at", "end date", "submit time", "submitted", "submitted at",
    "ASSIGNMENT:submitted", "finish", "finished", "finish time", "finished at", "completed",
    "completed at", "stop",
];
#[rustfmt::skip]
pub(crate) const SECONDS: &[&str] = &[
    "seconds", "duration", "work time in seconds", "lead time", "duration seconds", "duration s",
    "duration in seconds", "time spent", "time taken", "work time", "elapsed", "secs",
];
/// When a row was made.
pub(crate) const STAMPS: &[&str] = &["created at", "timestamp", "datetime"];
/// These hold a duration as often as a time.
pub(crate) const VAGUE: &[&str] = &["time", "submission time", "when"];
/// These may be too coarse to time a task by.
const DAYS: &[&str] = &["submission date", "event date", "date"];

impl Table {
    /// The column that says when each row was submitted or seen.
    pub fn time_column(&self) -> Option<usize> {
        let names = [ENDS, STAMPS, VAGUE, DAYS].into_iter().flatten();
        names.filter_map(|name| self.find(name)).find(|&at| self.holds_dates(at))
    }
}
