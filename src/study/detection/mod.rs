//! The ELM on simulated and real activity.
