//! Two runs side by side.

use crate::error::Result;
use crate::files::output::Folder;
use crate::metrics::Metric;
use crate::scenario::Difference;
use crate::study::crowd::Run;

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub pinned: &'a Run,
    pub current: &'a Run,
}

impl Comparison<'_> {
    /// The settings that differ, but for the words that describe them.
    pub fn differences(&self) -> Vec<Difference> {
        let mut differences = self.pinned.scenario().differences(self.current.scenario());
        differences.retain(|difference| !matches!(difference.key.as_str(), "name" | "description"));
        differences
    }

    /// Writes the settings that differ and every metric, and the pinned scenario to repeat it from.
    pub(super) fn write(&self, folder: &mut Folder) -> Result<()> {
        let (before, after) = (self.pinned.metrics(), self.current.metrics());
        folder.csv("comparison.csv", |csv| {
            csv.row(["kind", "name", "pinned", "current"])?;
            for Difference { key, before, after } in self.differences() {
                csv.row(["setting", &key, &before, &after])?;
            }
            after.iter().try_for_each(|(name, now)| {
                let pinned = before
                    .iter()
                    .find(|entry| entry.0 == name)
                    .map_or(&Metric::Missing, |entry| entry.1);
                csv.row(["metric", name, &pinned.to_string(), &now.to_string()])
            })
        })
    }
}
