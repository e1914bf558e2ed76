//! Internals opened to the benchmarks. Anything here may change or vanish in any release.

pub mod aggregation;
pub mod elm;
pub mod spatial;
