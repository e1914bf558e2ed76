//! A file of points, joined to the tasks of the answers.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::AnswerOptions;
use super::known::find_id;
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::points::{AxisOptions, PointFile, PointTable};
use crate::files::table::{Column, ReadOptions, header_key};
use crate::geo::{Point, System};
use crate::progress::Progress;
use crate::records::Answers;
use crate::text::{counted, fold, listed, thousands};

/// By task, its place in the file's own coordinates.
pub(crate) fn read_places(
    path: &Path,
    options: &AnswerOptions,
    answers: &Answers,
    remarks: &mut Remarks,
    progress: &Progress,
) -> Result<(Vec<Option<Point>>, System)> {
    let file = PointFile::read(
        PointTable::open(path, &ReadOptions::default(), progress)?,
        &AxisOptions { skip_missing: true, ..AxisOptions::default() },
    )?;
    let (name, tasks) = (file.name().display(), answers.tasks());
    let (column, ids) = id_column(&file, options, answers)?;
    let (mut rows, mut strangers) = (vec![None; tasks.len()], Vec::new());
    // An id in another case names a task that no row names exactly, unless two tasks would fit.
    let exact: HashSet<_> = ids.iter().filter_map(|id| find_id(tasks, id)).collect();
    let mut by_case = HashMap::new();
    for task in (0..tasks.len()).filter(|task| !exact.contains(task)) {
        by_case.entry(fold(tasks.get(task))).and_modify(|it| *it = None).or_insert(Some(task));
    }
    for (row, id) in ids.iter().enumerate() {
        let Some(task) = find_id(tasks, id).or_else(|| *by_case.get(&fold(id))?) else {
            strangers.push(id);
            continue;
        };
        if file.points[*rows[task].get_or_insert(row)] != file.points[row] {
            let error = Error::new(format!("task `{id}` has a second, different place"));
            return Err(file.blame(row, error.with_remedy("keep one row for each task")));
        }
    }
    let unplaced: Vec<_> =
        tasks.iter().zip(&rows).filter(|task| task.1.is_none()).map(|task| task.0).collect();
    remarks.notes.extend(file.notes.iter().cloned());
    remarks.warnings.extend(file.warnings.iter().cloned());
    let placed = thousands(tasks.len() - unplaced.len());
    remarks
        .notes
        .push(format!("{name}: `{column}` places {placed} of {}", counted(tasks.len(), "task")));
    if !strangers.is_empty() {
        let (count, some) = (counted(strangers.len(), "place"), listed(&strangers));
        remarks.notes.push(format!("{name}: left out {count} that no answer is about ({some})"));
    }
    if !unplaced.is_empty() {
        let (count, some) = (counted(unplaced.len(), "task"), listed(&unplaced));
        remarks.warnings.push(format!(
            "{name}: there is no place for {count} ({some}); their answers are kept unchecked"
        ));
    }
    Ok((rows.into_iter().map(|row| Some(file.points[row?])).collect(), file.units))
}

/// The header and the cells of the column that names the tasks. One that the user or a usual name
/// points to comes first. Any other must hold half of the tasks, so that a count cannot join by chance.
fn id_column(
    file: &PointFile,
    options: &AnswerOptions,
    answers: &Answers,
) -> Result<(String, Vec<String>)> {
    let rank = |header: &str| {
        let key = header_key(header);
        let is_named = options.task_columns.iter().any(|named| header_key(named) == key);
        let is_id = key.ends_with("id") || ["name", "site", "code"].contains(&&*key);
        [is_named, Column::TASK.aliases.contains(&&*key), is_id, true].iter().position(|&is| is)
    };
    let mut headers: Vec<_> =
        file.sheet.headers().iter().map(|header| (rank(header), header)).collect();
    headers.sort_by_cached_key(|header| header.0);
    let by_case: HashMap<_, _> = answers.tasks().iter().map(fold).zip(0..).collect();
    let mut likeliest = None;
    for equals in headers.chunk_by(|a, b| a.0 == b.0) {
        let mut joins = Vec::new();
        for column in equals.iter().filter_map(|(_, header)| file.sheet.named_column(header).ok()) {
            let tasks: Vec<_> = column
                .1
                .iter()
                .map(|id| find_id(answers.tasks(), id).or_else(|| by_case.get(&fold(id)).copied()))
                .collect();
            likeliest.get_or_insert_with(|| format!("`{}` ({})", column.0, listed(&column.1)));
            joins.push((tasks.iter().flatten().collect::<HashSet<_>>().len(), tasks, column));
        }
        let fewest = match equals[0].0 {
            Some(0 | 1) => 1,
            Some(2) => answers.tasks().len().min(file.points.len()).div_ceil(2),
            _ => answers.tasks().len().div_ceil(2),
        };
        joins.sort_by_cached_key(|join| join.0);
        let Some((count, tasks, column)) = joins.pop().filter(|join| join.0 >= fewest) else {
            continue;
        };
        return match joins.iter().find(|rival| rival.0 == count && rival.1 != tasks) {
            Some((.., rival)) => Err(Error::new(format!(
                "both `{}` and `{}` could name the tasks",
                rival.0, column.0
            ))
            .with_remedy("rename the right one to `task`")
            .in_file(file.name())),
            None => Ok(column),
        };
    }
    let (theirs, ours) = (likeliest.unwrap_or_default(), listed(answers.tasks().iter()));
    Err(Error::new(format!(
        "no column holds the answers' tasks ({ours}); the likeliest is {theirs}"
    ))
    .with_remedy("give the places a column `task` with the same ids as the answers")
    .in_file(file.name()))
}
