//! Sorting the results of a field study: each sheet goes to the folder whose pictures it names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::clipping::{
    Clicks, GUESS, Inbox, Questions, ReturnedTable, Samples, StudyFolder, Vocabulary,
};
use crate::files::table::ReadOptions;
use crate::progress::Progress;
use crate::text::{counted, listed};

/// What came back for one folder.
pub(super) struct Returns<'s> {
    pub study: &'s StudyFolder,
    pub clicks: Clicks<'s>,
    pub guesses: Samples,
    pub secrets: Vocabulary,
    questions: Option<Questions>,
}

/// The studies among the `named` paths, and every place that may hold results.
pub(super) fn open_studies(
    named: &[PathBuf],
    progress: &Progress,
) -> Result<(Vec<StudyFolder>, Vec<PathBuf>)> {
    let (mut studies, mut results, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for path in named {
        let found = StudyFolder::find(path);
        let is_new = |folder: &&PathBuf| seen.insert(folder.canonicalize().ok());
        for folder in found.iter().filter(is_new) {
            studies.push(StudyFolder::open(folder, progress)?);
        }
        let places = if found.is_empty() { path.clone() } else { path.join("results") };
        results.extend((found.is_empty() || places.is_dir()).then_some(places));
    }
    if studies.is_empty() {
        return Err(Error::new("none of these is a folder with a manifest.csv").with_remedy(
            "name the folders that `crowdveil clip` wrote, or give tables as in `crowdveil measure --baseline FILE --protocol FILE`",
        ));
    }
    results.extend(studies.iter().map(StudyFolder::results).filter(|folder| folder.is_dir()));
    Ok((studies, results))
}

/// Reads `results`, and returns them by study with the number of sheets that were left out.
pub(super) fn gather<'s>(
    studies: &'s [StudyFolder],
    results: &[PathBuf],
    options: ReadOptions,
    remarks: &mut Remarks,
    progress: &Progress,
) -> Result<(Vec<Returns<'s>>, usize)> {
    let mut all = Vec::new();
    for study in studies {
        let questions = Questions::of(study, progress)?;
        let (mut secrets, mut guesses) = (Vocabulary::open(), Samples::default());
        if let Some(Questions { secrets: choices, clips, .. }) = &questions {
            secrets = Vocabulary::named(choices, "the secrets that were offered")?;
            guesses = Samples::of(clips.iter().map(|clip| clip.instance.clone()).collect());
        }
        all.push(Returns {
            study,
            clicks: Clicks::new(&study.manifest),
            guesses,
            secrets,
            questions,
        });
    }
    let mut inbox = Inbox::new(options, progress);
    inbox.read(results, |sheet, file| {
        let Returns { clicks, guesses, secrets, .. } = owner(&mut all, sheet, file)?;
        match sheet.holds_guesses() {
            true => guesses.take(sheet, &GUESS, [None; 2], secrets).map(|()| true),
            false => clicks.take(sheet, [None; 4]).map(|()| true),
        }
    })?;
    remarks.notes.push(format!("read {}", counted(inbox.taken(), "result table")));
    let left_out = inbox.close(remarks)?;
    remarks.warnings.extend(returning_markers(&all).into_iter().chain(informed_guessers(&all)));
    Ok((all, left_out))
}

fn owner<'a, 's>(
    all: &'a mut [Returns<'s>],
    sheet: &ReturnedTable,
    file: &Path,
) -> Result<&'a mut Returns<'s>> {
    let names_ours = |returns: &Returns| {
        let is_ours = |cell: &str| match sheet.holds_guesses() {
            true => returns.guesses.expects(cell),
            false => returns.study.manifest.has_mosaic(cell),
        };
        sheet.table.preview(3).iter().any(|row| row.cells().any(is_ours))
    };
    let mut owners: Vec<_> = all.iter_mut().filter(|returns| names_ours(returns)).collect();
    // Studies that were clipped with one seed and without pages share their names.
    let is_shared = owners.len() > 1;
    owners.retain(|returns| !is_shared || file.starts_with(returns.study.results()));
    let (cause, remedy) = match is_shared {
        true => (
            "its mosaics are named alike in several studies",
            "move it into the results folder of its own",
        ),
        false => (
            "it names no mosaic or clip of these studies",
            "name its study as well, or move the file away",
        ),
    };
    owners.pop().ok_or_else(|| Error::new(cause).with_remedy(remedy).in_file(sheet.table.name()))
}

/// A warning of workers who marked for several folders, and so met the images again.
fn returning_markers(all: &[Returns]) -> Option<String> {
    let mut known = HashSet::new();
    let workers = all.iter().flat_map(|returns| returns.clicks.workers());
    let returning: BTreeSet<_> = workers.filter(|&worker| !known.insert(worker)).collect();
    (!returning.is_empty()).then(|| {
        let workers = counted(returning.len(), "worker");
        format!("{workers} marked for several folders, and may have seen more of an image than one clip: {}", listed(returning))
    })
}

/// A warning of workers who guessed at an image of which they had been shown more than that clip.
fn informed_guessers(all: &[Returns]) -> Option<String> {
    let mut sightings = HashMap::<(&str, &str), usize>::new();
    for returns in all {
        let clips = returns.questions.iter().flat_map(|questions| &questions.clips);
        let images: HashMap<_, _> =
            clips.map(|clip| (clip.instance.as_str(), clip.image.as_str())).collect();
        for (instance, worker) in returns.guesses.guessers() {
            *sightings.entry((worker, images.get(instance)?)).or_default() += 1;
        }
    }
    for sighting in all.iter().flat_map(|returns| returns.clicks.sightings()) {
        sightings.entry(sighting).and_modify(|times| *times += 1);
    }
    let informed = sightings.into_iter().filter(|&(_, times)| times > 1);
    let workers: BTreeSet<_> = informed.map(|((worker, _), _)| worker).collect();
    (!workers.is_empty()).then(|| {
        format!(
            "{} guessed at images that they also saw on another page, which can raise the gain: {}",
            counted(workers.len(), "worker"),
            listed(workers)
        )
    })
}
