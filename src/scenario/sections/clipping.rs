//! `[clipping]`: the instance-privacy study.

use crate::scenario::field::{integer, section};

section! {
    /// The instance-privacy study.
    ClippingSection in "clipping" {
        /// The side of a clipping window, in pixels.
        window: usize = integer(2, 100_000, 50).or("100");
    }
}
