//! The workbench.
mod jobs;
mod keys;
mod look;
mod terminal;
mod widgets;
