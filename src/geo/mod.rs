//! Plane geometry in kilometres, and the way there from the coordinates that people bring.

mod grid;
mod projection;
mod shapes;
mod tree;
mod units;

pub(crate) use projection::Projection;
pub(crate) use shapes::{Point, Rect};
pub(crate) use tree::{Summary, Tree};
pub use units::Units;
