//! Cuts the longer side near the median, at a multiple of k, and recurses.

use super::{Group, Site, bounds, eastward, northward};

/// Below this, a second thread costs more than it saves.
const WORTH_A_THREAD: usize = 1 << 14;

pub(in crate::privacy) fn partition(sites: &mut [Site], k: usize) -> Vec<Group> {
    pieces(sites, k, 2 * k - 1).into_iter().map(|piece| piece.to_vec()).collect()
}

/// Cuts until no piece holds more than `most` sites, which must be at least 2k − 1.
pub(super) fn pieces(sites: &mut [Site], k: usize, most: usize) -> Vec<&mut [Site]> {
    if sites.len() >= WORTH_A_THREAD.max(most + 1) {
        let (low, high) = halve(sites, k);
        let (mut low, high) = rayon::join(|| pieces(low, k, most), || pieces(high, k, most));
        low.extend(high);
        return low;
    }
    let mut found = Vec::new();
    each_piece(sites, k, most, &mut |piece| found.push(piece));
    found
}

pub(super) fn each_piece<'a>(
    sites: &'a mut [Site],
    k: usize,
    most: usize,
    visit: &mut impl FnMut(&'a mut [Site]),
) {
    if sites.len() <= most {
        return visit(sites);
    }
    let (low, high) = halve(sites, k);
    each_piece(low, k, most, visit);
    each_piece(high, k, most, visit);
}

fn halve(sites: &mut [Site], k: usize) -> (&mut [Site], &mut [Site]) {
    let (bounds, cut) = (bounds(sites), sites.len() / k / 2 * k);
    if bounds.width() >= bounds.height() {
        sites.select_nth_unstable_by(cut, eastward);
    } else {
        sites.select_nth_unstable_by(cut, northward);
    }
    sites.split_at_mut(cut)
}
