//! Hands each model's output to the next, and names the results.

pub(crate) mod clipping;
pub(crate) mod detection;
pub(crate) mod geography;
pub(crate) mod labelling;
pub(crate) mod metrics;
pub(crate) mod sweep;
