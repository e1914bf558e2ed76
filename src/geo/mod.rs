//! Plane geometry in kilometres.

mod shapes;
mod tree;

pub(crate) use shapes::{Point, Rect};
pub(crate) use tree::{Summary, Tree};
