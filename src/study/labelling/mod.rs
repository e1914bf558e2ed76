//! From answers, real or simulated, to labels that can be delivered.
//!
//! A [`Source`] names files, a [`Dataset`] holds what they contain, a [`Labeller`] runs a method on
//! it, and a [`Labelling`] is the result at one iteration.

mod dataset;
mod exclusion;
mod labeller;
mod report;
mod tables;

pub(crate) use dataset::{Dataset, Source};
pub(crate) use exclusion::Exclusion;
pub(crate) use labeller::{Labeller, Labelling};
