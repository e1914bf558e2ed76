//! Label aggregation.

pub(crate) mod decisions;
