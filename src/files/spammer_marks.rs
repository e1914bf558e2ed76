//! How tables say that a worker is a spammer, whether to train on or to exclude.

use super::table::{Column, is_missing_value, parse_number};
use crate::error::{Error, Result};
use crate::text::shortened;

/// In order of preference.
#[rustfmt::skip]
pub(super) const SPAMMER: Column = Column {
    role: "spammer",
    key: "elm.label_column",
    aliases: &["spammer", "isspammer", "spam", "isspam", "verdict", "blocked", "label", "class", "truth"],
};

/// `None` for a cell that leaves it open. The verdicts of a worker report are marks too.
pub(super) fn parse_mark(cell: &str) -> Result<Option<bool>> {
    match cell.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "spammer" | "spam" | "block" | "blocked" => Ok(Some(true)),
        "false" | "f" | "no" | "n" | "honest" | "ham" | "ok" | "keep" => Ok(Some(false)),
        _ if parse_number(cell) == Some(1.0) => Ok(Some(true)),
        _ if parse_number(cell) == Some(0.0) => Ok(Some(false)),
        "review" | "not enough evidence" | "unknown" | "?" => Ok(None),
        _ if is_missing_value(cell) => Ok(None),
        _ => Err(Error::new(format!(
            "`{}` does not say whether this worker is a spammer",
            shortened(cell, 40)
        ))
        .with_remedy("write 1 for a spammer and 0 for an honest worker, or leave it empty")),
    }
}
