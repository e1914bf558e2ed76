//! Worker reports and relabelling.
