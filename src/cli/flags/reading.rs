//! The flags that say how files are read.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgGroup};

use super::flag;
use crate::files::answers::{AnswerKind, answer_keys};
use crate::files::table::encoding_named;

/// Their heading in `--help`.
pub(in crate::cli) const READING: &str = "Reading files";
const KNOWN: &str = "What else is known";

/// Those that any table takes.
pub(in crate::cli) fn table_flags() -> [Arg; 3] {
    [
        flag("input.columns", "NAMES").value_delimiter(','),
        flag("input.encoding", "NAME").value_parser(|label: &str| encoding_named(label).map(drop)),
        flag("input.sheet", "NAME"),
    ]
    .map(|flag| flag.help_heading(READING))
}

pub(in crate::cli) fn date_flag() -> Arg {
    flag("input.date_order", "ORDER").help_heading(READING)
}

/// The flags that spread answers across columns.
pub(in crate::cli) fn across() -> ArgGroup {
    ArgGroup::new("across").multiple(true)
}

macro_rules! answer_flags {
    ($(
        $(#[doc = $help:literal])+ $key:ident: $type:ty = $spec:expr
        $(, option $field:ident)? $(, --$form:ident $flag:tt $(.$call:ident $with:tt)*)?;
    )+) => {
        /// Those that answers take. Some are in the group [`across`].
pub(in crate::cli) fn answer_flags() -> Vec<Arg> {
let own = [$($(form::$form(concat!("answers.", stringify!($key)), $flag) $(.$call $with)*,)?)+];
            own.into_iter().chain(table_flags()).chain([date_flag()]).collect()
        }
    };
}

answer_keys!(answer_flags);

/// The two forms that [`answer_keys`] names.
mod form {
    pub fn flag(key: &'static str, (value, help): (&'static str, &'static str)) -> clap::Arg {
        super::flag(key, value).help(help).help_heading(super::READING)
    }

    pub fn list(key: &'static str, texts: (&'static str, &'static str)) -> clap::Arg {
        flag(key, texts).value_delimiter(',')
    }
}

fn kinds() -> PossibleValuesParser {
    let described = |kind: &AnswerKind| PossibleValue::new(kind.name()).help(kind.summary());
    PossibleValuesParser::new(AnswerKind::ALL.iter().map(described))
}

fn merge(text: &str) -> Result<String, &'static str> {
    let mut sides = text.match_indices('=').map(|(at, _)| [&text[..at], &text[at + 1..]]);
    let is_valid = sides.any(|both| both.iter().all(|label| !label.trim().is_empty()));
    is_valid.then(|| text.to_owned()).ok_or("write FROM=TO, as in --merge-labels 1=yes")
}
