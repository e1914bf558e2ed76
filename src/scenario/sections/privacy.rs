//! `[privacy]`: cloaks and attackers.

use crate::scenario::Amount;
use crate::scenario::field::{integer_or_all, section};
use crate::scenario::kind::Kind;

section! {
    /// What is hidden, and from whom.
    PrivacySection in "privacy" {
        /// An answer's place hides among k task regions. "all" reveals nothing.
        k: Amount = integer_or_all(1, 1_000_000).or("6");
        /// Drop answers whose cloak misses their task.
        check: bool = Kind::Flag.or("true");
    }
}
