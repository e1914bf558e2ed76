//! The fullest assignment with the least travel, as a minimum-cost flow.
//!
//! A city has millions of reachable pairs and the best plan uses few of them. So the network starts
//! empty, and each round adds the pairs that the current prices say would pay. When none would, the
//! plan is optimal over all pairs.

use std::collections::HashSet;

use rayon::prelude::*;

use super::market::Market;
use super::simplex::Network;
use crate::error::Result;
use crate::geo::{Point, Rect};
use crate::limits::Limit;
use crate::progress::Progress;

pub(super) const SLOTS: Limit = Limit { things: "slots to assign optimally", most: 1_000_000 };

/// Costs are whole numbers, which keeps the arithmetic exact. This many span the map.
const UNITS_ACROSS: f64 = 1e8;
/// The pairs that a task may add in one round, beyond the number of its slots.
const SPARE_PAIRS: usize = 5;
/// Looking further for the next pair to exchange saves few steps, and costs more as the city grows.
const SHORT_BLOCK: usize = 48;

/// Offers the optimal plan. Slots that are declined go to the nearest workers who have room.
pub(super) fn offer<'a>(mut market: Market<'a>, progress: &Progress) -> Result<Market<'a>> {
    progress.begin("finding the optimal assignment", 0)?;
    for (task, worker) in solve(&market, progress)? {
        market.offer(task, worker);
    }
    if market.declines.is_empty() { Ok(market) } else { market.offer_to_nearest(progress) }
}

fn solve(market: &Market, progress: &Progress) -> Result<Vec<(usize, usize)>> {
    let (tasks, workers) = (&market.world.tasks, &market.world.workers);
    let homes = (0..workers.len()).map(|worker| market.supposed_place(worker));
    let places = tasks.iter().map(|task| task.place);
    let extent = Rect::around(homes.clone().chain(places.clone())).unwrap_or_default();
    // Among people in one place, as in one cloak, many plans are best, and the order of the search
    // picks one. A stored scenario must keep its plan, so only other cities get the quicker order.
    let (mut order, mut longest_block) = (Vec::from_iter(0..tasks.len()), usize::MAX);
    if are_apart(homes) && are_apart(places) {
        order.sort_by_cached_key(|&task| extent.hilbert_index(tasks[task].place));
        longest_block = SHORT_BLOCK;
    }
    // An empty slot costs more than the longest chain of exchanges that could fill it.
    let longest_chain = tasks.len().min(workers.len()) as i64 + 1;
    let empty_slot = longest_chain * (UNITS_ACROSS as i64 + 1);
    let units_per_km = UNITS_ACROSS / extent.diagonal().max(1.0);
    let capacities = workers.iter().map(|worker| worker.capacity.min(tasks.len()));
    let mut network = Network::new(tasks.len(), market.wanted, empty_slot, capacities);
    let mut known = vec![Vec::new(); tasks.len()];
    loop {
        let roster = market.roster(|worker| network.worker_price(worker) as f64 / units_per_km);
        let paying_pairs = |&task: &usize| {
            let (budget, place) = (network.task_price(task), tasks[task].place);
            let cost =
                |worker| (market.supposed_place(worker).distance(place) * units_per_km) as i64;
            market
                .candidates(&roster, task, (budget + 1) as f64 / units_per_km)
                .map(|worker| (worker, cost(worker)))
                .filter(|&(worker, cost)| cost + network.worker_price(worker) < budget)
                .filter(|(worker, _)| known[task].binary_search(worker).is_err())
                .take(market.wanted + SPARE_PAIRS)
                .collect::<Vec<_>>()
        };
        let found: Vec<_> = order.par_iter().map(paying_pairs).collect();
        if found.iter().all(Vec::is_empty) {
            return Ok(network.pairs_in_use().collect());
        }
        for (&task, pairs) in order.iter().zip(found) {
            for (worker, cost) in pairs {
                network.add_pair(task, worker, cost);
                known[task].push(worker);
            }
            known[task].sort_unstable();
        }
        network.optimise(longest_block, progress)?;
    }
}

/// Whether no two of `points` share a coordinate, as they do on a grid or a straight road.
fn are_apart(mut points: impl Iterator<Item = Point>) -> bool {
    let (mut xs, mut ys) = (HashSet::new(), HashSet::new());
    points.all(|point| xs.insert(point.x.to_bits()) && ys.insert(point.y.to_bits()))
}
