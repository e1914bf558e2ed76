//! Splits delimited text into rows of trimmed cells.
//!
//! The `csv` crate lets a stray quote swallow the rows after it without a word, and copies every
//! cell. This splitter refuses the first and borrows the second.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::files::output::looks_like_formula;
use crate::limits::Limit;

pub(super) const COLUMNS: Limit = Limit { things: "columns", most: 100_000 };

/// One row of a table.
#[derive(Debug, Clone, Default)]
pub(crate) struct Row<'t> {
    pub(super) cells: Vec<Cow<'t, str>>,
    pub(super) line: usize,
}

impl Row<'_> {
    /// The cell in `column`, without the spaces around it. Empty beyond the end of a short row.
    #[inline]
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The line on which the row begins, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell)
    }

    /// The number of cells up to the last that holds something.
    #[inline]
    pub(super) fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }
}

/// A position in delimited text.
#[derive(Debug, Clone)]
pub(super) struct Records<'t> {
    text: &'t str,
    delimiter: u8,
    pub offset: usize,
    pub line: usize,
}

impl<'t> Records<'t> {
    pub fn new(text: &'t str, delimiter: u8, offset: usize, line: usize) -> Self {
        Self { text, delimiter, offset, line }
    }

    /// Reads the next row, blank or not, into `row`. False at the end of the text.
    #[inline]
    pub fn read(&mut self, row: &mut Row<'t>) -> Result<bool> {
        let bytes = self.text.as_bytes();
        if self.offset >= bytes.len() {
            return Ok(false);
        }
        row.cells.clear();
        row.line = self.line;
        loop {
            let start = self.offset;
            let end = self.cell_end(start);
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric();
            if start == end || is_plain(bytes[start]) && is_plain(bytes[end - 1]) {
                row.cells.push(Cow::Borrowed(&self.text[start..end]));
                self.offset = end;
            } else {
                row.cells.push(self.dressed_cell(start, end)?);
            }
            let ending = bytes.get(self.offset).copied();
            self.offset += 1;
            if ending != Some(self.delimiter) {
                if ending == Some(b'\r') && bytes.get(self.offset) == Some(&b'\n') {
                    self.offset += 1;
                }
                self.line += 1;
                return Ok(true);
            }
            if row.cells.len() >= COLUMNS.most {
                let remedy = "keep one answer or record on each line";
                COLUMNS.check(row.cells.len() + 1, remedy).map_err(|e| e.at_line(row.line))?;
            }
        }
    }

    /// The first delimiter or line break from `start` on.
    #[inline]
    fn cell_end(&self, start: usize) -> usize {
        let rest = &self.text.as_bytes()[start..];
        let is_end = |&byte: &u8| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        start + rest.iter().position(is_end).unwrap_or(rest.len())
    }

    /// Reads a cell that may have spaces, quotes or a formula guard around it.
    fn dressed_cell(&mut self, start: usize, end: usize) -> Result<Cow<'t, str>> {
        let raw = &self.text[start..end];
        let unindented = raw.trim_start_matches(is_padding);
        if unindented.starts_with('"')
            && let Some(inner) = self.quoted(end - unindented.len())?
        {
            return Ok(if inner.contains(['"', '\r']) {
                let plain = inner.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n");
                Cow::Owned(undress(&plain).to_owned())
            } else {
                Cow::Borrowed(undress(inner))
            });
        }
        self.offset = end;
        Ok(Cow::Borrowed(undress(raw)))
    }

    /// Moves past the cell whose quote opens at `open`, and returns what is between its quotes.
    /// `None` if the quotes turn out to be part of the text, as in `"Jaws" (1975)`.
    fn quoted(&mut self, open: usize) -> Result<Option<&'t str>> {
        let bytes = self.text.as_bytes();
        let stray = |line| {
            Error::new("a quote opens here and is not closed at the end of its cell")
                .with_remedy("close the quote or remove it; inside a quoted cell, write \" as \"\"")
                .at_line(line)
        };
        let mut close = open + 1;
        loop {
            close += memchr::memchr(b'"', &bytes[close..]).ok_or_else(|| stray(self.line))?;
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 2;
        }
        let (inner, end) = (&self.text[open + 1..close], self.cell_end(close + 1));
        let breaks = line_breaks(inner);
        if !self.text[close + 1..end].chars().all(is_padding) {
            return if breaks > 0 { Err(stray(self.line)) } else { Ok(None) };
        }
        self.line += breaks;
        self.offset = end;
        Ok(Some(inner))
    }
}

/// How many lines end in `text`, under any convention.
pub(super) fn line_breaks(text: impl AsRef<[u8]>) -> usize {
    let bytes = text.as_ref();
    let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).count()
}

/// White space, and the invisible marks that pasting and joining files leave behind.
fn is_padding(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}')
}

/// Removes padding, our own guard against formulas, and the `="007"` that keeps zeros in Excel.
fn undress(cell: &str) -> &str {
    let cell = cell.trim_matches(is_padding);
    let guarded = cell.strip_prefix('\'').filter(|rest| looks_like_formula(rest));
    let kept_as_text = || cell.strip_prefix("=\"")?.strip_suffix('"').filter(|t| !t.contains('"'));
    guarded.or_else(kept_as_text).unwrap_or(cell)
}
