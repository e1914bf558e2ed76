//! Opens any file that a command reads, by making a scenario around it.

use std::path::{Path, PathBuf};

use super::{FORMAT, Scenario, Value, builtin, find_field};
use crate::clipping::geometry::Sizes;
use crate::error::{Error, Result};
use crate::files::built_in;
use crate::files::clipping::{ImageList, SourceImage, StudyFolder, is_named_as_image};
use crate::files::kind::FileKind;

impl Scenario {
    /// Every key at its default.
    pub(crate) fn blank() -> Result<Self> {
        Self::from_toml(&format!("format = {FORMAT}\n"))
    }

    /// Opens a scenario, or makes one around any other file.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if Self::is_images_path(path) {
            return Self::around_images(&[path.to_owned()]);
        }
        if Self::is_scenario_path(path) {
            return Self::load(path);
        }
        if built_in::find(path).is_none() {
            path.metadata().map_err(|error| Error::io("read", path, &error))?;
        }
        let file = Value::of_paths(&[path]);
        Self::of_keys(match FileKind::of(path) {
            FileKind::Answers => vec![("answers.file", file)],
            FileKind::Activity => vec![("elm.activity", file)],
            FileKind::Points { visitors: None } => vec![("cloak.file", file)],
            FileKind::Points { visitors: Some(column) } => vec![
                ("cloak.file", file),
                ("cloak.person_column", Value::Text(column)),
                ("cloak.visits", Value::Flag(true)),
            ],
        })
    }

    /// A name with no ending is a built-in scenario's, unless it is a file's.
    pub(crate) fn is_scenario_path(path: &Path) -> bool {
        path.extension().map_or(!path.is_file(), |ending| ending.eq_ignore_ascii_case("toml"))
    }

    /// Whether `path` is an image or a folder. A folder never hides a built-in scenario's name.
    pub(crate) fn is_images_path(path: &Path) -> bool {
        match path.is_dir() {
            true => builtin::find(&path.to_string_lossy()).is_none(),
            false => is_named_as_image(path),
        }
    }

    pub(crate) fn around_answers(paths: &[PathBuf]) -> Result<Self> {
        Self::of_keys(vec![("answers.file", Value::of_paths(paths))])
    }

    /// A study of results if `clip` wrote any of the folders, and otherwise one of photos.
    pub(crate) fn around_images(paths: &[PathBuf]) -> Result<Self> {
        let holds_results = |path: &PathBuf| {
            !StudyFolder::find(path).is_empty()
                && ImageList::of(std::slice::from_ref(path)).is_err()
        };
        match paths.iter().any(holds_results) {
            true => Self::of_keys(vec![("studies.files", Value::of_paths(paths))]),
            false => Self::around_photos(paths),
        }
    }

    /// Its window and block suit the first image that opens.
    pub(crate) fn around_photos(paths: &[PathBuf]) -> Result<Self> {
        let images = ImageList::of(paths)?.paths;
        let first = match images.iter().find_map(|path| SourceImage::inspect(path).ok()) {
            Some(first) => first,
            None => SourceImage::inspect(&images[0])?,
        };
        let sizes = Sizes::suiting(first.sides[0].max(first.sides[1]));
        Self::of_keys(vec![
            ("photos.files", Value::of_paths(paths)),
            ("clipping.window", Value::Integer(sizes.window() as i64)),
            ("clipping.block", Value::Integer(sizes.block() as i64)),
        ])
    }

    fn of_keys(keys: Vec<(&str, Value)>) -> Result<Self> {
        let changes = keys.into_iter().map(|(key, value)| Ok((find_field(key)?.1, value)));
        Self::blank()?.with_values(changes.collect::<Result<Vec<_>>>()?)
    }
}
