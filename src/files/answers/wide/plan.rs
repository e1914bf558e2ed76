//! Works out the header, the ids and the columns of answers of a wide table.

use std::collections::HashSet;

use super::across::Across;
use super::sample::Sample;
use super::signs::{has_worker_beside_each, is_grid, is_survey, names_tasks};
use crate::error::Result;
use crate::files::answers::AnswerOptions;
use crate::files::answers::long::named_task_column;
use crate::files::answers::sources::{self, Input, Source};
use crate::files::answers::vocabulary::{self, words};
use crate::files::table::{Column, KEY, Table, header_key, parse_number, shape};
use crate::text::fold;

/// Whether a table can only be wide: it names its tasks, and its other columns share their labels.
pub(in crate::files::answers) fn is_plainly_wide(table: &Table, options: &AnswerOptions) -> bool {
    let is_long = options.worker_column.is_some()
        || options.label_column.is_some()
        || [Column::WORKER, Column::LABEL].iter().any(|role| !table.candidates(role).is_empty());
    if is_long {
        return false;
    }
    let Ok(Some(task)) = named_id_column(table, options) else { return false };
    let sample = Sample::of(table);
    let raters = sample.answer_columns(table, &[task], Across::Workers, None);
    let is_named_as_rater = |&at: &usize| {
        let key = header_key(&table.headers()[at]);
        Column::WORKER.aliases.iter().any(|alias| key.starts_with(alias))
    };
    // Numbers under any other names could be counts or measurements, unless they agree as labels do.
    let are_labels = !raters.iter().any(|&at| sample.is_numeric(at)) || sample.agree(&raters);
    raters.len() >= 2
        && sample.is_all_different(task)
        && raters.iter().all(|&at| sample.shared(at, &raters) >= 0.5)
        && (raters.iter().all(is_named_as_rater) || are_labels)
        && !is_survey(table)
        && !names_tasks(table, &raters)
        && !is_grid(table, &raters)
        && !sample.has_second_group(table, &raters)
        && !sample.has_lists_of_votes(&raters)
        && !has_worker_beside_each(table, &sample)
}

/// What the rows and columns of a wide table are.
pub(in crate::files::answers) struct Plan {
    pub has_header: bool,
    /// The column that names each row's task or worker.
    pub id: Option<usize>,
    /// The columns of answers.
    pub columns: Vec<usize>,
}

/// Works out the plan, and makes the first row data if it is not a header.
pub(in crate::files::answers) fn plan(table: &mut Table, options: &AnswerOptions) -> Result<Plan> {
    let (across, listed) = Across::of(options);
    let is_named = !table.looks_headerless()
        && (across != Across::Workers
            || !listed.is_empty() && listed.iter().all(|name| parse_number(name).is_none()));
    let has_header = table.has_certain_header()
        || options
            .header
            .map_or_else(|| if is_named { Ok(true) } else { first_row_is_header(table) }, Ok)?;
    if !has_header {
        table.drop_header();
    }
    let sample = Sample::of(table);
    let listed = sources::columns(table, listed)?;
    let input = Input { table: table.clone(), file: String::new() };
    let named: Vec<_> =
        named_ids(&input, options)?.iter().flatten().filter_map(Source::column).collect();
    let usual = || {
        if across == Across::Tasks {
            Ok(worker_id_column(table, &sample))
        } else {
            named_id_column(table, options)
        }
    };
    let id = if named.is_empty() {
        usual().unwrap_or(None).filter(|at| !listed.contains(at))
    } else {
        named.first().copied()
    };
    let id = id.or_else(|| (!listed.contains(&0) && sample.first_column_is_ids()).then_some(0));
    let taken: Vec<_> = named.into_iter().chain(id).collect();
    let columns = if listed.is_empty() {
        sample.answer_columns(table, &taken, across, options.kind)
    } else {
        listed
    };
    Ok(Plan { has_header, id, columns })
}

/// Whether the columns that are taken `as_classes` hold numbers of no short scale, and more of them
/// are taken `as_numbers`. Estimates of different things need have no value in common.
pub(in crate::files::answers) fn are_estimates(
    table: &Table,
    as_classes: &AnswerOptions,
    as_numbers: &AnswerOptions,
) -> bool {
    const LONGEST_SCALE: usize = 11;
    let columns =
        |options| plan(&mut table.clone(), options).map_or(Vec::new(), |plan| plan.columns);
    let (sample, taken) = (Sample::of(table), columns(as_classes));
    let values =
        taken.iter().filter_map(|&at| sample.columns.get(at)).flat_map(|values| values.keys());
    let values: HashSet<_> = values.collect();
    let measured = columns(as_numbers);
    let is_beyond = |value: &String| parse_number(value).is_some_and(|n| n > LONGEST_SCALE as f64);
    let is_long =
        |at: &&usize| sample.columns.get(**at).is_some_and(|own| own.keys().any(is_beyond));
    values.len() > LONGEST_SCALE
        && 4 * measured.iter().filter(is_long).count() > measured.len()
        && values.iter().all(|value| parse_number(value).is_some())
        && measured.len() > taken.len()
}

/// What the user says names each row.
pub(super) fn named_ids(input: &Input, options: &AnswerOptions) -> Result<Option<Vec<Source>>> {
    match Across::of(options).0 {
        Across::Tasks => Source::first_of(input, options.worker_column.as_slice()),
        _ => Source::first_of(input, &options.task_columns),
    }
}

/// The column of task ids, if the user or the header names one.
fn named_id_column(table: &Table, options: &AnswerOptions) -> Result<Option<usize>> {
    if let Some(column) = named_task_column(table, options)? {
        return Ok(Some(column));
    }
    Ok(table.candidates(&Column::TASK).first().copied().into_iter().chain(table.find("id")).min())
}

/// The column that names every row's worker: one that is called so, or else the survey tool's own.
fn worker_id_column(table: &Table, sample: &Sample) -> Option<usize> {
    let is_filled = |at: usize| {
        10 * sample.columns[at].len() >= 8 * sample.rows.len()
            && sample.rows.iter().all(|row| !row.get(at).is_empty())
    };
    let is_called_so = |at: &usize| {
        let name = words(&table.headers()[*at]);
        name.len() <= 4 && vocabulary::is_worker(&name) && !name.contains(&"recipient".to_owned())
    };
    let own = ["ResponseId", "Respondent ID", "id", "subject", "subject_id", "name", KEY]
        .into_iter()
        .filter_map(|name| table.find(name));
    (0..sample.columns.len())
        .filter(is_called_so)
        .find(|&at| is_filled(at))
        .or_else(|| own.into_iter().next())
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
    Err(table.header_error(cause, "say which with `answers.header` yes or `answers.header` no"))
}
