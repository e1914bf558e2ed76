//! Reading `[[sweep]]` tables, with the line of every problem.

use toml_edit::{Item, Key, TableLike};

use super::axis::stored_value;
use super::{Axis, Change, Experiment};
use crate::error::{Error, Result};
use crate::scenario::document::Parsed;
use crate::scenario::leaves::leaves;
use crate::scenario::{Kind, Value, find_field};
use crate::text::closest;

const KEYS: [&str; 8] =
    ["name", "description", "repeats", "set", "vary", "plot", "against", "baseline"];

/// Reads and checks the `sweep` item of a scenario.
pub(in crate::scenario) fn read(item: &Item, file: &Parsed<'_>) -> Result<Vec<Experiment>> {
    let tables: Option<Vec<(&dyn TableLike, _)>> = match item {
        Item::ArrayOfTables(all) => Some(all.iter().map(|one| (one as _, one.span())).collect()),
        Item::Value(toml_edit::Value::Array(all)) => {
            all.iter().map(|one| Some((one.as_inline_table()? as _, one.span()))).collect()
        }
        _ => None,
    };
    let tables = tables.ok_or_else(|| {
        let error = Error::new("sweep must be a list of tables")
            .with_remedy("write [[sweep]], with two brackets, above each experiment");
        file.locate_key(error, "sweep")
    })?;
    let mut experiments: Vec<Experiment> = Vec::new();
    for (table, span) in tables {
        let experiment = read_one(table, file)?;
        experiment.check().map_err(|error| file.locate(error, span.clone()))?;
        // Folders that differ only in case are one folder on macOS and Windows.
        let folder = |experiment: &Experiment| experiment.folder_name().to_lowercase();
        if experiments.iter().any(|earlier| folder(earlier) == folder(&experiment)) {
            let error = Error::new(format!("two experiments are named `{}`", experiment.name))
                .with_remedy("give each its own name");
            return Err(file.locate(error, span));
        }
        experiments.push(experiment);
    }
    Ok(experiments)
}

fn read_one(table: &dyn TableLike, file: &Parsed<'_>) -> Result<Experiment> {
    let vary = each_key(table, "vary", file, Axis::from_toml)?;
    let change = |key: &str, toml: &toml_edit::Value| {
        Ok(Change { key: key.to_owned(), value: stored_value(find_field(key)?.1, toml)? })
    };
    let mut experiment =
        Experiment { set: each_key(table, "set", file, change)?, ..Experiment::varying(vary) };
    let mut baselines = each_key(table, "baseline", file, change)?;
    experiment.baseline = baselines.pop();
    if !baselines.is_empty() {
        let error = Error::new("baseline names several keys").with_remedy("name one varied key");
        return Err(at_key(error, table, "baseline", file));
    }
    for (key, item) in table.iter() {
        read_plain_key(&mut experiment, key, item)
            .map_err(|error| at_key(error, table, key, file))?;
    }
    Ok(experiment)
}

fn read_plain_key(experiment: &mut Experiment, key: &str, item: &Item) -> Result<()> {
    let checked = |kind: Kind| match item.as_value() {
        Some(toml) => kind.check(key, toml),
        None => Err(Error::new(format!("{key} is a table, not a value"))
            .with_remedy(format!("use {}", kind.describe()))),
    };
    match key {
        "set" | "vary" | "baseline" => {}
        "name" => experiment.name = checked(Kind::Text)?.to_string(),
        "description" => experiment.description = Some(checked(Kind::Text)?.to_string()),
        "against" => experiment.against = Some(checked(Kind::Text)?.to_string()),
        "plot" => match checked(Kind::Texts)? {
            Value::List(metrics) => experiment.plot = metrics,
            metric => experiment.plot = vec![metric.to_string()],
        },
        "repeats" => {
            let repeats = item.as_integer().and_then(|count| usize::try_from(count).ok());
            experiment.repeats = repeats.filter(|&count| count > 0).ok_or_else(|| {
                Error::new("repeats must be a whole number from 1").with_remedy("try repeats = 20")
            })?;
        }
        _ => {
            let remedy = match closest(key, KEYS) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!(
                    "[[sweep]] has {}; scenario keys go inside set or vary",
                    KEYS.join(", ")
                ),
            };
            return Err(Error::new(format!("unknown key `{key}` in [[sweep]]")).with_remedy(remedy));
        }
    }
    Ok(())
}

/// Reads each scenario key under `name`, whether it is dotted, quoted or nested.
fn each_key<T>(
    sweep: &dyn TableLike,
    name: &str,
    file: &Parsed<'_>,
    read: impl Fn(&str, &toml_edit::Value) -> Result<T>,
) -> Result<Vec<T>> {
    let Some(item) = sweep.get(name) else { return Ok(Vec::new()) };
    let table = item.as_table_like().ok_or_else(|| {
        let example = if name == "vary" { "[1, 6, \"all\"]" } else { "1" };
        let error = Error::new(format!("{name} must be a table of scenario keys"))
            .with_remedy(format!("write {name} = {{ \"privacy.k\" = {example} }}"));
        at_key(error, sweep, name, file)
    })?;
    let read_leaf = |(key, item): (String, &Item)| {
        let read = match item.as_value() {
            Some(toml) => read(&key, toml),
            None => Err(Error::new(format!("{key} is a table, not a value"))
                .with_remedy(format!("write {key} = ... instead"))),
        };
        read.map_err(|error| file.locate(error, item.span()))
    };
    leaves(table).into_iter().map(read_leaf).collect()
}

fn at_key(error: Error, table: &dyn TableLike, key: &str, file: &Parsed<'_>) -> Error {
    file.locate(error, table.key(key).and_then(Key::span))
}
