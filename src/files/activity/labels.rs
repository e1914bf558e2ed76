//! Which workers are known to be spammers.

use super::{preferred_column, worker_column};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::spammer_marks::{SPAMMER, parse_mark};
use crate::files::table::Table;
use crate::records::Names;
use crate::text::{counted, shortened};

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
        let Some(spammer) = label.map_or(Ok(Some(true)), |column| parse_mark(row.get(column)))?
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
