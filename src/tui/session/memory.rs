//! Keeps the last visit to each file on disk, in a folder that only the user can read.
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{SystemTime, UNIX_EPOCH};

use super::visit::Visit;
use crate::error::{Error, Result};
use crate::files::output;
use crate::files::source::read_within;
use crate::limits::Limit;
use crate::scenario::{Origin, Scenario};
use crate::tui::jobs::start_thread;

const RECORD: &str = "visit.json";
const BYTES: Limit = Limit { things: "bytes of visit.json", most: 64 << 20 };

/// The folder of every file's last visit.
#[derive(Debug, Clone)]
pub(crate) struct VisitStore(pub PathBuf);

/// Names what `scenario` was opened from, the same from any working folder.
pub(super) fn subject(scenario: &Scenario) -> String {
    let file = scenario.origin().file().map(Path::to_owned);
    match (scenario.origin(), file.or(scenario.data_files().into_iter().next())) {
        (Origin::BuiltIn(_), _) | (_, None) => scenario.origin().label(),
        (_, Some(path)) => path.canonicalize().unwrap_or(path).display().to_string(),
    }
}

/// A short name that is the same in every release.
pub(crate) fn digest(text: &str) -> String {
    let mut sum = flate2::Crc::new();
    sum.update(text.as_bytes());
    format!("{:08x}{:04x}", sum.sum(), text.len() & 0xffff)
}

pub(crate) fn create_private(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| Error::io("create", folder, &error))
}

/// The folders in `folder` that hold `file`, from the one in which it changed last.
pub(crate) fn newest_first(folder: &Path, file: &str) -> Vec<PathBuf> {
    let dated = |entry: fs::DirEntry| {
        Some((entry.path().join(file).metadata().ok()?.modified().ok()?, entry.path()))
    };
    let mut found: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(dated).collect();
    found.sort_unstable();
    found.into_iter().rev().map(|entry| entry.1).collect()
}

impl VisitStore {
    /// The user's own. A relative path would scatter them over working folders, and is ignored.
    pub fn of_user() -> Option<Self> {
        let set =
            |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home =
            || Some(std::env::home_dir().filter(|home| home.is_absolute())?.join(".local/state"));
        Some(Self(
            set("XDG_STATE_HOME").or(set("LOCALAPPDATA")).or_else(home)?.join("crowdveil/visits"),
        ))
    }

    pub fn folder_of(&self, scenario: &Scenario) -> PathBuf {
        self.0.join(digest(&subject(scenario)))
    }

    /// The scenario of the latest visit to any file, as it is on disk if it has changed there.
    pub fn last_opened(&self) -> Result<Option<Scenario>> {
        let Some(folder) = newest_first(&self.0, RECORD).into_iter().next() else {
            return Ok(None);
        };
        let visit = read(&folder.join(RECORD)).map_err(|reason| self.set_aside(folder, &reason))?;
        let opened = visit.opened.scenario()?;
        match opened.origin().file().filter(|_| visit.changed_file().is_some()) {
            Some(file) => Scenario::load(file).map(Some),
            None => Ok(Some(opened)),
        }
    }

    /// The last visit to `scenario`'s file. One that is damaged or stale is moved out of the way,
    /// with its sweeps, and the error says why and where.
    pub fn last_to(&self, scenario: &Scenario) -> Result<Option<Visit>> {
        let folder = self.folder_of(scenario);
        if !folder.join(RECORD).exists() {
            return Ok(None);
        }
        let fresh = |visit: Visit| match visit.changed_file().and_then(Path::file_name) {
            Some(name) => Err(Error::new(format!("{} has changed", name.display()))),
            None => Ok(Some(visit)),
        };
        read(&folder.join(RECORD)).and_then(fresh).map_err(|reason| self.set_aside(folder, &reason))
    }

    fn set_aside(&self, folder: PathBuf, reason: &Error) -> Error {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let (shelf, reason) = (self.0.join("set-aside"), reason.cause());
        let aside = shelf.join(now.to_string());
        // Unsaved edits stay, to be offered whatever has become of the visit.
        let move_aside = |name| fs::rename(folder.join(name), aside.join(name)).is_ok();
        let is_moved = create_private(&aside).is_ok() && ["sweeps", RECORD].map(move_aside)[1];
        let place = if is_moved { aside } else { folder };
        Error::new(format!(
            "The last visit was set aside, since {reason}. It is in {}",
            place.display()
        ))
    }
}

pub(super) fn read(record: &Path) -> Result<Visit> {
    Visit::parse(&read_within(record, BYTES, "remove it")?)
}

pub(super) fn write(record: &Path, visit: &Visit) -> Result<()> {
    record.parent().map_or(Ok(()), create_private)?;
    output::save(record, |out| Ok(serde_json::to_writer_pretty(out, visit)?))
}

/// A visit, and the file that it is for.
type Pending = (PathBuf, Visit);

/// Writes visits on a thread of its own, so that a slow disk holds up no key. Dropping it waits for
/// the last one.
pub(crate) struct VisitWriter {
    queue: Option<(Sender<Pending>, JoinHandle<()>)>,
    failures: Receiver<Error>,
}

impl VisitWriter {
    pub fn new() -> Self {
        let ((queue, due), (failed, failures)) =
            (mpsc::channel::<(PathBuf, Visit)>(), mpsc::channel());
        let work = move || {
            for first in &due {
                let queued: Vec<_> = [first].into_iter().chain(due.try_iter()).collect();
                for (folder, visit) in queued.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
                    write(&folder.join(RECORD), visit)
                        .unwrap_or_else(|error| _ = failed.send(error));
                }
            }
        };
        Self { queue: Some(queue).zip(start_thread("visits", Box::new(work)).ok()), failures }
    }

    pub fn write(&self, folder: PathBuf, visit: Visit) {
        if let Some((queue, _)) = &self.queue {
            let _ = queue.send((folder, visit));
        }
    }

    pub fn failure(&self) -> Option<Error> {
        self.failures.try_iter().last()
    }
}

impl Drop for VisitWriter {
    fn drop(&mut self) {
        if let Some((queue, thread)) = self.queue.take() {
            drop(queue);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_oversized_record_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        fs::File::create(folder.path().join(RECORD)).unwrap().set_len(3 << 30).unwrap();
        assert!(
            read(&folder.path().join(RECORD))
                .is_err_and(|error| error.to_string().contains(BYTES.things))
        );
    }
}
