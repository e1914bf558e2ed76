//! Putting experiments into a scenario's text, and taking them out.

use std::path::Path;

use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, value};

use super::{Axis, Change, Experiment};
use crate::error::{Error, Result};
use crate::scenario::edit::Draft;
use crate::scenario::{Origin, Scenario, Value, find_field};

impl Scenario {
    /// A copy that stores `experiment`, in place of any other of its name.
    pub(crate) fn with_experiment(&self, experiment: &Experiment) -> Result<Self> {
        experiment.check()?;
        let index = self.experiments().iter().position(|old| old.name == experiment.name);
        self.with_sweep_tables(|tables| match index.and_then(|index| tables.get_mut(index)) {
            // Filling the old table keeps its place in the file and the comment above it.
            Some(old) => {
                old.clear();
                experiment.fill(old);
            }
            None => {
                let mut new = Table::new();
                experiment.fill(&mut new);
                tables.push(new);
            }
        })
    }

    pub(crate) fn without_experiments(&self) -> Result<Self> {
        self.with_sweep_tables(ArrayOfTables::clear)
    }

    fn with_sweep_tables(&self, change: impl FnOnce(&mut ArrayOfTables)) -> Result<Self> {
        let Draft(mut document) = Draft::new(self.text())?;
        let stored = document.remove("sweep").and_then(|item| item.into_array_of_tables().ok());
        let mut tables = stored.unwrap_or_default();
        change(&mut tables);
        if !tables.is_empty() {
            document.insert("sweep", Item::ArrayOfTables(tables));
        }
        Self::check(&document.to_string(), self.origin().clone()).map_err(Error::without_line)
    }
}

impl Experiment {
    /// The experiment as it would be saved at `path`, with its paths still naming the same files.
    pub(crate) fn moved(mut self, origin: &Origin, path: &Path) -> Self {
        let changes = self.set.iter_mut().chain(&mut self.baseline);
        let varied = self.vary.iter_mut().flat_map(|Axis { key, values }| {
            let key = &*key;
            values.iter_mut().map(move |value| (key, value))
        });
        for (key, value) in changes.map(|change| (&change.key, &mut change.value)).chain(varied) {
            if find_field(key).is_ok_and(|found| found.1.names_files()) {
                origin.rebase_all(value, path);
            }
        }
        self
    }

    fn fill(&self, table: &mut Table) {
        let written = |value: &Value| value.to_toml().unwrap_or("".into());
        let changes = |changes: &[Change]| -> InlineTable {
            changes.iter().map(|change| (change.key.as_str(), written(&change.value))).collect()
        };
        table["name"] = value(&self.name);
        if let Some(description) = &self.description {
            table["description"] = value(description);
        }
        table["repeats"] = value(self.repeats as i64);
        if !self.set.is_empty() {
            table["set"] = value(changes(&self.set));
        }
        let lists = self
            .vary
            .iter()
            .map(|axis| (axis.key.as_str(), axis.values.iter().map(written).collect::<Array>()));
        table["vary"] = value(lists.collect::<InlineTable>());
        if !self.plot.is_empty() {
            table["plot"] = value(self.plot.iter().collect::<Array>());
        }
        if let Some(against) = &self.against {
            table["against"] = value(against);
        }
        if self.baseline.is_some() {
            table["baseline"] = value(changes(self.baseline.as_slice()));
        }
    }
}
