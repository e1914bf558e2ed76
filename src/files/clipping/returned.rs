//! One table of workers' results, and the checks on one that a page saved.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, Hash, Hasher};

use super::{pages, whole_number};
use crate::error::{Error, Result};
use crate::files::table::{Row, Table};
use crate::text::{counted, listed};

const SEND_AGAIN: &str = "ask the worker to open the page and save again";

/// One table of results: a file, or one assignment of a platform's export.
pub(crate) struct ReturnedTable {
    pub table: Table,
    /// The platform's id of the worker, which outranks what the page was told.
    worker: Option<String>,
    /// The columns `study` and `saved`, if a page wrote it.
    stamp: Option<[usize; 2]>,
}

impl ReturnedTable {
    /// Refuses what a page saved unless all of its rows are there.
    pub(super) fn new(table: Table, worker: Option<String>) -> Result<Self> {
        let columns = ["format", "study", "rows", "saved", "worker"].map(|name| table.find(name));
        let [Some(format), Some(study), Some(rows), Some(saved), Some(who)] = columns else {
            return Ok(Self { table, worker, stamp: None });
        };
        let damaged =
            |how: String| Error::new(format!("it is damaged: {how}")).with_remedy(SEND_AGAIN);
        // Files may have been joined end to end, so each saving is counted apart.
        let mut savings = HashMap::<_, usize>::new();
        table.for_each_row(|row| {
            if row.get(saved).is_empty() {
                return Err(damaged("this row is cut short".to_owned()));
            }
            if worker.is_none() && row.get(who).is_empty() {
                return Err(Error::new("the row names no worker").with_remedy("fill the worker in"));
            }
            let format = whole_number(row.get(format), "format", SEND_AGAIN)?;
            if format > pages::FORMAT {
                return Err(Error::newer_format(format, pages::FORMAT));
            }
            let rows = whole_number(row.get(rows), "rows", SEND_AGAIN)?;
            *savings
                .entry((rows, row.get(who).to_owned(), row.get(saved).to_owned()))
                .or_default() += 1;
            Ok(())
        })?;
        let partial = savings.iter().filter(|(key, found)| !found.is_multiple_of(key.0));
        match partial.map(|(key, &found)| (found, key.0)).max() {
            Some((found, rows)) => {
                let how = format!("the page saved {}, and {found} are left", counted(rows, "row"));
                let remedy =
                    format!("{SEND_AGAIN}, or delete the `rows` column to take it as it is");
                Err(damaged(how).with_remedy(remedy).in_file(table.name()))
            }
            None => Ok(Self { table, worker, stamp: Some([study, saved]) }),
        }
    }

    pub(super) fn worker<'a>(&'a self, row: &'a Row, column: usize) -> &'a str {
        self.worker.as_deref().unwrap_or(row.get(column))
    }

    /// When a page saved the row. Such times sort as text.
    pub(super) fn saved<'a>(&self, row: &'a Row) -> Option<&'a str> {
        self.stamp.map(|[_, saved]| row.get(saved))
    }

    /// The set of pages that it comes from.
    pub(super) fn study<'a>(&self, row: &'a Row) -> Option<&'a str> {
        self.stamp.map(|[study, _]| row.get(study))
    }

    pub fn holds_guesses(&self) -> bool {
        self.table.find("guess").is_some() && self.table.find("mosaic").is_none()
    }

    /// Whether a page for marking saved it.
    pub fn holds_a_pages_clicks(&self) -> bool {
        self.stamp.is_some() && !self.holds_guesses()
    }

    pub(super) fn digest(&self) -> Result<u64> {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        self.worker.hash(&mut hasher);
        self.table.for_each_row(|row| {
            row.cells().for_each(|cell| cell.hash(&mut hasher));
            Ok(())
        })?;
        Ok(hasher.finish())
    }
}

/// The workers who have more than one result for a picture.
#[derive(Debug, Clone, Default)]
pub(super) struct Revisions {
    pub saved_twice: BTreeSet<String>,
    /// Those whose results do not say which is the later.
    pub joined: BTreeSet<String>,
}

impl Revisions {
    pub fn warnings(&self) -> Vec<String> {
        let cases = [
            (&self.saved_twice, "saved a page more than once, and the last saving counts"),
            (&self.joined, "marked one mosaic in several files, and all of those marks count"),
        ];
        let found = cases.into_iter().filter(|(workers, _)| !workers.is_empty());
        found
            .map(|(who, what)| format!("{} {what}: {}", counted(who.len(), "worker"), listed(who)))
            .collect()
    }
}
