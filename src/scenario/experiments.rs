//! `[[sweep]]`: experiments stored in a scenario.

use super::document::Parsed;
use crate::error::Result;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Experiment {}

/// Reads and checks the `sweep` item of a scenario.
pub(super) fn read(_item: &toml_edit::Item, _file: &Parsed<'_>) -> Result<Vec<Experiment>> {
    Ok(Vec::new())
}
