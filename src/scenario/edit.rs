//! Changing keys in a scenario's text while keeping its comments and order.

use toml_edit::{DocumentMut, Item, TableLike};

use super::{FORMAT, Field, Value};
use crate::error::{Error, Result};

pub(super) struct Draft(DocumentMut);

impl Draft {
    pub fn new(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|error: toml_edit::TomlError| Error::new(error.message()))
    }

    pub fn set(&mut self, field: &Field, value: &Value) {
        let toml = value.to_toml();
        if toml.is_none() && !field.section.is_empty() && !self.0.contains_key(field.section) {
            return;
        }
        let table: Option<&mut dyn TableLike> = match field.section {
            "" => Some(self.0.as_table_mut()),
            section => self.0.entry(section).or_insert_with(toml_edit::table).as_table_like_mut(),
        };
        let Some(table) = table else { return };
        match (toml, table.get_mut(field.name).and_then(Item::as_value_mut)) {
            (Some(mut new), Some(old)) => {
                // The decor holds the trailing comment, which a plain assignment would drop.
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (Some(new), None) => drop(table.insert(field.name, Item::Value(new))),
            (None, _) => drop(table.remove(field.name)),
        }
    }

    pub fn into_text(self) -> String {
        self.0.to_string()
    }

    /// The text for a file, which always says what format it is in.
    pub fn into_saved_text(self) -> String {
        match self.0.contains_key("format") {
            true => self.into_text(),
            false => format!("format = {FORMAT}\n{}", self.0),
        }
    }
}
