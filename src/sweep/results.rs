//! What a sweep has measured so far: our runs, the formulas, and methods from outside.

use std::sync::Arc;

use strum::VariantArray;

use super::formulas::{Formula, PREDICTED};
use super::run_table::RunTable;
use super::{Plan, RunId};
use crate::error::Result;
use crate::metrics::{Metric, Metrics};
use crate::statistics::Sample;

/// What our own rows are called beside those of other methods.
pub(super) const OURS: &str = "crowdveil";

#[derive(Debug, Clone)]
pub(crate) struct Results {
    plan: Arc<Plan>,
    /// Ours first.
    methods: Vec<(String, RunTable)>,
}

/// One metric of one method.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Column {
    method: usize,
    metric: usize,
}

impl Column {
    pub fn is_ours(self) -> bool {
        self.method == 0
    }
}

impl Results {
    /// Results without a run yet.
    pub fn new(plan: Arc<Plan>) -> Self {
        let mut methods = vec![(OURS.to_owned(), RunTable::default())];
        let plot = &plan.experiment.plot;
        let is_wanted = |formula: &Formula| match plot.is_empty() {
            true => *formula == Formula::Honest,
            false => plot.iter().any(|name| name == formula.name()),
        };
        for formula in Formula::VARIANTS.iter().copied().filter(is_wanted) {
            let values: Vec<_> =
                plan.points().iter().map(|point| formula.accuracy(point)).collect();
            let mut sheet = RunTable::default();
            for (run, value) in plan.grid.runs().filter_map(|run| Some((run, values[run.point]?))) {
                sheet.insert_cells(run, [(PREDICTED, Metric::from(value))].into_iter());
            }
            methods.push((formula.name().to_owned(), sheet));
        }
        Self { plan, methods }
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn runs(&self) -> &RunTable {
        &self.methods[0].1
    }

    /// Adds a run. Fails if it is the first, and lacks a metric that the experiment draws.
    pub fn insert(&mut self, run: RunId, metrics: &Metrics) -> Result<()> {
        self.methods[0].1.insert(run, metrics);
        if self.runs().len() == 1 { self.check_drawn_metrics() } else { Ok(()) }
    }

    /// The same runs under `plan`, which may differ only in what it draws.
    pub fn replanned(&self, plan: Plan) -> Self {
        let mut results = Self::new(plan.into());
        results.absorb(OURS, self.runs().clone());
        results
    }

    /// Replaces the metrics of `rows` for the method called `name`, which keeps any others.
    pub(super) fn replace(&mut self, name: &str, mut rows: RunTable) {
        if let Some((_, earlier)) = self.methods.iter().find(|method| method.0 == name) {
            rows.add_other_columns(earlier);
        }
        self.methods.retain(|method| method.0 != name);
        self.absorb(name, rows);
    }

    /// Adds rows to the method called `name`.
    pub(super) fn absorb(&mut self, name: &str, rows: RunTable) {
        let known = self.methods.iter().position(|method| method.0 == name);
        let index = known.unwrap_or_else(|| {
            // In order of name, so that the files do not depend on the order of scoring.
            let index = self.methods.len() - self.outside().filter(|other| other.0 > name).count();
            self.methods.insert(index, (name.to_owned(), RunTable::default()));
            index
        });
        self.methods[index].1.absorb(rows, self.plan.grid.repeats);
    }

    /// The methods that were scored from outside.
    pub(super) fn outside(&self) -> impl Iterator<Item = (&str, &RunTable)> {
        let others = self.methods.iter().skip(1).map(|(name, sheet)| (name.as_str(), sheet));
        others.filter(|method| Formula::named(method.0).is_none())
    }

    /// Every column that holds a number.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.methods.iter().enumerate().flat_map(|(method, (_, sheet))| {
            let filled = (0..sheet.names().len()).filter(|&metric| sheet.has_numbers(metric));
            filled.map(move |metric| Column { method, metric })
        })
    }

    /// The columns of each method that has numbers for `metric`.
    pub fn columns_of(&self, metric: &str) -> impl Iterator<Item = Column> {
        self.methods.iter().enumerate().filter_map(move |(method, (_, sheet))| {
            let metric = sheet.column(metric).filter(|&column| sheet.has_numbers(column))?;
            Some(Column { method, metric })
        })
    }

    pub fn method_name(&self, column: Column) -> &str {
        &self.methods[column.method].0
    }

    pub fn metric_name(&self, column: Column) -> &str {
        &self.methods[column.method].1.names()[column.metric]
    }

    pub fn is_formula(&self, column: Column) -> bool {
        Formula::named(self.method_name(column)).is_some()
    }

    pub fn number(&self, column: Column, run: RunId) -> Option<f64> {
        self.methods[column.method].1.number(run, column.metric)
    }

    /// The mean at `point`, over the runs that have a value.
    pub fn estimate(&self, column: Column, point: usize) -> Option<Sample> {
        let repeats = 0..self.plan.grid.repeats;
        Sample::of(repeats.filter_map(|repeat| self.number(column, RunId { point, repeat })))
    }

    /// The mean at `point` less that at `baseline`, paired seed by seed.
    pub fn difference(&self, column: Column, point: usize, baseline: usize) -> Option<Sample> {
        Sample::of((0..self.plan.grid.repeats).filter_map(|repeat| {
            let at = |point| self.number(column, RunId { point, repeat });
            Some(at(point)? - at(baseline)?)
        }))
    }

    /// Refuses an experiment that asks to draw what no run measures. Any one run shows that.
    pub fn check_drawn_metrics(&self) -> Result<()> {
        let known = self.methods.iter().flat_map(|method| method.1.names()).map(String::as_str);
        let known: Vec<_> = known.collect();
        self.plan.check_drawn(&known, |name| self.runs().len() == 0 || known.contains(&name))
    }
}

/// An outside method's name becomes that of a file, and must not pass for one of ours.
pub(crate) fn check_method_name(name: &str) -> Result<String, String> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_. +".contains(c);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) || name.len() > 60 {
        return Err("use up to 60 letters, digits, spaces and - _ . +".to_owned());
    }
    if name == OURS || Formula::named(name).is_some() {
        return Err(format!("`{name}` is the name of our own rows"));
    }
    Ok(name.to_owned())
}
