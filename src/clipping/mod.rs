//! Instance privacy: keeping the data from the workers who label it.
//!
//! After Kajino, Baba and Kashima, "Instance-Privacy Preserving Crowdsourcing", AAAI 2014.

pub(crate) mod collusion;
pub(crate) mod geometry;
pub(crate) mod measures;
pub(crate) mod mosaic;
pub(crate) mod simulation;
