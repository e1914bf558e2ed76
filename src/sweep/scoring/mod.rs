//! Our metrics for labels and boxes that another program made.

mod labels;

use std::io;
use std::path::{Path, PathBuf};

use super::folder::Recorded;
use super::run_table::RunTable;
use super::{Grid, Plan, Results, RunId};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::output::Csv;
use crate::files::table::ReadOptions;
use crate::metrics::{Metrics, Name};
use crate::progress::Progress;
use crate::scenario::Scenario;
use crate::study::release::score_boxes;
use crate::text::{counted, thousands};

/// The files of a run's folder that outside results are held against.
const TRUTH: &str = "truth.csv";
const POSITIONS: &str = "worker_positions.csv";
const SCENARIO: &str = "resolved.toml";

/// What another program made of one run.
#[derive(Debug, Clone)]
pub(crate) struct Outside {
    pub labels: Option<PathBuf>,
    pub boxes: Option<PathBuf>,
    pub options: ReadOptions,
}

/// What that is held against.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reference {
    pub truth: Option<PathBuf>,
    pub points: Option<PathBuf>,
    /// The number of classes, which the truth alone may not show.
    pub classes: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Scored {
    pub metrics: Metrics,
    pub remarks: Remarks,
}

impl Reference {
    /// That of a folder which `run --out` wrote.
    pub fn of_run(dir: &Path) -> Result<Self> {
        if !dir.join(SCENARIO).is_file() {
            return Err(Error::new("this is the folder of neither a run nor one sweep")
                .with_remedy("name a folder that `crowdveil run --out` or `crowdveil sweep --keep-data` wrote")
                .in_file(dir));
        }
        let scenario = Scenario::load(dir.join(SCENARIO))?;
        let settings = scenario.settings();
        let real_truth =
            settings.answers.truth.as_ref().map(|path| scenario.origin().resolve(path));
        Ok(Self {
            truth: Some(dir.join(TRUTH)).filter(|path| path.exists()).or(real_truth),
            points: Some(dir.join(POSITIONS)).filter(|path| path.exists()),
            classes: (scenario.study().answers().is_none()).then_some(settings.tasks.classes),
        })
    }
}

impl Outside {
    pub fn score(&self, reference: &Reference, progress: &Progress) -> Result<Scored> {
        let needed = |path: &Option<PathBuf>, what: &str| {
            path.clone().ok_or_else(|| {
                Error::new(format!("there are no {what} to score against"))
                    .with_remedy("give a run's folder that has them, or name their file")
            })
        };
        let mut scored = Scored::default();
        if let Some(labels) = &self.labels {
            let truth = needed(&reference.truth, "true labels")?;
            scored = labels::score(labels, &truth, reference.classes, &self.options, progress)?;
        }
        if let Some(boxes) = &self.boxes {
            let points = needed(&reference.points, "positions")?;
            scored.metrics.merge(&score_boxes(&points, boxes, &self.options, progress)?);
        }
        Ok(scored)
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.labels.iter().chain(&self.boxes)
    }

    /// The files of these names in `dir`.
    pub fn within(&self, dir: &Path) -> Self {
        let within = |name: &Option<PathBuf>| name.as_ref().map(|name| dir.join(name));
        Self { labels: within(&self.labels), boxes: within(&self.boxes), ..self.clone() }
    }

    pub fn exists(&self) -> bool {
        self.files().all(|file| file.exists())
    }
}

/// An outside method's rows for a sweep.
pub(crate) struct SweepScores {
    grid: Grid,
    rows: RunTable,
    pub remarks: Remarks,
}

impl SweepScores {
    pub fn write(&self, csv: &mut Csv) -> io::Result<()> {
        self.rows.write(&self.grid, self.grid.runs(), csv)
    }
}

/// Scores the files that `outside` names in each run's folder, and adds them to the sweep's
/// summary and figures as the method `name`.
pub(crate) fn score_sweep(
    dir: &Path,
    name: &str,
    outside: &Outside,
    progress: &Progress,
) -> Result<SweepScores> {
    let recorded = Recorded::open(dir)?;
    let folder = recorded.reopen()?;
    let (scenario, experiment) = recorded.experiment()?;
    let mut results = Results::new(Plan::new(&scenario, experiment)?.into());
    recorded.load(&mut results)?;
    let grid = results.plan().grid.clone();
    let refuse =
        |cause: String, remedy: &str| Err(Error::new(cause).with_remedy(remedy).in_file(dir));
    if results.runs().len() < grid.size() {
        return refuse("this sweep is not finished".into(), "resume it, or merge its shards");
    }
    if let Some(file) = outside.files().find(|file| file.is_absolute()) {
        let cause = format!("{} would be scored for every run", file.display());
        return refuse(cause, "give the name that the file has within each run's folder");
    }
    let runs: Vec<_> =
        grid.runs().filter(|&run| outside.within(&recorded.data_of(run)).exists()).collect();
    if runs.is_empty() {
        let example = outside.within(&recorded.data_of(RunId { point: 0, repeat: 0 }));
        let example: Vec<_> = example.files().map(|file| file.display().to_string()).collect();
        let cause = format!("no run has a file to score, such as {}", example.join(" and "));
        return refuse(
            cause,
            "run `crowdveil sweep --keep-data`, and write your results into each run's folder",
        );
    }
    let (mut rows, mut remarks) = (RunTable::default(), Remarks::default());
    progress.begin("scoring", runs.len())?;
    for &run in &runs {
        let data = recorded.data_of(run);
        let mut scored =
            outside.within(&data).score(&Reference::of_run(&data)?, &progress.unreported())?;
        compare(&mut scored.metrics, &results, run);
        rows.insert(run, &scored.metrics);
        // The files of one program are alike, and so are the remarks on them.
        if remarks == Remarks::default() {
            remarks = scored.remarks;
        }
        progress.advance(1)?;
    }
    if runs.len() < grid.size() {
        let (scored, all) = (thousands(runs.len()), counted(grid.size(), "run"));
        remarks.warnings.push(format!("only {scored} of {all} have a file to score"));
    }
    results.replace(name, rows.clone());
    let written = folder.finish(&results)?;
    remarks.notes.extend(written.notes);
    remarks.warnings.extend(written.warnings);
    Ok(SweepScores { grid, rows, remarks })
}

/// Adds their result less ours on the same run, whose mean is a paired difference.
fn compare(theirs: &mut Metrics, results: &Results, run: RunId) {
    for metric in ["accuracy", "mean_area_km2"] {
        if let Some(value) = theirs.get(metric) {
            let ours = results.runs().column(metric).and_then(|at| results.runs().number(run, at));
            theirs.set(Name::MinusOurs.after(metric), ours.map(|ours| value - ours));
        }
    }
}
