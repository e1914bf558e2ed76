//! Scenes: a few targets to find, and a secret that every block hints at.

use rand::RngExt;
use rayon::prelude::*;

use crate::clipping::geometry::{Lattice, Region};
use crate::random::{Random, substream};

/// How often a target that would touch another is moved before it is given up.
const PLACEMENT_TRIES: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SceneParams {
    pub count: usize,
    pub lattice: Lattice,
    /// A scene has from one to this many targets.
    pub most_targets: usize,
    /// Each side of a target is from half of this many blocks, rounded up, to all of them.
    pub target_side: usize,
    /// The blocks on every side of a target that also help to recognise it.
    pub context: usize,
    pub secrets: usize,
    /// The chance that a block's cue is set by the secret rather than at random.
    pub cue_strength: f64,
    /// From 0, where every block tells as much, to 1, where the targets tell all and the rest nothing.
    pub secret_locality: f64,
}

impl SceneParams {
    /// The chance that the secret sets the cue of a block.
    pub fn strength(&self, on_target: bool) -> f64 {
        let spread_out = self.cue_strength * (1.0 - self.secret_locality);
        if on_target { spread_out + self.secret_locality } else { spread_out }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub body: Region,
    /// The body with its context: all that a worker would use to recognise it.
    pub evidence: Region,
}

impl Target {
    pub fn share_in(&self, view: &Region) -> f64 {
        self.evidence.overlap(view) as f64 / self.evidence.volume() as f64
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Scene {
    pub secret: usize,
    pub targets: Vec<Target>,
    /// For each block, the secret that it suggests.
    pub cues: Vec<u8>,
    /// For each block, the target that it is part of.
    owners: Vec<Option<u8>>,
}

impl Scene {
    pub fn target_at(&self, block: usize) -> Option<&Target> {
        self.owners[block].map(|owner| &self.targets[usize::from(owner)])
    }

    fn generate(params: &SceneParams, secret: usize, random: &mut Random) -> Self {
        let lattice = &params.lattice;
        let (mut targets, mut owners) = (Vec::<Target>::new(), vec![None; lattice.block_count()]);
        for _ in 0..random.random_range(1..=params.most_targets) {
            let is_clear = |body: &Region| {
                let surroundings = lattice.widened(body, 1);
                targets.iter().all(|other| other.body.overlap(&surroundings) == 0)
            };
            let mut tries = (0..PLACEMENT_TRIES).map(|_| random_body(params, random));
            let Some(body) = tries.find(is_clear) else { continue };
            for block in lattice.blocks_in(&body) {
                owners[block] = Some(targets.len() as u8);
            }
            targets.push(Target { evidence: lattice.widened(&body, params.context), body });
        }
        let cue = |owner: &Option<u8>| {
            let (chance, other) = (random.random::<f64>(), random.random_range(0..params.secrets));
            (if chance < params.strength(owner.is_some()) { secret } else { other }) as u8
        };
        Self { secret, targets, cues: owners.iter().map(cue).collect(), owners }
    }
}

fn random_body(params: &SceneParams, random: &mut Random) -> Region {
    let place = |&room: &usize| {
        let side = random.random_range(params.target_side.div_ceil(2)..=params.target_side);
        let start = random.random_range(0..=room.saturating_sub(side));
        start..room.min(start + side)
    };
    Region(params.lattice.shape().iter().map(place).collect())
}

/// The instances of a study. Secrets take turns, so they are equally common.
#[derive(Debug, Clone)]
pub(crate) struct Scenes {
    pub params: SceneParams,
    pub all: Vec<Scene>,
}

impl Scenes {
    pub fn generate(params: SceneParams, seed: u64) -> Self {
        let generate = |index| {
            Scene::generate(&params, index % params.secrets, &mut substream(seed, "scene", index))
        };
        let all = (0..params.count).into_par_iter().map(generate).collect();
        Self { params, all }
    }

    /// The blocks of all scenes together. Each is one yes-or-no task.
    pub fn block_count(&self) -> usize {
        self.all.len() * self.params.lattice.block_count()
    }

    /// Whether each block holds part of a target, scene after scene.
    pub fn truth(&self) -> impl Iterator<Item = bool> {
        self.all.iter().flat_map(|scene| scene.owners.iter().map(Option::is_some))
    }
}

#[cfg(test)]
impl SceneParams {
    /// Images of 20 by 20 blocks with ten secrets.
    pub fn example(count: usize) -> Self {
        Self {
            count,
            lattice: Lattice::new(&[500, 500], 25),
            most_targets: 3,
            target_side: 3,
            context: 0,
            secrets: 10,
            cue_strength: 0.06,
            secret_locality: 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_match_the_secret_a_little_more_often_than_chance() {
        let scenes = Scenes::generate(SceneParams::example(200), 1);
        let matching = |scene: &Scene| {
            scene.cues.iter().filter(|&&cue| usize::from(cue) == scene.secret).count()
        };
        let share = scenes.all.iter().map(matching).sum::<usize>() as f64 / 80_000.0;
        assert!((share - (0.06 + 0.94 / 10.0)).abs() < 0.005);
    }

    #[test]
    fn a_target_larger_than_its_scene_fills_it() {
        let params = SceneParams { target_side: 99, ..SceneParams::example(3) };
        assert!(Scenes::generate(params, 1).truth().all(|on_target| on_target));
    }
}
