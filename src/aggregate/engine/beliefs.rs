//! Posteriors and the expected counts that follow from them.

use std::sync::Arc;

use rayon::prelude::*;

use super::Layout;
use super::kernels::{self, Part};
use super::special::add;
use crate::aggregate::model::Movement;
use crate::aggregate::posteriors::leader;
use crate::error::Result;
use crate::limits::Limit;

const WEIGHTS: Limit =
    Limit { things: "entries in the workers' confusion matrices", most: 20_000_000 };

#[derive(Debug, Clone)]
pub(in crate::aggregate) struct Beliefs {
    layout: Arc<Layout>,
    subtypes: usize,
    parts: Vec<Part>,
    counts: Vec<f64>,
}

impl Beliefs {
    /// Makes room for `subtypes` states in each class. Nothing is believed until [`Self::reset`].
    pub fn new(layout: Arc<Layout>, subtypes: usize) -> Result<Self> {
        let (rows, classes) = (layout.cells.len() + 1, layout.classes());
        let states = classes * subtypes;
        let remedy = "choose the method auto, bwa or vote, or check that the labels are classes";
        WEIGHTS.check(rows.saturating_mul(states), remedy)?;
        let part = |index| {
            let slots = layout.slots_in(index);
            let (shares, labels, counts) = if states == 2 {
                (slots, 0, rows)
            } else {
                (slots * classes, slots, rows * states)
            };
            Part {
                shares: vec![0.0; shares],
                labels: vec![0; labels],
                counts: vec![0.0; counts],
                evidence: 0.0,
                movement: Movement::default(),
            }
        };
        let parts = (0..layout.parts()).map(part).collect();
        Ok(Self { layout, subtypes, parts, counts: vec![0.0; rows * states] })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn states(&self) -> usize {
        self.layout.classes() * self.subtypes
    }

    /// The expected number of each cell's answers in each state, and in the last row of tasks.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }

    /// Believes the vote shares and the gold labels. `split` divides a class among its subtypes:
    /// given its share of a task, it fills a slice with fractions that sum to 1.
    pub fn reset(&mut self, mut split: impl FnMut(f64, &mut [f64])) {
        let (layout, classes, states) = (&self.layout, self.layout.classes(), self.states());
        let answers = &layout.evidence.answers;
        self.counts.fill(0.0);
        let (counts, totals) = self.counts.split_at_mut(layout.cells.len() * states);
        let (mut shares, mut row) = (vec![0.0; classes], vec![0.0; states]);
        for (index, part) in self.parts.iter_mut().enumerate() {
            let mut slot = 0;
            for batch in layout.batches(index) {
                for (column, &task) in batch.tasks.iter().enumerate() {
                    shares.fill(0.0);
                    let labels = &answers.class_column()[answers.range(task as usize)];
                    match batch.gold {
                        Some(class) => shares[class] = labels.len() as f64,
                        None => labels.iter().for_each(|&label| shares[usize::from(label)] += 1.0),
                    }
                    for (share, subtypes) in shares.iter_mut().zip(row.chunks_mut(self.subtypes)) {
                        *share /= labels.len() as f64;
                        split(*share, subtypes);
                        subtypes.iter_mut().for_each(|subtype| *subtype *= *share);
                    }
                    add(totals, &row);
                    for &cell in batch.cells[column..].iter().step_by(batch.tasks.len()) {
                        add(&mut counts[cell as usize * states..][..states], &row);
                    }
                    if states == 2 {
                        part.shares[slot] = shares[1];
                    } else {
                        part.shares[slot * classes..][..classes].copy_from_slice(&shares);
                        part.labels[slot] = leader(&shares) as u16;
                    }
                    slot += 1;
                }
            }
        }
    }

    /// Believes what `weights` imply. Returns the sum over tasks of the logarithm of their total
    /// weight, which is the log-likelihood if the weights are log-probabilities.
    pub fn update(&mut self, weights: &[f64]) -> (f64, Movement) {
        let (layout, subtypes) = (&*self.layout, self.subtypes);
        let mut evidence = 0.0;
        if self.states() == 2 {
            let (weights, _) = weights.as_chunks::<2>();
            let log_odds: Vec<_> = weights.iter().map(|[first, second]| second - first).collect();
            each_part(&mut self.parts, |at, part| kernels::two_states(layout, at, &log_odds, part));
            let mut seconds = vec![0.0; log_odds.len()];
            self.parts.iter().for_each(|part| add(&mut seconds, &part.counts));
            let sizes = layout.cells.sizes().iter().copied().chain([layout.answered() as f64]);
            let (counts, _) = self.counts.as_chunks_mut::<2>();
            for (((count, second), size), weight) in
                counts.iter_mut().zip(seconds).zip(sizes).zip(weights)
            {
                *count = [(size - second).max(0.0), second];
                evidence += size * weight[0];
            }
        } else {
            each_part(&mut self.parts, |at, part| {
                kernels::many_states(layout, at, subtypes, weights, part);
            });
            self.counts.fill(0.0);
            self.parts.iter().for_each(|part| add(&mut self.counts, &part.counts));
        }
        let mut movement = Movement::default();
        for part in &self.parts {
            evidence += part.evidence;
            movement.include(part.movement);
        }
        (evidence, movement)
    }

    /// A row of class probabilities for each task, and zeros for unanswered ones.
    pub fn scores(&self) -> Vec<f64> {
        let classes = self.layout.classes();
        let mut scores = vec![0.0; self.layout.evidence.answers.tasks().len() * classes];
        let kept = if self.states() == 2 { 1 } else { classes };
        let slots = self.parts.iter().flat_map(|part| part.shares.chunks_exact(kept));
        for (shares, &task) in slots.zip(&self.layout.tasks) {
            let row = &mut scores[task as usize * classes..][..classes];
            match *shares {
                [second] => row.copy_from_slice(&[1.0 - second, second]),
                _ => row.copy_from_slice(shares),
            }
        }
        scores
    }
}

fn each_part(parts: &mut [Part], work: impl Fn(usize, &mut Part) + Sync) {
    match parts {
        [only] => work(0, only),
        _ => parts.par_iter_mut().enumerate().for_each(|(index, part)| work(index, part)),
    }
}
