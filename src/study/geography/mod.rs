//! The spatial stages of a simulation: the world, workers' cloaks, assignment, answers' cloaks with
//! the location check, and the attackers. Also the cloaking of real positions.

mod answers;
mod attacks;
mod caveats;
mod cloaker;
mod costs;
mod earlier;
mod outside;
mod real;
mod report;
mod terrain;
mod workers;

use std::sync::Arc;

pub(crate) use answers::{AnswerCloaks, cloak_answers};
pub(crate) use attacks::{Attacks, attack};
pub use cloaker::{Cloaked, Cloaker};
pub(crate) use costs::{Costs, assign};
pub(crate) use outside::score_boxes;
pub(crate) use real::{Crowd, PointSource, RealRelease};
pub(crate) use report::LINKING_CAVEAT;
pub(crate) use terrain::{Terrain, build_world};
pub(crate) use workers::{cloak_metrics, cloak_workers, compare_on_workers};

use crate::crowd::answering::Submission;
use crate::crowd::visits::Assignment;
use crate::privacy::Release;

/// The outcome of every spatial stage. Clones share it, as do runs that differ only further on.
#[derive(Debug, Clone)]
pub(crate) struct Geography {
    pub terrain: Arc<Terrain>,
    pub workers: Arc<Release>,
    pub assignment: Arc<Assignment>,
    /// One for each visit.
    pub submissions: Arc<Vec<Submission>>,
    pub answers: Arc<AnswerCloaks>,
    pub attacks: Arc<Attacks>,
}
