//! Each task's Voronoi region, and the cloaks of k regions that stand in for an answer's place.

use super::Effort;
use super::partition::{bounds, compact, sites};
use crate::error::Result;
use crate::geo::{Point, Rect, Tree};
use crate::progress::Progress;

/// The map, divided among the tasks: each owns what is nearer to it than to any other.
#[derive(Debug, Clone)]
pub(crate) struct Regions {
    places: Vec<Point>,
    tree: Tree,
}

impl Regions {
    /// There must be at least one place.
    pub fn new(places: Vec<Point>) -> Self {
        Self { tree: Tree::of(places.iter().copied()), places }
    }

    pub fn places(&self) -> &[Point] {
        &self.places
    }

    pub fn at(&self, point: Point) -> usize {
        self.tree.nearest(point).map_or(0, |found| found.0)
    }

    /// The region of an answer to `task`. Of tasks that share a place, its own has the point.
    pub fn of_answer(&self, point: Point, task: usize) -> usize {
        if point == self.places[task] {
            return task;
        }
        let region = self.at(point);
        if self.places[region] == self.places[task] { task } else { region }
    }
}

/// The regions in groups of k to 2k − 1. Every region of a group yields the same cloak.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RegionCloaks {
    cloak_of: Vec<u32>,
    members: Vec<Vec<u32>>,
    /// The box around each cloak's task places.
    bounds: Vec<Rect>,
}

impl RegionCloaks {
    /// With a `k` of `None`, or of at least the number of regions, the one cloak is the whole map.
    pub fn new(
        regions: &Regions,
        k: Option<usize>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let count = regions.places.len();
        progress.begin("cloaking regions", count)?;
        let k = k.unwrap_or(count).min(count);
        let groups =
            compact::partition(&mut sites(&regions.places), k, Effort::Light, seed, progress)?;
        let mut cloak_of = vec![0; count];
        for (group, cloak) in groups.iter().zip(0..) {
            group.iter().for_each(|site| cloak_of[site.id as usize] = cloak);
        }
        let members =
            groups.iter().map(|group| group.iter().map(|site| site.id).collect()).collect();
        Ok(Self { cloak_of, members, bounds: groups.iter().map(|group| bounds(group)).collect() })
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn cloak_of(&self, region: usize) -> usize {
        self.cloak_of[region] as usize
    }

    pub fn members(&self, cloak: usize) -> &[u32] {
        &self.members[cloak]
    }

    pub fn bounds(&self, cloak: usize) -> Rect {
        self.bounds[cloak]
    }

    /// The location check: whether the cloak of an answer from `region` holds its task's region.
    pub fn passes_check(&self, region: usize, task: usize) -> bool {
        self.cloak_of[region] == self.cloak_of[task]
    }

    /// The entropy of the region given its cloak, in which every region is equally likely.
    pub fn entropy_bits(&self, cloak: usize) -> f64 {
        libm::log2(self.members[cloak].len() as f64)
    }
}
