//! `[assignment]`: who is given which task.

use crate::scenario::field::section;
use crate::scenario::kind::Kind;

section! {
    /// Who is given which task.
    AssignmentSection in "assignment" {
        /// How tasks find their workers.
        method: String = Kind::Text.or("nearest");
    }
}
