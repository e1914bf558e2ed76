//! Holds the rows of JSON and workbooks as CSV, so that one reader serves every format.

use crate::error::Result;
use crate::files::source::{BYTES, SMALLER, out_of_memory};

/// Comma-separated text, and the line or sheet row from which each of its lines came.
#[derive(Default)]
pub(super) struct Converted {
    pub text: String,
    pub lines: Vec<usize>,
}

impl Converted {
    pub fn push_row<S: AsRef<str>>(&mut self, line: usize, cells: &[S]) -> Result<()> {
        for cell in cells {
            let cell = cell.as_ref();
            BYTES.check(self.text.len() + cell.len(), SMALLER)?;
            let room = 2 * cell.len() + 4;
            if self.text.capacity() - self.text.len() < room {
                let more = room + self.text.len() / 4;
                self.text.try_reserve_exact(more).map_err(|_| out_of_memory())?;
            }
            if cell.contains([',', '"', '\n', '\r']) {
                self.text.extend(["\"", &cell.replace('"', "\"\""), "\""]);
                self.lines.extend(std::iter::repeat_n(line, super::records::line_breaks(cell)));
            } else {
                self.text.push_str(cell);
            }
            self.text.push(',');
        }
        self.text.push('\n');
        self.lines.push(line);
        Ok(())
    }
}
