//! Reading a sweep's folder, finished or not.

use std::path::{Path, PathBuf};

use super::manifest::{self, Manifest};
use super::{SCENARIO, SCORES, SweepFolder, data, holds_rows, journal, listing};
use crate::error::{Error, Result};
use crate::scenario::Scenario;
use crate::scenario::experiments::Experiment;
use crate::sweep::results::{OURS, check_method_name};
use crate::sweep::run_table::RunTable;
use crate::sweep::{Plan, Results, RunId, Shard};

pub(crate) struct Recorded {
    pub(super) dir: PathBuf,
    pub(super) manifest: Manifest,
}

impl Recorded {
    pub fn is_in(dir: &Path) -> bool {
        dir.join(manifest::FILE).exists()
    }

    /// `path`, or if that is a sweep's folder, its scenario.
    pub fn scenario_at(path: &Path) -> PathBuf {
        if Self::is_in(path) { path.join(SCENARIO) } else { path.to_owned() }
    }

    /// The folder of the sweep whose scenario this is, if it is one's.
    pub fn folder_of(scenario: &Scenario) -> Option<PathBuf> {
        let folder = scenario.origin().file().filter(|file| file.ends_with(SCENARIO))?.parent()?;
        Self::is_in(folder).then(|| folder.join("."))
    }

    /// The names of the folders in `dir` that hold a sweep.
    pub fn names_under(dir: &Path) -> Result<Vec<String>> {
        let sweeps = listing(dir)?.into_iter().filter(|entry| Self::is_in(&entry.1));
        Ok(sweeps.map(|entry| entry.0).collect())
    }

    pub fn open(dir: &Path) -> Result<Self> {
        let manifest = Manifest::read(dir)?.ok_or_else(|| {
            Error::new(format!("this is no sweep's folder, since it has no {}", manifest::FILE))
                .with_remedy("name a folder that `crowdveil sweep --out` wrote")
                .in_file(dir)
        })?;
        Ok(Self { dir: dir.to_owned(), manifest })
    }

    /// The folder's scenario and experiment, checked against what its rows were made from.
    pub fn experiment(&self) -> Result<(Scenario, Experiment)> {
        let path = self.dir.join(SCENARIO);
        let (scenario, grid) = (Scenario::load(&path)?, self.manifest.grid()?);
        let stored = scenario.experiments().first().cloned();
        // Rows name varied files as the first scenario did, and not from this folder.
        let experiment = Experiment {
            vary: grid.axes,
            repeats: grid.repeats,
            ..stored.unwrap_or_else(|| Experiment::varying(Vec::new()))
        };
        match self.manifest.differs_from_plan(&Plan::new(&scenario, experiment.clone())?) {
            Some(difference) => Err(Error::new(format!("this is not the sweep's: {difference}"))
                .with_remedy("undo the change to this file")
                .in_file(path)),
            None => Ok((scenario, experiment)),
        }
    }

    /// Refuses a folder whose runs are not those of `first` or, without one, of `plan`.
    pub fn check_fits(&self, plan: &Plan, first: Option<&Self>) -> Result<()> {
        let wanted = Manifest::wanted(plan, first.map(|first| &first.manifest))?;

        let changed_by_flags = || self.manifest.differs_from_plan(plan);
        match self.manifest.difference(&wanted).or_else(changed_by_flags) {
            Some(difference) => Err(Error::new(format!("this is a different sweep: {difference}"))
                .with_remedy("merge only folders of one scenario and one grid")
                .in_file(&self.dir)),
            None => Ok(()),
        }
    }

    /// Refuses to have runs of this release put beside the folder's, if they would differ in kind.
    pub fn check_can_go_on(&self) -> Result<()> {
        let Some(reason) = self.manifest.superseded() else { return Ok(()) };
        Err(Error::new(format!("this sweep cannot go on, as {reason}"))
            .with_remedy(
                "its runs are kept, and still open in the workbench; sweep again into a new folder",
            )
            .in_file(&self.dir))
    }

    /// A warning if another release began the sweep, since corrections may have changed its results.
    pub fn release_warning(&self) -> Option<String> {
        let (dir, made_by) = (self.dir.display(), &self.manifest.crowdveil);
        (made_by != manifest::VERSION).then(|| {
            format!(
                "{dir}: crowdveil {made_by} began this sweep, and runs by this release may differ"
            )
        })
    }

    /// Adds every finished run and every score in the folder to `results`.
    pub fn load(&self, results: &mut Results) -> Result<()> {
        let grid = self.manifest.grid()?;
        for (name, path) in listing(&self.dir)?.into_iter().filter(|entry| holds_rows(&entry.0)) {
            let read = if name.ends_with(".csv") { RunTable::read } else { journal::read };
            results.absorb(OURS, read(&path, &grid)?);
        }
        for (name, path) in listing(&self.dir.join(SCORES))? {
            if let Some(name) = name.strip_suffix(".csv").filter(|n| check_method_name(n).is_ok()) {
                results.absorb(name, RunTable::read(&path, &grid)?);
            }
        }
        Ok(())
    }

    pub fn data_of(&self, run: RunId) -> PathBuf {
        data::of_run(&self.dir, run)
    }

    /// The folder, for writing its tables anew.
    pub fn reopen(&self) -> Result<SweepFolder> {
        SweepFolder::locked(&self.dir, Shard::WHOLE)
    }
}
