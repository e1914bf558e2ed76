//! The pass over the answers that most methods share.
//!
//! A task is in one of several hidden *states*: its class, or a subtype of its class. A *cell* is a
//! worker together with a label that they gave at least once. A method supplies a table of
//! log-weights, with a row of states for each cell and a last row for the prior. The pass adds up
//! each task's rows, takes the softmax, and sums those posteriors back into a table of expected
//! counts of the same shape, from which the method makes its next weights.
//!
//! The work is cut into parts by size alone and their sums are added in order, and no kernel fuses
//! or reorders arithmetic. Results therefore depend on neither threads nor instruction set.

mod beliefs;
mod cells;
mod kernels;
mod layout;
pub(super) mod special;

pub(super) use beliefs::Beliefs;
pub(super) use cells::Cells;
pub(super) use layout::Layout;
