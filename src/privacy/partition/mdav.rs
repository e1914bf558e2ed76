//! Maximum distance to average vector: groups the outermost points first.

use super::{Group, Site};
use crate::error::Result;
use crate::geo::{Point, Tree};
use crate::progress::Progress;

pub(in crate::privacy) fn partition(
    sites: &[Site],
    k: usize,
    progress: &Progress,
) -> Result<Vec<Group>> {
    let mut left = Tree::of(sites.iter().map(|site| site.point));
    let mut sum = Point::default();
    for site in sites {
        sum = Point::new(sum.x + site.point.x, sum.y + site.point.y);
    }
    let (mut count, mut groups) = (sites.len(), Vec::new());
    let mut outermost = Point::default();
    while count > 0 {
        // Groups come in pairs: one far from the centroid, the next far from that one.
        let centroid = Point::new(sum.x / count as f64, sum.y / count as f64);
        let origin = if groups.len().is_multiple_of(2) { centroid } else { outermost };
        let farthest = left.best_first(|bounds, ()| Some(-bounds.farthest(origin))).next();
        outermost = farthest.map_or(origin, |found| sites[found.0].point);
        let size = if count < 2 * k { count } else { k };
        let members: Vec<_> = left.around(outermost).take(size).map(|found| found.0).collect();
        for &member in &members {
            left.remove(member);
            sum = Point::new(sum.x - sites[member].point.x, sum.y - sites[member].point.y);
        }
        groups.push(members.into_iter().map(|member| sites[member]).collect());
        count -= size;
        progress.advance(size)?;
    }
    Ok(groups)
}
