//! One sheet of an `.xlsx` workbook as a table.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::converted::Converted;
use super::dialect::{known_headers, sample};
use super::records::{COLUMNS, ROW_BYTES, Records};
use crate::error::{Error, Result};
use crate::files::source::check_unpacked;
use crate::limits::Limit;
use crate::progress::Progress;

const WORKBOOK_BYTES: Limit = Limit { things: "unpacked bytes of workbook", most: 1 << 29 };

/// The rows of the sheet that is `named`, else of the first with a usual header, else of the
/// first that holds anything.
pub(super) fn convert(
    bytes: &[u8],
    named: Option<&str>,
    notes: &mut Vec<String>,
    progress: &Progress,
) -> Result<Converted> {
    progress.begin("reading the workbook", 0)?;
    check_size(bytes, progress)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet
            && (named.is_some() || sheet.visible == SheetVisible::Visible)
    });
    let sheets: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    let listed = format!("`{}`", sheets.join("`, `"));
    if let Some(name) = named {
        let sheet = sheets.iter().find(|sheet| sheet.to_lowercase() == name.to_lowercase());
        let sheet = sheet.ok_or_else(|| {
            Error::new(format!("no sheet is called `{name}`; found {listed}"))
                .with_remedy("give one of those to --sheet")
        })?;
        return read_sheet(&mut workbook, sheet, progress);
    }
    let mut chosen: Option<(&String, Converted)> = None;
    for sheet in &sheets {
        let rows = read_sheet(&mut workbook, sheet, progress)?;
        let top = sample(Records::new(&rows.text, b',', 0, 1));
        let has_usual_header = top.iter().take(30).any(|sampled| known_headers(&sampled.row) >= 2);
        if has_usual_header || chosen.is_none() && !top.is_empty() {
            chosen = Some((sheet, rows));
        }
        if has_usual_header {
            break;
        }
    }
    let Some((sheet, rows)) = chosen else { return Ok(Converted::default()) };
    if sheets.len() > 1 {
        notes.push(format!("read only the sheet `{sheet}` of {listed}; --sheet names another"));
    }
    Ok(rows)
}

/// Unpacks every part to nowhere, since the sizes that an archive declares may be false.
fn check_size(bytes: &[u8], progress: &Progress) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(unreadable)?;
        loop {
            let step = io::copy(&mut part.by_ref().take(1 << 20), &mut io::sink());
            match step.map_err(unreadable)? {
                0 => break,
                count => unpacked += count as usize,
            }
            check_unpacked(bytes.len(), unpacked)?;
            WORKBOOK_BYTES.check(unpacked, "save the sheet as CSV")?;
            progress.check()?;
        }
    }
    Ok(())
}

/// Goes cell by cell, because a dense grid out to one stray cell could fill the memory.
fn read_sheet(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    progress: &Progress,
) -> Result<Converted> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut rows = Converted::default();
    let (mut cells, mut line, mut row_bytes) = (Vec::new(), 0, 0);
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        let text = cell_text(cell.get_value());
        if text.is_empty() {
            continue;
        }
        let (row, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        if row != line && !cells.is_empty() {
            rows.push_row(line, &cells)?;
            cells.clear();
            row_bytes = 0;
            progress.check()?;
        }
        line = row;
        // Cells may all point to one long text, which the workbook holds only once.
        row_bytes += text.len();
        ROW_BYTES.check(row_bytes, "shorten its cells").map_err(|error| error.at_line(line))?;
        COLUMNS.check(column + 1, "remove the cells far to the right of the table")?;
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }
    if !cells.is_empty() {
        rows.push_row(line, &cells)?;
    }
    Ok(rows)
}

fn cell_text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(time) if time.is_duration() => (time.as_f64() * 86_400.0).to_string(),
        DataRef::DateTime(time) if !(0.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(format!("it is a zip archive, but not a readable .xlsx workbook ({error})"))
        .with_remedy("unpack it, or save the sheet as CSV or .xlsx")
}
