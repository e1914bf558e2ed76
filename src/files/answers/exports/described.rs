//! Layouts that the user describes, and the user's corrections to a platform's.

use std::collections::HashMap;

use super::{Answered, Export, QuestionColumns, Reply, Response, is_flag, is_true, platforms};
use crate::error::{Error, Result};
use crate::files::answers::long::{self, Timing};
use crate::files::answers::pattern::{Pattern, Role, unmarked};
use crate::files::answers::sources::{Input, Located, Source, is_compound};
use crate::files::answers::{AnswerKind, AnswerOptions};
use crate::files::table::{Column, KEY, Row, Table};
use crate::text::{counted, listed};

/// The name of a question whose boxes are the columns that the user lists.
pub(super) const BOXES: &str = "boxes";

/// Labels wherever the user says that they are.
pub(super) struct Described {
    /// Each with the name of its question.
    pub labels: Vec<(String, Source)>,
    /// What names the question instead, if anything does.
    pub question: Vec<Source>,
}

/// The layout of a table that is no platform's, unless it has just one answer on each row.
pub(super) fn recognise(input: &Input, options: &AnswerOptions) -> Result<Option<Export>> {
    let table = &input.table;
    let parse =
        |text: &Option<String>| text.as_ref().map(|text| Source::parse(input, text)).transpose();
    let mut named =
        options.task_columns.iter().chain(&options.worker_column).chain(&options.label_column);
    let is_plain = !named.any(|name| is_compound(table, name));
    let mut question = parse(&options.question_column)?.unwrap_or_default();
    let (task, worker, labels);
    if is_plain {
        let Ok(used) = long::columns(table, options) else { return Ok(None) };
        if question.is_empty() {
            let is_question = |at: &usize| !used.contains(at) && long::names_questions(table, *at);
            let Some(at) = (0..table.headers().len()).find(is_question) else { return Ok(None) };
            if options.question.is_none()
                && platforms::vary_within_tasks(table, &used[..1], &[at])? == [false]
            {
                return Ok(None);
            }
            question.push(Source::Column(at));
        }
        [task, worker, labels] = used.map(|at| vec![Source::Column(at)]);
    } else {
        let named = [
            Source::first_of(input, &options.task_columns)?,
            parse(&options.worker_column)?,
            parse(&options.label_column)?,
        ];
        [task, worker, labels] = complete(table, named, &question)?;
    }
    let sources = || task.iter().chain(&worker).chain(&question);
    let mut used: Vec<_> = sources().filter_map(Source::column).collect();
    let answers = answered(table, labels, question.clone(), &used, options)?;
    used.extend(sources().flat_map(Source::columns).chain(answers.columns()));
    let timing = Timing::by_usual_names(table, &used);
    let is_free =
        |at: &usize| !used.contains(at) && !timing.uses(*at) && !table.headers()[*at].is_empty();
    let kind = if is_plain { "a table of several questions" } else { "a table" };
    Ok(Some(Export {
        possible_inputs: (0..table.headers().len()).filter(is_free).take(200).collect(),
        timing,
        blanks_are_gaps: true,
        task,
        worker,
        ..Export::new(kind, Vec::new(), None, answers)
    }))
}

/// Finds by their usual names the task, the worker and the label that the user has not named.
fn complete(
    table: &Table,
    named: [Option<Vec<Source>>; 3],
    question: &[Source],
) -> Result<[Vec<Source>; 3]> {
    let taken: Vec<_> =
        named.iter().flatten().flatten().chain(question).filter_map(Source::column).collect();
    let usual = |role: &Column, others: &[&str]| {
        let mut found = table.candidates(role);
        found.retain(|at| !taken.contains(at));
        let other =
            || others.iter().filter_map(|name| table.find(name)).find(|at| !taken.contains(at));
        match found[..] {
            [] => other().map(|at| vec![Source::Column(at)]).ok_or_else(|| table.missing(role)),
            [only] => Ok(vec![Source::Column(only)]),
            _ => Err(table.ambiguous(role, &found)),
        }
    };
    let [task, worker, labels] = named;
    let labels = labels.map_or_else(|| usual(&Column::LABEL, &[]), Ok)?;
    let roles = || labels.iter().filter_map(Source::pattern).flat_map(|pattern| &pattern.roles);
    let gives = |role| roles().any(|given| *given == Some(role));
    let task = match task {
        None if !gives(Role::Task) => usual(&Column::TASK, &["id", KEY])?,
        task => task.unwrap_or_default(),
    };
    let worker = match worker {
        None if !gives(Role::Worker) => usual(&Column::WORKER, &[])?,
        worker => worker.unwrap_or_default(),
    };
    Ok([task, worker, labels])
}

/// How a row holds its answers, given where its `labels` are. The `taken` columns hold none.
pub(super) fn answered(
    table: &Table,
    mut labels: Vec<Source>,
    question: Vec<Source>,
    taken: &[usize],
    options: &AnswerOptions,
) -> Result<Answered> {
    for label in &mut labels {
        match label {
            Source::Pattern(pattern) => pattern.avoid(taken),
            Source::Column(_) => {}
            _ => {
                return Err(table.header_error(
                    "the labels must be in the table",
                    "give `answers.label_column` a column or a pattern",
                ));
            }
        }
    }
    let is_header = |label: &Source| {
        label.pattern().is_none_or(|p| p.is_in_header() && p.roles.iter().all(Option::is_none))
    };
    let columns: Vec<_> = labels.iter().flat_map(Source::columns).collect();
    let has_flags = |&at: &usize| {
        table.preview(50).iter().all(|row| row.get(at).is_empty() || is_flag(row.get(at)))
    };
    if options.kind == Some(AnswerKind::Multi)
        && columns.len() > 1
        && labels.iter().all(is_header)
        && columns.iter().all(has_flags)
    {
        let boxes = columns.iter().map(|&at| (at, Some(table.headers()[at].clone()))).collect();
        return Ok(Answered::InColumns(vec![QuestionColumns {
            name: BOXES.to_owned(),
            columns: boxes,
            gold: None,
        }]));
    }
    let full_name = |label: &Source| match label {
        Source::Column(at) => table.headers()[*at].clone(),
        other => other.pattern().map_or(String::new(), |pattern| pattern.text.clone()),
    };
    let short_name = |label: &Source| label.pattern().map_or_else(|| full_name(label), last_words);
    let mut names: Vec<_> = labels.iter().map(short_name).collect();
    if names.iter().enumerate().any(|(at, name)| name.is_empty() || names[..at].contains(name)) {
        names = labels.iter().map(full_name).collect();
    }
    Ok(Answered::Described(Described { labels: names.into_iter().zip(labels).collect(), question }))
}

/// `fluency` for `ratings.*.fluency` or `{worker}_fluency`.
fn last_words(pattern: &Pattern) -> String {
    let bare = unmarked(&pattern.text, "");
    let mut steps = bare.split('.').map(|step| step.trim_matches(['_', '-', ' ']));
    steps.rfind(|step| !step.is_empty()).unwrap_or_default().to_owned()
}

impl Described {
    /// One response for each place in the row that has a label. `partners` name tasks and workers.
    pub fn responses(
        &self,
        row: &Row,
        number: usize,
        partners: [&[Source]; 2],
    ) -> Result<Vec<Response>> {
        let questions = Located::new(&self.question, row, number)?;
        let (mut responses, mut at_place) = (Vec::<Response>::new(), HashMap::new());
        for (name, source) in &self.labels {
            let leaves = source.leaves(row, number)?;
            let roles = source.pattern().map_or(&[][..], |pattern| &pattern.roles);
            if let Some(pattern) = source.pattern().filter(|_| !leaves.is_empty()) {
                let partners = partners.into_iter().flatten().filter_map(Source::pattern);
                partners
                    .into_iter()
                    .try_for_each(|other| check_lengths(pattern, leaves.len(), other, row))?;
            }
            // Where each label has a column, the others hold a 0.
            let has_ticks = roles.contains(&Some(Role::Label))
                && source.pattern().is_some_and(Pattern::is_in_header);
            let is_unticked = |text: &str| has_ticks && is_flag(text) && !is_true(text);
            for leaf in leaves.into_iter().filter(|leaf| !is_unticked(&leaf.text)) {
                let matched = |role| {
                    let given = leaf.place.iter().zip(roles).filter(|pair| *pair.1 == Some(role));
                    given.map(|pair| pair.0.clone()).collect::<Vec<_>>()
                };
                let mut question = questions.name(&leaf.place, &matched(Role::Question));
                if self.labels.len() > 1 && !question.is_empty() {
                    question = format!("{question} | {name}");
                } else if question.is_empty() {
                    question.clone_from(name);
                }
                let label = matched(Role::Label).pop().filter(|_| !leaf.text.is_empty());
                let at = *at_place.entry(leaf.place.clone()).or_insert(responses.len());
                if at == responses.len() {
                    let (item, named) = (matched(Role::Task), matched(Role::Worker));
                    responses.push(Response {
                        place: leaf.place,
                        item,
                        worker: named,
                        ..Response::default()
                    });
                }
                let label = label.unwrap_or(leaf.text);
                responses[at].replies.push(Reply::in_cells(question, [label.as_str()])?);
            }
        }
        Ok(responses)
    }
}

/// Lists side by side match up by position, so one that is shorter would shift every later name.
fn check_lengths(labels: &Pattern, count: usize, other: &Pattern, row: &Row) -> Result<()> {
    if !labels.ends_in_list() || !other.ends_in_list() || labels.roles.len() != other.roles.len() {
        return Ok(());
    }
    match other.leaves(row)?.len() {
        same if same == count => Ok(()),
        others => Err(Error::new(format!(
            "{} has {} here, but {} has {others}",
            listed([&labels.text]),
            counted(count, "item"),
            listed([&other.text])
        ))
        .with_remedy("make the lists equally long, with an empty item for a missing answer")),
    }
}

impl Export {
    /// Puts what the user names in place of the platform's own columns.
    pub(super) fn overruled(mut self, input: &Input, options: &AnswerOptions) -> Result<Self> {
        let table = &input.table;
        if let Some(task) = Source::first_of(input, &options.task_columns)? {
            self.task = task;
        }
        if let Some(name) = &options.worker_column {
            match Source::parse(input, name) {
                Ok(worker) => self.worker = worker,
                // They name the key inside the JSON, which is read anyway.
                Err(_) if self.worker.is_empty() => {}
                Err(error) => return Err(error),
            }
        }
        let question =
            options.question_column.as_ref().map(|name| Source::parse(input, name)).transpose()?;
        let label =
            options.label_column.as_ref().map(|name| Source::parse(input, name)).transpose()?;
        let lone =
            label.as_ref().filter(|sources| sources.len() == 1).and_then(|only| only[0].column());
        if self.inputs_unmarked {
            let named = lone.or(options.question.as_ref().and_then(|name| table.find(name)));
            self.take_inputs(table, named)?;
        }
        let Some(labels) = label else {
            return match question {
                None => Ok(self),
                Some(_) => Err(table.header_error(
                    format!("{} names its own questions", self.kind),
                    "leave out `answers.question_column`, or give `answers.label_column` too",
                )),
            };
        };
        match (&mut self.answers, lone.filter(|_| question.is_none())) {
            (Answered::InColumns(questions), Some(label)) => {
                let same = questions.iter().find(|question| question.columns == [(label, None)]);
                let gold = same.and_then(|question| question.gold);
                *questions = vec![QuestionColumns::plain(&table.headers()[label], label, gold)];
            }
            // They name the JSON that is read anyway.
            (own, Some(label)) if own.columns() == [label] || self.worker.is_empty() => {}
            _ => {
                let taken: Vec<_> =
                    self.task.iter().chain(&self.worker).filter_map(Source::column).collect();
                self.answers =
                    answered(table, labels, question.unwrap_or_default(), &taken, options)?;
            }
        }
        Ok(self)
    }
}
