//! Aggregation methods.
