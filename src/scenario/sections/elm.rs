//! `[elm]`: the spammer detector.

use crate::scenario::field::section;
use crate::scenario::kind::Kind;

section! {
    /// The detector that finds spammers by their behaviour.
    ElmSection in "elm" {
        /// Drop every answer of each worker that the detector flags.
        enabled: bool = Kind::Flag.or("true");
    }
}
