//! One method's metrics for each run, and their form as a table.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use super::{Grid, RunId};
use crate::error::{Error, Result};
use crate::files::output::Csv;
use crate::files::table::{ReadOptions, Table};
use crate::metrics::{Metric, Metrics};
use crate::progress::Progress;
use crate::scenario::migration::{current_key, current_value};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct RunTable {
    names: Vec<String>,
    rows: BTreeMap<RunId, Vec<Metric>>,
}

impl RunTable {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn has(&self, run: RunId) -> bool {
        self.rows.contains_key(&run)
    }

    pub fn insert(&mut self, run: RunId, metrics: &Metrics) {
        self.insert_cells(run, metrics.iter().map(|(name, metric)| (name, metric.clone())));
    }

    pub fn insert_cells<'a>(&mut self, run: RunId, cells: impl Iterator<Item = (&'a str, Metric)>) {
        let mut row = Vec::with_capacity(self.names.len());
        for (place, (name, metric)) in cells.enumerate() {
            // Runs name their metrics in the same order, so the search is rarely needed.
            let expected = self.names.get(place).filter(|known| *known == name).map(|_| place);
            let column = expected.or_else(|| self.column(name)).unwrap_or_else(|| {
                self.names.push(name.to_owned());
                self.names.len() - 1
            });
            row.resize(row.len().max(column + 1), Metric::Missing);
            row[column] = metric;
        }
        self.rows.insert(run, row);
    }

    /// Takes over the rows of `other` that are within `repeats`.
    pub fn absorb(&mut self, other: Self, repeats: usize) {
        for (run, row) in other.rows.into_iter().filter(|entry| entry.0.repeat < repeats) {
            self.insert_cells(run, other.names.iter().map(String::as_str).zip(row));
        }
    }

    /// Takes over the columns of `other` that this lacks.
    pub fn add_other_columns(&mut self, other: &Self) {
        for (from, name) in other.names.iter().enumerate() {
            if self.column(name).is_some() {
                continue;
            }
            for (&run, cells) in &other.rows {
                let row = self.rows.entry(run).or_default();
                row.resize(self.names.len(), Metric::Missing);
                row.extend(cells.get(from).cloned());
            }
            self.names.push(name.clone());
        }
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    pub fn number(&self, run: RunId, column: usize) -> Option<f64> {
        self.rows.get(&run)?.get(column)?.as_number()
    }

    /// Whether any run has a number in `column`.
    pub fn has_numbers(&self, column: usize) -> bool {
        self.rows.values().any(|row| row.get(column).and_then(Metric::as_number).is_some())
    }

    /// The varied keys, `repeat`, `seed` and the metrics, for those of `runs` that have finished.
    pub fn write(
        &self,
        grid: &Grid,
        runs: impl Iterator<Item = RunId>,
        csv: &mut Csv,
    ) -> io::Result<()> {
        csv.row(leading_headers(grid).chain(self.names.iter().map(String::as_str)))?;
        for (run, row) in runs.filter_map(|run| Some((run, self.rows.get(&run)?))) {
            write_identity(grid, run, csv);
            for column in 0..self.names.len() {
                match row.get(column) {
                    Some(Metric::Text(text)) => csv.text(text),
                    other => csv.optional(other),
                };
            }
            csv.end_row()?;
        }
        Ok(())
    }

    /// Reads what [`Self::write`] wrote, in any order of rows.
    pub fn read(path: &Path, grid: &Grid) -> Result<Self> {
        let foreign = |cause: &str| {
            Error::new(cause).with_remedy("restore the file, or remove it to have it made again")
        };
        let table = Table::open(path, &ReadOptions::default(), &Progress::default())?;
        let (keys, headers) = (grid.axes.len(), table.headers());
        if !headers.iter().take(keys + 2).map(|key| current_key(key)).eq(leading_headers(grid)) {
            return Err(foreign("these are not the columns of this sweep")
                .in_file(path)
                .at_line(1));
        }
        let trimmed = |point| grid.cells(point).iter().map(|cell| cell.trim().to_owned()).collect();
        let points: HashMap<Vec<String>, usize> =
            (0..grid.points()).map(|point| (trimmed(point), point)).collect();
        let (mut sheet, names) = (Self::default(), current_metrics(headers.iter()));
        table.for_each_row(|row| {
            let identify = || {
                let values: Vec<_> = (0..keys)
                    .map(|at| current_value(&grid.axes[at].key, row.get(at).trim()).to_owned())
                    .collect();
                let repeat = row.get(keys).parse::<usize>().ok()?.checked_sub(1)?;
                let is_ours = repeat < grid.repeats
                    && row.get(keys + 1).parse() == Ok(grid.seed_of(repeat))
                    && row.cells().count() >= headers.len();
                is_ours.then_some(RunId { point: *points.get(&values)?, repeat })
            };
            let run =
                identify().ok_or_else(|| foreign("this row is no whole run of this sweep"))?;
            let cells = names.iter().copied().zip(row.cells().map(parse_metric));
            sheet.insert_cells(run, cells.skip(keys + 2));
            Ok(())
        })?;
        Ok(sheet)
    }
}

pub(super) fn leading_headers(grid: &Grid) -> impl Iterator<Item = &str> {
    grid.axes.iter().map(|axis| axis.key.as_str()).chain(["repeat", "seed"])
}

/// The cells under [`leading_headers`].
pub(super) fn write_identity(grid: &Grid, run: RunId, csv: &mut Csv) {
    for cell in grid.cells(run.point) {
        csv.text(&cell);
    }
    csv.value(run.repeat + 1).value(grid.seed_of(run.repeat));
}

/// The present names of a stored row's metrics. In format 1, `theta_holds` judged the mean gain.
pub(super) fn current_metrics<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Vec<&'a str> {
    let is_current = names.clone().any(|name| name == "theta_mean_holds");
    let renamed = |name: &'a String| match name.as_str() {
        "theta_holds" if !is_current => "theta_mean_holds",
        "theta_worst_holds" => "theta_holds",
        name => name,
    };
    names.map(renamed).collect()
}

/// The metric that displays as `cell`.
pub(super) fn parse_metric(cell: &str) -> Metric {
    let parsed = (cell.parse::<u64>().ok().map(Metric::from))
        .or_else(|| cell.parse::<f64>().ok().map(Metric::from))
        .or_else(|| cell.parse::<bool>().ok().map(Metric::from));
    parsed.unwrap_or_else(|| if cell.is_empty() { Metric::Missing } else { cell.into() })
}
