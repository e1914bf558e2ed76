//! Turning a crowd's answers into one label for each task.
//!
//! [`Aggregator`] steps any method. The methods live in `methods`, and most of them are a rule for
//! re-estimating weights on top of the shared pass over the answers in `engine`.

mod aggregator;
mod agreement;
mod by_worker;
mod check;
mod collusion;
mod confusion;
pub(crate) mod decisions;
mod engine;
mod estimates;
mod history;
mod methods;
mod model;
mod posteriors;
mod repeated;
pub(crate) mod review;
pub(crate) mod scale;
mod settings;
mod special;
#[cfg(test)]
mod tests;
mod trust;
mod vote;

pub(crate) use aggregator::POSTERIORS;
pub use aggregator::{Aggregator, Iteration, Stop};
pub(crate) use check::Check;
pub(crate) use confusion::{confusions, crowd_confusion};
pub(crate) use estimates::{Estimates, Rate, Weights};
pub(crate) use methods::RIGHT_PER_MISTAKE;
pub use posteriors::Posteriors;
pub(crate) use repeated::Repeated;
pub(crate) use settings::{MOST_ITERATIONS, MOST_SMOOTHING};
pub use settings::{Method, Settings};
pub(crate) use trust::{Odds, Trust, Witness, Witnesses};
pub(crate) use vote::vote;
