//! Brings scenarios of format 1 to format 2.
//!
//! It works on parsed TOML, so that an error still points at the line of the user's own file, and
//! an edit still keeps their comments.

use encoding_rs::Encoding;
use toml_edit::{InlineTable, Item, Key, Table, TableLike, Value};

use super::leaves::leaves;
use super::study::SIMULATION;

const MOVED_KEYS: [(&str, &str); 14] = [
    ("answers.encoding", "input.encoding"),
    ("answers.sheet", "input.sheet"),
    ("answers.columns", "input.columns"),
    ("elm.date_order", "input.date_order"),
    ("cloak.k", "privacy.worker_k"),
    ("cloak.method", "privacy.worker_method"),
    ("cloak.epsilon", "privacy.epsilon"),
    ("cloak.grid_m", "privacy.grid_m"),
    ("photos.window", "clipping.window"),
    ("photos.block", "clipping.block"),
    ("photos.pool", "clipping.pool"),
    ("photos.colluders", "clipping.colluders"),
    ("studies.tolerance", "clipping.tolerance"),
    ("studies.smoothing", "clipping.smoothing"),
];

/// The name in format 2 of a dotted key.
pub(crate) fn current_key(key: &str) -> &str {
    MOVED_KEYS.iter().find(|moved| moved.0 == key).map_or(key, |moved| moved.1)
}

/// The name in format 2 of a value of `key`, which is already current.
pub(crate) fn current_value<'a>(key: &str, value: &'a str) -> &'a str {
    let lower = value.trim().trim_matches(['"', '\'']).to_lowercase();
    match (key, lower.as_str()) {
        ("privacy.check", "true") => "answer",
        ("privacy.check", "false") => "off",
        ("privacy.check", "worker") => "cloak",
        ("input.encoding", _) if Encoding::for_label(value.as_bytes()).is_some() => value,
        ("input.encoding", "utf-8-sig") => "utf-8",
        ("input.encoding", "utf16") => "utf-16",
        ("input.encoding", "cp932") => "shift_jis",
        ("input.encoding", "cp936") => "gbk",
        ("input.encoding", "cp949") => "euc-kr",
        ("input.encoding", "mac-roman" | "mac_roman" | "macroman") => "macintosh",
        ("input.encoding", label) => [label.replace('-', ""), label.replace('_', "-")]
            .iter()
            .find_map(|label| Encoding::for_label(label.as_bytes()))
            .map_or(value, |encoding| encoding.name()),
        _ => value,
    }
}

/// Whether format 1 dropped flagged workers, and its author can be seen to have counted on that:
/// they gave a log its labels, or a simulation its threshold. `has` says if a key was set.
pub(crate) fn relied_on_dropping(has: &dyn Fn(&str) -> bool) -> bool {
    match has("answers.file") {
        true => has("elm.activity") && (has("elm.labels") || has("elm.model")),
        false => has("elm.threshold") && !has("elm.activity"),
    }
}

/// Changes a scenario of format 1, or of no stated format. Returns any tables that it had to take
/// out, as TOML, so that a saved file can keep them as a comment.
pub(super) fn migrate(root: &mut Table) -> Table {
    if root.get("format").is_some_and(|format| format.as_integer() != Some(1)) {
        return Table::new();
    }
    let is_release = get(root, "cloak.file").is_some() && !has(root, "answers.file");
    for (old, new) in MOVED_KEYS {
        // A release went by `[cloak]` alone, and every other study by `[privacy]` alone.
        if old.starts_with("cloak.") {
            match is_release {
                true if root.contains_key("format") => drop(take(root, new)),
                true => {}
                false => drop(take(root, old)),
            }
        }
        if let Some((key, item)) = take(root, old) {
            put(root, new, Some(key), item);
        }
    }
    for key in ["privacy.check", "input.encoding"] {
        if let Some(Item::Value(value)) = get_mut(root, key) {
            rename_value(key, value);
        }
    }
    let mut set_aside = Table::new();
    let was_alone = take(root, "elm.alone").is_some_and(|alone| alone.1.as_bool() == Some(true));
    if was_alone && has(root, "elm.activity") && !has(root, "answers.file") {
        set_aside.extend(SIMULATION.iter().filter_map(|name| root.remove_entry(name)));
    }
    let mut swept = Vec::new();
    for sweep in sweeps(root) {
        swept.extend(migrate_sweep(sweep));
    }
    let is_set = |root: &Table, key: &str| has(root, key) || swept.iter().any(|it| it == key);
    if !has(root, "elm.drop") && relied_on_dropping(&|key| is_set(root, key)) {
        put(root, "elm.drop", None, toml_edit::value(true));
    }
    // Smoothing was a setting of the default method, and the new default has none.
    if is_set(root, "em.smoothing") && !has(root, "em.method") {
        put(root, "em.method", None, toml_edit::value("dawid-skene"));
    }
    set_aside
}

fn sweeps(root: &mut Table) -> Vec<&mut dyn TableLike> {
    match root.get_mut("sweep") {
        Some(Item::ArrayOfTables(all)) => all.iter_mut().map(|one| one as _).collect(),
        Some(Item::Value(Value::Array(all))) => {
            all.iter_mut().filter_map(|one| Some(one.as_inline_table_mut()? as _)).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns the keys that the experiment sets or varies.
fn migrate_sweep(sweep: &mut dyn TableLike) -> Vec<String> {
    let mut keys = Vec::new();
    for (name, item) in sweep.iter_mut() {
        if let ("against", Some(key)) = (name.get(), item.as_str())
            && current_key(key) != key
        {
            *item = toml_edit::value(current_key(key));
        }
        let Some(table) = item.as_table_like() else { continue };
        let (mut renamed, mut has_changed) = (InlineTable::new(), false);
        for (old, leaf) in leaves(table) {
            let (key, Some(mut value)) = (current_key(&old), leaf.as_value().cloned()) else {
                continue;
            };
            has_changed |= rename_value(key, &mut value) | (key != old) | (key == "elm.alone");
            renamed.insert(key, value);
            keys.push(key.to_owned());
        }
        if has_changed {
            renamed.remove("elm.alone");
            renamed.fmt();
            *item = toml_edit::value(renamed);
        }
    }
    keys
}

/// Returns whether anything changed.
fn rename_value(key: &str, value: &mut Value) -> bool {
    let old = match value {
        Value::Array(all) => {
            return all.iter_mut().map(|one| rename_value(key, one)).filter(|&is| is).count() > 0;
        }
        Value::Boolean(flag) => flag.value().to_string(),
        Value::String(text) => text.value().clone(),
        _ => return false,
    };
    let new = current_value(key, &old);
    if new != old {
        let comments = value.decor().clone();
        *value = new.into();
        *value.decor_mut() = comments;
    }
    new != old
}

fn get<'t>(root: &'t Table, key: &str) -> Option<&'t Item> {
    let (table, name) = key.split_once('.')?;
    root.get(table)?.as_table_like()?.get(name)
}

fn get_mut<'t>(root: &'t mut Table, key: &str) -> Option<&'t mut Item> {
    let (table, name) = key.split_once('.')?;
    root.get_mut(table)?.as_table_like_mut()?.get_mut(name)
}

fn has(root: &Table, key: &str) -> bool {
    get(root, key).is_some_and(|item| item.as_array().is_none_or(|list| !list.is_empty()))
}

fn take(root: &mut Table, key: &str) -> Option<(Key, Item)> {
    let (table, name) = key.split_once('.')?;
    let table = root.get_mut(table)?.as_table_like_mut()?;
    Some((table.key(name)?.clone(), table.remove(name)?))
}

/// The comments above the `former` key move with it.
fn put(root: &mut Table, key: &str, former: Option<Key>, item: Item) {
    let Some((table, name)) = key.split_once('.') else { return };
    let table = root.entry(table).or_insert_with(toml_edit::table);
    let comments = former.map(|key| key.leaf_decor().clone()).unwrap_or_default();
    if let Some(table) = table.as_table_like_mut() {
        table.remove(name);
        table.entry_format(&Key::new(name).with_leaf_decor(comments)).or_insert(item);
    }
}
