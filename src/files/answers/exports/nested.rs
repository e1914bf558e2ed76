//! Answers that platforms keep as JSON inside a cell.

use serde_json::Value;

use super::{Reply, Response, is_true};
use crate::error::{Error, Result};
use crate::files::table::{Row, json_text, parse_time};
use crate::text::shortened;

/// The items of the JSON list in `cell`. A lone object is a list of one.
fn items(cell: &str) -> Result<Vec<Value>> {
    if cell.is_empty() {
        return Ok(Vec::new());
    }
    match serde_json::from_str(cell) {
        Ok(Value::Array(items)) => Ok(items),
        Ok(object @ Value::Object(_)) => Ok(vec![object]),
        _ => Err(Error::new(format!("the answers `{}` are not a JSON list", shortened(cell, 40)))
            .with_remedy("use the export as it was downloaded; spreadsheets cut long cells short")),
    }
}

fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// The texts in `value`, if it is one plain value or a list of them.
fn plain_choices(value: &Value) -> Vec<String> {
    list(value).iter().filter(|item| !item.is_object() && !item.is_array()).map(json_text).collect()
}

/// Mechanical Turk's `Answer.taskAnswers`.
pub(super) fn turk(cell: &str) -> Result<Vec<Reply>> {
    let mut replies = Vec::new();
    for form in items(cell)? {
        turk_fields("", &form, &mut replies);
    }
    Ok(replies)
}

fn turk_fields(name: &str, value: &Value, replies: &mut Vec<Reply>) {
    let mut add = |question: &str, choices| {
        replies.push(Reply { question: question.to_owned(), choices, ..Reply::default() });
    };
    let Value::Object(fields) = value else { return add(name, plain_choices(value)) };
    if !name.is_empty() && fields.len() > 1 && fields.values().all(Value::is_boolean) {
        let ticked = fields.iter().filter(|(_, value)| **value == true);
        return add(name, ticked.map(|(choice, _)| choice.clone()).collect());
    }
    // Radio buttons with names of their own come as `{"cat": {"on": true}, "dog": {"on": false}}`.
    let is_button = |value: &Value| value["on"].is_boolean();
    let has_buttons = fields.values().filter(|value| is_button(value)).count() > 1;
    if has_buttons {
        let pressed = fields.iter().filter(|(_, value)| value["on"] == true);
        add("on", pressed.map(|(choice, _)| choice.clone()).collect());
    }
    for (key, value) in fields.iter().filter(|(_, value)| !(has_buttons && is_button(value))) {
        let name = if name.is_empty() { key.clone() } else { format!("{name}.{key}") };
        turk_fields(&name, value, replies);
    }
}

/// Label Studio's `annotations` of one task.
pub(super) fn label_studio(cell: &str) -> Result<Vec<Response>> {
    let response = |annotation: &Value| {
        let author = &annotation["completed_by"];
        let names = [&author["id"], &author["email"], author];
        let replies = list(&annotation["result"]).iter().map(|result| {
            let value = &result["value"];
            let paths = list(&value["taxonomy"]).iter().map(|path| plain_choices(path).join(" > "));
            let kinds = ["choices", "rating", "number", "selected"];
            let plain = kinds.iter().flat_map(|kind| plain_choices(&value[kind]));
            let question = json_text(&result["from_name"]);
            Reply { question, choices: plain.chain(paths).collect(), ..Reply::default() }
        });
        let was_cancelled = annotation["was_cancelled"] == true || annotation["skipped"] == true;
        Response {
            worker: names
                .into_iter()
                .find(|name| !name.is_null())
                .map(json_text)
                .unwrap_or_default(),
            id: json_text(&annotation["id"]),
            replies: replies.collect(),
            unwanted: was_cancelled.then_some("cancelled"),
            is_gold: annotation["ground_truth"] == true,
            seconds: annotation["lead_time"].as_f64(),
            end: annotation["created_at"].as_str().and_then(parse_time),
            inputs: Vec::new(),
        }
    };
    Ok(items(cell)?.iter().map(response).collect())
}

pub(super) struct ZooniverseColumns {
    pub annotations: usize,
    pub metadata: Option<usize>,
    pub subject_data: Option<usize>,
    pub gold_standard: Option<usize>,
}

/// One Zooniverse classification.
pub(super) fn zooniverse(row: &Row, columns: &ZooniverseColumns) -> Result<Response> {
    let cell = |column: Option<usize>| column.map_or("", |at| row.get(at));
    // Labels do not depend on these two cells, so one that is damaged is passed over.
    let optional_json = |column| serde_json::from_str(cell(column)).unwrap_or(Value::Null);
    let (metadata, subjects) =
        (optional_json(columns.metadata), optional_json(columns.subject_data));
    let [start, end] =
        ["started_at", "finished_at"].map(|key| metadata[key].as_str().and_then(parse_time));
    let subject = subjects.as_object().and_then(|all| all.values().next()?.as_object());
    let inputs = subject.into_iter().flatten().filter(|(key, _)| *key != "retired");
    let mut replies = Vec::new();
    zooniverse_tasks(&items(row.get(columns.annotations))?, &mut replies);
    Ok(Response {
        replies,
        is_gold: is_true(cell(columns.gold_standard)),
        seconds: end.zip(start).map(|(end, start)| end - start),
        end,
        inputs: inputs.map(|(key, value)| (format!("subject.{key}"), json_text(value))).collect(),
        ..Response::default()
    })
}

fn zooniverse_tasks(tasks: &[Value], replies: &mut Vec<Reply>) {
    for task in tasks.iter().filter(|task| task["task"].is_string()) {
        let values = list(&task["value"]);
        // A combined task holds further tasks; surveys and drop-down lists hold objects.
        zooniverse_tasks(values, replies);
        let named = values.iter().flat_map(|item| [&item["choice"], &item["label"]]);
        replies.push(Reply {
            question: json_text(&task["task"]),
            wording: json_text(&task["task_label"]),
            choices: named.chain([&task["value"]]).flat_map(plain_choices).collect(),
            gold: String::new(),
        });
    }
}
