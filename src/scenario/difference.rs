//! How two scenarios differ.

use std::fmt;

use super::Scenario;

/// A key with two values, as the screen shows them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Difference {
    pub key: String,
    pub before: String,
    pub after: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} → {}", self.key, self.before, self.after)
    }
}

impl Scenario {
    /// The keys whose values are different in `later`.
    pub(crate) fn differences(&self, later: &Self) -> Vec<Difference> {
        let pairs = self.entries().zip(later.entries()).filter(|(old, new)| old.1 != new.1);
        pairs
            .map(|((field, old), (_, new))| Difference {
                key: field.key(),
                before: field.show(old),
                after: field.show(new),
            })
            .collect()
    }

    /// Whether both give the same run, whatever their comments and layout.
    pub(crate) fn runs_like(&self, other: &Self) -> bool {
        self.settings() == other.settings() && self.data_files() == other.data_files()
    }
}
