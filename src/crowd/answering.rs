//! How workers answer.
