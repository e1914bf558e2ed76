//! Instance privacy.
