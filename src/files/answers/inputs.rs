//! The open tables of a run, and their reading under one set of options.

use std::path::{Path, PathBuf};

use super::collector::Collector;
use super::options::ALL;
use super::sources::Input;
use super::{AnswerFiles, AnswerKind, AnswerOptions, exports, long, wide};
use crate::error::{Error, Result};
use crate::files::table::Table;
use crate::limits::Limit;
use crate::progress::Progress;
use crate::text::listed;

const QUESTIONS: Limit = Limit { things: "questions in one run", most: 200 };

pub(super) fn open(
    paths: &[PathBuf],
    options: &AnswerOptions,
    progress: &Progress,
) -> Result<Vec<Input>> {
    let real: Vec<_> =
        paths.iter().map(|path| path.canonicalize().unwrap_or(path.clone())).collect();
    let mut inputs = Vec::new();
    for (index, (path, file)) in paths.iter().zip(short_names(paths)).enumerate() {
        if real[..index].contains(&real[index]) {
            let error = Error::new("it is given twice, which would count each answer twice");
            return Err(error.with_remedy("name each file once").in_file(path));
        }
        let mut tables = match options.asks_for_every_sheet() {
            true => Table::open_sheets(path, &options.table, progress)?,
            false => vec![Table::open(path, &options.table, progress)?],
        };
        // A sheet may really be called so.
        let is_named =
            |table: &Table| table.sheets().is_some_and(|own| own.0.eq_ignore_ascii_case(ALL));
        if options.table.sheet.is_some() && tables.iter().any(is_named) {
            tables.retain(is_named);
        }
        inputs.extend(tables.into_iter().map(|table| Input { table, file: file.clone() }));
    }
    Ok(inputs)
}

/// The files' names without their endings, or their whole paths if that tells them apart.
fn short_names(paths: &[PathBuf]) -> Vec<String> {
    let stem = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Path::new(name.trim_end_matches(".gz")).with_extension("").display().to_string()
    };
    let stems: Vec<_> = paths.iter().map(stem).collect();
    match stems.iter().enumerate().any(|(at, stem)| stems[..at].contains(stem)) {
        true => paths.iter().map(|path| path.display().to_string()).collect(),
        false => stems,
    }
}

/// The answers to each question that `options` ask for.
pub(super) fn read(
    inputs: Vec<Input>,
    options: &AnswerOptions,
    progress: &Progress,
) -> Result<Vec<AnswerFiles>> {
    if options.question.as_deref() != Some(ALL) {
        return read_question(inputs, options, progress).map(|read| vec![read]);
    }
    let any = AnswerOptions { question: None, ..options.clone() };
    let asked = inputs
        .iter()
        .map(|input| questions(input, options, progress))
        .collect::<Result<Vec<_>>>()?;
    let mut names = Vec::new();
    for name in asked.iter().flatten() {
        if !names.contains(name) {
            names.push(name.clone());
        }
        QUESTIONS
            .check(names.len(), "choose one with `answers.question`")
            .map_err(|e| e.in_file(inputs[0].table.name()))?;
    }
    if names.is_empty() {
        return read(inputs, &any, progress);
    } else if names.iter().any(|name| name == ALL) {
        names.retain(|name| name == ALL);
    }
    let (mut all, mut left_out) = (Vec::new(), Vec::new());
    for name in names {
        let with_it = inputs.iter().zip(&asked).filter(|pair| pair.1.contains(&name));
        let with_it: Vec<_> = with_it.map(|pair| pair.0.clone()).collect();
        let options = AnswerOptions { question: Some(name.clone()), ..options.clone() };
        let as_classes = AnswerOptions { kind: None, classes: Vec::new(), ..options.clone() };
        // A form may have a rating beside a choice, and a box for comments.
        let read = read_question(with_it.clone(), &options, progress).or_else(|error| {
            let is_on_scale =
                matches!(options.kind, Some(AnswerKind::Ordered | AnswerKind::Number));
            if error.is_past_mending() || !is_on_scale && options.classes.is_empty() {
                return Err(error);
            }
            let mut read = read_question(with_it, &as_classes, progress)?;
            read.remarks
                .warnings
                .push(format!("it is read as plain classes, since {}", error.cause()));
            Ok(read)
        });
        progress.check()?;
        match read {
            Ok(read) => all.push(AnswerFiles { question: name, ..read }),
            Err(error) if error.is_past_mending() => return Err(error),
            Err(error) => left_out.push((name, error)),
        }
    }
    let Some(first) = all.first_mut() else { return Err(left_out.remove(0).1) };
    let warning = |(name, error): (String, Error)| {
        format!("left out the question {}: {}", listed([name]), error.cause())
    };
    first.left_out = left_out.into_iter().map(warning).collect();
    Ok(all)
}

/// The names of the questions in a table that can have several.
pub(super) fn questions(
    input: &Input,
    options: &AnswerOptions,
    progress: &Progress,
) -> Result<Vec<String>> {
    let list = || match options.asks_for_wide() {
        true => Ok(Vec::new()),
        false => exports::recognise(input, options)?.map_or(Ok(Vec::new()), |export| {
            exports::list_questions(&input.table, &export, progress)
        }),
    };
    Ok(list()
        .map_err(|error| error.in_file(input.table.name()))?
        .into_iter()
        .map(|question| question.0)
        .collect())
}

/// Each table is dropped once it is read, since sorting the answers takes as much memory again.
pub(super) fn read_question(
    inputs: Vec<Input>,
    options: &AnswerOptions,
    progress: &Progress,
) -> Result<AnswerFiles> {
    let (mut collector, mut passed_over) = (Collector::new(options, progress), None);
    for mut input in inputs {
        let before = collector.len();
        let Err(error) = read_table(&mut input, options, &mut collector) else { continue };
        // Beside the sheets of answers there may be one of instructions or totals.
        let sheet = input.table.sheets().filter(|_| options.asks_for_every_sheet());
        let Some((sheet, _)) = sheet else { return Err(error) };
        let error = error.during(&format!("in the sheet {}", listed([sheet])));
        if collector.len() > before || error.is_past_mending() {
            return Err(error);
        }
        collector.warn(format!("left out: {}", error.cause()));
        passed_over.get_or_insert(error);
    }
    match passed_over.filter(|_| collector.len() == 0) {
        Some(error) => Err(error),
        None => collector.finish(),
    }
}

fn read_table(input: &mut Input, options: &AnswerOptions, collector: &mut Collector) -> Result<()> {
    let mut read = || {
        collector.begin_file(&input.table)?;
        if let Some(wanted) = &options.visits {
            collector.visits.begin_file(&input.table, wanted, &mut collector.remarks)?;
        }
        let layout = if options.asks_for_wide() {
            wide::read(input, options, collector)
        } else if let Some(export) = exports::recognise(input, options)? {
            exports::read(&input.table, &export, options, collector)
        } else if wide::is_plainly_wide(&input.table, options) {
            wide::read(input, options, collector)
        } else {
            long::read(&input.table, options, collector)
        };
        collector.end_file(&input.table, &layout?)
    };
    read().map_err(|error| error.in_file(input.table.name()))
}
