//! Look-ahead cuts: each candidate is scored by finishing both sides with `kd`.

use super::{cost, cost_of};
use crate::geo::Rect;
use crate::privacy::partition::{Group, Site, eastward, kd, northward};

/// Appends the groups of `sites` to `groups`, trying up to `width` cuts on each axis at each step.
/// Gives up, and returns false, if the best first cut scores above `ceiling`.
pub(super) fn look_ahead(
    sites: &mut [Site],
    k: usize,
    width: usize,
    ceiling: f64,
    groups: &mut Vec<Group>,
) -> bool {
    if sites.len() < 2 * k {
        groups.push(sites.to_vec());
        return true;
    }
    let mut best = (f64::INFINITY, false, k);
    let mut scratch = Vec::with_capacity(sites.len());
    for north in [false, true] {
        sort(sites, north);
        let middle = sites.len() / 2;
        let mut consider = |cut: usize, cost: f64| {
            // Among duplicates every cut ties, and lopsided ones would recurse too deep.
            if (cost, cut.abs_diff(middle)) < (best.0, best.2.abs_diff(middle)) {
                best = (cost, north, cut);
            }
        };
        if sites.len() < 3 * k {
            each_cut_in_two(sites, k, consider);
            continue;
        }
        for cut in candidates(sites.len(), k, width) {
            sites.clone_into(&mut scratch);
            let (low, high) = scratch.split_at_mut(cut);
            consider(cut, finished_cost(low, k) + finished_cost(high, k));
        }
    }
    if best.0 > ceiling {
        return false;
    }
    if !best.1 {
        sort(sites, false);
    }
    let (low, high) = sites.split_at_mut(best.2);
    [low, high].into_iter().all(|side| look_ahead(side, k, width, f64::INFINITY, groups))
}

pub(super) fn sort(sites: &mut [Site], north: bool) {
    if north { sites.sort_unstable_by(northward) } else { sites.sort_unstable_by(eastward) }
}

/// Cuts at multiples of k from either end, which leave room for as many groups as there can be.
fn candidates(count: usize, k: usize, width: usize) -> impl Iterator<Item = usize> {
    let spare = count % k;
    let ends = if spare == 0 { 1 } else { 2 };
    let possible = (count / k - 1) * ends;
    let tried = possible.min(width);
    (0..tried).map(move |nth| {
        let choice = (2 * nth + 1) * possible / (2 * tried);
        (choice / ends + 1) * k + choice % ends * spare
    })
}

fn finished_cost(sites: &mut [Site], k: usize) -> f64 {
    let mut total = 0.0;
    kd::each_piece(sites, k, 2 * k - 1, &mut |group| total += cost_of(group));
    total
}

/// Two groups are cheap enough to try every cut, from boxes that grow from either end.
fn each_cut_in_two(sites: &[Site], k: usize, mut consider: impl FnMut(usize, f64)) {
    let grow = |bounds: &mut Rect, site: &Site| {
        *bounds = bounds.including(site.point);
        Some(*bounds)
    };
    let count = sites.len();
    let lows = sites.iter().scan(Rect::at(sites[0].point), grow);
    let highs: Vec<_> = sites.iter().rev().scan(Rect::at(sites[count - 1].point), grow).collect();
    for (cut, low) in (1..=count - k).zip(lows).skip(k - 1) {
        consider(cut, cost(cut, low) + cost(count - cut, highs[count - cut - 1]));
    }
}
