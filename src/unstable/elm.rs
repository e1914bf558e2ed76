//! The ELM.
