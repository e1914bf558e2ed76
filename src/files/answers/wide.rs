//! Wide tables: a row for each task and a column for each worker.

use std::collections::{HashMap, HashSet};

use super::collector::{Collector, is_total, reason};
use super::long::named_task_column;
use super::{AnswerOptions, Layout};
use crate::error::{Error, Result};
use crate::files::table::{Column, Row, Table, header_key, is_missing_value, parse_number, shape};
use crate::text::fold;

/// A column with one of these words in its name holds something other than a worker's labels.
#[rustfmt::skip]
const NOT_RATERS: &[&str] = &[
    "count", "counts", "total", "sum", "num", "votes", "raters", "ratings", "annotators", "answers",
    "seconds", "secs", "sec", "ms", "duration", "time", "timestamp", "date", "truth", "gold",
    "majority", "consensus", "final", "mean", "average", "median", "agreement", "confidence",
    "note", "notes", "comment", "comments", "remark", "remarks", "text", "url",
];

/// Whether a table can only be wide: it names its tasks, and its other columns share their labels.
pub(super) fn is_plainly_wide(table: &Table, options: &AnswerOptions) -> bool {
    let is_long = options.worker_column.is_some()
        || options.label_column.is_some()
        || [Column::WORKER, Column::LABEL].iter().any(|role| !table.candidates(role).is_empty());
    if is_long {
        return false;
    }
    let Ok(Some(task)) = named_id_column(table, options) else { return false };
    let sample = Sample::of(table);
    let raters = sample.raters(table, Some(task));
    // Numbers under any other names could be counts or measurements.
    let is_named_as_rater = |&at: &usize| {
        let key = header_key(&table.headers()[at]);
        Column::WORKER.aliases.iter().any(|alias| key.starts_with(alias))
    };
    raters.len() >= 2
        && sample.is_all_different(task)
        && raters.iter().all(|&at| sample.shared(at, &raters) >= 0.5)
        && (raters.iter().all(is_named_as_rater) || !raters.iter().any(|&at| sample.is_numeric(at)))
}

/// What the rows and columns of a wide table are.
pub(super) struct Plan {
    pub has_header: bool,
    pub task: Option<usize>,
    pub raters: Vec<usize>,
}

/// Works out the plan, and makes the first row data if it is not a header.
pub(super) fn plan(table: &mut Table, options: &AnswerOptions) -> Result<Plan> {
    let has_header = table.has_certain_header()
        || options.header.map_or_else(|| first_row_is_header(table), Ok)?;
    if !has_header {
        table.drop_header();
    }
    let sample = Sample::of(table);
    let named: Result<Vec<_>> =
        options.raters.iter().map(|name| table.named_column(name)).collect();
    let named = named?;
    let task = named_id_column(table, options)?
        .or_else(|| (!named.contains(&0) && sample.first_column_is_ids()).then_some(0));
    let raters = if named.is_empty() { sample.raters(table, task) } else { named };
    Ok(Plan { has_header, task, raters })
}

pub(super) fn read(
    table: &mut Table,
    options: &AnswerOptions,
    into: &mut Collector,
) -> Result<Layout> {
    let Plan { has_header, task, raters } = plan(table, options)?;
    let sample = Sample::of(table);
    if options.raters.is_empty() {
        refuse_unless_raters(table, &sample, &raters)?;
    }
    if let Some(column) = task.filter(|at| {
        options.task_columns.is_empty() && table.candidates(&Column::WORKER).contains(at)
    }) {
        return Err(table.header_error(
            format!(
                "{} suggests a row for each worker, but a wide table has one for each task",
                table.column_name(column)
            ),
            "transpose it; or if the rows are tasks, name their column with --task-column",
        ));
    }
    let workers = worker_names(table, &raters)?;
    let others = (0..table.headers().len()).filter(|at| Some(*at) != task && !raters.contains(at));
    let others: Vec<_> = others.filter(|&at| !sample.columns[at].is_empty()).collect();
    if !others.is_empty() && options.raters.is_empty() {
        let names = table.list_columns(others.iter().copied());
        into.note(format!("not taken as workers: {names}; --raters names the columns that are"));
    }
    let carry = |at: usize| (at, into.carrier.column(&name_or_number(table, at), true));
    let inputs: Vec<_> = others.into_iter().map(carry).collect();
    let mut rows = 0;
    table.for_each_row(|row| {
        rows += 1;
        let name = task.map_or_else(|| rows.to_string(), |at| row.get(at).to_owned());
        if name.is_empty() || name == "-" || is_total(&name) {
            into.skip(row.line(), if name.is_empty() { reason::NO_TASK } else { reason::FOOTER });
            return into.next_row();
        }
        let task = into.task(&name);
        let mut answered = false;
        for (&at, worker) in raters.iter().zip(&workers) {
            if !into.is_no_answer(row.get(at)) {
                into.answer(row.line(), task, worker, row.get(at), None);
                answered = true;
            }
        }
        if !answered {
            into.skip(row.line(), reason::NO_LABEL);
        }
        inputs.iter().for_each(|&(at, column)| into.carrier.set(column, task, row.get(at)));
        into.check_limits().and_then(|()| into.next_row())
    })?;
    let tasks = match task {
        Some(at) => format!("task {}", table.column_name(at)),
        None => "tasks numbered from 1 by the rows that are not blank".to_owned(),
    };
    let header = if has_header { "" } else { ", no header" };
    Ok(Layout {
        kind: format!("a wide table ({}{header})", table.format()),
        sources: format!("{tasks}, workers {}", table.list_columns(raters.iter().copied())),
        used: (0..table.headers().len()).collect(),
    })
}

/// The column of task ids, if the user or the header names one.
fn named_id_column(table: &Table, options: &AnswerOptions) -> Result<Option<usize>> {
    if let Some(column) = named_task_column(table, options)? {
        return Ok(Some(column));
    }
    Ok(table.candidates(&Column::TASK).first().copied().into_iter().chain(table.find("id")).min())
}

fn first_row_is_header(table: &Table) -> Result<bool> {
    let rows = table.preview(200);
    let headers = table.headers();
    let labels: HashSet<_> = rows.iter().flat_map(|row| row.cells().skip(1)).map(fold).collect();
    // The first cell could be an id, which is as new as a name would be.
    let names: Vec<_> =
        headers.iter().skip(1).filter(|name| !name.is_empty()).map(|n| fold(n)).collect();
    let new = names.iter().filter(|name| !labels.contains(*name)).count();
    let is_distinct = names.iter().collect::<HashSet<_>>().len() == names.len();
    let has_gap = headers.iter().skip(1).any(String::is_empty);
    let first_is_label = !headers[0].is_empty() && labels.contains(&fold(&headers[0]));
    let names_tasks = !table.candidates(&Column::TASK).is_empty() || table.find("id").is_some();
    let ids: HashSet<_> = rows.iter().map(|row| row.get(0)).collect();
    let continues_ids = ids.len() == rows.len()
        && !first_is_label
        && ids.iter().all(|id| shape(id) == shape(&headers[0]));
    if continues_ids && !names_tasks && !headers[0].is_empty() && !rows.is_empty() {
        return Ok(false);
    }
    if names_tasks || is_distinct && !first_is_label && 2 * new > names.len() {
        return Ok(true);
    }
    // Workers may be numbered as labels are, but then they count upwards.
    let numbers: Option<Vec<_>> = names.iter().map(|name| parse_number(name)).collect();
    let counts_up = is_distinct && numbers.is_some_and(|numbers| numbers.is_sorted());
    if new == 0 && (!counts_up || has_gap) {
        return Ok(false);
    }
    let cause = format!("the first row could be names or labels. {}", table.first_lines());
    Err(table.header_error(cause, "say which with --header yes or --header no"))
}

fn refuse_unless_raters(table: &Table, sample: &Sample, raters: &[usize]) -> Result<()> {
    let name_them = "name the workers' columns with --raters";
    if let ([_], [_]) =
        (&table.candidates(&Column::WORKER)[..], &table.candidates(&Column::LABEL)[..])
    {
        let cause =
            format!("this table has an answer on each row, so it is not wide; {}", table.found());
        return Err(table.header_error(cause, "leave out --wide"));
    }
    if raters.is_empty() {
        return Err(
            table.header_error(format!("no column holds labels; {}", table.found()), name_them)
        );
    }
    let total = |row: &Row| -> Option<u32> {
        raters.iter().map(|&at| row.get(at).parse::<u16>().ok().map(u32::from)).sum()
    };
    let totals: HashSet<_> = sample.rows.iter().map(total).collect();
    let varies = raters.iter().any(|&at| sample.columns[at].len() > 2);
    match totals.into_iter().collect::<Vec<_>>()[..] {
        [Some(total)] if sample.rows.len() >= 4 && raters.len() >= 2 && varies => Err(Error::new(
            format!("every row adds up to {total}, so these look like counts of votes"),
        )
        .with_remedy(format!("give each worker's own labels; if these are, {name_them}"))),
        _ => Ok(()),
    }
}

fn name_or_number(table: &Table, column: usize) -> String {
    match table.headers()[column].as_str() {
        "" => format!("column{}", column + 1),
        name => name.to_owned(),
    }
}

fn worker_names(table: &Table, raters: &[usize]) -> Result<Vec<String>> {
    let names: Vec<_> = raters.iter().map(|&at| name_or_number(table, at)).collect();
    let mut seen = HashSet::new();
    match names.iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(table.header_error(
            format!("two workers' columns are called `{name}`"),
            "give each its own name, or add --header no if the first row holds labels",
        )),
        None => Ok(names),
    }
}

/// What the columns hold in the first rows.
struct Sample<'t> {
    rows: Vec<Row<'t>>,
    /// For each column, how often each value occurs.
    columns: Vec<HashMap<String, usize>>,
}

impl<'t> Sample<'t> {
    fn of(table: &'t Table) -> Self {
        let mut rows = table.preview(200);
        rows.retain(|row| !row.cells().any(is_total) || row.cells().skip(1).any(is_total));
        let mut columns = vec![HashMap::new(); table.headers().len()];
        for row in &rows {
            for (cell, values) in row.cells().zip(&mut columns).filter(|c| !is_missing_value(c.0)) {
                *values.entry(fold(cell)).or_default() += 1;
            }
        }
        Self { rows, columns }
    }

    fn is_all_different(&self, column: usize) -> bool {
        self.columns[column].values().all(|&count| count == 1)
    }

    fn is_numeric(&self, column: usize) -> bool {
        let values = &self.columns[column];
        !values.is_empty() && values.keys().all(|value| parse_number(value).is_some())
    }

    /// The share of `column`'s cells whose value also occurs in another of `among`.
    fn shared(&self, column: usize, among: &[usize]) -> f64 {
        // A few neighbours show the labels as well as thousands would.
        let others = || among.iter().filter(|&&other| other != column).take(200);
        let values = &self.columns[column];
        let is_shared = |value: &String| others().any(|&at| self.columns[at].contains_key(value));
        let shared: usize = values.iter().filter(|v| is_shared(v.0)).map(|v| v.1).sum();
        if values.is_empty() { 1.0 } else { shared as f64 / values.values().sum::<usize>() as f64 }
    }

    fn first_column_is_ids(&self) -> bool {
        let all: Vec<_> = (0..self.columns.len()).collect();
        let counts_rows = self.rows.len() >= 4 && {
            let numbers: Option<Vec<_>> =
                self.rows.iter().map(|r| parse_number(r.get(0))).collect();
            numbers.is_some_and(|numbers| numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0))
        };
        let is_mostly_different = 2 * self.columns[0].len() > self.rows.len();
        all.len() > 1 && (counts_rows || is_mostly_different && self.shared(0, &all) < 0.5)
    }

    /// The columns that hold workers' labels, going by their names and their values.
    fn raters(&self, table: &Table, task: Option<usize>) -> Vec<usize> {
        let is_named_otherwise = |at: usize| {
            let header = table.headers()[at].to_lowercase();
            let mut words = header.split(|c: char| !c.is_alphabetic());
            header == "n" && table.find("m").is_none() || words.any(|w| NOT_RATERS.contains(&w))
        };
        let columns = (0..self.columns.len()).filter(|&at| Some(at) != task);
        let candidates: Vec<_> = columns.filter(|&at| !is_named_otherwise(at)).collect();
        let filled = || candidates.iter().filter(|&&at| !self.columns[at].is_empty());
        let numeric = filled().filter(|&&at| self.is_numeric(at)).count();
        let labels_are_numbers = 2 * numeric > filled().count();
        let mut varieties: Vec<_> = filled().map(|&at| self.columns[at].len()).collect();
        varieties.sort_unstable();
        let usual_variety = varieties.get(varieties.len().saturating_sub(1) / 2).map_or(0, |v| *v);
        let is_outsider = |at: usize| {
            let is_other_kind = self.is_numeric(at) != labels_are_numbers;
            let is_varied = self.columns[at].len() > usual_variety + 1;
            self.shared(at, &candidates) < 0.5 && (is_other_kind || is_varied)
        };
        candidates.iter().copied().filter(|&at| !is_outsider(at)).collect()
    }
}
