//! From answers to labels.
