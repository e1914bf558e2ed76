//! Answer files.
