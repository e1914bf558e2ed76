//! A worker's day as events.
