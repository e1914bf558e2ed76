//! Tests of the real program. They share one binary, because each further one is linked anew.

mod aggregate;
mod clipping;
mod cloak;
mod decisions;
mod detect;
mod inputs;
mod support;
mod sweep;
