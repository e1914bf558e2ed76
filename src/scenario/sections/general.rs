//! The keys at the top of a scenario file.

use crate::scenario::field::{integer, section};
use crate::scenario::kind::Kind;

section! {
    /// What the scenario is called, and where its randomness starts.
    GeneralSection in "" {
        /// A title for the picker and for reports.
        name: String = Kind::Text.or("Untitled");
        /// A sentence on what the scenario shows.
        description: Option<String> = Kind::Text.optional("none", "What this scenario shows");
        /// The same seed always gives the same run.
        seed: u64 = integer(0, i64::MAX as usize, 1).or("42");
        /// Makes the noise of a release and the shuffle of photos repeatable. Whoever knows it can undo them.
        secret_seed: Option<u64> = integer(0, i64::MAX as usize, 1).optional("none", "7");
    }
}
