//! Where a scenario came from, which decides what the paths in it mean.

use std::path::{Path, PathBuf};

use super::document::line_of;
use super::{NOT_A_SCENARIO, Value};
use crate::error::{Error, Result};
use crate::files::built_in;
use crate::files::source::read_within;
use crate::limits::Limit;

pub(crate) const SCENARIO_BYTES: Limit = Limit { things: "bytes of scenario", most: 1 << 20 };

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    BuiltIn(&'static str),
    File(PathBuf),
    /// Made in memory. Its paths are relative to the working folder.
    Unsaved,
}

impl Origin {
    /// The name for messages.
    pub fn label(&self) -> String {
        match self {
            Self::BuiltIn(name) => (*name).to_owned(),
            Self::File(path) => path.display().to_string(),
            Self::Unsaved => "scenario".to_owned(),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The file that `path` names: one that is built in, or else one relative to the scenario file.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let own = PathBuf::from(format!("{}{path}", built_in::PREFIX));
        with_real_name(match self {
            Self::File(file) if built_in::find(path.as_ref()).is_none() => {
                file.parent().unwrap_or(Path::new("")).join(path)
            }
            Self::BuiltIn(_) if built_in::find(&own).is_some() => own,
            _ => path.into(),
        })
    }

    /// Rewrites `paths` for a scenario saved as `destination`, so that they name the same files.
    pub(super) fn rebase_all(&self, paths: &mut Value, destination: &Path) {
        match paths {
            Value::Text(path) => *path = self.rebase(path, destination),
            Value::List(paths) => {
                paths.iter_mut().for_each(|path| *path = self.rebase(path, destination))
            }
            _ => {}
        }
    }

    fn rebase(&self, path: &str, destination: &Path) -> String {
        let target = self.resolve(path);
        if Path::new(path).is_absolute() || built_in::find(&target).is_some() {
            return target.display().to_string();
        }
        let (from, to) = (real_folder(destination), real_folder(&target));
        if from == real_folder(&self.resolve("scenario")) {
            return path.to_owned();
        }
        let folder = pathdiff::diff_paths(&to, from).unwrap_or(to);
        folder.join(target.file_name().unwrap_or_default()).display().to_string()
    }
}

/// A scenario holds paths as text, in which the bytes of a name that is not UTF-8 are replaced. This
/// finds the one file that each such name stands for.
fn with_real_name(path: PathBuf) -> PathBuf {
    if !path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) {
        return path;
    }
    path.iter().fold(PathBuf::new(), |folder, name| {
        let entries = Path::new(".").join(&folder).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        match &Vec::from_iter(names.filter(|real| *real.to_string_lossy() == *name))[..] {
            [only] => folder.join(only),
            _ => folder.join(name),
        }
    })
}

/// The folder of `file`, with links followed where it exists, since `..` follows them too.
fn real_folder(file: &Path) -> PathBuf {
    let absolute = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let folder = absolute.parent().unwrap_or(&absolute);
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

/// Reads a scenario's text, as any editor may have saved it. `-` is standard input.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read_within(path, SCENARIO_BYTES, NOT_A_SCENARIO)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(Error::new("this line is not UTF-8 text")
            .with_remedy("save the file as UTF-8, which TOML requires")
            .in_file(path)
            .at_line(line_of(text.as_bytes(), offset)));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
