//! Whom to trust and what to relabel.
