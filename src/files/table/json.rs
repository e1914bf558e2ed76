//! JSON Lines, or a JSON list of objects, as a table.

use std::collections::HashMap;

use serde_json::{Deserializer, Map, Value};

use super::converted::Converted;
use super::records::{COLUMNS, ROW_BYTES, line_breaks};
use crate::error::{Error, Result};
use crate::progress::Progress;

const ONE_OBJECT_EACH: &str =
    r#"write one object for each row, such as {"task": 1, "worker": "a", "label": "cat"}"#;

pub(super) fn is_json(text: &str) -> bool {
    let mut marks = skip_comments(text).chars().filter(|c| !c.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('{'), Some('"' | '}' | '\'')) | (Some('['), Some('{' | '[' | ']'))
    )
}

/// Passes over white space, comment lines and the fences of a pasted block.
fn skip_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while ["#", "//", "```"].iter().any(|mark| rest.starts_with(mark)) {
        rest = rest.split_once(['\n', '\r']).map_or("", |(_, after)| after.trim_start());
    }
    rest
}

/// The headers and rows. A nested object's keys become `outer.inner`, and a list stays as JSON.
pub(super) fn convert(text: &str, progress: &Progress) -> Result<(Vec<String>, Converted)> {
    progress.begin("reading JSON", text.len())?;
    let (mut columns, mut rows) = (Columns::default(), Converted::default());
    let mut rest = skip_comments(text);
    let mut in_list = false;
    let (mut line, mut counted_to) = (1, 0);
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        line += line_breaks(&text[counted_to..offset]);
        progress.advance(offset - counted_to)?;
        counted_to = offset;
        let punctuation: &[char] = if in_list { &[']', ','] } else { &['[', ',', '\u{feff}'] };
        if let Some(after) = rest.strip_prefix(punctuation) {
            in_list ^= rest.starts_with(['[', ']']);
            rest = skip_comments(after);
            continue;
        }
        let mut values = Deserializer::from_str(rest).into_iter();
        let object = match values.next() {
            Some(Ok(Value::Object(object))) => object,
            Some(Err(error)) => return Err(invalid(&error, line)),
            _ => {
                let error = Error::new("this JSON value is not an object");
                return Err(error.with_remedy(ONE_OBJECT_EACH).at_line(line));
            }
        };
        let mut cells = Vec::new();
        columns.flatten("", object, &mut cells).map_err(|error| error.at_line(line))?;
        rows.push_row(line, &cells)?;
        rest = skip_comments(&rest[values.byte_offset()..]);
    }
    if in_list {
        let error = Error::new("the JSON list is never closed, so the file may be cut short");
        return Err(error.with_remedy("download or export it again").at_line(line));
    }
    Ok((columns.names, rows))
}

fn invalid(error: &serde_json::Error, first_line: usize) -> Error {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let line = if error.is_eof() { first_line } else { first_line + error.line().max(1) - 1 };
    Error::new(format!("this is not valid JSON: {cause}"))
        .with_remedy(format!("mend it or export it again; {ONE_OBJECT_EACH}"))
        .at_line(line)
}

#[derive(Default)]
struct Columns {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    /// The length of all the names, each of which repeats the keys above it.
    name_bytes: usize,
}

impl Columns {
    fn flatten(
        &mut self,
        prefix: &str,
        object: Map<String, Value>,
        cells: &mut Vec<String>,
    ) -> Result<()> {
        for (key, value) in object {
            let name = format!("{prefix}{}", key.trim());
            if let Value::Object(inner) = value {
                self.flatten(&format!("{name}."), inner, cells)?;
                continue;
            }
            let position = *self.positions.entry(name).or_insert_with_key(|name| {
                self.name_bytes += name.len();
                self.names.push(name.clone());
                self.names.len() - 1
            });
            COLUMNS.check(self.names.len(), ONE_OBJECT_EACH)?;
            ROW_BYTES.check(self.name_bytes, "use shorter keys")?;
            if cells.len() <= position {
                cells.resize(position + 1, String::new());
            }
            cells[position] = json_text(&value);
        }
        Ok(())
    }
}

/// A JSON value as a cell. JSON has one kind of number, so `1.0` is `1`.
pub(crate) fn json_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| number.to_string()).unwrap_or_default()
        }
        other => other.to_string(),
    }
}
