//! Pools a group with its nearest groups, cuts the pool afresh, and keeps what is cheaper.
//!
//! Look-ahead alone would cut the same pool the same way each time, so the first cut is usually
//! random. A cut of any size lets dense places take spare members, and frees sparse ones from
//! reaching for them. A square cut out of the pool finds groups that no straight cut can.

use rand::RngExt;

use super::{cost_of, cuts, total_cost};
use crate::error::Result;
use crate::geo::Tree;
use crate::privacy::partition::{Group, Site, bounds};
use crate::progress::Progress;
use crate::random::Random;

const LARGEST_POOL: usize = 10;
/// The cuts that look-ahead tries on each axis within a pool.
const WIDTH: usize = 4;
/// The chance of passing over a neighbour, which varies the pools.
const SKIP: f64 = 0.1;
/// A pool is abandoned if its first estimate is this many times what it has to beat.
const HOPELESS: f64 = 1.1;
/// While exploring, a pool may get worse by about this share of one group's cost.
const TOLERANCE: f64 = 0.2;

/// Works until pools of `budget` sites in all have been cut.
pub(super) fn improve(
    groups: &mut Vec<Group>,
    k: usize,
    budget: usize,
    explore: bool,
    random: &mut Random,
    progress: &Progress,
) -> Result<()> {
    let mut spent = 0;
    let (mut pooled, mut pool, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
    while spent < budget {
        let tree = Tree::of(groups.iter().map(|group| bounds(group).centre()));
        // Large boxes have the most to gain, so they are picked most often.
        let weights = running_sums(groups.iter().map(|group| cost_of(group).sqrt()));
        let Some(&total) = weights.last().filter(|&&total| total > 0.0) else { break };
        for _ in 0..weights.len().div_ceil(2) {
            let drawn = random.random::<f64>() * total;
            let first = weights.partition_point(|&sum| sum < drawn);
            if groups[first].is_empty() || spent >= budget {
                continue;
            }
            let origin = groups[first][random.random_range(0..groups[first].len())].point;
            let others = random.random_range(1..LARGEST_POOL);
            let joins = |&other: &usize| {
                other != first && !groups[other].is_empty() && !random.random_bool(SKIP)
            };
            pooled.clear();
            pooled.extend(tree.around(origin).map(|found| found.0).filter(joins).take(others));
            pooled.push(first);
            pool.clear();
            pool.extend(pooled.iter().flat_map(|&group| &groups[group]));
            spent += pool.len();

            let mut target: f64 = pooled.iter().map(|&group| cost_of(&groups[group])).sum();
            if explore {
                let cooling = budget.saturating_sub(spent) as f64 / budget as f64;
                target *=
                    1.0 + TOLERANCE * cooling * 2.0 * random.random::<f64>() / pooled.len() as f64;
            }
            fresh.clear();
            if recut(&mut pool, k, target * HOPELESS, random, &mut fresh)
                && total_cost(&fresh) < target
            {
                pooled.iter().for_each(|&group| groups[group] = fresh.pop().unwrap_or_default());
                groups.append(&mut fresh);
            }
        }
        groups.retain(|group| !group.is_empty());
        progress.check()?;
    }
    Ok(())
}

fn running_sums(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, value| {
        *sum += value;
        Some(*sum)
    };
    values.scan(0.0, add).collect()
}

/// Divides `pool` into `fresh` groups, unless they are unlikely to cost less than `ceiling`.
fn recut(
    pool: &mut [Site],
    k: usize,
    ceiling: f64,
    random: &mut Random,
    fresh: &mut Vec<Group>,
) -> bool {
    let (count, spare) = (pool.len(), pool.len() % k);
    let cut = match random.random_range(0..10) {
        0..2 if count >= 2 * k => {
            let cut = k + random.random_range(0..=spare);
            cut_out_square(pool, cut, random);
            cut
        }
        2..8 if count >= 3 * k => {
            cuts::sort(pool, random.random());
            if random.random() {
                random.random_range(k..=count - k)
            } else {
                random.random_range(1..count / k) * k + random.random_range(0..=spare)
            }
        }
        _ => return cuts::look_ahead(pool, k, WIDTH, ceiling, fresh),
    };
    let (low, high) = pool.split_at_mut(cut);
    let (smaller, larger) = if low.len() < high.len() { (low, high) } else { (high, low) };
    cuts::look_ahead(smaller, k, WIDTH, ceiling, fresh)
        && cuts::look_ahead(larger, k, WIDTH, ceiling - total_cost(fresh), fresh)
}

/// Moves to the front the `size` sites in a roughly square box, which is most often near an edge.
fn cut_out_square(pool: &mut [Site], size: usize, random: &mut Random) {
    let [one, other] = [(); 2].map(|()| pool[random.random_range(0..pool.len())].point);
    let centre = one.toward(other, random.random_range(-0.5..0.3));
    let stretch = random.random_range(0.7..1.4);
    let distance = |site: &Site| {
        f64::max((site.point.x - centre.x).abs() * stretch, (site.point.y - centre.y).abs())
    };
    pool.select_nth_unstable_by(size, |a, b| {
        distance(a).total_cmp(&distance(b)).then(a.id.cmp(&b.id))
    });
    pool[..size].sort_unstable_by_key(|site| site.id);
    pool[size..].sort_unstable_by_key(|site| site.id);
}
