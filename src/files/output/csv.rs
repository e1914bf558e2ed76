//! CSV in which users' text stays text.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};

use rayon::prelude::*;

use crate::text::{counted, printable};

/// Writes a table cell by cell: `csv.text(id).value(count).end_row()?`.
pub(crate) struct Csv<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    record: csv::ByteRecord,
    /// Where a cell is formatted.
    cell: String,
    verbatim: bool,
    for_terminal: bool,
    guarded: usize,
}

impl<'a> Csv<'a> {
    /// Writes the rows that `fill` composes. `verbatim` turns off the guard against formulas.
    pub fn write(
        out: &'a mut dyn Write,
        verbatim: bool,
        fill: impl FnOnce(&mut Csv) -> io::Result<()>,
    ) -> io::Result<()> {
        Self::new(out, verbatim).finish(fill).map(drop)
    }

    /// As [`Self::write`] for standard output, where control characters are replaced if it is a
    /// terminal. Returns how many cells were guarded.
    pub fn print(
        out: &'a mut dyn Write,
        verbatim: bool,
        fill: impl FnOnce(&mut Csv) -> io::Result<()>,
    ) -> io::Result<usize> {
        Self { for_terminal: io::stdout().is_terminal(), ..Self::new(out, verbatim) }.finish(fill)
    }

    pub(super) fn new(out: &'a mut dyn Write, verbatim: bool) -> Self {
        Self {
            writer: writer_to(out),
            record: csv::ByteRecord::new(),
            cell: String::new(),
            verbatim,
            for_terminal: false,
            guarded: 0,
        }
    }

    /// Adds a cell of text, guarded if need be.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let guard = !self.verbatim && looks_like_formula(text);
        let text = if self.for_terminal { printable(text) } else { text.into() };
        if guard {
            self.guarded += 1;
            return self.value(format_args!("'{text}"));
        }
        self.record.push_field(text.as_bytes());
        self
    }

    /// Adds a number or a flag. Anything that a user wrote belongs in [`Self::text`].
    pub fn value(&mut self, value: impl Display) -> &mut Self {
        self.cell.clear();
        // Writing to memory cannot fail.
        let _ = write!(self.cell, "{value}");
        self.record.push_field(self.cell.as_bytes());
        self
    }

    /// Adds a number from 0 to 1, rounded to eight decimals. Formatting it as a float would take
    /// most of the time that a large table takes.
    pub fn probability(&mut self, probability: f64) -> &mut Self {
        const ONE: u32 = 100_000_000;
        let (mut units, mut cell) =
            (((probability * f64::from(ONE) + 0.5) as u32).min(ONE), *b"0.00000000");
        for place in (2..cell.len()).rev().chain([0]) {
            cell[place] += (units % 10) as u8;
            units /= 10;
        }
        let last = cell.iter().rposition(|digit| !b"0.".contains(digit));
        self.record.push_field(&cell[..=last.unwrap_or(0)]);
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
        let written = self.writer.write_byte_record(&self.record);
        self.record.clear();
        // The kind of failure tells a closed pipe from a full disk.
        written.map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    /// Adds cells of text, such as a header, and ends the row.
    pub fn row<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = S>) -> io::Result<()> {
        for cell in cells {
            self.text(cell.as_ref());
        }
        self.end_row()
    }

    /// Writes `count` rows in order, which `write_row` composes on every core.
    pub fn rows(
        &mut self,
        count: usize,
        write_row: &(dyn Fn(&mut Csv, usize) -> io::Result<()> + Sync),
    ) -> io::Result<()> {
        const IN_PART: usize = 1_024;
        const AT_ONCE: usize = 16 * IN_PART;
        let (verbatim, for_terminal) = (self.verbatim, self.for_terminal);
        let compose = |first: usize| {
            let (mut part, mut rows) = (Vec::new(), first..count.min(first + IN_PART));
            let csv = Csv { for_terminal, ..Csv::new(&mut part, verbatim) };
            let guarded = csv.finish(|csv| rows.try_for_each(|row| write_row(csv, row)))?;
            Ok((part, guarded))
        };
        let idle = writer_to(Box::leak(Box::new(io::sink())));
        let out =
            std::mem::replace(&mut self.writer, idle).into_inner().map_err(|it| it.into_error())?;
        for start in (0..count).step_by(AT_ONCE) {
            let firsts = (start..count.min(start + AT_ONCE)).into_par_iter().step_by(IN_PART);
            for (part, guarded) in firsts.map(compose).collect::<io::Result<Vec<_>>>()? {
                out.write_all(&part)?;
                self.guarded += guarded;
            }
        }
        self.writer = writer_to(out);
        Ok(())
    }

    /// Returns how many cells were guarded. Rows are buffered, and only this reports a failure to write the last of them.
    pub(super) fn finish(
        mut self,
        fill: impl FnOnce(&mut Csv) -> io::Result<()>,
    ) -> io::Result<usize> {
        fill(&mut self)?;
        self.writer.flush().map(|()| self.guarded)
    }
}

fn writer_to(out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    // A cell that holds the mark of a comment is quoted, and some spreadsheets split on `;`.
    csv::WriterBuilder::new().flexible(true).comment(Some(b';')).from_writer(out)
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
            "put a ' before {} that a spreadsheet would run as a formula",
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
        let cells = [0.0, 1e-12, 0.000_012, 0.5, 2.0 / 3.0, 1.0 - 1e-12];
        Csv::write(&mut bytes, false, |csv| {
            cells.into_iter().fold(csv, Csv::probability).value(7).value(1234).end_row()
        })
        .unwrap();
        assert_eq!(bytes, b"0,0,0.000012,0.5,0.66666667,1,7,1234\n");
    }

    #[test]
    fn formulas_are_guarded_and_numbers_are_not() {
        let cells = ["=1+1", "-5", "@a,b", "say \"hi\"", "", "'=x", "a;b"];
        let written = |verbatim| {
            let mut bytes = Vec::new();
            Csv::write(&mut bytes, verbatim, |csv| csv.row(cells)).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        assert_eq!(written(false), "'=1+1,-5,\"'@a,b\",\"say \"\"hi\"\"\",,''=x,\"a;b\"\n");
        assert_eq!(written(true), "=1+1,-5,\"@a,b\",\"say \"\"hi\"\"\",,'=x,\"a;b\"\n");
    }
}
