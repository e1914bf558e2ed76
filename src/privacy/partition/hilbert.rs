//! Hilbert Cloak: sorts along a Hilbert curve and cuts every k. The last group takes the rest.

use super::{Group, Site, bounds};

/// The curve has 2^ORDER cells along each side.
const ORDER: u8 = 24;

pub(in crate::privacy) fn partition(sites: &mut [Site], k: usize) -> Vec<Group> {
    let bounds = bounds(sites);
    let side = bounds.width().max(bounds.height()).max(f64::MIN_POSITIVE);
    let cell = |offset: f64| (offset / side * f64::from((1_u32 << ORDER) - 1)) as u32;
    sites.sort_by_cached_key(|site| {
        let (x, y) = (cell(site.point.x - bounds.min.x), cell(site.point.y - bounds.min.y));
        fast_hilbert::xy2h(x, y, ORDER)
    });
    let (whole, last) = sites.split_at((sites.len() / k - 1) * k);
    whole.chunks(k).chain([last]).map(<[Site]>::to_vec).collect()
}
