//! Plain data that passes between models: ids, the answer table and activity events.

pub(crate) mod activity;
mod answers;
mod interner;
mod names;

pub(crate) use answers::Answer;
pub use answers::Answers;
pub(crate) use interner::Interner;
pub(crate) use names::{Names, name_order};
