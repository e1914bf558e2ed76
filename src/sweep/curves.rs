//! Results as curves, for the figures and the screen alike.

use super::formulas::{Formula, PREDICTED};
use super::{Column, Grid, Results, wording};
use crate::files::figure::Ticks;
use crate::scenario::Value;
use crate::scenario::experiments::Experiment;
use crate::statistics::Interval;
use crate::statistics::Sample;

/// What lies along the horizontal axis.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Against {
    /// The key that the curves run along.
    Key,
    Metric(String),
}

/// How results are arranged into curves.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Drawing {
    /// The varied key whose values a curve passes through. The other keys tell curves apart.
    pub along: usize,
    pub against: Against,
    /// Draws paired differences from this level of this varied key, in place of means.
    pub baseline: Option<(usize, usize)>,
}

/// One grid point on a curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Stop {
    pub point: usize,
    pub x: Interval,
    pub y: Sample,
}

impl Drawing {
    /// The means against what `experiment` names, or else against its key with the most values.
    /// Against a metric, curves run along the first key.
    pub fn of(experiment: &Experiment) -> Self {
        let named = experiment.against.as_deref().map(|name| (name, experiment.axis_of(name)));
        let axes = experiment.vary.iter().enumerate().rev();
        let longest = axes.max_by_key(|(_, axis)| axis.values.len()).map_or(0, |entry| entry.0);
        let (along, against) = match named {
            Some((_, Some(axis))) => (axis, Against::Key),
            Some((metric, None)) => (0, Against::Metric(metric.to_owned())),
            None => (longest, Against::Key),
        };
        Self { along, against, baseline: None }
    }

    /// The same with paired differences, if the experiment has a baseline to take them from.
    pub fn of_differences(experiment: &Experiment) -> Option<Self> {
        Some(Self { baseline: Some(experiment.baseline_level()?), ..Self::of(experiment) })
    }

    /// The first grid point of each curve. The baseline's own curve, all zeros, is left out.
    pub fn starts(&self, grid: &Grid) -> Vec<usize> {
        let is_baseline = |point| {
            self.baseline
                .is_some_and(|(axis, level)| axis != self.along && grid.level(point, axis) == level)
        };
        let is_start = |&point: &usize| grid.level(point, self.along) == 0 && !is_baseline(point);
        (0..grid.points()).filter(is_start).collect()
    }

    /// The varied keys that tell curves apart.
    pub fn other_axes(&self, grid: &Grid) -> Vec<usize> {
        (0..grid.axes.len()).filter(|&axis| axis != self.along).collect()
    }

    pub fn ticks(&self, grid: &Grid) -> Ticks {
        let values = &grid.axes[self.along].values;
        match (&self.against, values.iter().map(Value::as_number).collect()) {
            (Against::Metric(_), _) => Ticks::Round,
            (Against::Key, Some(numbers)) => Ticks::At(numbers),
            (Against::Key, None) => Ticks::Named(values.iter().map(wording::value).collect()),
        }
    }
}

impl Results {
    /// The curve of `column` from the grid point `start`, as far as it has been measured.
    pub fn curve(&self, drawing: &Drawing, column: Column, start: usize) -> Vec<Stop> {
        let (grid, along) = (&self.plan().grid, drawing.along);
        let ticks = drawing.ticks(grid);
        // A method that brings its own measure of privacy is drawn at that, and otherwise at ours.
        let across = match &drawing.against {
            Against::Metric(metric) => {
                let is_own = |other: &Column| self.method_name(*other) == self.method_name(column);
                self.columns_of(metric).find(is_own).or(self.columns_of(metric).next())
            }
            Against::Key => None,
        };
        let stop = |level| {
            let point = grid.moved(start, along, level);
            let x = match &ticks {
                Ticks::Round => self.estimate(across?, point)?.interval(),
                Ticks::At(numbers) => Interval::exactly(numbers[level]),
                Ticks::Named(_) => Interval::exactly(level as f64),
            };
            let y = match drawing.baseline {
                Some((axis, base)) => self.difference(column, point, grid.moved(point, axis, base)),
                None => self.estimate(column, point),
            };
            Some(Stop { point, x, y: y? })
        };
        let mut stops: Vec<_> = (0..grid.axes[along].values.len()).filter_map(stop).collect();
        if drawing.against == Against::Key {
            stops.sort_by(|a, b| a.x.estimate.total_cmp(&b.x.estimate));
        }
        stops
    }

    /// The metrics that the experiment draws, or else those that its keys bear on.
    pub fn drawn_metrics(&self) -> Vec<String> {
        let experiment = &self.plan().experiment;
        let varies = |start: &str| experiment.vary.iter().any(|axis| axis.key.starts_with(start));
        let mut names: Vec<&str> = experiment.plot.iter().map(String::as_str).collect();
        if names.is_empty() {
            names = vec!["accuracy", PREDICTED];
            names.extend(["task_information_loss_exact", "privacy_information_gain_exact"]);
            names.extend(
                (varies("privacy.worker_") || varies("privacy.grid")).then_some("mean_area_km2"),
            );
            names.extend(varies("privacy.epsilon").then_some("mean_displacement_km"));
            names.extend(varies("privacy.k").then_some("entropy_bits"));
            names.extend((varies("elm.") || varies("spammers.disguise")).then_some("elm_f1"));
        }
        // An outside method is drawn even if it measures none of those.
        for (_, sheet) in self.outside() {
            if !names.iter().any(|name| sheet.column(name).is_some()) {
                names.push(if sheet.column("accuracy").is_some() {
                    "accuracy"
                } else {
                    "mean_area_km2"
                });
            }
        }
        let mut drawn: Vec<String> = Vec::new();
        for name in names {
            let name = if Formula::named(name).is_some() { PREDICTED } else { name };
            if self.columns_of(name).next().is_some() && drawn.iter().all(|old| old != name) {
                drawn.push(name.to_owned());
            }
        }
        if drawn.is_empty() {
            let likely = self.columns_of("log_likelihood").chain(self.columns()).next();
            drawn.extend(likely.map(|column| self.metric_name(column).to_owned()));
        }
        drawn
    }

    /// A metric in words, which for accuracy name the method unless that is varied.
    pub(super) fn in_words(&self, metric: &str) -> String {
        let plan = self.plan();
        match plan.base.value("em.method") {
            Ok(method)
                if metric == "accuracy" && plan.experiment.axis_of("em.method").is_none() =>
            {
                format!("accuracy of {method}")
            }
            _ => wording::metric(metric),
        }
    }

    /// What to call the curves of `column` in a legend.
    pub fn legend_name(&self, column: Column) -> String {
        match Formula::named(self.method_name(column)) {
            Some(formula) => formula.label().to_owned(),
            None if column.is_ours() => self.in_words(self.metric_name(column)),
            None => self.method_name(column).to_owned(),
        }
    }
}
