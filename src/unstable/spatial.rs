//! Assignment on a generated city. Cloaking is in the public API.

use crate::crowd::assign::{AssignParams, assign};
use crate::crowd::world::World;
use crate::error::Result;
use crate::progress::Progress;
use crate::scenario::Scenario;
use crate::study::campaign::build_world;

/// The tasks and workers of a scenario, ready to be assigned.
pub struct City {
    world: World,
    params: AssignParams,
}

impl City {
    /// Builds the scenario's world.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let world = build_world(scenario, &Progress::default())?.world;
        Ok(Self { world, params: scenario.settings().assign_params() })
    }

    /// The tasks' places, in kilometres.
    pub fn places(&self) -> Vec<[f64; 2]> {
        self.world.tasks.iter().map(|task| [task.place.x, task.place.y]).collect()
    }

    /// Assigns on exact positions, and returns the slots filled.
    pub fn assign(&self) -> Result<usize> {
        Ok(assign(&self.world, &self.params, None, 1, &Progress::default())?.visits.len())
    }
}
