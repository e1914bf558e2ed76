//! Plain data that passes between models: ids, the answer table and activity events.

pub(crate) mod activity;
mod answers;
mod names;

pub(crate) use answers::Answer;
pub use answers::Answers;
pub(crate) use names::{Interner, Names, name_order};
