//! Picks the one question of an export that is to be aggregated.

use std::collections::BTreeSet;

use super::Export;
use crate::error::{Error, Result};
use crate::files::answers::AnswerOptions;
use crate::files::answers::collector::{Collector, no_rows};
use crate::files::table::{Table, header_key};
use crate::progress::Progress;
use crate::records::Interner;
use crate::text::{counted, listed, shortened};

#[derive(Default)]
struct Question {
    wording: String,
    answers: usize,
    some_labels: BTreeSet<String>,
}

/// The questions that have answers, and their names. `each_row` may call the work off.
fn survey(
    table: &Table,
    export: &Export,
    mut each_row: impl FnMut() -> Result<()>,
) -> Result<(Interner, Vec<Question>)> {
    let (mut names, mut questions) = (Interner::default(), Vec::<Question>::new());
    table.for_each_row(|row| {
        let responses =
            if export.is_other_workflow(row) { vec![] } else { export.responses(row)? };
        for reply in responses.into_iter().flat_map(|response| response.replies) {
            let Some(label) = reply.choices.into_iter().find(|label| !label.is_empty()) else {
                continue;
            };
            let number = names.intern(&reply.question) as usize;
            questions.resize_with(names.len(), Question::default);
            let question = &mut questions[number];
            (question.wording, question.answers) = (reply.wording, question.answers + 1);
            if question.some_labels.len() < 4 {
                question.some_labels.insert(label);
            }
        }
        each_row()
    })?;
    Ok((names, questions))
}

impl Question {
    fn describe(&self) -> String {
        let wording = match self.wording.as_str() {
            "" => String::new(),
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
    let (names, questions) = survey(table, export, || progress.check())?;
    Ok(names.iter().map(str::to_owned).zip(questions.iter().map(Question::describe)).collect())
}

/// The name of the question that the user asked for, or of the only one that has answers.
pub(super) fn choose(
    table: &Table,
    export: &Export,
    options: &AnswerOptions,
    into: &mut Collector,
) -> Result<String> {
    let (names, questions) = survey(table, export, || into.next_row())?;
    let named = || names.iter().zip(&questions);
    let wanted = options.question.as_ref();
    let mut matching: Vec<_> =
        named().filter(|(name, _)| wanted.is_none_or(|w| w == name)).collect();
    if let (Some(wanted), []) = (wanted, &matching[..]) {
        matching
            .extend(named().filter(|(name, question)| is_called(name, &question.wording, wanted)));
    }
    let cause = match (&matching[..], wanted) {
        ([(only, _)], _) => return Ok((*only).to_owned()),
        _ if table.preview(1).is_empty() => return Err(no_rows()),
        _ if questions.is_empty() => {
            return Err(Error::new(format!(
                "it is {}, but holds no choices or labels",
                export.kind
            ))
            .with_remedy("name a column with --label-column; drawings and spans are not read"));
        }
        ([], Some(wanted)) => format!("no question is called `{wanted}`. It has:"),
        _ => format!("it holds {}:", counted(questions.len(), "question")),
    };
    let lines = named()
        .take(30)
        .map(|(name, question)| format!("\n`{}` {}", shortened(name, 60), question.describe()));
    Err(Error::new(cause + &lines.collect::<String>())
        .with_remedy(format!("choose one, as in --question '{}'", shortened(names.get(0), 60))))
}

/// Whether the user's word means this question: by its wording, or its name with or without trimmings.
fn is_called(name: &str, wording: &str, wanted: &str) -> bool {
    let bare = |name: &str| {
        let name = ["Answer.", "OUTPUT:"].iter().find_map(|p| name.strip_prefix(p)).unwrap_or(name);
        header_key([".label", ".labels"].iter().find_map(|s| name.strip_suffix(s)).unwrap_or(name))
    };
    let wanted = bare(wanted);
    !wanted.is_empty() && (bare(name) == wanted || header_key(wording) == wanted)
}
