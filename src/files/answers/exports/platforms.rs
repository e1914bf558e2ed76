//! Recognises each platform by its headers, and describes its layout.

use std::collections::HashMap;

use super::nested::ZooniverseColumns;
use super::{Answered, Export, QuestionColumns, REJECTED, TAINTED, workflows};
use crate::error::Result;
use crate::files::answers::AnswerOptions;
use crate::files::answers::long::{self, Timing};
use crate::files::table::{Column, Table, header_key};

/// The layout of `table`, if it is a platform's export or holds several questions.
pub(in crate::files::answers) fn recognise(
    table: &Table,
    options: &AnswerOptions,
) -> Result<Option<Export>> {
    let found = mechanical_turk(table)
        .or_else(|| toloka(table))
        .or_else(|| with_nested_times(table))
        .or_else(|| appen(table))
        .or_else(|| label_studio_csv(table));
    let Some(export) = found else { return with_question_column(table, options) };
    let mut export = export.overruled(table, options)?;
    if let Answered::ZooniverseJson(_) = export.answers {
        export.workflow = workflows::choose(table, options)?;
    }
    if let Answered::InColumns(questions) = &mut export.answers {
        let label =
            options.label_column.as_ref().map(|name| table.named_column(name)).transpose()?;
        if export.inputs_unmarked {
            let named = label.or(options.question.as_ref().and_then(|name| table.find(name)));
            export.inputs = take_inputs(table, &export.task, questions, named)?;
        }
        if let Some(label) = label {
            let same = questions.iter().find(|question| question.columns == [(label, None)]);
            let gold = same.and_then(|question| question.gold);
            *questions = vec![QuestionColumns::plain(&table.headers()[label], label, gold)];
        }
    } else if let Some(name) = &options.label_column {
        // The user has added a column of their own, or names the JSON that is read anyway.
        let label = table.named_column(name)?;
        let is_json = table.preview(20).iter().any(|row| row.get(label).starts_with(['[', '{']));
        if !is_json && export.worker.is_some() {
            export.answers = Answered::InColumns(vec![QuestionColumns::plain(name, label, None)]);
        }
    }
    Ok(Some(export))
}

impl Export {
    fn new(kind: &'static str, task: Vec<usize>, worker: Option<usize>, answers: Answered) -> Self {
        Self {
            kind,
            task,
            worker,
            submission: None,
            answers,
            inputs: Vec::new(),
            inputs_unmarked: false,
            unwanted: Vec::new(),
            control: None,
            workflow: None,
            timing: Timing::default(),
        }
    }
}

impl QuestionColumns {
    fn plain(name: &str, column: usize, gold: Option<usize>) -> Self {
        Self { name: name.to_owned(), columns: vec![(column, None)], gold }
    }
}

/// The columns whose names begin with `prefix`, each with the rest of its name.
fn prefixed<'t>(table: &'t Table, prefix: &str) -> Vec<(usize, &'t str)> {
    let rest = |header: &'t String| {
        let (start, rest) = header.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    table
        .headers()
        .iter()
        .enumerate()
        .filter_map(|(at, header)| Some((at, rest(header)?)))
        .collect()
}

fn columns_from(table: &Table, prefix: &str) -> Vec<usize> {
    prefixed(table, prefix).into_iter().map(|(at, _)| at).collect()
}

/// The column with just this name. Platforms tell `_id` from `id`.
fn exactly(table: &Table, name: &str) -> Option<usize> {
    table.headers().iter().position(|header| header.eq_ignore_ascii_case(name))
}

fn unwanted(
    column: Option<usize>,
    rules: &[(&'static str, &'static str)],
) -> Vec<(usize, &'static str, &'static str)> {
    rules.iter().filter_map(|&(value, reason)| Some((column?, value, reason))).collect()
}

fn mechanical_turk(table: &Table) -> Option<Export> {
    let (task, worker) = (table.find("HITId")?, table.find("WorkerId")?);
    let (fields, status) = (prefixed(table, "Answer."), table.find("AssignmentStatus"));
    let answers = match table.find("Answer.taskAnswers") {
        Some(json) if fields.len() == 1 => Answered::TurkJson(json),
        _ if !fields.is_empty() => Answered::InColumns(turk_questions(table, &fields)),
        // Someone has renamed the answers, but the statuses still count.
        _ => {
            let label = status.and(table.candidates(&Column::LABEL).first().copied())?;
            Answered::InColumns(vec![QuestionColumns::plain(&table.headers()[label], label, None)])
        }
    };
    Some(Export {
        submission: table.find("AssignmentId"),
        inputs: columns_from(table, "Input."),
        unwanted: unwanted(status, &[("rejected", REJECTED)]),
        timing: Timing::named(table, &["WorkTimeInSeconds"], &["AcceptTime"], &["SubmitTime"]),
        ..Export::new("a Mechanical Turk batch", vec![task], Some(worker), answers)
    })
}

/// Radio buttons come as a true-or-false column each: `pet.cat`, `pet.dog`, or `cat.on`, `dog.on`.
fn turk_questions(table: &Table, fields: &[(usize, &str)]) -> Vec<QuestionColumns> {
    let rows = table.preview(200);
    let is_button = |at: usize| {
        let is_flag = |cell: &str| matches!(&*cell.to_lowercase(), "true" | "false");
        let mut cells =
            rows.iter().map(|row| row.get(at)).filter(|cell| !cell.is_empty()).peekable();
        cells.peek().is_some() && cells.all(is_flag)
    };
    let mut questions: Vec<QuestionColumns> = Vec::new();
    for &(at, name) in fields.iter().filter(|field| field.1 != "taskAnswers") {
        let (group, choice) = match name.rsplit_once('.').filter(|_| is_button(at)) {
            Some((choice, "on" | "On" | "ON")) => ("on", Some(choice.to_owned())),
            Some((group, choice)) => (group, Some(choice.to_owned())),
            None => (name, None),
        };
        match questions.iter_mut().find(|question| question.name == group && choice.is_some()) {
            Some(question) => question.columns.push((at, choice)),
            None => questions.push(QuestionColumns {
                name: group.to_owned(),
                columns: vec![(at, choice)],
                gold: None,
            }),
        }
    }
    for question in &mut questions {
        // A lone box is a question of true or false.
        if let [(at, Some(_))] = question.columns[..] {
            *question = QuestionColumns::plain(&table.headers()[at]["Answer.".len()..], at, None);
        }
    }
    questions
}

fn toloka(table: &Table) -> Option<Export> {
    let worker = table.find("ASSIGNMENT:worker_id").or(table.find("ASSIGNMENT:user_id"))?;
    let inputs = columns_from(table, "INPUT:");
    let task = table.find("ASSIGNMENT:task_id").map_or(inputs.clone(), |id| vec![id]);
    let questions = prefixed(table, "OUTPUT:").into_iter().map(|(at, name)| {
        QuestionColumns::plain(name, at, exactly(table, &format!("GOLDEN:{name}")))
    });
    let rules =
        [("rejected", REJECTED), ("expired", "expired"), ("skipped", "skipped by the worker")];
    Some(Export {
        submission: table.find("ASSIGNMENT:assignment_id"),
        inputs,
        unwanted: unwanted(table.find("ASSIGNMENT:status"), &rules),
        timing: Timing::named(table, &[], &["ASSIGNMENT:started"], &["ASSIGNMENT:submitted"]),
        ..Export::new(
            "a Toloka export",
            task,
            Some(worker),
            Answered::InColumns(questions.collect()),
        )
    })
}

pub(super) fn with_nested_times(table: &Table) -> Option<Export> {
    zooniverse(table).or_else(|| label_studio_json(table))
}

fn zooniverse(table: &Table) -> Option<Export> {
    let answers = Answered::ZooniverseJson(ZooniverseColumns {
        annotations: table.find("annotations")?,
        metadata: table.find("metadata"),
        subject_data: table.find("subject_data"),
        gold_standard: table.find("gold_standard"),
    });
    let (task, worker) = (table.find("subject_ids")?, table.find("user_name")?);
    Some(Export {
        submission: table.find("classification_id"),
        ..Export::new("a Zooniverse export", vec![task], Some(worker), answers)
    })
}

fn label_studio_json(table: &Table) -> Option<Export> {
    let annotations = table.find("annotations").or(table.find("completions"))?;
    let task = exactly(table, "id").filter(|_| table.format() == "JSON")?;
    let answers = Answered::LabelStudioJson(annotations);
    Some(Export {
        inputs: columns_from(table, "data."),
        ..Export::new("a Label Studio export", vec![task], None, answers)
    })
}

fn label_studio_csv(table: &Table) -> Option<Export> {
    const OWN: [&str; 9] = [
        "id",
        "annotator",
        "annotation_id",
        "created_at",
        "updated_at",
        "lead_time",
        "agreement",
        "was_cancelled",
        "ground_truth",
    ];
    let (task, worker) = (exactly(table, "id")?, exactly(table, "annotator")?);
    let submission = table.find("annotation_id");
    let is_plain =
        [Column::TASK, Column::LABEL].iter().any(|role| !table.candidates(role).is_empty());
    if is_plain && submission.or(table.find("lead_time")).is_none() {
        return None;
    }
    let headers = table.headers().iter().enumerate();
    let others =
        headers.filter(|(_, name)| !OWN.iter().any(|own| header_key(own) == header_key(name)));
    let questions = others.map(|(at, name)| QuestionColumns::plain(name, at, None)).collect();
    Some(Export {
        submission,
        inputs_unmarked: true,
        unwanted: unwanted(table.find("was_cancelled"), &[("true", "cancelled")]),
        timing: Timing::named(table, &["lead_time"], &[], &[]),
        ..Export::new(
            "a Label Studio table",
            vec![task],
            Some(worker),
            Answered::InColumns(questions),
        )
    })
}

fn appen(table: &Table) -> Option<Export> {
    const OWN: &str = "unitid workerid id createdat startedat golden origgolden tainted missed \
                       channel trust country region city ip";
    let (task, worker) = (table.find("_unit_id")?, table.find("_worker_id")?);
    // Some tools strip the underscores that tell Appen's columns from the job's.
    let has_underscores = exactly(table, "_unit_id").is_some();
    let tainted = table.find("_tainted");
    if !has_underscores && tainted.is_none() {
        return None;
    }
    let is_own = |name: &str| {
        let key = header_key(name);
        let is_gold =
            |ending| key.strip_suffix(ending).is_some_and(|asked| table.find(asked).is_some());
        name.starts_with('_')
            || key == "origgolden"
            || !has_underscores && OWN.split(' ').any(|own| own == key)
            || is_gold("gold")
            || is_gold("goldreason")
    };
    let others = table.headers().iter().enumerate().filter(|(_, name)| !is_own(name));
    let questions = others
        .map(|(at, name)| QuestionColumns::plain(name, at, table.find(&format!("{name}_gold"))));
    Some(Export {
        submission: exactly(table, "_id"),
        inputs_unmarked: true,
        unwanted: unwanted(tainted, &[("true", TAINTED), ("1", TAINTED)]),
        control: table.find("_golden"),
        timing: Timing::named(table, &[], &["_started_at"], &["_created_at"]),
        ..Export::new(
            "an Appen export",
            vec![task],
            Some(worker),
            Answered::InColumns(questions.collect()),
        )
    })
}

/// Takes from `questions` the columns that are inputs: those on which a task's rows never differ.
fn take_inputs(
    table: &Table,
    task: &[usize],
    questions: &mut Vec<QuestionColumns>,
    named: Option<usize>,
) -> Result<Vec<usize>> {
    let columns: Vec<_> = questions.iter().map(|question| question.columns[0].0).collect();
    let varies = vary_within_tasks(table, task[0], &columns)?;
    let is_asked: Vec<_> = (questions.iter().zip(&columns).zip(varies))
        .map(|((question, &at), varies)| varies || question.gold.is_some() || named == Some(at))
        .collect();
    if !is_asked.contains(&true) {
        return Ok(Vec::new());
    }
    let mut keep = is_asked.iter();
    questions.retain(|_| keep.next() == Some(&true));
    Ok(columns.into_iter().zip(is_asked).filter(|(_, asked)| !asked).map(|(at, _)| at).collect())
}

/// For each of `columns`, whether two rows of one task differ in it.
fn vary_within_tasks(table: &Table, task: usize, columns: &[usize]) -> Result<Vec<bool>> {
    let mut first_rows = HashMap::new();
    let mut varies = vec![false; columns.len()];
    table.for_each_row(|row| {
        let first = first_rows.entry(row.get(task).to_owned()).or_insert_with(|| row.clone());
        for (&at, varies) in columns.iter().zip(&mut varies) {
            *varies |= first.get(at) != row.get(at);
        }
        Ok(())
    })?;
    Ok(varies)
}

/// A plain table whose tasks each have several questions, named in a column of their own.
fn with_question_column(table: &Table, options: &AnswerOptions) -> Result<Option<Export>> {
    let Ok(used @ [task, worker, label]) = long::columns(table, options) else { return Ok(None) };
    let is_question = |at: &usize| !used.contains(at) && long::names_questions(table, *at);
    let Some(question) = (0..table.headers().len()).find(is_question) else { return Ok(None) };
    if options.question.is_none() && vary_within_tasks(table, task, &[question])? == [false] {
        return Ok(None);
    }
    let answers = Answered::ByName { question, label };
    Ok(Some(Export {
        timing: Timing::by_usual_names(table, &used),
        ..Export::new("a table of several questions", vec![task], Some(worker), answers)
    }))
}
