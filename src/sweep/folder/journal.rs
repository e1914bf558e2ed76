//! The runs of an unfinished sweep: one JSON line each, appended as it finishes.
//!
//! A kill can tear only the last line. A torn line is not valid JSON, so it is skipped and its run
//! is done again.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lock::{Access, lock};
use crate::error::{Error, Result};
use crate::metrics::Metrics;
use crate::sweep::run_table::{RunTable, current_metrics, parse_metric};
use crate::sweep::{Grid, RunId};

#[derive(Serialize, Deserialize)]
struct JournalLine {
    /// The grid point, counted from 1 in the order of the rows.
    point: usize,
    repeat: usize,
    /// Each metric with its table cell.
    metrics: Vec<(String, String)>,
}

pub(crate) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Where the file system `has_locks`, refuses a journal that another process is writing.
    pub fn open(path: PathBuf, has_locks: bool) -> Result<Self> {
        let failed = |error| Error::io("write", &path, &error);
        let mut file = OpenOptions::new().append(true).create(true).open(&path).map_err(failed)?;
        if has_locks {
            lock(&file, Access::Alone, &path)?.map_err(|error| Error::io("lock", &path, &error))?;
        }
        if file.metadata().map_err(failed)?.len() > 0 {
            // The next entry must not continue a torn one.
            file.write_all(b"\n").map_err(failed)?;
        }
        Ok(Self { file, path })
    }

    pub fn record(&mut self, run: RunId, metrics: &Metrics) -> Result<()> {
        let metrics = metrics.iter().map(|(name, cell)| (name.into(), cell.to_string())).collect();
        let entry = JournalLine { point: run.point + 1, repeat: run.repeat + 1, metrics };
        let line = serde_json::to_string(&entry).map_err(io::Error::from);
        line.and_then(|line| self.file.write_all((line + "\n").as_bytes()))
            .map_err(|error| Error::io("write", &self.path, &error))
    }
}

pub(super) fn read(path: &Path, grid: &Grid) -> Result<RunTable> {
    use io::ErrorKind::{NotFound, StaleNetworkFileHandle};
    match File::open(path).and_then(|file| parse(BufReader::new(file), grid)) {
        // Another shard has just finished, perhaps on another node, and has removed its journal.
        Err(error) if matches!(error.kind(), NotFound | StaleNetworkFileHandle) => {
            Ok(RunTable::default())
        }
        rows => rows.map_err(|error| Error::io("read", path, &error)),
    }
}

pub(super) fn parse(lines: impl BufRead, grid: &Grid) -> io::Result<RunTable> {
    let (mut sheet, points) = (RunTable::default(), grid.points());
    for line in lines.split(b'\n') {
        if let Ok(JournalLine { point, repeat, metrics }) = serde_json::from_slice(&line?)
            && (1..=points).contains(&point)
            && (1..=grid.repeats).contains(&repeat)
        {
            let names = current_metrics(metrics.iter().map(|metric| &metric.0));
            let cells = names.into_iter().zip(metrics.iter().map(|metric| parse_metric(&metric.1)));
            sheet.insert_cells(RunId { point: point - 1, repeat: repeat - 1 }, cells);
        }
    }
    Ok(sheet)
}
