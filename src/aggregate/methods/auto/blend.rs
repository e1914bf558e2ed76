//! Several starts of one model stepped side by side, averaged with each other and with the vote.

use rayon::prelude::*;

use crate::aggregate::model::{Evidence, Model, Movement, Round};

/// The chance allowed that the model is wrong about a task, and that the truth is then distributed
/// as its answers are. A model that multiplies the evidence of workers is otherwise all but certain
/// even where they plainly disagree.
const VOTE_WEIGHT: f64 = 0.25;

pub(super) struct Blend<M> {
    evidence: Evidence,
    members: Vec<M>,
    vote_shares: Vec<f64>,
    scores: Vec<f64>,
}

impl<M: Model> Blend<M> {
    pub fn new(evidence: &Evidence, members: Vec<M>) -> Self {
        let vote_shares = evidence.starting_beliefs().into_scores();
        Self { evidence: evidence.clone(), members, scores: vote_shares.clone(), vote_shares }
    }

    fn mix(&mut self) -> Movement {
        let weight = (1.0 - VOTE_WEIGHT) / self.members.len() as f64;
        let mut mixed: Vec<_> = self.vote_shares.iter().map(|share| VOTE_WEIGHT * share).collect();
        for member in &self.members {
            mixed.iter_mut().zip(member.scores()).for_each(|(sum, score)| *sum += weight * score);
        }
        let (classes, mut movement) = (self.evidence.classes(), Movement::default());
        for row in self.evidence.answered().map(|task| task * classes..(task + 1) * classes) {
            movement.include(Movement::between(&self.scores[row.clone()], &mixed[row]));
        }
        self.scores = mixed;
        movement
    }
}

impl<M: Model> Model for Blend<M> {
    fn iterate(&mut self) -> Round {
        let rounds: Vec<_> = self.members.par_iter_mut().map(Model::iterate).collect();
        let mean = |value: &dyn Fn(&Round) -> f64| {
            rounds.iter().map(value).sum::<f64>() / rounds.len() as f64
        };
        Round {
            objective: mean(&|round| round.objective),
            prior: (0..self.evidence.classes())
                .map(|class| mean(&|round| round.prior[class]))
                .collect(),
            movement: self.mix(),
            ..Round::default()
        }
    }

    fn parameters(&self) -> Vec<f64> {
        self.members.iter().flat_map(Model::parameters).collect()
    }

    fn restore(&mut self, parameters: &[f64]) {
        let each = parameters.par_chunks_exact(parameters.len() / self.members.len());
        self.members.par_iter_mut().zip(each).for_each(|(member, own)| member.restore(own));
        self.mix();
    }

    fn rewind(&mut self) {
        self.members.iter_mut().for_each(Model::rewind);
        self.scores.clone_from(&self.vote_shares);
    }

    fn scores(&self) -> Vec<f64> {
        self.scores.clone()
    }

    fn findings(&self) -> Vec<String> {
        self.members.first().map(Model::findings).unwrap_or_default()
    }
}
