//! Location privacy.
