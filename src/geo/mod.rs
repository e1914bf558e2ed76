//! Plane geometry in kilometres.

mod shapes;

pub(crate) use shapes::{Point, Rect};
