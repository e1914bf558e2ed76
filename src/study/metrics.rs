//! Named results. One set of names serves `--json`, sweep columns and the screen.

use std::fmt;

use serde_json::Value;

use crate::error::Result;
use crate::files::output::Folder;
use crate::text::printable_json;

/// The value of one metric.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Metric {
    /// The metric does not apply. It is never reported as 0 or NaN.
    Missing,
    Count(u64),
    Number(f64),
    Flag(bool),
    Text(String),
}

impl Metric {
    /// The value as a number, with true as 1.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) => Some(number),
            Self::Flag(flag) => Some(f64::from(flag)),
            Self::Missing | Self::Text(_) => None,
        }
    }
}

impl From<usize> for Metric {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<u64> for Metric {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for Metric {
    fn from(number: f64) -> Self {
        // Adding zero turns -0.0, the sum of no terms, into 0.0.
        if number.is_finite() { Self::Number(number + 0.0) } else { Self::Missing }
    }
}

impl From<bool> for Metric {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Metric {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Metric>> From<Option<T>> for Metric {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

/// As a CSV cell, at full precision.
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Count(count) => count.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The results of a run, by name.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Metrics(Vec<(String, Metric)>);

impl Metrics {
    /// Sets a metric. One that is already present keeps its place in the order.
    pub(crate) fn set(&mut self, name: &str, value: impl Into<Metric>) {
        match self.0.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => entry.1 = value.into(),
            None => self.0.push((name.to_owned(), value.into())),
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (name, value) in other.iter() {
            self.set(name, value.clone());
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Metric)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Adds them to an output folder, under the name that every command uses.
    pub(crate) fn write(&self, folder: &mut Folder) -> Result<()> {
        folder.file("summary.json", |out| writeln!(out, "{}", self.to_json()))
    }

    /// The metric called `name` as a number, with true as 1. `None` if it does not apply.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.iter().find(|entry| entry.0 == name)?.1.as_number()
    }

    /// One flat JSON object, in which a metric that does not apply is `null`.
    pub fn to_json(&self) -> String {
        let entries = self.iter().map(|(name, metric)| {
            let value = match metric {
                Metric::Missing => Value::Null,
                Metric::Count(count) => (*count).into(),
                Metric::Number(number) => (*number).into(),
                Metric::Flag(flag) => (*flag).into(),
                Metric::Text(text) => text.as_str().into(),
            };
            (name.to_owned(), value)
        });
        printable_json(format!("{:#}", Value::Object(entries.collect())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_apply_is_null_and_order_is_kept() {
        let mut metrics = Metrics::default();
        metrics.set("tasks", 0_usize);
        metrics.set("accuracy", f64::NAN);
        metrics.set("tasks", 3_usize);
        assert_eq!(metrics.to_json(), "{\n  \"tasks\": 3,\n  \"accuracy\": null\n}");
        assert_eq!(metrics.get("accuracy"), None);
    }
}
