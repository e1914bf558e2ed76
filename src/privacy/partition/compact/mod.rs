//! Minimises the sum over groups of size × (width + height)². Minimising the area itself would
//! reward slivers, which are small and hide nobody.
//!
//! Look-ahead cuts give a start, which regrouping and annealing improve in turn.

mod anneal;
mod cuts;
mod regroup;

use rayon::prelude::*;

use super::{Group, Site, bounds, kd};
use crate::error::Result;
use crate::geo::Rect;
use crate::progress::Progress;
use crate::random::substream;

/// How hard to search. The work depends on the number of sites alone, never on the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// For a real release, which is worth seconds.
    Full,
    /// For a simulation's workers, who are cloaked again after each edit.
    Brisk,
    /// For task regions, which a sweep groups thousands of times.
    Light,
}

/// Larger inputs are cut by `kd` into pieces, which are searched in parallel.
const PIECE: usize = 8192;
const ROUNDS: usize = 2;
/// This gives annealing about a third of the time.
const STEPS_PER_POOLING: usize = 3;

/// A step costs more in a larger group, so past this size there are fewer.
const LARGE_GROUP: usize = 25;

struct Plan {
    piece: usize,
    /// The cuts tried on each axis for the start.
    width: usize,
    /// How often each site is pooled and cut afresh.
    poolings: usize,
}

impl Effort {
    fn plan(self, sites: usize, k: usize) -> Plan {
        let piece = PIECE.max(16 * k);
        match self {
            Self::Full if sites > 2 * PIECE => {
                Plan { piece, width: 8, poolings: (4_000_000 / sites).max(50) }
            }
            Self::Full => Plan { piece, width: 16, poolings: (4_000_000 / sites).min(1200) },
            Self::Brisk => Plan { piece, width: 4, poolings: (400_000 / sites).min(60) },
            Self::Light if sites <= 400 => Plan { piece, width: 4, poolings: 20 },
            Self::Light => Plan { piece: 4 * k, width: 2, poolings: 0 },
        }
    }
}

pub(in crate::privacy) fn partition(
    sites: &mut [Site],
    k: usize,
    effort: Effort,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<Group>> {
    if k == 1 {
        return Ok(sites.iter().map(|&site| vec![site]).collect());
    }
    let plan = effort.plan(sites.len(), k);
    let search = |(number, piece): (usize, &mut [Site])| {
        let mut groups = Vec::new();
        cuts::look_ahead(piece, k, plan.width, f64::INFINITY, &mut groups);
        let mut random = substream(seed, "compact", number);
        let budget = plan.poolings * piece.len() / ROUNDS;
        let steps = budget * STEPS_PER_POOLING / k.div_ceil(LARGE_GROUP);
        for round in 1..=ROUNDS {
            if budget > 0 && groups.len() > 1 {
                regroup::improve(&mut groups, k, budget, round < ROUNDS, &mut random, progress)?;
                anneal::improve(&mut groups, k, steps, &mut random, progress)?;
            }
            progress.advance((piece.len() + round - 1) / ROUNDS)?;
        }
        Ok(groups)
    };
    let is_large = sites.len() > PIECE;
    let pieces = kd::pieces(sites, k, plan.piece);
    let searched: Result<Vec<_>> = if is_large {
        pieces.into_par_iter().enumerate().map(search).collect()
    } else {
        pieces.into_iter().enumerate().map(search).collect()
    };
    Ok(searched?.into_iter().flatten().collect())
}

fn cost(size: usize, bounds: Rect) -> f64 {
    let half_perimeter = bounds.width() + bounds.height();
    size as f64 * half_perimeter * half_perimeter
}

fn cost_of(group: &[Site]) -> f64 {
    cost(group.len(), bounds(group))
}

fn total_cost(groups: &[Group]) -> f64 {
    groups.iter().map(|group| cost_of(group)).sum()
}
