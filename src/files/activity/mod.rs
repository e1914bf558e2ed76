//! Activity logs.
