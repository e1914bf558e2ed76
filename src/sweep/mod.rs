//! Experiments: a scenario run over a grid of values and many seeds, with intervals.

mod curves;
mod figures;
pub(crate) mod folder;
mod formulas;
mod grid;
mod plan;
pub(crate) mod recommend;
mod results;
mod run_table;
mod runner;
pub(crate) mod scoring;
mod suggestions;
mod tables;
pub(crate) mod wording;

pub(crate) use curves::{Against, Drawing};
pub(crate) use grid::{Grid, RunId, Shard};
pub(crate) use plan::Plan;
pub(crate) use results::{Column, Results, check_method_name};
pub(crate) use suggestions::suggestions;
