//! A sweep's summaries as tables: one row for each grid point, method and metric.

use std::io;

use super::{Column, Results, wording};
use crate::files::output::{Csv, Typeset};
use crate::statistics::Sample;
use crate::text::{counted, fixed};

impl Results {
    pub fn write_summary(&self, csv: &mut Csv) -> io::Result<()> {
        self.write_estimates(None, csv, |column, point| self.estimate(column, point))
    }

    /// Paired differences from the value `level` of the varied key `axis`.
    pub(super) fn write_differences(
        &self,
        (axis, level): (usize, usize),
        csv: &mut Csv,
    ) -> io::Result<()> {
        let grid = &self.plan().grid;
        let baseline = format!("{}={}", grid.axes[axis].key, grid.axes[axis].values[level]);
        self.write_estimates(Some(&baseline), csv, |column, point| {
            let from = Some(grid.moved(point, axis, level)).filter(|&from| from != point)?;
            self.difference(column, point, from)
        })
    }

    /// A row for each grid point and a column for each metric that is drawn, rounded to its intervals.
    pub(super) fn typeset(&self) -> Typeset {
        let (grid, drawn) = (&self.plan().grid, self.drawn_metrics());
        let columns: Vec<_> = drawn.iter().flat_map(|metric| self.columns_of(metric)).collect();
        let header = |&column: &Column| match (
            wording::metric(self.metric_name(column)),
            column.is_ours(),
        ) {
            (metric, true) => metric,
            (metric, false) => format!("{metric}, {}", self.method_name(column)),
        };
        let figures = |&column: &Column| {
            let estimates: Vec<_> =
                (0..grid.points()).map(|point| self.estimate(column, point)).collect();
            let widest = estimates.iter().flatten().filter_map(Sample::margin).fold(0.0, f64::max);
            // The widest interval keeps two significant digits.
            let decimals = if widest > 0.0 {
                (1.0 - widest.log10().floor()).clamp(0.0, 6.0) as usize
            } else {
                3
            };
            let figure = |estimate: Option<Sample>| match estimate.map(|it| (it.mean, it.margin()))
            {
                None => "–".to_owned(),
                Some((mean, Some(margin))) if widest > 0.0 => {
                    format!("{} ± {margin:.decimals$}", fixed(mean, decimals))
                }
                Some((mean, _)) => fixed(mean, decimals),
            };
            estimates.into_iter().map(figure).collect::<Vec<_>>()
        };
        let figures: Vec<_> = columns.iter().map(figures).collect();
        let row = |point| {
            grid.cells(point)
                .into_iter()
                .chain(figures.iter().map(|it| it[point].clone()))
                .collect()
        };
        let intervals = if grid.repeats > 1 { ", with Student's 95% intervals" } else { "" };
        Typeset {
            caption: format!("Means over {}{intervals}.", counted(grid.repeats, "seed")),
            headers: grid
                .axes
                .iter()
                .map(|axis| axis.key.clone())
                .chain(columns.iter().map(header))
                .collect(),
            rows: (0..grid.points()).map(row).collect(),
        }
    }

    fn write_estimates(
        &self,
        baseline: Option<&str>,
        csv: &mut Csv,
        estimate: impl Fn(Column, usize) -> Option<Sample>,
    ) -> io::Result<()> {
        let (grid, columns) = (&self.plan().grid, self.columns().collect::<Vec<_>>());
        let keys = grid.axes.iter().map(|axis| axis.key.as_str());
        let figures = ["method", "metric", "runs", "mean", "sd", "low", "high"];
        csv.row(keys.chain(baseline.map(|_| "baseline")).chain(figures))?;
        for point in 0..grid.points() {
            let cells = grid.cells(point);
            for &column in &columns {
                let Some(estimate) = estimate(column, point) else { continue };
                let names = [self.method_name(column), self.metric_name(column)];
                for cell in cells.iter().map(String::as_str).chain(baseline).chain(names) {
                    csv.text(cell);
                }
                // A formula is exact, and no run went into it.
                let measured = Some(estimate).filter(|_| !self.is_formula(column));
                csv.optional(measured.map(|estimate| estimate.runs)).value(estimate.mean);
                for figure in [|e: &Sample| e.deviation, Sample::low, Sample::high] {
                    csv.optional(measured.as_ref().and_then(figure));
                }
                csv.end_row()?;
            }
        }
        Ok(())
    }
}
