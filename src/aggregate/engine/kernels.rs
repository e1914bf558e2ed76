//! The inner loops: one fused E-step and count over a part of the answers.

use multiversion::multiversion;

use super::Layout;
use super::layout::{BATCH, Batch};
use super::special::{add, exp, fold_lanes, ln};
use crate::aggregate::model::Movement;
use crate::aggregate::posteriors::{TIE, leader, top};

/// What one part of the layout keeps between passes.
#[derive(Debug, Clone)]
pub(super) struct Part {
    /// The class probabilities of each slot. The two-state kernel keeps only the second class's.
    pub shares: Vec<f64>,
    /// The leading class of each slot. The two-state kernel has no use for it.
    pub labels: Vec<u16>,
    /// Expected counts, shaped like the weights.
    pub counts: Vec<f64>,
    /// The sum over tasks of the logarithm of their total weight.
    pub evidence: f64,
    pub movement: Movement,
}

/// Whether the second of two classes leads, rather than trails or ties.
#[inline(always)]
fn second_leads(share: f64) -> bool {
    share > 0.5 + TIE / 2.0
}

/// The pass for two states. Weights are log-odds of the second, the only one that is counted, and
/// the evidence is measured from the weight of the first.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn two_states(layout: &Layout, index: usize, log_odds: &[f64], part: &mut Part) {
    let prior_row = log_odds.len() - 1;
    let counts = &mut part.counts[..log_odds.len()];
    counts.fill(0.0);
    let (mut evidence, mut movement) = (0.0, Movement::default());
    let mut kept = &mut part.shares[..];
    let (mut odds, mut shares, mut scratch) = ([0.0; BATCH], [0.0; BATCH], [0.0; BATCH]);
    for batch in layout.batches(index) {
        let width = batch.tasks.len();
        let (odds, shares, scratch) =
            (&mut odds[..width], &mut shares[..width], &mut scratch[..width]);
        odds.fill(log_odds[prior_row]);
        gather(batch.cells, log_odds, odds);

        if let Some(class) = batch.gold {
            shares.fill(class as f64);
            evidence += class as f64 * fold_lanes(odds, 0.0, |a, b| a + b);
        } else {
            for ((odds, share), total) in odds.iter_mut().zip(&mut *shares).zip(&mut *scratch) {
                let lesser = exp(-odds.abs());
                *total = 1.0 + lesser;
                *share = if *odds > 0.0 { 1.0 } else { lesser } / *total;
                *odds = if *odds > 0.0 { *odds } else { 0.0 };
            }
            // No total exceeds 2, so one logarithm of their product serves the whole batch.
            evidence += fold_lanes(odds, 0.0, |a, b| a + b);
            evidence += ln(fold_lanes(scratch, 1.0, |a, b| a * b));
        }

        scatter(batch.cells, shares, counts);
        counts[prior_row] += fold_lanes(shares, 0.0, |a, b| a + b);

        let (before, rest) = kept.split_at_mut(width);
        kept = rest;
        let mut labels_changed = 0;
        for ((before, &share), change) in before.iter_mut().zip(&*shares).zip(&mut *scratch) {
            labels_changed += usize::from(second_leads(*before) != second_leads(share));
            *change = (share - *before).abs();
            *before = share;
        }
        let largest_change = fold_lanes(scratch, 0.0, |a, b| if b > a { b } else { a });
        movement.include(Movement { labels_changed, largest_change });
    }
    (part.evidence, part.movement) = (evidence, movement);
}

/// Adds the weight of each row's cell to its column's sum.
#[inline(always)]
fn gather(cells: &[u32], weights: &[f64], sums: &mut [f64]) {
    for row in cells.chunks_exact(sums.len()) {
        for (sum, &cell) in sums.iter_mut().zip(row) {
            *sum += weights[cell as usize];
        }
    }
}

/// Adds each column's share to the counts of its cells.
#[inline(always)]
fn scatter(cells: &[u32], shares: &[f64], counts: &mut [f64]) {
    for row in cells.chunks_exact(shares.len()) {
        for (share, &cell) in shares.iter().zip(row) {
            counts[cell as usize] += share;
        }
    }
}

/// The pass for any number of states, of which each class has `subtypes` in a row.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn many_states(
    layout: &Layout,
    index: usize,
    subtypes: usize,
    weights: &[f64],
    part: &mut Part,
) {
    // The usual sizes get a copy each, in which the loops over states are unrolled.
    match (layout.classes(), subtypes) {
        (3, 1) => pass(layout, index, (3, 1), weights, part),
        (4, 1) => pass(layout, index, (4, 1), weights, part),
        (5, 1) => pass(layout, index, (5, 1), weights, part),
        (2, 10) => pass(layout, index, (2, 10), weights, part),
        shape => pass(layout, index, shape, weights, part),
    }
}

#[inline(always)]
fn pass(layout: &Layout, index: usize, shape: (usize, usize), weights: &[f64], part: &mut Part) {
    let (classes, subtypes) = shape;
    let states = classes * subtypes;
    let prior = &weights[weights.len() - states..];
    part.counts.fill(0.0);
    let (counts, totals) = part.counts.split_at_mut(weights.len() - states);
    let (mut evidence, mut movement) = (0.0, Movement::default());
    let mut kept = part.shares.chunks_exact_mut(classes).zip(&mut part.labels);
    let mut buffer = vec![0.0; BATCH * states];
    for batch in layout.batches(index) {
        let width = batch.tasks.len();
        let rows = &mut buffer[..width * states];
        for row in rows.chunks_exact_mut(states) {
            row.copy_from_slice(&prior[..states]);
        }
        for cells in batch.cells.chunks_exact(width) {
            for (row, &cell) in rows.chunks_exact_mut(states).zip(cells) {
                add(row, &weights[cell as usize * states..][..states]);
            }
        }
        rule_out_all_but_gold(&batch, shape, rows);
        evidence += softmax_rows(rows, states);
        for cells in batch.cells.chunks_exact(width) {
            for (row, &cell) in rows.chunks_exact(states).zip(cells) {
                add(&mut counts[cell as usize * states..][..states], row);
            }
        }
        for (row, (shares, label)) in rows.chunks_exact(states).zip(&mut kept) {
            add(&mut totals[..states], row);
            for (share, subtypes) in shares.iter_mut().zip(row.chunks_exact(subtypes)) {
                let new = subtypes[1..].iter().fold(subtypes[0], |sum, share| sum + share);
                let change = (new - *share).abs();
                if change > movement.largest_change {
                    movement.largest_change = change;
                }
                *share = new;
            }
            let new = leader(shares) as u16;
            movement.labels_changed += usize::from(new != *label);
            *label = new;
        }
    }
    (part.evidence, part.movement) = (evidence, movement);
}

fn rule_out_all_but_gold(batch: &Batch, (classes, subtypes): (usize, usize), rows: &mut [f64]) {
    let Some(gold) = batch.gold else { return };
    for (index, states) in rows.chunks_exact_mut(subtypes).enumerate() {
        if index % classes != gold {
            states.fill(f64::NEG_INFINITY);
        }
    }
}

/// Turns a batch's rows of log-weights into probabilities, and returns the sum of their log-totals.
#[inline(always)]
fn softmax_rows(rows: &mut [f64], states: usize) -> f64 {
    let (mut tops, mut totals) = ([0.0; BATCH], [1.0; BATCH]);
    for (row, largest) in rows.chunks_exact_mut(states).zip(&mut tops) {
        *largest = top(row);
        row.iter_mut().for_each(|weight| *weight -= *largest);
    }
    for weight in rows.iter_mut() {
        *weight = exp(*weight);
    }
    for (row, total) in rows.chunks_exact_mut(states).zip(&mut totals) {
        *total = row.iter().sum();
        let scale = 1.0 / *total;
        row.iter_mut().for_each(|weight| *weight *= scale);
    }
    let width = rows.len() / states;
    for (largest, &total) in tops[..width].iter_mut().zip(&totals) {
        *largest += ln(total);
    }
    fold_lanes(&tops[..width], 0.0, |a, b| a + b)
}
