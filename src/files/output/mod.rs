//! Writing files so that a failure never damages what was there.

mod csv;
mod typeset;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub(crate) use self::csv::{Csv, guard_note, looks_like_formula};
pub(crate) use self::typeset::Typeset;
use super::Remarks;
use crate::error::{Error, Result};
use crate::metrics::Metrics;

/// Writes the file at `path` whole, or leaves the old one as it was.
pub(crate) fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    Staged::write(path, Box::new(write))?.commit()
}

/// As [`save`], but of several processes that write `path` at once, the first one's file stays.
pub(crate) fn save_unless_present(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let Staged { temporary, target } = Staged::write(path, Box::new(write))?;
    match temporary.map(|temporary| temporary.persist_noclobber(&target)) {
        // The file system has neither hard links nor an exclusive rename.
        Some(Err(failure)) if failure.error.kind() != io::ErrorKind::AlreadyExists => {
            Staged { temporary: Some(failure.path), target }.commit()
        }
        _ => Ok(()),
    }
}

/// Refuses to let `target` replace one of `inputs`, under whatever name it is reached.
pub(crate) fn protect_inputs(target: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let Ok(real_target) = fs::canonicalize(target) else { return Ok(()) };
    let is_target = |input: &Path| fs::canonicalize(input).is_ok_and(|real| real == real_target);
    if inputs.iter().any(|input| is_target(input.as_ref())) {
        return Err(Error::new("this is one of the inputs, and is not overwritten")
            .with_remedy("write the output somewhere else")
            .in_file(target));
    }
    Ok(())
}

/// Creates `dir` and the files that `fill` adds. None replaces an old file until all are written.
///
/// `verbatim` turns off the guard against formulas.
pub(crate) fn save_folder(
    dir: &Path,
    inputs: &[impl AsRef<Path>],
    verbatim: bool,
    fill: impl FnOnce(&mut Folder) -> Result<()>,
) -> Result<Remarks> {
    let inputs = inputs.iter().map(|input| input.as_ref().to_owned()).collect();
    fill_folder(dir, inputs, verbatim, Box::new(fill))
}

/// Writing is boxed, so that what surrounds it is compiled once rather than for each caller.
type Bytes<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;
type Files<'a> = Box<dyn FnOnce(&mut Folder) -> Result<()> + 'a>;

fn fill_folder(dir: &Path, inputs: Vec<PathBuf>, verbatim: bool, fill: Files) -> Result<Remarks> {
    if dir == "-" {
        return Err(
            Error::new("a folder cannot go to standard output").with_remedy("name a folder")
        );
    }
    if dir.exists() && !dir.is_dir() {
        return Err(Error::new("this is a file, and the output needs a folder")
            .with_remedy("name a folder, which is created if need be")
            .in_file(dir));
    }
    fs::create_dir_all(dir).map_err(|error| Error::io("create", dir, &error))?;
    let mut folder = Folder {
        dir: dir.to_owned(),
        inputs,
        verbatim,
        guarded: 0,
        staged: vec![],
        optional: vec![],
        remarks: Remarks::default(),
    };
    fill(&mut folder)?;
    let names: Vec<_> = folder.staged.iter().map(|(name, _)| name.as_str()).collect();
    let is_stale = |name: &&str| {
        let path = dir.join(name);
        !names.contains(name) && path.exists() && protect_inputs(&path, &folder.inputs).is_ok()
    };
    let stale: Vec<_> = folder.optional.iter().copied().filter(is_stale).collect();
    let stale = (!stale.is_empty())
        .then(|| format!("{} also holds {} from an earlier run", dir.display(), stale.join(", ")));
    let listed = match names.len() {
        0..=16 => names.join(", "),
        count => format!("{count} files"),
    };
    folder.staged.into_iter().try_for_each(|(_, file)| file.commit())?;
    let wrote = format!("wrote {listed} in {}", dir.display());
    folder.remarks.notes.extend(guard_note(folder.guarded).into_iter().chain([wrote]));
    folder.remarks.warnings.extend(stale);
    Ok(folder.remarks)
}

/// An output folder that is being filled. See [`save_folder`].
pub(crate) struct Folder {
    dir: PathBuf,
    inputs: Vec<PathBuf>,
    verbatim: bool,
    guarded: usize,
    staged: Vec<(String, Staged)>,
    optional: Vec<&'static str>,
    /// What to tell the user once the files are in place.
    pub remarks: Remarks,
}

impl Folder {
    /// Names files that only some runs write. One that this run leaves as it was earns a warning.
    pub fn sometimes_has(&mut self, names: &[&'static str]) {
        self.optional.extend(names);
    }

    /// Adds a file of any kind.
    pub fn file(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.stage(name, Box::new(write))
    }

    fn stage(&mut self, name: &str, write: Bytes) -> Result<()> {
        let path = self.dir.join(name);
        protect_inputs(&path, &self.inputs)?;
        self.staged.push((name.to_owned(), Staged::write(&path, write)?));
        Ok(())
    }

    /// Adds the metrics, under the name that every command uses.
    pub fn summary(&mut self, metrics: &Metrics) -> Result<()> {
        self.file("summary.json", |out| writeln!(out, "{}", metrics.to_json()))
    }

    /// Adds a table.
    pub fn csv(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut Csv) -> io::Result<()>,
    ) -> Result<()> {
        let (verbatim, mut guarded) = (self.verbatim, 0);
        self.file(name, |out| {
            guarded = Csv::new(out, verbatim).finish(write)?;
            Ok(())
        })?;
        self.guarded += guarded;
        Ok(())
    }
}

/// A finished temporary file beside its target. Dropping it removes it.
struct Staged {
    /// Absent for a pipe or a device, which is written directly.
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl Staged {
    fn write(path: &Path, write: Bytes) -> Result<Self> {
        Self::try_write(path, write).map_err(|error| Error::io("write", path, &error))
    }

    fn try_write(path: &Path, write: Bytes) -> io::Result<Self> {
        let write_to = |file: &fs::File| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out).and_then(|()| out.flush())
        };
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|old| !old.is_file()) {
            write_to(&fs::OpenOptions::new().write(true).open(path)?)?;
            return Ok(Self { temporary: None, target: path.to_owned() });
        }
        if existing.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Renaming onto a link would replace the link rather than the file that it names.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let beside = target.parent().filter(|parent| !parent.as_os_str().is_empty());
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".crowdveil-")
            .suffix(".part")
            .make_in(beside.unwrap_or(Path::new(".")), |name| fs::File::create_new(name))?
            .into_parts();
        if let Some(old) = existing {
            file.set_permissions(old.permissions())?;
        }
        write_to(&file)?;
        file.sync_all()?;
        Ok(Self { temporary: Some(temporary), target })
    }

    fn commit(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        temporary
            .persist(&self.target)
            .map_err(|failure| Error::io("write", &self.target, &failure.error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn disk_fills_up(out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[b'x'; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    }

    #[test]
    fn a_failed_save_leaves_the_old_file_and_no_litter() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("labels.csv");
        save(&path, |out| out.write_all(b"old")).unwrap();
        let error = save(&path, disk_fills_up).unwrap_err();
        assert!(error.to_string().contains("free some space"), "{error}");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_changes_all_together_or_not_at_all() {
        let dir = tempfile::tempdir().unwrap();
        let first = dir.path().join("first");
        fs::write(&first, "old").unwrap();
        let outcome = save_folder(dir.path(), &[] as &[&Path], false, |folder| {
            folder.file("first", |out| out.write_all(b"new"))?;
            folder.file("second", disk_fills_up)
        });
        assert!(outcome.is_err());
        assert_eq!(fs::read(&first).unwrap(), b"old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_and_permissions_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let dir = tempfile::tempdir().unwrap();
        let (file, link) = (dir.path().join("file"), dir.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        assert!(protect_inputs(&link, &[&file]).is_err());
        save(&link, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
