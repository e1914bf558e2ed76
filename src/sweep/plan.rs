//! An experiment joined to its scenario, with every grid point checked before any of them runs.

use std::cell::LazyCell;

use super::formulas::Formula;
use super::runner::in_parallel;
use super::{Grid, RunId};
use crate::error::{Error, Result};
use crate::metrics::{Metrics, Name};
use crate::progress::Progress;
use crate::report::measure;
use crate::scenario::experiments::{Change, Experiment};
use crate::scenario::{Field, Images, Scenario, Study, Value};
use crate::study::campaign;
use crate::study::crowd::{Cache, Inputs, Stage};
use crate::text::closest;

#[derive(Debug)]
pub(crate) struct Plan {
    pub experiment: Experiment,
    pub grid: Grid,
    /// The scenario with the experiment's `set` applied, and no experiments.
    pub base: Scenario,
    points: Vec<Scenario>,
    turns_to_cloaks: bool,
}

impl Plan {
    pub fn new(scenario: &Scenario, experiment: Experiment) -> Result<Self> {
        experiment.check()?;
        if matches!(scenario.study(), Study::Clipping(Images::Photos(_) | Images::Results(_))) {
            return Err(Error::new("a study of real images has nothing to sweep")
                .with_remedy("the Clipping view lists other windows, and `crowdveil measure` compares their results"));
        }
        let mut base = changed(&scenario.without_experiments()?, experiment.set.iter().cloned())?;
        // k has no effect on the check by distance, so it would always look free.
        let turns_to_cloaks = experiment.axis_of("privacy.k").is_some()
            && experiment.axis_of("privacy.check").is_none()
            && !base.states("privacy", "check");
        if turns_to_cloaks {
            base = base.with("privacy.check", "cloak")?;
        }
        let grid = Grid {
            axes: experiment.vary.clone(),
            repeats: experiment.repeats,
            seed: base.settings().general.seed,
        };
        let checked = |point| {
            changed(&base, grid.changes(point))
                .map_err(|error| at_point(error, &base, &grid, point))
        };
        let points = (0..grid.points()).map(checked).collect::<Result<_>>()?;
        let plan = Self { experiment, grid, base, points, turns_to_cloaks };
        for formula in plan.experiment.plot.iter().filter_map(|name| Formula::named(name)) {
            if plan.points.iter().all(|point| formula.accuracy(point).is_none()) {
                let cause = format!("{} does not hold for this scenario", formula.name());
                let remedy = format!("choose something else to plot, or use {}", Formula::NEEDS);
                return Err(Error::new(cause).with_remedy(remedy));
            }
        }
        plan.check_drawn(&Vec::from_iter(Name::all().map(Name::as_str)), could_be_metric)?;
        Ok(plan)
    }

    /// Refuses to draw a name that fails `is_metric`, and suggests one of the `known` metrics.
    pub(super) fn check_drawn(
        &self,
        known: &[&str],
        is_metric: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let experiment = &self.experiment;
        let against = experiment.against.iter().filter(|name| experiment.axis_of(name).is_none());
        let plotted = experiment.plot.iter().filter(|name| Formula::named(name).is_none());
        let Some(name) = plotted.chain(against).find(|name| !is_metric(name)) else {
            return Ok(());
        };
        let keys = experiment.vary.iter().map(|axis| axis.key.as_str());
        let remedy = match closest(name, known.iter().copied().chain(keys)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "use a metric that `crowdveil run --json` prints for this scenario".to_owned(),
        };
        Err(Error::new(format!("there is no metric `{name}` to draw")).with_remedy(remedy))
    }

    /// What it assumes that the scenario does not say.
    pub fn note(&self) -> Option<&'static str> {
        self.turns_to_cloaks.then_some("k is varied, so the location check is on cloaks: it has no effect on the check by distance")
    }

    /// A warning for each key, varied or set, that has no bearing at any point of the grid.
    pub fn idle_keys(&self) -> Vec<String> {
        let is_varied = |field: &Field| self.grid.axes.iter().any(|axis| axis.key == field.key());
        let fields = self.base.entries().filter(|(field, _)| {
            is_varied(field) || self.base.changed_fields().any(|it| it == *field)
        });
        // Only the answers can tell whether their own columns place the tasks.
        let has_places = LazyCell::new(|| {
            let read = |source| campaign::read(source, &Progress::default());
            let source = self.base.study().answers().filter(|source| source.places.is_none());
            source.map(read).is_none_or(|read| read.is_ok_and(|read| read.0.places.is_some()))
        });
        let everywhere = |field: &Field| {
            let has_places = field.section != "privacy" || *has_places;
            let mut warnings =
                self.points.iter().map(|point| point.idle_warning(field, has_places));
            warnings.try_fold(None, |_, warning| warning.map(Some))?
        };
        fields.filter_map(|(field, _)| everywhere(field)).collect()
    }

    /// Refuses a grid point that names a file which is not there.
    pub fn check_files(&self) -> Result<()> {
        self.points.iter().enumerate().try_for_each(|(point, scenario)| {
            scenario.check_files().map_err(|error| at_point(error, &self.base, &self.grid, point))
        })
    }

    /// The scenario of each grid point, at the first repeat's seed.
    pub fn points(&self) -> &[Scenario] {
        &self.points
    }

    pub fn scenario_of(&self, run: RunId) -> Result<Scenario> {
        changed(&self.points[run.point], [seed_change(self.grid.seed_of(run.repeat))])
    }

    /// Measures each of `runs` in parallel, and hands over its metrics as they come.
    pub fn measure(
        &self,
        runs: impl IntoIterator<Item = RunId>,
        progress: &Progress,
        finished: impl FnMut(RunId, Metrics) -> Result<()>,
    ) -> Result<()> {
        let work = |_, scenario: &_, cache: &_, progress: &_| measure(scenario, cache, progress);
        self.execute(runs, progress, work, finished)
    }

    /// Does `work` for each of `runs` in parallel, and hands over each result as it comes.
    pub fn execute<T: Send>(
        &self,
        runs: impl IntoIterator<Item = RunId>,
        progress: &Progress,
        work: impl Fn(RunId, &Scenario, &Cache, &Progress) -> Result<T> + Sync,
        finished: impl FnMut(RunId, T) -> Result<()>,
    ) -> Result<()> {
        // Seed by seed, so that whole curves appear at once and then sharpen.
        let mut runs: Vec<_> = runs.into_iter().collect();
        let crowds = self.crowds();
        runs.sort_unstable_by_key(|run| (run.repeat, crowds[run.point], run.point));
        progress.begin("sweeping", runs.len())?;
        let run_one = |run: RunId, cache: &Cache, progress: &Progress| {
            work(run, &self.scenario_of(run)?, cache, progress)
                .map_err(|error| at_point(error, &self.base, &self.grid, run.point))
        };
        let seeds: Vec<_> = runs.chunk_by(|one, next| one.repeat == next.repeat).collect();
        in_parallel(&seeds, progress, run_one, finished)
    }

    /// For each point, the first that has the same crowd and answers. Run together, they share them.
    fn crowds(&self) -> Vec<usize> {
        let (grid, day) = (&self.grid, |point| Inputs::of(&self.points[point], &[Stage::Campaign]));
        let comes_later = |&axis: &usize| {
            (1..grid.axes[axis].values.len()).all(|level| day(grid.moved(0, axis, level)) == day(0))
        };
        let later: Vec<_> = (0..grid.axes.len()).filter(comes_later).collect();
        let first = |point| later.iter().fold(point, |point, &axis| grid.moved(point, axis, 0));
        (0..grid.points()).map(first).collect()
    }
}

/// Whether `name` is a metric, perhaps with words around it, as `vote_precision` has. Only a run
/// can tell which of those it gives.
fn could_be_metric(name: &str) -> bool {
    let padded = format!("_{name}_");
    Name::all().any(|metric| padded.contains(&format!("_{}_", metric.as_str())))
}

fn changed(scenario: &Scenario, changes: impl IntoIterator<Item = Change>) -> Result<Scenario> {
    let entries = changes.into_iter().map(|change| change.entry());
    scenario.with_values(entries.collect::<Result<Vec<_>>>()?)
}

pub(super) fn seed_change(seed: u64) -> Change {
    Change { key: "seed".to_owned(), value: Value::Integer(seed as i64) }
}

/// Says where on the grid `error` arose.
fn at_point(error: Error, base: &Scenario, grid: &Grid, point: usize) -> Error {
    // The point's scenario is in no file, so a line of it would mislead.
    let is_in_scenario = error.file() == Some(&base.origin().label());
    let error = if is_in_scenario { error.without_line() } else { error };
    match grid.axes.is_empty() {
        true => error,
        false => error.during(&format!("at {}", grid.describe(point))),
    }
}
