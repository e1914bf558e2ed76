//! `--keep-data`: a folder for each run, as `run --out` writes it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{listing, remove};
use crate::error::{Error, Result};
use crate::metrics::Metrics;
use crate::progress::Progress;
use crate::report::Extras;
use crate::scenario::Scenario;
use crate::study::crowd::Cache;
use crate::study::{self, Wants};
use crate::sweep::RunId;

pub(super) const FOLDER: &str = "data";

fn name(run: RunId) -> String {
    format!("point-{}-repeat-{}", run.point + 1, run.repeat + 1)
}

pub(super) fn of_run(sweep: &Path, run: RunId) -> PathBuf {
    sweep.join(FOLDER).join(name(run))
}

/// Does a run and writes its data.
pub(super) fn keep(
    sweep: &Path,
    id: RunId,
    scenario: &Scenario,
    cache: &Cache,
    progress: &Progress,
) -> Result<Metrics> {
    let outcome =
        study::run(scenario, Wants { whole: false, ..Wants::EVERYTHING }, cache, progress)?;
    put_whole(sweep, id, |dir| outcome.save(dir, &Extras::default(), progress).map(drop))?;
    Ok(outcome.metrics())
}

/// Copies a run's data from one sweep's folder to another's, if the first has any.
pub(super) fn copy(from: &Path, to: &Path, run: RunId) -> Result<()> {
    let source = of_run(from, run);
    if source.is_dir() { put_whole(to, run, |dir| copy_tree(&source, dir)) } else { Ok(()) }
}

/// Has `fill` write a run's folder under another name, so that it appears whole or not at all.
fn put_whole(sweep: &Path, run: RunId, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let target = of_run(sweep, run);
    // One that is there is whole, and may hold the user's own results by now.
    if target.exists() {
        return Ok(());
    }
    let staging = target.with_file_name(format!(".crowdveil-{}.part", name(run)));
    remove(&staging)?;
    fill(&staging)?;
    fs::rename(&staging, &target).map_err(|error| Error::io("write", &target, &error))
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).map_err(|error| Error::io("create", to, &error))?;
    listing(from)?.into_iter().try_for_each(|(name, path)| match path.is_dir() {
        true => copy_tree(&path, &to.join(name)),
        false => fs::copy(&path, to.join(name)).map(drop).map_err(|e| Error::io("copy", &path, &e)),
    })
}
