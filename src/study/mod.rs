//! Runs a scenario stage by stage: hands each model's output to the next, and names the results.

mod account;
mod cache;
pub(crate) mod clipping;
mod comparison;
pub(crate) mod detection;
pub(crate) mod geography;
pub(crate) mod labelling;
mod ladder;
pub(crate) mod metrics;
mod outcome;
mod prepared;
mod run;
mod simulation;
pub(crate) mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use cache::Cache;
pub(crate) use comparison::Comparison;
pub(crate) use ladder::Ladder;
pub(crate) use outcome::{Outcome, inspect, measure, measure_with_run};
pub(crate) use prepared::Prepared;
pub(crate) use run::{Run, Runner};
pub(crate) use simulation::Simulation;
