//! What workers did, and when.
