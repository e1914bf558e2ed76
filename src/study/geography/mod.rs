//! The spatial stages.
