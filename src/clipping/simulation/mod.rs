//! Simulated scenes, workers and attackers.
//!
//! A protocol decides only what is in view. Workers and attackers react to that and never learn
//! which protocol or window size produced it, so every curve is an outcome of what can be seen.

mod attacker;
mod protocol;
mod scene;
mod workers;

pub(crate) use attacker::{Attack, belief};
pub(crate) use protocol::{Frame, Protocol, Transformation};
pub(crate) use scene::{Scene, SceneParams, Scenes};
pub(crate) use workers::{Ability, Marks, Workforce, WorkforceParams, exact_loss};
