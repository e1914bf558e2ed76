//! The instance-privacy study.
