//! Unsaved edits, kept on disk as they are made, so that a dropped connection loses nothing.
//!
//! The last visit to a file is replaced by the next. So while a workbench has unsaved edits, it
//! keeps a record of its own beside that one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::Document;
use super::memory::{VisitStore, create_private, read, subject, write};
use super::visit::Visit;
use crate::error::Result;
use crate::scenario::Scenario;

const PREFIX: &str = "unsaved-";

pub(crate) struct Recovery {
    visits: VisitStore,
    name: String,
    /// This workbench's record, and the text that it holds.
    kept: Option<(Claim, String)>,
}

/// Edits that an earlier workbench left behind.
pub(crate) struct Leftover {
    pub visit: Visit,
    claim: Claim,
}

/// A record with its lock. The system lets go of the lock when the process ends, however it ends,
/// which tells left-over edits from those of a running workbench.
struct Claim {
    path: PathBuf,
    _lock: Option<File>,
}

impl Claim {
    /// `None` if a running workbench has the record.
    fn on(path: PathBuf) -> Option<Self> {
        let lock = File::create(path.with_extension("lock")).ok();
        // Some network file systems have no locks. Offering edits twice beats losing any.
        let is_taken = lock
            .as_ref()
            .is_some_and(|lock| matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)));
        (!is_taken).then_some(Self { path, _lock: lock })
    }

    fn remove(self) {
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

/// The files in `folder` that have this `ending`, the newest first. Their names begin with a time.
fn records(folder: &Path, ending: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some(ending.as_ref())).collect();
    paths.sort_unstable();
    paths.into_iter().rev()
}

impl Recovery {
    pub fn new(visits: VisitStore) -> Self {
        let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        Self { visits, name: format!("{PREFIX}{started}-{}.json", std::process::id()), kept: None }
    }

    /// Makes the record hold `document`'s unsaved edits, or removes it if there are none.
    pub fn keep(&mut self, document: &Document) -> Result<()> {
        if self
            .kept
            .as_ref()
            .is_some_and(|kept| document.is_modified() && kept.1 == document.text())
        {
            return Ok(());
        }
        let folder = document.is_modified().then(|| self.visits.folder_of(document.saved()));
        if let Some((claim, _)) =
            self.kept.take_if(|kept| kept.0.path.parent() != folder.as_deref())
        {
            claim.remove();
        }
        let Some(folder) = folder else { return Ok(()) };
        let (path, created) = (folder.join(&self.name), create_private(&folder));
        let claim = self.kept.take().map(|kept| kept.0).or_else(|| Claim::on(path.clone()));
        // A failure is reported once for each edit, and not for each frame.
        self.kept = claim.map(|claim| (claim, document.text().to_owned()));
        created.and_then(|()| write(&path, &Visit::of(document)))
    }

    /// The newest edits to `scenario` that no running workbench holds.
    pub fn leftover(&self, scenario: &Scenario) -> Option<Leftover> {
        let folder = self.visits.folder_of(scenario);
        records(&self.visits.0.with_file_name("recovery"), "toml")
            .for_each(|path| _ = migrate(path, scenario, &folder));
        records(&folder, "json").find_map(|path| {
            path.file_name()?
                .to_str()
                .filter(|name| name.starts_with(PREFIX) && *name != self.name)?;
            Some(Leftover { visit: read(&path).ok()?, claim: Claim::on(path)? })
        })
    }
}

/// Turns a recovery file of format 1 into a record in `folder`, if it is one of `scenario`.
fn migrate(path: PathBuf, scenario: &Scenario, folder: &Path) -> Option<()> {
    let old: toml::Table = fs::read_to_string(&path).ok()?.parse().ok()?;
    let field = |name: &str| Some(old.get(name)?.as_str()?.to_owned());
    let name = format!("{PREFIX}{}.json", path.file_stem()?.display());
    let claim = (field("subject")? == subject(scenario)).then(|| Claim::on(path))??;
    let mut document = Document::new(scenario.clone());
    document.retype(field("scenario")?, true);
    document.retype(field("text")?, true);
    write(&folder.join(name), &Visit::of(&document)).ok().map(|()| claim.remove())
}

impl Leftover {
    /// Puts the edits back as one step that can be undone.
    pub fn restore(&self, document: &mut Document) {
        document.retype(self.visit.edited.text.clone(), true);
        let starts_step = !document.is_modified();
        document.retype(self.visit.text().to_owned(), starts_step);
    }

    pub fn discard(self) {
        self.claim.remove();
    }
}
