//! CSV in which users' text stays text.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use rayon::prelude::*;

use crate::text::{counted, printable};

/// Writes a table cell by cell: `csv.text(id).value(count).end_row()?`.
pub(crate) struct Csv<'a> {
    out: &'a mut dyn Write,
    row: Vec<u8>,
    verbatim: bool,
    for_terminal: bool,
    guarded: usize,
}

impl<'a> Csv<'a> {
    /// `verbatim` turns off the guard against formulas.
    pub fn new(out: &'a mut dyn Write, verbatim: bool) -> Self {
        Self { out, row: Vec::new(), verbatim, for_terminal: false, guarded: 0 }
    }

    /// For standard output, where control characters are replaced if it is a terminal.
    pub fn on_stdout(out: &'a mut dyn Write, verbatim: bool) -> Self {
        Self { for_terminal: io::stdout().is_terminal(), ..Self::new(out, verbatim) }
    }

    /// Adds a cell of text, quoted and guarded as needed.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            self.row.extend_from_slice(text.as_bytes());
            self.row.push(b',');
            return self;
        }
        let guard = !self.verbatim && looks_like_formula(text);
        self.guarded += usize::from(guard);
        let text = if self.for_terminal { printable(text) } else { text.into() };
        // Semicolons and tabs are quoted too, for spreadsheets that would split on them.
        let quoted =
            text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
        if quoted {
            self.row.push(b'"');
        }
        if guard {
            self.row.push(b'\'');
        }
        if quoted {
            self.row.extend_from_slice(text.replace('"', "\"\"").as_bytes());
            self.row.push(b'"');
        } else {
            self.row.extend_from_slice(text.as_bytes());
        }
        self.row.push(b',');
        self
    }

    /// Adds a number or a flag. Anything that a user wrote belongs in [`Self::text`].
    pub fn value(&mut self, value: impl Display) -> &mut Self {
        // Writing to memory cannot fail.
        let _ = write!(self.row, "{value},");
        self
    }

    /// Adds a whole number, several times faster than [`Self::value`] does.
    pub fn count(&mut self, count: usize) -> &mut Self {
        match u8::try_from(count) {
            Ok(digit @ 0..10) => self.row.extend_from_slice(&[b'0' + digit, b',']),
            _ => return self.value(count),
        }
        self
    }

    /// Adds a number from 0 to 1, rounded to eight decimals.
    pub fn probability(&mut self, probability: f64) -> &mut Self {
        const ONE: u32 = 100_000_000;
        let mut units = (probability * f64::from(ONE) + 0.5) as u32;
        if units == 0 || units >= ONE {
            return self.count(usize::from(units > 0));
        }
        let mut cell = *b"0.00000000";
        for digit in cell[2..].iter_mut().rev() {
            *digit += (units % 10) as u8;
            units /= 10;
        }
        let zeros = cell.iter().rev().take_while(|&&digit| digit == b'0').count();
        self.row.extend_from_slice(&cell);
        self.row.truncate(self.row.len() - zeros);
        self.row.push(b',');
        self
    }

    /// Adds a number or a flag, or an empty cell where none applies.
    pub fn optional(&mut self, value: Option<impl Display>) -> &mut Self {
        match value {
            Some(value) => self.value(value),
            None => self.text(""),
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.row.pop();
        self.row.push(b'\n');
        let written = self.out.write_all(&self.row);
        self.row.clear();
        written
    }

    /// Adds cells of text, such as a header, and ends the row.
    pub fn row<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = S>) -> io::Result<()> {
        for cell in cells {
            self.text(cell.as_ref());
        }
        self.end_row()
    }

    /// Writes `count` rows in order, composing them on all threads.
    pub fn rows(
        &mut self,
        count: usize,
        write_row: impl Fn(&mut Csv, usize) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        const ROWS: usize = 512;
        let (verbatim, for_terminal) = (self.verbatim, self.for_terminal);
        let mut parts = vec![Vec::new(); count.div_ceil(ROWS).min(32)];
        for start in (0..count).step_by(ROWS * parts.len().max(1)) {
            let composed = parts.par_iter_mut().enumerate().map(|(index, part)| {
                part.clear();
                let mut csv = Csv { for_terminal, ..Csv::new(part, verbatim) };
                let first = start + index * ROWS;
                (first..count.min(first + ROWS)).try_for_each(|row| write_row(&mut csv, row))?;
                Ok(csv.guarded)
            });
            self.guarded += composed.sum::<io::Result<usize>>()?;
            self.out.write_all(&parts.concat())?;
        }
        Ok(())
    }

    /// How many cells were given a leading `'`. See [`guard_note`].
    pub fn guarded(&self) -> usize {
        self.guarded
    }
}

/// Whether a spreadsheet would run `text`, or would once our reader had taken a `'` from it.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

/// What to tell the user about `guarded` cells, if there were any.
pub(crate) fn guard_note(guarded: usize) -> Option<String> {
    (guarded > 0).then(|| {
        format!(
            "put a ' before {} that a spreadsheet would run as a formula (--verbatim does not)",
            counted(guarded, "cell")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_are_rounded_and_lose_their_trailing_zeros() {
        let mut bytes = Vec::new();
        let mut csv = Csv::new(&mut bytes, false);
        for probability in [0.0, 1e-12, 0.000_012, 0.5, 2.0 / 3.0, 1.0 - 1e-12] {
            csv.probability(probability);
        }
        csv.count(7).count(1234).end_row().unwrap();
        assert_eq!(bytes, b"0,0,0.000012,0.5,0.66666667,1,7,1234\n");
    }

    #[test]
    fn formulas_are_guarded_and_numbers_are_not() {
        let cells = ["=1+1", "-5", "@a,b", "say \"hi\"", "", "'=x"];
        let written = |verbatim| {
            let mut bytes = Vec::new();
            Csv::new(&mut bytes, verbatim).row(cells).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        assert_eq!(written(false), "'=1+1,-5,\"'@a,b\",\"say \"\"hi\"\"\",,''=x\n");
        assert_eq!(written(true), "=1+1,-5,\"@a,b\",\"say \"\"hi\"\"\",,'=x\n");
    }
}
