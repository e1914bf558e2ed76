//! `[[sweep]]`: experiments stored in a scenario.

mod axis;
mod reading;
mod storing;
#[cfg(test)]
mod tests;

pub(crate) use axis::Axis;
pub(super) use reading::read;

use super::migration::current_key;
use super::{Field, Value, find_field};
use crate::error::{Error, Result};
use crate::limits::Limit;

pub(crate) const GRID_POINTS: Limit = Limit { things: "grid points", most: 10_000 };
pub(crate) const SWEEP_RUNS: Limit = Limit { things: "runs in one sweep", most: 250_000 };
pub(crate) const DEFAULT_REPEATS: usize = 10;

/// Which keys to vary, how often to repeat, and what to draw.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Experiment {
    pub name: String,
    pub description: Option<String>,
    pub repeats: usize,
    /// Applied to the scenario before anything is varied.
    pub set: Vec<Change>,
    pub vary: Vec<Axis>,
    /// The metrics to draw. Empty leaves the choice to the sweep.
    pub plot: Vec<String>,
    /// The varied key or the metric along the horizontal axis.
    pub against: Option<String>,
    /// The value of a varied key that differences are taken from.
    pub baseline: Option<Change>,
}

/// One key with a checked value.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Change {
    pub key: String,
    pub value: Value,
}

impl Change {
    /// Checks a value as typed after `KEY=`. Empty text unsets an optional key.
    pub fn typed(key: &str, typed: &str) -> Result<Self> {
        let key = current_key(key.trim());
        Ok(Self { key: key.to_owned(), value: find_field(key)?.1.check_typed(typed)? })
    }

    /// In the form that `Scenario::with_values` takes.
    pub fn entry(&self) -> Result<(&'static Field, Value)> {
        Ok((find_field(&self.key)?.1, self.value.clone()))
    }
}

impl Experiment {
    /// An experiment that is named after the keys that it varies.
    pub fn varying(vary: Vec<Axis>) -> Self {
        let keys: Vec<_> = vary.iter().map(|axis| axis.key.as_str()).collect();
        Self {
            name: if keys.is_empty() { "repeats".to_owned() } else { keys.join("-") },
            description: None,
            repeats: DEFAULT_REPEATS,
            set: Vec::new(),
            vary,
            plot: Vec::new(),
            against: None,
            baseline: None,
        }
    }

    /// The number of grid points.
    pub fn points(&self) -> usize {
        self.vary.iter().fold(1, |count, axis| count.saturating_mul(axis.values.len()))
    }

    /// Varies a key, in place of whatever the experiment did with it before.
    pub fn add_axis(&mut self, axis: Axis) {
        self.set.retain(|change| change.key != axis.key);
        self.baseline.take_if(|base| base.key == axis.key && !axis.values.contains(&base.value));
        match self.vary.iter_mut().find(|old| old.key == axis.key) {
            Some(old) => *old = axis,
            None => self.vary.push(axis),
        }
    }

    /// Holds a key at one value, even one that was varied.
    pub fn hold(&mut self, change: Change) {
        self.release(&change.key);
        self.set.push(change);
    }

    /// Leaves a key to the scenario.
    pub fn release(&mut self, key: &str) {
        self.vary.retain(|axis| axis.key != key);
        self.set.retain(|change| change.key != key);
        self.baseline.take_if(|baseline| baseline.key == key);
        self.against.take_if(|against| against == key);
    }

    /// The name as that of a folder: it cannot climb out of its parent, or hide.
    pub fn folder_name(&self) -> String {
        let keep = |c: char| if c.is_alphanumeric() || "._".contains(c) { c } else { '-' };
        let name: String = self.name.chars().map(keep).take(60).collect();
        name.trim_matches(['-', '.']).to_owned()
    }

    /// Finds parts that are fine alone but not together.
    pub fn check(&self) -> Result<()> {
        let refuse = |cause: String, remedy: &str| Err(Error::new(cause).with_remedy(remedy));
        if self.folder_name().is_empty() {
            return refuse("an experiment's name has no letter or digit".into(), "rename it");
        }
        if self.repeats == 0 {
            return refuse("repeats = 0 would run nothing".into(), "use 1 or more");
        }
        for (index, Axis { key, .. }) in self.vary.iter().enumerate() {
            if self.vary[..index].iter().any(|earlier| earlier.key == *key) {
                return refuse(format!("{key} is varied twice"), "list all its values together");
            }
            if self.set.iter().any(|change| change.key == *key) {
                return refuse(format!("{key} is both set and varied"), "do one or the other");
            }
        }
        GRID_POINTS.check(self.points(), "vary fewer keys, or take larger steps")?;
        SWEEP_RUNS.check(
            self.points().saturating_mul(self.repeats),
            "lower the repeats, or vary fewer values",
        )?;
        if let Some(Change { key, value }) = &self.baseline
            && !self.vary.iter().any(|axis| axis.key == *key && axis.values.contains(value))
        {
            let cause = format!("the baseline {key} = {value} is not on the grid");
            return refuse(cause, "name a varied key and one of its values");
        }
        match &self.against {
            Some(key) if find_field(key).is_ok() && self.axis_of(key).is_none() => refuse(
                format!("nothing can be drawn against {key}, which is not varied"),
                "name a varied key or a metric",
            ),
            _ => Ok(()),
        }
    }

    /// The place of the baseline's key and of its value: by default, the first value of the first
    /// key that has several.
    pub fn baseline_level(&self) -> Option<(usize, usize)> {
        let Some(Change { key, value }) = &self.baseline else {
            return Some((self.vary.iter().position(|axis| axis.values.len() > 1)?, 0));
        };
        let axis = self.axis_of(key)?;
        Some((axis, self.vary[axis].values.iter().position(|level| level == value)?))
    }

    /// The place of `key` among the varied keys.
    pub fn axis_of(&self, key: &str) -> Option<usize> {
        self.vary.iter().position(|axis| axis.key == key)
    }
}
