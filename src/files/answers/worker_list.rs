//! Lists of workers to leave out.

use std::io;
use std::path::Path;

use super::AnswerOptions;
use super::known::find_id;
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::output::Csv;
use crate::files::spammer_marks::{SPAMMER, parse_mark};
use crate::files::table::{Column, Row, Table};
use crate::progress::Progress;
use crate::records::Names;
use crate::text::{counted, listed};

/// The numbers of the `workers` that the file at `path` lists.
///
/// It may be bare ids, a table with a worker column, a worker report (those to block), or the
/// output of `detect` (those flagged).
pub(crate) fn read_worker_list(
    path: &Path,
    options: &AnswerOptions,
    workers: &Names,
    remarks: &mut Remarks,
) -> Result<Vec<u32>> {
    let mut table =
        Table::open_companion(path, options.table.encoding.as_deref(), &Progress::default())?;
    let role = Column { key: "", ..Column::WORKER };
    let named = options.worker_column.as_deref().and_then(|name| table.find(name));
    let others = || ["ASSIGNMENT:worker_id", "id"].iter().find_map(|name| table.find(name));
    let column = named.or(table.optional_column(&role, None)?).or_else(others);
    let is_id = |cell: &String| find_id(workers, cell).is_some();
    let is_one_line = table.preview(1).is_empty() && table.headers().iter().any(is_id);
    let is_bare = column.is_none() && (table.headers().len() == 1 || is_one_line);
    if is_bare {
        table.drop_header();
    } else if column.is_none() {
        return Err(table.missing(&role));
    }
    let marks = SPAMMER.aliases.iter().find_map(|name| table.find(name));
    if let (None, Some(column)) = (marks, column) {
        refuse_other_marks(&table, column)?;
    }
    let is_meant = |row: &Row| {
        marks.map_or(Ok(true), |at| parse_mark(row.get(at)).map(|mark| mark == Some(true)))
    };
    let (mut found, mut unknown) = (Vec::new(), Vec::new());
    table.for_each_row(|row| {
        let meant = is_meant(row)?;
        let cells = row.cells().enumerate().filter(|(at, _)| is_bare || Some(*at) == column);
        for (_, name) in cells.filter(|(_, name)| meant && !name.is_empty()) {
            match find_id(workers, name) {
                Some(worker) => found.push(worker as u32),
                None => unknown.push(name.to_owned()),
            }
        }
        Ok(())
    })?;
    found.sort_unstable();
    found.dedup();
    if found.len() == workers.len() {
        let error = Error::new("it lists every worker, so no answer would be left");
        return Err(error.with_remedy("list only the workers to leave out").in_file(table.name()));
    }
    let file = table.name().display();
    remarks.notes.extend(table.notes());
    if let Some(marks) = marks {
        remarks.notes.push(format!(
            "{file}: only the workers whom {} marks as spammers are excluded",
            table.column_name(marks)
        ));
    }
    if !unknown.is_empty() {
        let (count, names) =
            (counted(unknown.len(), "worker"), listed(unknown.iter().map(String::as_str)));
        remarks.warnings.push(format!("{file}: it lists {count} with no answers here: {names}"));
    }
    Ok(found)
}

/// A column that sorts the workers into two kinds shows that not all of them are meant.
fn refuse_other_marks(table: &Table, workers: usize) -> Result<()> {
    let rows = table.preview(200);
    let has_both_marks = |&column: &usize| {
        let marks: Result<Vec<_>> = rows.iter().map(|row| parse_mark(row.get(column))).collect();
        marks.is_ok_and(|marks| marks.contains(&Some(true)) && marks.contains(&Some(false)))
    };
    match (0..table.headers().len()).filter(|&column| column != workers).find(has_both_marks) {
        Some(column) => Err(table.header_error(
            format!(
                "{} sorts the workers in two, and it is unclear which to exclude",
                table.column_name(column)
            ),
            "list only those to exclude, or call the column `spammer` and write 1 for them",
        )),
        None => Ok(()),
    }
}

/// Writes workers, each with the reason for listing them, as [`read_worker_list`] reads them.
pub(crate) fn write_worker_list<'a>(
    csv: &mut Csv,
    workers: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> io::Result<()> {
    csv.row(["worker", "reason"])?;
    workers.into_iter().try_for_each(|(worker, reason)| csv.row([worker, reason]))
}
