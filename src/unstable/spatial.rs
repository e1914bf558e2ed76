//! Cloaking and assignment.
