//! A table, or a GeoJSON, GPX or KML file seen as a table with a row for each feature.

use std::path::Path;

use super::{features, xml};
use crate::error::{Error, Result};
use crate::files::source::{display_name, read_bytes};
use crate::files::table::{ReadOptions, Row, Table, decode};
use crate::progress::Progress;

#[derive(Debug)]
pub(crate) struct PointTable {
    pub(super) table: Table,
    /// The format of a file of features. The table's line n is then feature n.
    pub(super) of_features: Option<&'static str>,
    /// The coordinate system that the file names.
    pub(super) crs_name: Option<String>,
    /// The rows, counted from 0 and in order, that turned out to hold no point.
    pub(super) left_out: Vec<usize>,
    notes: Vec<String>,
}

impl PointTable {
    /// Reads the file at `path`, or standard input for `-`.
    pub fn open(path: &Path, options: &ReadOptions, progress: &Progress) -> Result<Self> {
        Self::from_bytes(path, read_bytes(path, progress)?, options)
    }

    pub fn from_bytes(path: &Path, bytes: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        let mut notes = Vec::new();
        let convert: Option<fn(&str) -> _> = match features::first_mark(&bytes) {
            Some(b'{') => Some(features::read),
            Some(b'<') => Some(xml::read),
            _ => None,
        };
        if let Some(convert) = convert {
            let collection = match (str::from_utf8(&bytes), &options.encoding) {
                // These are nearly always plain UTF-8, which needs no second copy.
                (Ok(text), None) if !text.starts_with('\u{feff}') && !text.contains('\0') => {
                    convert(text)
                }
                _ => decode(bytes.clone(), options.encoding.as_deref(), &mut notes)
                    .and_then(|text| convert(&text)),
            };
            let collection = collection.map_err(|error| error.in_file(display_name(path)))?;
            if let Some(mut features) = collection {
                let (format, crs_name) = (features.format, features.crs_name.take());
                let table = Table::of_records(display_name(path), format, features.into_records())?;
                let of_features = Some(format);
                return Ok(Self { table, of_features, crs_name, left_out: Vec::new(), notes });
            }
        }
        let table = Table::from_bytes(path, bytes, options)?;
        Ok(Self {
            table,
            of_features: None,
            crs_name: None,
            left_out: Vec::new(),
            notes: Vec::new(),
        })
    }

    pub fn headers(&self) -> &[String] {
        self.table.headers()
    }

    pub(super) fn format(&self) -> &'static str {
        self.of_features.unwrap_or(self.table.format())
    }

    /// "line 7" or "feature 6".
    pub(super) fn place(&self, line: usize) -> String {
        format!("{} {line}", if self.of_features.is_some() { "feature" } else { "line" })
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let named = |note: &String| format!("{}: {note}", self.table.name().display());
        self.notes.iter().map(named).chain(self.table.notes()).collect()
    }

    /// Names the feature in place of a line that the user's file does not have.
    pub(super) fn explain(&self, error: Error) -> Error {
        let Some(feature) = error.line().filter(|_| self.of_features.is_some()) else {
            return error;
        };
        Error::new(format!("feature {feature}: {}", error.cause()))
            .with_remedy(error.remedy().unwrap_or("mend that feature"))
            .in_file(self.table.name())
    }

    pub(super) fn for_each_row(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut is_kept = self.sieve();
        let visit = |row: &Row| if is_kept() { visit(row) } else { Ok(()) };
        self.table.for_each_row(visit).map_err(|error| self.explain(error))
    }

    /// Of a value for each of the table's rows, those of the rows that hold a point.
    pub(super) fn kept<T>(&self, mut values: Vec<T>) -> Vec<T> {
        let mut is_kept = self.sieve();
        values.retain(|_| is_kept());
        values
    }

    /// Says of each row in turn whether it is kept.
    fn sieve(&self) -> impl FnMut() -> bool {
        let (mut left_out, mut rows) = (self.left_out.iter().peekable(), 0..);
        move || rows.next().is_some_and(|row| left_out.next_if_eq(&&row).is_none())
    }

    pub(super) fn texts(&self, column: usize) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        self.for_each_row(|row| {
            texts.push(row.get(column).to_owned());
            Ok(())
        })?;
        Ok(texts)
    }

    /// The header and the cells of the column that a user calls `name`.
    pub fn named_column(&self, name: &str) -> Result<(String, Vec<String>)> {
        let column = self.table.named_column(name).map_err(|error| self.explain(error))?;
        Ok((self.table.headers()[column].clone(), self.texts(column)?))
    }
}
