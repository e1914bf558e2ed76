//! Platform exports. Each platform describes its layout, and one reader follows the description.

mod nested;
mod platforms;
mod questions;
mod workflows;

use super::collector::{Collector, is_total, reason};
use super::long::{self, Timing};
use super::{AnswerOptions, Layout};
use crate::error::Result;
use crate::files::table::{Row, Table};
use crate::text::counted;

pub(super) use platforms::recognise;
pub(super) use questions::list_questions;
pub(super) use workflows::list_workflows;

/// Where an export keeps what.
pub(super) struct Export {
    /// Such as "a Toloka export".
    kind: &'static str,
    /// The columns that together name a task.
    task: Vec<usize>,
    /// Absent where the workers are named inside a JSON cell.
    worker: Option<usize>,
    /// The platform's id for a submission.
    submission: Option<usize>,
    answers: Answered,
    /// The columns that hold a task's input.
    inputs: Vec<usize>,
    /// Whether inputs and questions look alike in the header, and must be told apart by content.
    inputs_unmarked: bool,
    /// Rows to leave out: a column, its value there in lower case, and the reason.
    unwanted: Vec<(usize, &'static str, &'static str)>,
    /// Where true marks a control task.
    control: Option<usize>,
    /// The only rows to read: a column and its value there.
    workflow: Option<(usize, String)>,
    timing: Timing,
}

/// How a row holds its answers.
enum Answered {
    /// In a column for each question.
    InColumns(Vec<QuestionColumns>),
    /// In one column, while another names the question.
    ByName {
        question: usize,
        label: usize,
    },
    TurkJson(usize),
    LabelStudioJson(usize),
    ZooniverseJson(nested::ZooniverseColumns),
}

struct QuestionColumns {
    name: String,
    /// One column of labels, or one of true and false for each named choice.
    columns: Vec<(usize, Option<String>)>,
    gold: Option<usize>,
}

/// One worker's work on one task.
#[derive(Default)]
struct Response {
    worker: String,
    id: String,
    replies: Vec<Reply>,
    /// Why it does not count, if it does not.
    unwanted: Option<&'static str>,
    /// Whether it was marked as the right answer.
    is_gold: bool,
    seconds: Option<f64>,
    end: Option<f64>,
    inputs: Vec<(String, String)>,
}

/// The answer to one question.
#[derive(Default)]
struct Reply {
    question: String,
    /// The question as the workers saw it, where the export has that.
    wording: String,
    choices: Vec<String>,
    gold: String,
}

/// The reasons that `--keep-rejected` overrules.
const REJECTED: &str = "rejected";
const TAINTED: &str = "tainted";

fn is_true(cell: &str) -> bool {
    ["true", "1", "yes", "t"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

impl Export {
    fn responses(&self, row: &Row) -> Result<Vec<Response>> {
        let cell = |column: Option<usize>| column.map_or("", |at| row.get(at)).to_owned();
        let mut response = Response::default();
        match &self.answers {
            Answered::LabelStudioJson(at) => return nested::label_studio(row.get(*at)),
            Answered::ZooniverseJson(columns) => response = nested::zooniverse(row, columns)?,
            Answered::TurkJson(at) => response.replies = nested::turk(row.get(*at))?,
            Answered::ByName { question, label } => response.replies.push(Reply {
                question: row.get(*question).to_owned(),
                choices: vec![row.get(*label).to_owned()],
                ..Reply::default()
            }),
            Answered::InColumns(questions) => response.replies.extend(questions.iter().map(|q| {
                let chosen = q.columns.iter().filter_map(|(at, choice)| match choice {
                    Some(choice) => is_true(row.get(*at)).then(|| choice.clone()),
                    None => Some(row.get(*at).to_owned()),
                });
                let (question, choices) = (q.name.clone(), chosen.collect());
                Reply { question, choices, gold: cell(q.gold), ..Reply::default() }
            })),
        }
        let rule = self.unwanted.iter().find(|rule| row.get(rule.0).eq_ignore_ascii_case(rule.1));
        let (worker, id) = (cell(self.worker), cell(self.submission));
        Ok(vec![Response { worker, id, unwanted: rule.map(|rule| rule.2), ..response }])
    }

    fn task_name(&self, row: &Row) -> String {
        let parts: Vec<_> = self.task.iter().map(|&at| row.get(at)).collect();
        if parts.iter().all(|part| part.is_empty()) { String::new() } else { parts.join(" | ") }
    }

    fn is_other_workflow(&self, row: &Row) -> bool {
        self.workflow.as_ref().is_some_and(|(at, id)| row.get(*at) != id)
    }
}

impl Response {
    /// The label given to `question`. Several choices make one label, whatever their order.
    fn label(&self, question: &str) -> (String, usize) {
        let replies = self.replies.iter().filter(|reply| reply.question == question);
        let mut choices: Vec<_> =
            replies.flat_map(|reply| &reply.choices).map(|c| c.trim()).collect();
        choices.retain(|choice| !choice.is_empty());
        choices.sort_unstable();
        choices.dedup();
        (choices.join("|"), choices.len())
    }
}

pub(super) fn read(
    table: &Table,
    export: &Export,
    options: &AnswerOptions,
    into: &mut Collector,
) -> Result<Layout> {
    let question = questions::choose(table, export, options, into)?;
    let mut row_seconds = export.timing.seconds(table, into).into_iter();
    let inputs: Vec<_> = export
        .inputs
        .iter()
        .map(|&at| (at, into.carrier.column(&table.headers()[at], true)))
        .collect();
    let (mut several_choices, mut rejected) = (0, false);
    into.begin_file(table)?;
    table.for_each_row(|row| {
        let (line, seconds, name) =
            (row.line(), row_seconds.next().flatten(), export.task_name(row));
        let is_footer = export.worker.is_some_and(|at| row.get(at).is_empty())
            && (is_total(&name) || row.cells().skip(1).all(str::is_empty));
        if export.is_other_workflow(row) {
            into.skip(line, "of other workflows");
            return into.next_row();
        } else if name.is_empty() || is_footer {
            into.skip(line, if is_footer { reason::FOOTER } else { reason::NO_TASK });
            return into.next_row();
        }
        let task = into.task(&name);
        inputs.iter().for_each(|&(at, column)| into.carrier.set(column, task, row.get(at)));
        if export.control.is_some_and(|at| is_true(row.get(at))) {
            into.control_tasks.push(task);
        }
        let responses = export.responses(row)?;
        if responses.is_empty() {
            into.skip(line, reason::NO_LABEL);
        }
        for response in responses {
            for (name, value) in &response.inputs {
                let column = into.carrier.column(name, true);
                into.carrier.set(column, task, value);
            }
            let (label, choices) = response.label(&question);
            let reply = response.replies.iter().find(|reply| reply.question == question);
            let is_gold = response.is_gold && response.unwanted.is_none();
            let gold = if is_gold { &label } else { reply.map_or("", |reply| &reply.gold) };
            if !gold.is_empty() {
                into.control_tasks.push(task);
                // Appen lists several accepted answers on lines of their own: none is the label.
                if !gold.contains('\n') {
                    into.gold.push(&name, gold, line);
                }
            }
            let is_rejected = matches!(response.unwanted, Some(REJECTED | TAINTED));
            rejected |= is_rejected;
            match response.unwanted.filter(|_| !(is_rejected && options.keep_rejected)) {
                Some(reason) => into.skip(line, reason),
                None if is_gold => into.skip(line, "taken as gold"),
                None if into.is_duplicate(task, &response.worker, &response.id) => {
                    into.skip(line, reason::DUPLICATE);
                }
                None => {
                    several_choices += usize::from(choices > 1);
                    into.answer(line, task, &response.worker, &label, response.seconds.or(seconds));
                }
            }
        }
        into.next_row()
    })?;
    if several_choices > 0 {
        let answers = counted(several_choices, "answer");
        into.warn(format!("{answers} chose several labels; each set, such as `a|b`, is one class"));
    }
    let worker = export.worker.map_or("`completed_by`".to_owned(), |at| table.column_name(at));
    let task = table.list_columns(export.task.iter().copied()).replace("`, `", "` with `");
    let hint = if rejected && !options.keep_rejected {
        " (--keep-rejected counts rejected work)"
    } else {
        ""
    };
    Ok(Layout {
        kind: export.kind.to_owned(),
        sources: format!("task {task}, worker {worker}, question `{question}`{hint}"),
        used: (0..table.headers().len()).filter(|&at| !export.asks_in(at)).collect(),
    })
}

impl Export {
    /// The columns of the task, the worker and the answer to `question`, where each is one column.
    pub fn columns(&self, question: Option<&str>) -> [Option<usize>; 3] {
        let label = match &self.answers {
            Answered::InColumns(questions) => {
                let asked = questions.iter().find(|asked| Some(&*asked.name) == question);
                asked.map(|asked| asked.columns[0].0)
            }
            Answered::ByName { label: at, .. }
            | Answered::TurkJson(at)
            | Answered::LabelStudioJson(at) => Some(*at),
            Answered::ZooniverseJson(columns) => Some(columns.annotations),
        };
        [self.task.first().copied(), self.worker.or(label), label]
    }

    fn asks_in(&self, column: usize) -> bool {
        let Answered::InColumns(questions) = &self.answers else { return false };
        questions.iter().flat_map(|question| &question.columns).any(|(at, _)| *at == column)
    }

    /// Puts the columns that the user names in place of the platform's.
    fn overruled(mut self, table: &Table, options: &AnswerOptions) -> Result<Self> {
        if let Some(task) = long::named_task_column(table, options)? {
            self.task = vec![task];
        }
        if let Some(name) = options.worker_column.as_ref().filter(|_| self.worker.is_some()) {
            self.worker = Some(table.named_column(name)?);
        }
        Ok(self)
    }
}

/// When a worker gave an answer. Times are Unix seconds.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TimedAnswer {
    pub line: usize,
    pub task: String,
    pub worker: String,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub seconds: Option<f64>,
}

/// The times of a Label Studio or Zooniverse export, which lie inside JSON. `None` for other tables.
pub(crate) fn timed_answers(table: &Table) -> Result<Option<Vec<TimedAnswer>>> {
    let Some(export) = platforms::with_nested_times(table) else { return Ok(None) };
    let mut timed = Vec::new();
    table.for_each_row(|row| {
        let done =
            export.responses(row)?.into_iter().filter(|response| response.unwanted.is_none());
        timed.extend(done.map(|Response { worker, end, seconds, .. }| {
            let start = end.zip(seconds).map(|(end, seconds)| end - seconds);
            TimedAnswer {
                line: row.line(),
                task: export.task_name(row),
                worker,
                start,
                end,
                seconds,
            }
        }));
        Ok(())
    })?;
    Ok(Some(timed))
}
