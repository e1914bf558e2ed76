//! The table reader.
