//! Finds the questions of a table, and picks the one that is to be read.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::{Export, Form, Reply, Response};
use crate::error::{Error, Result};
use crate::files::answers::collector::{Collector, no_rows};
use crate::files::answers::labels::drawings_are_not_read;
use crate::files::answers::{AnswerKind, AnswerOptions};
use crate::files::table::{Table, header_key};
use crate::limits::Limit;
use crate::progress::Progress;
use crate::text::{counted, listed, shortened};

const QUESTIONS: Limit = Limit { things: "questions in one file", most: 10_000 };

/// The question that is read.
#[derive(Default, Clone)]
pub(super) struct Asked {
    /// What the user calls it.
    pub name: String,
    /// What the export calls it.
    key: String,
    /// The wording, where the export has other questions under the same key.
    only_worded: Option<String>,
    pub form: Form,
}

impl Asked {
    pub fn replies<'r>(&self, response: &'r Response) -> impl Iterator<Item = &'r Reply> {
        response.replies.iter().filter(|reply| {
            let is_named = reply.question == self.key
                || !reply.question.is_ascii() && reply.question.nfc().eq(self.key.chars());
            is_named
                && self
                    .only_worded
                    .as_ref()
                    .is_none_or(|wording| header_key(wording) == header_key(&reply.wording))
        })
    }
}

#[derive(Default)]
struct Question {
    asked: Asked,
    wording: String,
    answers: usize,
    some_labels: BTreeSet<String>,
}

#[derive(Default)]
struct Survey {
    /// Those that have answers.
    questions: Vec<Question>,
    has_drawings: bool,
    responses: usize,
    /// How many of those were submitted with nothing chosen at all.
    blank: usize,
}

impl Survey {
    /// `each_row` may call the work off.
    fn of(
        table: &Table,
        export: &Export,
        mut each_row: impl FnMut() -> Result<()>,
    ) -> Result<Self> {
        let (mut survey, mut numbers, mut number) = (Self::default(), HashMap::new(), 0);
        table.for_each_row(|row| {
            number += 1;
            let responses = if export.is_other_workflow(row) {
                vec![]
            } else {
                export.responses(row, number)?
            };
            responses.into_iter().try_for_each(|response| survey.add(response, &mut numbers))?;
            each_row()
        })?;
        survey.questions.retain(|question| question.answers > 0);
        let mut versions = HashMap::<String, usize>::new();
        survey
            .questions
            .iter()
            .for_each(|q| *versions.entry(q.asked.key.clone()).or_default() += 1);
        for Question { asked, wording, .. } in &mut survey.questions {
            asked.only_worded = (versions[&asked.key] > 1).then(|| wording.clone());
            asked.name = asked
                .only_worded
                .as_ref()
                .map_or(asked.key.clone(), |wording| format!("{}: {wording}", asked.key));
        }
        Ok(survey)
    }

    fn add(
        &mut self,
        response: Response,
        numbers: &mut HashMap<(String, String), usize>,
    ) -> Result<()> {
        if response.unwanted.is_none() {
            self.responses += 1;
            self.blank += usize::from(
                response
                    .replies
                    .iter()
                    .all(|reply| reply.choices.is_empty() && reply.form != Form::Drawing),
            );
        }
        for Reply { question, wording, mut choices, form, .. } in response.replies {
            self.has_drawings |= form == Form::Drawing;
            let key = if question.is_ascii() { question } else { question.nfc().collect() };
            let questions = &mut self.questions;
            let number =
                *numbers.entry((key, header_key(&wording))).or_insert_with_key(|(key, _)| {
                    questions.push(Question {
                        asked: Asked { key: key.clone(), ..Asked::default() },
                        wording,
                        ..Question::default()
                    });
                    questions.len() - 1
                });
            QUESTIONS
                .check(questions.len(), "check what names the questions; it may name the tasks")?;
            let question = &mut questions[number];
            choices.retain(|choice| !choice.is_empty());
            question.asked.form =
                question.asked.form.max(if choices.len() > 1 { Form::Boxes } else { form });
            question.answers += usize::from(!choices.is_empty());
            if question.some_labels.len() < 4 {
                question.some_labels.extend(choices.into_iter().next());
            }
        }
        Ok(())
    }
}

impl Question {
    fn describe(&self) -> String {
        let wording = match self.wording.as_str() {
            wording if wording.is_empty() || self.asked.only_worded.is_some() => String::new(),
            wording => format!("\"{}\" ", shortened(wording, 60)),
        };
        let labels = listed(self.some_labels.iter().map(String::as_str));
        format!("{wording}has {}, such as {labels}", counted(self.answers, "answer"))
    }
}

/// Each question's name, and a few words about it.
pub(in crate::files::answers) fn list_questions(
    table: &Table,
    export: &Export,
    progress: &Progress,
) -> Result<Vec<(String, String)>> {
    let survey = Survey::of(table, export, || progress.check())?;
    Ok(survey
        .questions
        .iter()
        .map(|question| (question.asked.name.clone(), question.describe()))
        .collect())
}

/// The question that the user asked for, or the only one that has answers.
pub(super) fn choose(
    table: &Table,
    export: &Export,
    options: &AnswerOptions,
    into: &mut Collector,
) -> Result<Asked> {
    let survey = Survey::of(table, export, || into.next_row())?;
    let (questions, wanted) = (&survey.questions, options.question.as_ref());
    let mut matching: Vec<_> =
        questions.iter().filter(|q| wanted.is_none_or(|name| *name == q.asked.name)).collect();
    if let (Some(wanted), []) = (wanted, &matching[..]) {
        matching.extend(questions.iter().filter(|q| is_called(&q.asked.key, &q.wording, wanted)));
    }
    let cause = match (&matching[..], wanted) {
        ([only], _) => return Ok(survey.with_boxes(only.asked.clone(), export, options, into)),
        ([first, rest @ ..], Some(_))
            if rest.iter().all(|other| other.asked.key == first.asked.key) =>
        {
            let names = listed(matching.iter().map(|question| &question.asked.name));
            into.warn(format!("these versions of one question are pooled: {names}; `answers.question` takes one by its wording"));
            let pooled =
                Asked { name: first.asked.key.clone(), only_worded: None, ..first.asked.clone() };
            return Ok(survey.with_boxes(pooled, export, options, into));
        }
        _ if table.preview(1).is_empty() => return Err(no_rows()),
        _ if questions.is_empty() && survey.has_drawings => return Err(drawings_are_not_read()),
        _ if questions.is_empty() => {
            return Err(Error::new(format!(
                "it is {}, but holds no choices or labels",
                export.kind
            ))
            .with_remedy(
                "name a column with `answers.label_column`; free text must first be coded into classes",
            ));
        }
        ([], Some(wanted)) => format!("no question is called `{wanted}`. It has:"),
        _ => format!("it holds {}:", counted(questions.len(), "question")),
    };
    let lines = questions
        .iter()
        .take(30)
        .map(|q| format!("\n`{}` {}", shortened(&q.asked.name, 80), q.describe()));
    Err(Error::new(cause + &lines.collect::<String>())
        .with_remedy("choose one with `answers.question`, or give `answers.question` all"))
}

impl Survey {
    /// Settles whether the question has boxes, so that ticking nothing is an answer to it.
    fn with_boxes(
        &self,
        mut asked: Asked,
        export: &Export,
        options: &AnswerOptions,
        into: &mut Collector,
    ) -> Asked {
        // A slip leaves a radio button unset now and then. Many blank forms are meant.
        let has_options =
            asked.form == Form::Options || export.kind == super::tools::LABEL_STUDIO_TABLE;
        if has_options
            && asked.form != Form::Boxes
            && options.kind.is_none()
            && self.blank >= 2
            && 10 * self.blank >= self.responses
        {
            into.warn(format!(
                "{} chose nothing, which is taken as the answer `(none)`; if they are gaps, add `answers.no_answer` '(none)'",
                counted(self.blank, "submission")
            ));
            asked.form = Form::Boxes;
        }
        if self.has_drawings {
            into.note("its spans or drawings are not read");
        }
        into.rules.has_whole_options = asked.form >= Form::Options;
        if options.kind == Some(AnswerKind::Multi) {
            asked.form = Form::Boxes;
        }
        asked
    }
}

/// Whether the user's word means this question: by its wording, or its name with or without trimmings.
pub(super) fn is_called(name: &str, wording: &str, wanted: &str) -> bool {
    let bare = |name: &str| {
        let name = ["Answer.", "OUTPUT:"].iter().find_map(|p| name.strip_prefix(p)).unwrap_or(name);
        let name = [".label", ".labels"].iter().find_map(|s| name.strip_suffix(s)).unwrap_or(name);
        header_key(&name.nfc().collect::<String>())
    };
    let wanted = bare(wanted);
    !wanted.is_empty() && (bare(name) == wanted || header_key(wording) == wanted)
}
