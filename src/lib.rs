//! Crowdsourcing under privacy constraints: the library behind the `crowdveil` workbench.
//!
//! The public API does three things.
//!
//! **Run a scenario**, with [`Scenario`] and [`Metrics`]:
//!
//! ```
//! let scenario = crowdveil::Scenario::load("full-matrix")?.with("elm.enabled", "false")?;
//! let hidden = scenario.with("privacy.k", "all")?.run()?;
//! assert!(hidden.get("accuracy") > hidden.get("vote_accuracy"));
//! # Ok::<(), crowdveil::Error>(())
//! ```
//!
//! **Turn answers into labels** one iteration at a time, with [`Aggregator`].
//!
//! **Cloak positions**, with [`Cloaker`].

#![warn(missing_docs)]

mod aggregate;
#[doc(hidden)]
pub mod cli;
mod clipping;
mod crowd;
mod error;
mod files;
mod geo;
mod limits;
mod metrics;
mod privacy;
mod progress;
mod random;
mod records;
#[cfg(test)]
mod reference;
mod report;
mod scenario;
mod spam;
mod statistics;
mod study;
mod sweep;
mod text;
mod tui;
#[cfg(feature = "unstable")]
pub mod unstable;

pub use aggregate::{Aggregator, Iteration, Method, Posteriors, Settings, Stop};
pub use error::{Error, Result};
pub use geo::Units;
pub use metrics::Metrics;
pub use privacy::CloakMethod;
pub use records::Answers;
pub use scenario::Scenario;
pub use study::release::{Cloaked, Cloaker};
