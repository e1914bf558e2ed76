//! The pass for any number of states.
//!
//! Weights and counts are added a task's *row* of states at a time. In between, the batch is turned
//! into one *column* for each state, so that the softmax vectorises over tasks however few the
//! states are.

use multiversion::multiversion;

use super::layout::{BATCH, Batch};
use super::special::{add, exp, fold_lanes, larger, ln};
use super::{Layout, Part};
use crate::aggregate::model::Movement;
use crate::aggregate::posteriors::TIE;

/// Each class has `subtypes` states, side by side.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn pass(
    layout: &Layout,
    index: usize,
    subtypes: usize,
    log_odds: &[f64],
    part: &mut Part,
) {
    let classes = layout.classes();
    let states = classes * subtypes;
    let others = states - 1;
    part.counts.fill(0.0);
    let (mut evidence, mut movement) = (0.0, Movement::default());
    let (mut rows, mut columns) = (vec![0.0; BATCH * states], vec![0.0; BATCH * states]);
    let (mut shares, mut labels) = (&mut part.shares[..], &mut part.labels[..]);
    for batch in layout.batches(index) {
        let width = batch.tasks.len();
        let (rows, columns) = (&mut rows[..width * others], &mut columns[..width * states]);
        columns[..width].fill(0.0);
        unrolled!(others in [2, 3, 4, 5, 8, 11, 14, 19] => {
            gather(others, &batch, log_odds, rows, &mut columns[width..])
        });
        if let Some(gold) = batch.gold {
            columns[..gold * subtypes * width].fill(f64::NEG_INFINITY);
            columns[(gold + 1) * subtypes * width..].fill(f64::NEG_INFINITY);
        }
        evidence += softmax(columns, width);
        unrolled!(others in [2, 3, 4, 5, 8, 11, 14, 19] => {
            scatter(others, &batch, &columns[width..], rows, &mut part.counts)
        });

        let (own_shares, own_labels);
        (own_shares, shares) = shares.split_at_mut(width * classes);
        (own_labels, labels) = labels.split_at_mut(width);
        let largest_change = keep_shares(columns, width, subtypes, own_shares);
        movement
            .include(Movement { largest_change, labels_changed: relabel(own_shares, own_labels) });
    }
    (part.evidence, part.movement) = (evidence, movement);
}

/// Fills `columns` with each task's total log-weight for each state.
#[inline(always)]
fn gather(states: usize, batch: &Batch, weights: &[f64], rows: &mut [f64], columns: &mut [f64]) {
    let (width, prior) = (batch.tasks.len(), &weights[weights.len() - states..][..states]);
    for (row, cells) in rows.chunks_exact_mut(states).zip(batch.cells.chunks_exact(batch.depth)) {
        row.copy_from_slice(prior);
        for &cell in cells {
            add_row(row, &weights[cell as usize * states..][..states]);
        }
    }
    for (state, column) in columns.chunks_exact_mut(width).enumerate() {
        for (entry, row) in column.iter_mut().zip(rows.chunks_exact(states)) {
            *entry = row[state];
        }
    }
}

/// Adds each task's probabilities to the counts of its cells, and to the last row of counts.
#[inline(always)]
fn scatter(states: usize, batch: &Batch, columns: &[f64], rows: &mut [f64], counts: &mut [f64]) {
    let (width, totals) = (batch.tasks.len(), counts.len() - states);
    for (state, column) in columns.chunks_exact(width).enumerate() {
        counts[totals + state] += fold_lanes(column, 0.0, |a, b| a + b);
        for (&entry, row) in column.iter().zip(rows.chunks_exact_mut(states)) {
            row[state] = entry;
        }
    }
    for (row, cells) in rows.chunks_exact(states).zip(batch.cells.chunks_exact(batch.depth)) {
        for &cell in cells {
            add_row(&mut counts[cell as usize * states..][..states], row);
        }
    }
}

/// [`add`] for a short row. Reading four values before writing any lets them share an instruction.
#[inline(always)]
fn add_row(sums: &mut [f64], values: &[f64]) {
    let (sums, values) = (sums.as_chunks_mut::<4>(), values.as_chunks::<4>());
    for (sums, values) in sums.0.iter_mut().zip(values.0) {
        *sums =
            [sums[0] + values[0], sums[1] + values[1], sums[2] + values[2], sums[3] + values[3]];
    }
    add(sums.1, values.1);
}

/// Each task's largest entry.
#[inline(always)]
fn tops(columns: &[f64], width: usize) -> [f64; BATCH] {
    let mut tops = [f64::NEG_INFINITY; BATCH];
    for column in columns.chunks_exact(width) {
        for (top, &entry) in tops.iter_mut().zip(column) {
            // Here `larger` would compile to a masked store, which is slow on some processors.
            *top = top.max(entry);
        }
    }
    tops
}

/// Turns log-weights into probabilities, and returns the sum over tasks of their log-totals.
#[inline(always)]
fn softmax(columns: &mut [f64], width: usize) -> f64 {
    let (mut tops, mut totals) = (tops(columns, width), [0.0; BATCH]);
    for column in columns.chunks_exact_mut(width) {
        for (entry, top) in column.iter_mut().zip(&tops) {
            *entry = exp(*entry - top);
        }
        add(&mut totals, column);
    }
    for (top, total) in tops[..width].iter_mut().zip(&mut totals) {
        *top += ln(*total);
        *total = 1.0 / *total;
    }
    for column in columns.chunks_exact_mut(width) {
        for (entry, scale) in column.iter_mut().zip(&totals) {
            *entry *= scale;
        }
    }
    fold_lanes(&tops[..width], 0.0, |a, b| a + b)
}

/// Sums each class's subtypes into `shares`, and returns the largest change there.
#[inline(always)]
fn keep_shares(columns: &mut [f64], width: usize, subtypes: usize, shares: &mut [f64]) -> f64 {
    let mut changes = [0.0; BATCH];
    for (class, shares) in
        columns.chunks_exact_mut(width * subtypes).zip(shares.chunks_exact_mut(width))
    {
        let (sums, others) = class.split_at_mut(width);
        for other in others.chunks_exact(width) {
            add(sums, other);
        }
        for ((share, &sum), change) in shares.iter_mut().zip(&*sums).zip(&mut changes) {
            *change = larger(*change, (sum - *share).abs());
            *share = sum;
        }
    }
    fold_lanes(&changes, 0.0, larger)
}

/// Gives each task the first class that ties for the best share, and counts the changes.
#[inline(always)]
fn relabel(shares: &[f64], labels: &mut [u16]) -> usize {
    let (tops, mut leaders) = (tops(shares, labels.len()), [f64::MAX; BATCH]);
    for (class, column) in shares.chunks_exact(labels.len()).enumerate() {
        for ((leader, &share), top) in leaders.iter_mut().zip(column).zip(&tops) {
            *leader = leader.min(if share >= top - TIE { class as f64 } else { f64::MAX });
        }
    }
    let mut changed = 0;
    for (label, &leader) in labels.iter_mut().zip(&leaders) {
        changed += usize::from(*label != leader as u16);
        *label = leader as u16;
    }
    changed
}
