//! The patterns that reach something in a table: its lists, its objects and its families of columns.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::labels::is_drawing;
use super::pattern::{MOST_WILDCARDS, text_list};
use super::vocabulary;
use crate::files::table::{Row, parse_nested};

const MOST_PATTERNS: usize = 200;

/// Those that look into `columns` on some of `rows`, and those that match several `headers`.
pub(super) fn patterns(
    headers: &[String],
    rows: &[Row],
    columns: impl Iterator<Item = usize>,
) -> Vec<String> {
    let mut patterns = Vec::new();
    for at in columns {
        let cells = || rows.iter().map(move |row| row.get(at)).filter(|cell| !cell.is_empty());
        for value in cells().take(20).filter_map(|cell| parse_nested(cell).ok().flatten()) {
            inside(&headers[at], &value, &mut patterns);
        }
        if 2 * cells().filter(|cell| is_text_list(cell)).count() > cells().count() {
            add(format!("{}.*", headers[at]), &mut patterns);
        }
    }
    // Lists or objects in each of several columns, as when a record is keyed by question or worker.
    // The items of a pair are unlike, and so are no family.
    let is_pair_item = |pattern: &str| {
        pattern.rsplit_once(".*.").is_some_and(|parts| parts.1.parse::<u8>().is_ok())
    };
    let nested: Vec<_> =
        patterns.iter().map(String::as_str).filter(|pattern| !is_pair_item(pattern)).collect();
    let across = families(&nested, false);
    let names: Vec<_> = headers.iter().take(5_000).map(String::as_str).collect();
    families(&names, true)
        .into_iter()
        .chain(across)
        .for_each(|pattern| add(pattern, &mut patterns));
    patterns
}

fn add(pattern: String, patterns: &mut Vec<String>) {
    let is_typable =
        !pattern.contains(|c: char| c.is_control() || "+,#".contains(c)) && !pattern.contains("..");
    if is_typable && patterns.len() < MOST_PATTERNS && !patterns.contains(&pattern) {
        patterns.push(pattern);
    }
}

/// Short items parted by marks, and not a sentence with commas or a number with one.
fn is_text_list(cell: &str) -> bool {
    let items = text_list(cell).unwrap_or_default();
    let is_short = |item: &&str| item.len() <= 40 && item.split(' ').count() <= 4;
    items.len() > 1
        && items.iter().all(is_short)
        && !cell.starts_with(['{', '('])
        && !cell.starts_with("[{")
}

/// Adds the patterns that reach into `value`, which `path` leads to.
fn inside(path: &str, value: &Value, patterns: &mut Vec<String>) {
    if path.matches('*').count() > MOST_WILDCARDS.min(3)
        || patterns.len() >= MOST_PATTERNS
        || is_drawing(value)
    {
        return;
    }
    let every = format!("{path}.*");
    match value {
        Value::Array(items) => {
            let is_plain = |item: &Value| !item.is_array() && !item.is_object();
            if path.contains('*') && items.iter().all(is_plain) {
                add(path.to_owned(), patterns);
                // A pair or a triple, such as `["ann", "cat"]`.
                (1..=items.len())
                    .filter(|_| items.len() <= 4)
                    .for_each(|at| add(format!("{path}.{at}"), patterns));
                // Its items are alike only if it is a list of votes, some of which then agree.
                if items.len() <= 4 && (1..items.len()).all(|at| !items[..at].contains(&items[at]))
                {
                    return;
                }
            } else if items.iter().all(is_plain)
                && (3..=4).contains(&items.len())
                && path == "value"
            {
                (1..=items.len()).for_each(|at| add(format!("{path}.{at}"), patterns));
            }
            items.iter().take(3).for_each(|item| inside(&every, item, patterns));
        }
        Value::Object(fields) => {
            let kind = |value: &Value| (value.is_object(), value.is_array(), value.is_string());
            let first = fields.values().next().map(kind);
            let is_record = fields.keys().any(|key| vocabulary::is_field_name(key));
            if !is_record
                && fields.values().all(|value| value.is_null() || Some(kind(value)) == first)
            {
                fields.values().take(3).for_each(|inner| inside(&every, inner, patterns));
            }
            for (key, inner) in
                fields.iter().filter(|(key, _)| fields.len() <= 40 && !key.contains(['.', '*']))
            {
                if is_record || path.contains('*') && fields.len() <= 12 {
                    inside(&format!("{path}.{key}"), inner, patterns);
                }
            }
        }
        Value::String(text) if text.starts_with('{') => match parse_nested(text) {
            Ok(Some(inner)) => inside(path, &inner, patterns),
            _ => add(path.to_owned(), patterns),
        },
        _ => add(path.to_owned(), patterns),
    }
}

/// Patterns that each match several of `names`, the largest first: `label_*`, `*_fluency`, `by.*.label`.
fn families(names: &[&str], by_words: bool) -> Vec<String> {
    let mut found = BTreeMap::<String, usize>::new();
    for name in names.iter().filter(|name| name.len() <= 100) {
        let mut own = BTreeSet::new();
        let marks: &[char] =
            if name.contains('.') || !by_words { &['.'] } else { &['_', ' ', '-'] };
        let cuts: Vec<_> = name.match_indices(marks).map(|at| at.0).collect();
        let starts = std::iter::once(0).chain(cuts.iter().map(|cut| cut + 1));
        for start in starts {
            // A key may have dots of its own, as an address does.
            let ends = cuts.iter().copied().chain([name.len()]).filter(|&end| end > start);
            let ends = ends
                .enumerate()
                .filter(|&(at, end)| at == 0 || marks != ['.'] || name[start..end].contains('@'));
            own.extend(ends.take(3).map(|(_, end)| (start, end)));
        }
        if by_words {
            let digits =
                name.match_indices(|c: char| c.is_ascii_digit()).map(|at| at.0).collect::<Vec<_>>();
            own.extend(
                digits.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1] + 1)),
            );
        }
        for (start, end) in own
            .into_iter()
            .filter(|&(start, end)| end - start < name.len() && !name[start..end].contains('*'))
        {
            *found.entry(format!("{}*{}", &name[..start], &name[end..])).or_default() += 1;
        }
    }
    let mut found: Vec<_> = found.into_iter().filter(|family| family.1 > 1).collect();
    found.sort_by_cached_key(|family| std::cmp::Reverse(family.1));
    found.into_iter().map(|family| family.0).take(60).collect()
}
