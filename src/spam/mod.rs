//! Spammer detection from behaviour.
