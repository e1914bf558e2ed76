//! `[answers]`: real answers in place of simulated ones.

use crate::scenario::field::section;
use crate::scenario::kind::Kind;

section! {
    /// Real answers in place of simulated ones.
    AnswersSection in "answers" {
        /// The answers file, or a list of files.
        file: Vec<String> = Kind::Paths.optional("none", "labels.csv");
    }
}
