//! The world of a scenario.

use std::path::PathBuf;

use crate::crowd::world::{Hidden, World, generate};
use crate::error::Result;
use crate::progress::Progress;
use crate::scenario::Scenario;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Terrain {
    pub world: World,
    pub hidden: Hidden,
    /// What was read from files, and how.
    pub notes: Vec<String>,
    /// The files on disk that were read.
    pub inputs: Vec<PathBuf>,
}

/// Depends on the seed, `[map]`, `[tasks]`, `[workers]` and `spammers.ratio`.
pub(crate) fn build_world(scenario: &Scenario, progress: &Progress) -> Result<Terrain> {
    progress.begin("building the world", 0)?;
    let settings = scenario.settings();
    let (world, hidden) = generate(&settings.world_params(), settings.general.seed);
    Ok(Terrain { world, hidden, notes: Vec::new(), inputs: Vec::new() })
}
