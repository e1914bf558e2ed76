//! The pass for two states, which needs only one number for each task and each cell.

use multiversion::multiversion;

use super::{Layout, Part};
use super::layout::BATCH;
use super::special::{exp, fold_lanes, larger, ln};
use crate::aggregate::model::Movement;
use crate::aggregate::posteriors::TIE;

/// The number of tasks whose sums are held in registers at once.
const TILE: usize = 8;

/// Whether the second of two classes leads, rather than trails or ties.
#[inline(always)]
fn second_leads(share: f64) -> bool {
    share > 0.5 + TIE / 2.0
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn pass(layout: &Layout, index: usize, log_odds: &[f64], part: &mut Part) {
    let prior_row = layout.cells.len();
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
                *odds = larger(0.0, *odds);
            }
            // No total exceeds 2, so one logarithm of their product serves the whole batch.
            evidence += fold_lanes(odds, 0.0, |a, b| a + b);
            evidence += ln(fold_lanes(scratch, 1.0, |a, b| a * b));
        }

        let (before, rest) = kept.split_at_mut(width);
        kept = rest;
        let mut labels_changed = 0;
        for ((before, &share), change) in before.iter_mut().zip(&*shares).zip(&mut *scratch) {
            labels_changed += usize::from(second_leads(*before) != second_leads(share));
            *change = (share - *before).abs();
            *before = share;
        }
        let largest_change = fold_lanes(scratch, 0.0, larger);
        movement.include(Movement { labels_changed, largest_change });
    }
    (part.evidence, part.movement) = (evidence, movement);

    // Counting in a sweep of its own lets the weights, and then the counts, have the whole cache.
    let counts = &mut *part.counts;
    counts.fill(0.0);
    let mut kept = &part.shares[..];
    for batch in layout.batches(index) {
        let shares;
        (shares, kept) = kept.split_at(batch.tasks.len());
        scatter(batch.cells, shares, counts);
        counts[prior_row] += fold_lanes(shares, 0.0, |a, b| a + b);
    }
}

/// Adds the weight of each row's cell to its column's sum.
#[inline(always)]
fn gather(cells: &[u32], weights: &[f64], sums: &mut [f64]) {
    let (width, mask) = (sums.len(), mask_for(weights));
    let weights = &weights[..=mask];
    let (tiles, rest) = sums.as_chunks_mut::<TILE>();
    for (index, tile) in tiles.iter_mut().enumerate() {
        let mut sums = *tile;
        for row in tile_rows(cells, width, index) {
            for (sum, &cell) in sums.iter_mut().zip(row) {
                *sum += weights[cell as usize & mask];
            }
        }
        *tile = sums;
    }
    for (column, sum) in (width - rest.len()..).zip(rest) {
        cells[column..].iter().step_by(width).for_each(|&cell| *sum += weights[cell as usize]);
    }
}

/// Adds each column's share to the counts of its cells.
#[inline(always)]
fn scatter(cells: &[u32], shares: &[f64], counts: &mut [f64]) {
    let (width, mask) = (shares.len(), mask_for(counts));
    let counts = &mut counts[..=mask];
    let (tiles, rest) = shares.as_chunks::<TILE>();
    for (index, &tile) in tiles.iter().enumerate() {
        for row in tile_rows(cells, width, index) {
            for (share, &cell) in tile.iter().zip(row) {
                counts[cell as usize & mask] += share;
            }
        }
    }
    for (column, share) in (width - rest.len()..).zip(rest) {
        cells[column..].iter().step_by(width).for_each(|&cell| counts[cell as usize] += share);
    }
}

/// Tables are padded to a power of two. Masking a cell then changes nothing, but shows the compiler
/// that it needs no bounds check.
#[inline(always)]
fn mask_for(table: &[f64]) -> usize {
    debug_assert!(table.len().is_power_of_two());
    table.len().saturating_sub(1)
}

#[inline(always)]
fn tile_rows(cells: &[u32], width: usize, tile: usize) -> impl Iterator<Item = &[u32; TILE]> {
    let mut start = tile * TILE;
    std::iter::from_fn(move || {
        let row = cells.get(start..start + TILE)?.first_chunk();
        start += width;
        row
    })
}
