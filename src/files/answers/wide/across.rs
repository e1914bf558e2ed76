//! What the columns of a wide table are.

use crate::files::answers::AnswerOptions;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Across {
    Workers,
    Tasks,
    Counts,
}

impl Across {
    /// With the columns that the user lists.
    pub fn of(options: &AnswerOptions) -> (Self, &[String]) {
        if !options.counts.is_empty() {
            (Self::Counts, &options.counts)
        } else if options.by_worker || !options.items.is_empty() {
            (Self::Tasks, &options.items)
        } else {
            (Self::Workers, &options.raters)
        }
    }

    /// What the columns are called, and the flag that lists them.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Workers => ("workers", "`answers.raters`"),
            Self::Tasks => ("tasks", "`answers.items`"),
            Self::Counts => ("votes for", "`answers.counts`"),
        }
    }
}
