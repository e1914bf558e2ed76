//! Why a table cannot be read as wide, or may have been misread.

use super::across::Across;
use super::sample::Sample;
use super::signs::{has_worker_beside_each, is_grid, is_survey, names_tasks};
use crate::error::Result;
use crate::files::answers::vocabulary::{self, words};
use crate::files::answers::{AnswerKind, AnswerOptions};
use crate::files::table::{Column, Table};

pub(super) fn refuse_misuse(
    table: &Table,
    sample: &Sample,
    options: &AnswerOptions,
    id: Option<usize>,
    columns: &[usize],
) -> Result<()> {
    let (across, listed) = Across::of(options);
    let (what, flag) = across.names();
    let name_them = format!("name the {what}' columns with {flag}");
    let refuse = |cause: String, remedy: &str| Err(table.header_error(cause, remedy));
    let unused = [
        ("`answers.label_column`", options.label_column.is_some()),
        ("`answers.question_column`", options.question_column.is_some()),
        ("`answers.raters`", across != Across::Workers && !options.raters.is_empty()),
        ("`answers.wide`", across == Across::Tasks && options.wide),
        ("`answers.task_column`", across == Across::Tasks && !options.task_columns.is_empty()),
        ("`answers.worker_column`", across != Across::Tasks && options.worker_column.is_some()),
    ];
    if let Some((idle, _)) = unused.iter().find(|flag| flag.1).filter(|_| across != Across::Workers)
    {
        return refuse(
            format!(
                "{idle} has no meaning where the columns are {}",
                what.trim_end_matches(" for")
            ),
            "leave it out",
        );
    }
    let is_guessed = listed.is_empty();
    if let ([_], [_], true) = (
        &table.candidates(&Column::WORKER)[..],
        &table.candidates(&Column::LABEL)[..],
        is_guessed && !is_survey(table),
    ) {
        let cause =
            format!("this table has an answer on each row, so it is not wide; {}", table.found());
        return refuse(
            cause,
            if across == Across::Tasks {
                "leave out `answers.by_worker`"
            } else {
                "leave out `answers.wide`"
            },
        );
    } else if columns.is_empty() {
        return refuse(format!("no column holds labels; {}", table.found()), &name_them);
    } else if across != Across::Workers {
        return Ok(());
    }
    let names_workers = id.is_some_and(|at| table.candidates(&Column::WORKER).contains(&at));
    if options.task_columns.is_empty() && (names_workers || is_guessed && is_survey(table)) {
        let cause =
            "it seems to have a row for each worker, but a wide table has one for each task";
        return refuse(
            cause.to_owned(),
            "give `answers.by_worker`; or if the rows are tasks, name their column with `answers.task_column`",
        );
    }
    match sample.constant_total(columns).filter(|_| is_guessed) {
        Some(total) => refuse(
            format!("every row adds up to {total}, so these look like counts of votes"),
            &format!("list them with `answers.counts`; or if they are labels, {name_them}"),
        ),
        None if is_guessed && has_worker_beside_each(table, sample) => refuse(
            "its columns seem to come in pairs of a worker and a label".to_owned(),
            "match them up, as in `answers.worker_column` 'worker*' `answers.label_column` 'label*'",
        ),
        None if is_guessed && is_grid(table, columns) => refuse(
            "its columns seem to be several workers' answers to several questions".to_owned(),
            &format!(
                "say which part of a name is which, as in `answers.label_column` '{{worker}}_{{question}}', or {name_them}"
            ),
        ),
        None => Ok(()),
    }
}

/// What is unsure in taking `columns` for the answers, and not the `others`, when nobody listed them.
pub(super) fn doubts(
    table: &Table,
    sample: &Sample,
    options: &AnswerOptions,
    columns: &[usize],
    others: &[usize],
) -> Vec<String> {
    let (across, mut doubts) = (Across::of(options).0, Vec::new());
    let name = |at: usize| words(&table.headers()[at]);
    let is_guess = !options.asks_for_wide()
        && !columns.iter().any(|&at| vocabulary::has(&name(at), Column::WORKER.aliases));
    if is_guess && columns.len() > sample.rows.len().max(8) && sample.rows.len() < 200 {
        doubts.push(
            "it has more columns than rows; if the rows are the workers, give `answers.by_worker`"
                .into(),
        );
    } else if is_guess && columns.iter().all(|&at| sample.is_numeric(at)) {
        doubts.push("its columns of numbers are taken as workers, since they agree as workers do; `answers.wide` confirms that".into());
    } else if sample.has_second_group(table, columns) {
        let flag = across.names().1;
        doubts.push(format!("some of the other columns seem to answer another question; {flag} chooses which are read"));
    }
    if options.kind != Some(AnswerKind::Number) && sample.has_two_scales(columns) {
        let flag = across.names().1;
        doubts.push(format!("its columns fall into groups that share no label, as different questions do; {flag} chooses which are read"));
    }
    let mut passed_over = sample.numbers_among(others, columns);
    passed_over.retain(|&at| !is_survey(table) && !vocabulary::is_fact(&name(at)));
    if !passed_over.is_empty() {
        let (names, (what, flag)) = (table.list_columns(passed_over), across.names());
        doubts.push(format!("left out {names}, whose numbers are unlike those on either side; if they are {what} too, list them all with {flag}"));
    }
    if across != Across::Workers {
        return doubts;
    } else if names_tasks(table, columns) {
        doubts.push(
            "its columns are named as tasks are; if the rows are the workers, give `answers.by_worker`"
                .into(),
        );
    }
    doubts.extend(sample.majority_among(columns).map(|at| {
        let name = table.column_name(at);
        format!("{name} always sides with most of the others, so it may sum them up; if so, list the workers with `answers.raters`")
    }));
    let is_spammer = |at: &usize| {
        sample.columns[*at].len() == 1
            && *at > columns[0]
            && sample.is_numeric(*at) == sample.is_numeric(columns[0])
            && !vocabulary::is_fact(&name(*at))
    };
    doubts.extend(others.iter().copied().find(is_spammer).map(|at| {
        let name = table.column_name(at);
        format!("{name} is left out, as it only holds one value that no worker gives; if it is a worker too, list the workers with `answers.raters`")
    }));
    doubts
}
