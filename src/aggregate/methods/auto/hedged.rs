//! A model whose beliefs are mixed with the vote's.

use rayon::prelude::*;

use crate::aggregate::Estimates;
use crate::aggregate::model::{Evidence, Model, Movement, Round};

/// The chance allowed that the model is wrong about a task, and that the truth is then distributed
/// as its answers are. A model that multiplies the evidence of workers is otherwise all but certain
/// even where they plainly disagree.
const VOTE_WEIGHT: f64 = 0.25;
const TASKS_IN_PART: usize = 8_192;

pub(super) struct Hedged<M> {
    evidence: Evidence,
    model: M,
    vote_weight: f64,
    vote_shares: Vec<f64>,
    scores: Vec<f64>,
}

impl<M: Model> Hedged<M> {
    pub fn new(evidence: &Evidence, model: M) -> Self {
        let scores = evidence.starting_beliefs().into_scores();
        let (evidence, vote_shares) = (evidence.clone(), scores.clone());
        Self { evidence, model, vote_weight: VOTE_WEIGHT, vote_shares, scores }
    }

    /// For a model that is a kind of vote already.
    pub fn unmixed(self) -> Self {
        Self { vote_weight: 0.0, ..self }
    }

    fn mix(&mut self) -> Movement {
        let mut mixed = self.model.scores();
        let classes = self.evidence.classes();
        let parts = mixed.par_chunks_mut(TASKS_IN_PART * classes).enumerate();
        let movements = parts.map(|(part, rows)| self.mix_from(part * TASKS_IN_PART, rows));
        let mut movement = Movement::default();
        movements.collect::<Vec<_>>().into_iter().for_each(|part| movement.include(part));
        self.scores = mixed;
        movement
    }

    /// Mixes the vote into the model's `rows`, which begin with that of the task `first`.
    fn mix_from(&self, first: usize, rows: &mut [f64]) -> Movement {
        let (classes, mut movement) = (self.evidence.classes(), Movement::default());
        for (score, share) in rows.iter_mut().zip(&self.vote_shares[first * classes..]) {
            *score += self.vote_weight * (share - *score);
        }
        for (row, task) in rows.chunks_exact(classes).zip(first..) {
            if !self.evidence.answers.range(task).is_empty() {
                movement.include(Movement::between(&self.scores[task * classes..][..classes], row));
            }
        }
        movement
    }
}

impl<M: Model> Model for Hedged<M> {
    fn maximise(&mut self) {
        self.model.maximise();
    }

    fn expect(&mut self) -> Round {
        let round = self.model.expect();
        Round { movement: self.mix(), ..round }
    }

    fn explain(&self) -> Estimates {
        let mut estimates = self.model.explain();
        estimates.remainder = Some("auto allows for shared mistakes and mixes in the vote.");
        estimates
    }

    fn parameters(&self) -> Vec<f64> {
        self.model.parameters()
    }

    fn restore(&mut self, parameters: &[f64]) {
        self.model.restore(parameters);
        self.mix();
    }

    fn rewind(&mut self) {
        self.model.rewind();
        self.scores = self.evidence.starting_beliefs().into_scores();
    }

    fn scores(&self) -> Vec<f64> {
        self.scores.clone()
    }

    fn findings(&self) -> Vec<String> {
        self.model.findings()
    }
}
