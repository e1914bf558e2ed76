//! `[answers]`: real answers in place of simulated ones.

use crate::aggregate::Repeated;
use crate::files::answers::{AnswerKind, AnswerOptions, answer_keys};
use crate::scenario::NamedVariants;
use crate::scenario::field::{choice, section};
use crate::scenario::kind::Kind;

macro_rules! answers_section {
    ($(
        $(#[doc = $help:literal])+ $key:ident: $type:ty = $spec:expr
        $(, option $field:ident)? $(, --$form:ident $flag:tt $(.$call:ident $with:tt)*)?;
    )+) => {
        section! {
            /// Real answers in place of simulated ones.
            AnswersSection in "answers" { $($(#[doc = $help])+ $key: $type = $spec;)+ }
        }

        impl AnswersSection {
            /// The keys that say which answers are read.
            pub fn options(&self) -> AnswerOptions {
                AnswerOptions { $($($field: Clone::clone(&self.$key),)?)+ ..AnswerOptions::default() }
            }
        }
    };
}

answer_keys!(answers_section);

impl NamedVariants for Repeated {}

impl NamedVariants for AnswerKind {}
