//! Runs a method from several random starts, to replay the best.

use rayon::prelude::*;

use super::Prepared;
use crate::aggregate::model::{Evidence, Model, StopRule};
use crate::error::Result;
use crate::progress::Progress;
use crate::random::derive_seed;
use crate::text::counted;

/// The answers times the hidden states that all starts together may visit in one iteration.
const WORK: usize = 20_000_000;

pub(super) struct Restarts {
    starts: usize,
    usual: usize,
    seed: u64,
    rule: StopRule,
}

impl Restarts {
    /// The `usual` number of starts, or fewer for many answers.
    pub fn affordable(
        evidence: &Evidence,
        usual: usize,
        subtypes: usize,
        seed: u64,
        rule: StopRule,
    ) -> Self {
        let work = evidence.answers.len().saturating_mul(evidence.classes() * subtypes);
        Self { starts: (WORK / work).clamp(1, usual), usual, seed, rule }
    }

    /// The model, at iteration 0, of the start that ends with the highest objective.
    pub fn best<M: Model + 'static>(
        &self,
        start: impl Fn(u64) -> Result<M> + Sync,
        progress: &Progress,
    ) -> Result<Prepared> {
        let start = |number: usize| start(derive_seed(self.seed, "restart", number as u64));
        let mut winner = 0;
        if self.starts > 1 {
            progress.begin("trying random starts", self.starts)?;
            let objective = |number| {
                let objective = converge(&mut start(number)?, self.rule, progress)?;
                progress.advance(1).map(|()| objective)
            };
            let objectives: Vec<_> =
                (0..self.starts).into_par_iter().map(objective).collect::<Result<_>>()?;
            let ranked = (0..self.starts).max_by(|&a, &b| objectives[a].total_cmp(&objectives[b]));
            winner = ranked.unwrap_or(0);
        }
        let (starts, usual) = (counted(self.starts, "random start"), self.usual);
        let note = if self.starts < usual {
            format!("With this many answers, it makes {starts} rather than {usual}.")
        } else {
            format!("This is the best of {starts}, by its evidence lower bound.")
        };
        Ok(Prepared { notes: vec![note], ..Prepared::of(start(winner)?) })
    }
}

/// Iterates until the posteriors settle, and returns the last objective.
pub(super) fn converge(model: &mut impl Model, rule: StopRule, progress: &Progress) -> Result<f64> {
    let mut objective = f64::NEG_INFINITY;
    for _ in 0..rule.max_iterations {
        progress.check()?;
        let round = model.iterate();
        objective = round.objective;
        if round.movement.largest_change < rule.tolerance {
            break;
        }
    }
    Ok(objective)
}
