//! Real activity: answers with their times, or a log of events, and lists of known spammers.

mod labels;
mod log;
#[cfg(test)]
mod tests;
mod timed;

use std::collections::HashMap;

pub(crate) use labels::read_spammer_labels;
pub(crate) use log::{LOG_COLUMNS, write_events};

use super::table::{Column, DateOrder, Table};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::geo::Units;
use crate::limits::Limit;
use crate::progress::Progress;
use crate::records::activity::{Activity, Event, History};
use crate::records::{Names, name_order};
use crate::text::counted;

const ACTIVITY_ROWS: Limit = Limit { things: "rows of activity", most: 10_000_000 };

/// What a user may say about an activity file. Columns that are not named are found by their headers.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ActivityOptions {
    pub worker_column: Option<String>,
    pub start_column: Option<String>,
    pub end_column: Option<String>,
    pub seconds_column: Option<String>,
    pub time_column: Option<String>,
    pub event_column: Option<String>,
    pub date_order: Option<DateOrder>,
    /// Of a log's `x` and `y`.
    pub units: Option<Units>,
}

/// Reads either layout, and says in `remarks` what it took the table for.
pub(crate) fn read_activity(
    table: &Table,
    options: &ActivityOptions,
    remarks: &mut Remarks,
    progress: &Progress,
) -> Result<Activity> {
    progress.begin("reading activity", 0)?;
    let mut rows = 0;
    table.for_each_row(|_| {
        rows += 1;
        ACTIVITY_ROWS.check(rows, "split the file by worker")
    })?;
    let mut crowd = Collector::default();
    let layout = match log::Columns::find(table, options)? {
        Some(columns) => columns.read(table, options, &mut crowd, progress)?,
        None => timed::read(table, options, &mut crowd, progress)?,
    };
    let file = table.name().display();
    let skipped = crowd.skipped.iter().map(|Skipped { why, rows, first_line }| {
        format!("skipped {} {why}, the first on line {first_line}", counted(*rows, "row"))
    });
    if crowd.events.is_empty() {
        let causes: Vec<_> =
            std::iter::once("it holds no usable activity".to_owned()).chain(skipped).collect();
        let error = Error::new(causes.join("; "))
            .with_remedy(format!("check that it is {}", layout.description));
        return Err(error.in_file(table.name()));
    }
    let (rows, workers) = (counted(rows, "row"), counted(crowd.events.len(), "worker"));
    remarks.notes.extend(table.notes());
    remarks.notes.push(format!("{file}: {rows} by {workers}, read as {}", layout.description));

    remarks.warnings.extend(skipped.map(|warning| format!("{file}: {warning}")));

    let mut workers: Vec<_> = crowd.events.into_iter().collect();
    workers.sort_unstable_by(|a, b| name_order(&a.0, &b.0));
    Ok(Activity {
        workers: Names::from_sorted(workers.iter().map(|worker| &worker.0)).into(),
        histories: workers.into_iter().map(|worker| History::new(worker.1)).collect(),
        has_clock: layout.has_clock,
    })
}

/// How a table was read.
struct Layout {
    description: String,
    has_clock: bool,
}

#[derive(Default)]
struct Collector {
    events: HashMap<String, Vec<Event>, foldhash::fast::RandomState>,
    skipped: Vec<Skipped>,
}

struct Skipped {
    why: &'static str,
    rows: usize,
    first_line: usize,
}

impl Collector {
    fn add(&mut self, worker: &str, line: usize, events: impl IntoIterator<Item = Event>) {
        match self.events.get_mut(worker) {
            Some(known) => known.extend(events),
            None if worker.is_empty() => self.skip("with no worker", line),
            None => drop(self.events.insert(worker.to_owned(), events.into_iter().collect())),
        }
    }

    /// `why` follows "skipped 3 rows".
    fn skip(&mut self, why: &'static str, line: usize) {
        match self.skipped.iter_mut().find(|skipped| skipped.why == why) {
            Some(skipped) => skipped.rows += 1,
            None => self.skipped.push(Skipped { why, rows: 1, first_line: line }),
        }
    }
}

/// The column that the user has `named`, or else the first of `usual` that the table has. Exports
/// hold many times, so the order of `usual` settles which is meant.
fn preferred_column(table: &Table, named: Option<&str>, usual: &[&str]) -> Result<Option<usize>> {
    match named {
        Some(name) => table.named_column(name).map(Some),
        None => Ok(usual.iter().find_map(|name| table.find(name))),
    }
}

fn worker_column(table: &Table, named: Option<&str>) -> Result<usize> {
    match preferred_column(table, named, &["ASSIGNMENT:worker_id"])? {
        Some(column) => Ok(column),
        None => table.column(&Column { key: "elm.worker_column", ..Column::WORKER }, None),
    }
}
