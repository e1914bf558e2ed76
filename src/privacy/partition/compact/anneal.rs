//! Simulated annealing: moves and swaps sites between neighbouring groups.

use rand::Rng;

use super::total_cost;
use crate::error::Result;
use crate::geo::{Point, Tree};
use crate::privacy::partition::{Group, Site, bounds};
use crate::progress::Progress;
use crate::random::Random;

const NEIGHBOURS: usize = 6;
/// The temperature falls in this many stages, and the last is at zero.
const STAGES: usize = 10;
/// The first temperature, as a share of the cost of the two groups concerned, times √k.
const HOTTEST: f64 = 0.2;
const COOLING: f64 = 0.72;
/// The partners that are weighed for each swap.
const PARTNERS: usize = 3;

/// A box as the maxima of −x, −y, x and y, so that all four sides are treated alike.
#[derive(Clone, Copy)]
struct Edges([f64; 4]);

impl Edges {
    const NOWHERE: Self = Self([f64::NEG_INFINITY; 4]);

    fn at(point: Point) -> Self {
        Self([-point.x, -point.y, point.x, point.y])
    }

    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|side| self.0[side].max(other.0[side])))
    }

    fn cost(self, size: usize) -> f64 {
        let half_perimeter = (self.0[0] + self.0[2]) + (self.0[1] + self.0[3]);
        size as f64 * half_perimeter * half_perimeter
    }
}

/// What is needed to price the loss of one member without looking at the others.
struct Outline {
    edges: Edges,
    /// The member on each edge, and where the edge would be without that member.
    holders: [usize; 4],
    runners_up: Edges,
}

impl Outline {
    fn of(group: &[Site]) -> Self {
        let (mut edges, mut holders, mut runners_up) = (Edges::NOWHERE, [0; 4], Edges::NOWHERE);
        for (member, site) in group.iter().enumerate() {
            for (side, reach) in Edges::at(site.point).0.into_iter().enumerate() {
                holders[side] = if reach > edges.0[side] { member } else { holders[side] };
                runners_up.0[side] = runners_up.0[side].max(reach.min(edges.0[side]));
                edges.0[side] = edges.0[side].max(reach);
            }
        }
        Self { edges, holders, runners_up }
    }

    fn without(&self, member: Edges) -> Edges {
        let edge = |side: usize| {
            let is_held = member.0[side] == self.edges.0[side];
            if is_held { self.runners_up.0[side] } else { self.edges.0[side] }
        };
        Edges(std::array::from_fn(edge))
    }

    /// A random member, who half the time is one that holds an edge.
    fn pick(&self, size: usize, dice: &mut Dice) -> usize {
        let roll = dice.roll(2 * size.max(4));
        if roll.is_multiple_of(2) { self.holders[roll / 2 % 4] } else { roll / 2 % size }
    }
}

/// Several small random numbers from one draw.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        let product = u128::from(self.0) * sides as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
}

/// Takes about `steps` steps, and keeps the outcome if it is cheaper. `k` must be at least 2.
pub(super) fn improve(
    groups: &mut Vec<Group>,
    k: usize,
    steps: usize,
    random: &mut Random,
    progress: &Progress,
) -> Result<()> {
    let outlines = groups.iter().map(|group| Outline::of(group)).collect();
    let mut state = State { groups: groups.clone(), outlines, k };
    let neighbours = neighbours(groups);
    let mut temperature = HOTTEST / (k as f64).sqrt();
    // Quantiles of the exponential distribution stand in for Metropolis's logarithm.
    let leeway: [f64; 64] = std::array::from_fn(|nth| -libm::log((nth as f64 + 0.5) / 64.0));
    for stage in 1..=STAGES {
        let costs: Vec<_> = (0..groups.len()).map(|group| state.cost(group)).collect();
        let share = (steps / STAGES) as f64 / costs.iter().map(|cost| cost.sqrt()).sum::<f64>();
        for (group, near) in neighbours.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            for _ in 0..(costs[group].sqrt() * share).ceil() as usize {
                let mut dice = Dice(random.next_u64());
                let heat = temperature * leeway[dice.roll(leeway.len())];
                state.step(group, near, |other| heat * (costs[group] + costs[other]), dice);
            }
        }
        temperature *= if stage + 1 < STAGES { COOLING } else { 0.0 };
        progress.check()?;
    }
    if total_cost(&state.groups) < total_cost(groups) {
        *groups = state.groups;
    }
    Ok(())
}

/// Each group's nearest groups, and those to which it is one of the nearest.
fn neighbours(groups: &[Group]) -> Vec<Vec<usize>> {
    let centres: Vec<_> = groups.iter().map(|group| bounds(group).centre()).collect();
    let tree = Tree::of(centres.iter().copied());
    let mut lists = vec![Vec::new(); groups.len()];
    for (group, &centre) in centres.iter().enumerate() {
        for (other, _) in tree.around(centre).filter(|found| found.0 != group).take(NEIGHBOURS) {
            if !lists[group].contains(&other) {
                lists[group].push(other);
                lists[other].push(group);
            }
        }
    }
    lists
}

struct State {
    groups: Vec<Group>,
    outlines: Vec<Outline>,
    k: usize,
}

impl State {
    fn cost(&self, group: usize) -> f64 {
        self.outlines[group].edges.cost(self.groups[group].len())
    }

    /// Offers a member of `from` to a neighbour, which is taken if it costs at most `leeway` more.
    fn step(&mut self, from: usize, near: &[usize], leeway: impl Fn(usize) -> f64, mut dice: Dice) {
        let member = self.outlines[from].pick(self.groups[from].len(), &mut dice);
        let leaving = Edges::at(self.groups[from][member].point);
        let growth = |group: usize| {
            let edges = self.outlines[group].edges;
            edges.with(leaving).cost(1) - edges.cost(1)
        };
        let (one, other) = (near[dice.roll(near.len())], near[dice.roll(near.len())]);
        let to = if growth(one) <= growth(other) { one } else { other };

        let (from_size, to_size) = (self.groups[from].len(), self.groups[to].len());
        let (rest, taker) = (self.outlines[from].without(leaving), &self.outlines[to]);
        let mut ceiling = self.cost(from) + self.cost(to) + leeway(to);
        if from_size > self.k && to_size < 2 * self.k - 1 && dice.roll(2) == 0 {
            if rest.cost(from_size - 1) + taker.edges.with(leaving).cost(to_size + 1) > ceiling {
                return;
            }
            let site = self.groups[from].swap_remove(member);
            self.groups[to].push(site);
        } else {
            let mut best = None;
            for _ in 0..PARTNERS {
                let partner = taker.pick(to_size, &mut dice);
                let coming = Edges::at(self.groups[to][partner].point);
                let cost = rest.with(coming).cost(from_size)
                    + taker.without(coming).with(leaving).cost(to_size);
                if cost <= ceiling {
                    (best, ceiling) = (Some(partner), cost);
                }
            }
            let Some(partner) = best else { return };
            let site = self.groups[from][member];
            self.groups[from][member] = std::mem::replace(&mut self.groups[to][partner], site);
        }
        for group in [from, to] {
            self.outlines[group] = Outline::of(&self.groups[group]);
        }
    }
}
