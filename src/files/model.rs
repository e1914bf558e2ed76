//! Saved detectors.
