//! Which workers are known to be spammers.

use super::{preferred_column, worker_column};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::table::{Column, Table, is_missing_value, parse_number};
use crate::records::Names;
use crate::text::{counted, shortened};

const SPAMMER: Column = Column {
    role: "spammer",
    flag: "--label-column",
    aliases: &[
        "spammer",
        "isspammer",
        "spam",
        "isspam",
        "label",
        "verdict",
        "blocked",
        "class",
        "truth",
    ],
};

/// For each of `workers`, whether they are a spammer, where the table says.
///
/// A table with no such column lists the spammers, and everyone else is taken to be honest.
pub(crate) fn read_spammer_labels(
    mut table: Table,
    named_worker: Option<&str>,
    named_label: Option<&str>,
    workers: &Names,
    remarks: &mut Remarks,
) -> Result<Vec<Option<bool>>> {
    let is_bare = matches!(table.headers(), [only] if workers.find(only).is_some());
    if is_bare {
        table.drop_header();
    }
    // The flag that names the activity's worker column need not apply to this file.
    let named_worker = named_worker.filter(|name| table.find(name).is_some());
    let worker = if table.headers().len() == 1 { 0 } else { worker_column(&table, named_worker)? };
    let label = preferred_column(&table, named_label, SPAMMER.aliases)?;
    if label.is_none() && table.headers().len() > 1 + usize::from(table.find("reason").is_some()) {
        return Err(table.missing(&SPAMMER));
    }

    let (mut labels, mut unknown) = (vec![None; workers.len()], Vec::new());
    table.for_each_row(|row| {
        let name = row.get(worker);
        let Some(spammer) = label.map_or(Ok(Some(true)), |column| parse_label(row.get(column)))?
        else {
            return Ok(());
        };
        match workers.find(name) {
            Some(worker) if labels[worker].replace(spammer) == Some(!spammer) => {
                let cause = format!(
                    "`{}` is labelled both as a spammer and as honest",
                    shortened(name, 40)
                );
                return Err(Error::new(cause).with_remedy("keep one row for each worker"));
            }
            Some(_) => {}
            None => unknown.push(format!("`{}` on line {}", shortened(name, 40), row.line())),
        }
        Ok(())
    })?;

    let file = table.name().display();
    remarks.notes.extend(table.notes());
    if let Some(first) = unknown.first() {
        let problem = format!(
            "{} with no activity, such as {first}",
            counted(unknown.len(), "labelled worker")
        );
        if labels.iter().all(Option::is_none) {
            let remedy = "use the same worker ids in both files";
            return Err(Error::new(format!("it has only {problem}"))
                .with_remedy(remedy)
                .in_file(table.name()));
        }
        remarks.warnings.push(format!("{file}: skipped {problem}"));
    }
    if label.is_none() {
        remarks.notes.push(format!(
            "{file}: read as a list of spammers, so every other worker counts as honest"
        ));
        labels.iter_mut().for_each(|label| *label = label.or(Some(false)));
    }
    Ok(labels)
}

/// The verdicts of a worker report serve as labels too.
fn parse_label(cell: &str) -> Result<Option<bool>> {
    match cell.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "spammer" | "spam" | "block" | "blocked" => Ok(Some(true)),
        "false" | "f" | "no" | "n" | "honest" | "ham" | "ok" | "keep" => Ok(Some(false)),
        _ if parse_number(cell) == Some(1.0) => Ok(Some(true)),
        _ if parse_number(cell) == Some(0.0) => Ok(Some(false)),
        "review" | "not enough evidence" | "unknown" | "?" => Ok(None),
        _ if is_missing_value(cell) => Ok(None),
        _ => Err(Error::new(format!(
            "`{}` does not say whether this worker is a spammer",
            shortened(cell, 40)
        ))
        .with_remedy("write 1 for a spammer and 0 for an honest worker, or leave it empty")),
    }
}
