//! A walk through the protocol, one sub-instance at a time: the paper's Figures 1 and 2.

use rand::seq::{IndexedRandom, SliceRandom};

use super::ProtocolStudy;
use crate::clipping::geometry::Region;
use crate::clipping::simulation::{Frame, Scene, Transformation, belief};
use crate::random::substream;

/// Grown windows differ in size, so only a few are put side by side.
const GROWN_TILES_ACROSS: usize = 3;

/// A place on the walk. It stays valid when the study changes under it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tour {
    scene: usize,
    /// The block that is asked about. Unless one was chosen, it is part of a target.
    block: Option<usize>,
    window: usize,
}

/// A part of one scene that a worker sees.
#[derive(Debug, Clone)]
pub(crate) struct Glimpse {
    pub scene: usize,
    pub view: Region,
}

/// All that there is to see at one place.
#[derive(Debug, Clone)]
pub(crate) struct Sight {
    pub block: usize,
    /// Which of the windows over the block this is, and how many there are.
    pub window: usize,
    pub windows: usize,
    /// How much of a target shows at the block.
    pub evidence: f64,
    /// The chance that an attacker with this view guesses each secret.
    pub belief: Vec<f64>,
    /// A mosaic that this view could be dealt to. Of more than two axes, it is one layer.
    pub mosaic: Vec<Glimpse>,
    pub tiles_across: usize,
    pub own_tile: usize,
}

impl Sight {
    pub fn own(&self) -> &Glimpse {
        &self.mosaic[self.own_tile]
    }
}

impl ProtocolStudy {
    pub fn scenes(&self) -> &[Scene] {
        &self.laboratory.scenes.all
    }
}

impl Tour {
    /// The start of the last scene.
    pub const END: Self = Self { scene: usize::MAX, block: None, window: 0 };

    /// The scene, the block, and the frames that hold it.
    fn locate(self, outcome: &ProtocolStudy) -> (usize, usize, Vec<&Frame>) {
        let lattice = &outcome.laboratory.scenes.params.lattice;
        let scene = self.scene.min(outcome.scenes().len() - 1);
        let on_target = || {
            let first = outcome.scenes()[scene].targets.first()?;
            lattice.blocks_in(&first.body).get(first.body.volume() / 2).copied()
        };
        let chosen = self.block.filter(|&block| block < lattice.block_count());
        let block = chosen.or_else(on_target).unwrap_or(0);
        let frames = outcome.protocol.frames().iter();
        (scene, block, frames.filter(|frame| frame.blocks.binary_search(&block).is_ok()).collect())
    }

    /// Goes to the neighbouring window, and past the last to another scene. False at either end.
    pub fn step(&mut self, outcome: &ProtocolStudy, forward: bool) -> bool {
        let (scene, _, frames) = self.locate(outcome);
        let window = self.window.min(frames.len() - 1);
        *self = match forward {
            true if window + 1 < frames.len() => Self { window: window + 1, ..*self },
            true if scene + 1 < outcome.scenes().len() => {
                Self { scene: scene + 1, ..Self::default() }
            }
            false if window > 0 => Self { window: window - 1, ..*self },
            false if scene > 0 => Self { scene: scene - 1, block: None, window: usize::MAX },
            _ => return false,
        };
        true
    }

    /// Goes to the start of the neighbouring scene, if there is one.
    pub fn turn(&mut self, outcome: &ProtocolStudy, forward: bool) {
        let scene = self.locate(outcome).0.saturating_add_signed(if forward { 1 } else { -1 });
        *self = Self { scene, ..Self::default() };
    }

    /// Asks about the block whose number is `offset` away, if there is one.
    pub fn move_block(&mut self, outcome: &ProtocolStudy, offset: isize) {
        let (scene, block, _) = self.locate(outcome);
        let blocks = outcome.scenes()[scene].cues.len();
        if let Some(moved) = block.checked_add_signed(offset).filter(|&moved| moved < blocks) {
            *self = Self { scene, block: Some(moved), window: 0 };
        }
    }

    pub fn sight(self, outcome: &ProtocolStudy) -> Sight {
        let (scenes, protocol) = (outcome.scenes(), &outcome.protocol);
        let (scene, block, frames) = self.locate(outcome);
        let window = self.window.min(frames.len() - 1);
        let place = scene * protocol.frames().len() + window;
        let mut random = substream(outcome.laboratory.seed, "tour", place);

        let mut shape: Vec<_> = protocol.mosaic_shape().collect();
        if let Transformation::Grow { .. } = outcome.own.exact.transformation {
            shape.iter_mut().for_each(|tiles| *tiles = GROWN_TILES_ACROSS.min(*tiles));
        }
        let tiles = shape.iter().rev().take(2).product::<usize>().min(scenes.len());
        let glimpse = |later: usize| {
            let other = protocol.frames().choose(&mut random).filter(|_| later > 0);
            let (scene, frame) = ((scene + later) % scenes.len(), other.unwrap_or(frames[window]));
            Glimpse { scene, view: protocol.view(&scenes[scene], frame).into_owned() }
        };
        let mut mosaic: Vec<_> = (0..tiles).map(glimpse).collect();
        let (own, params) = (&scenes[scene], &outcome.laboratory.scenes.params);
        let evidence = protocol.evidence(own, &mosaic[0].view, block);
        let belief = belief(params, own, protocol, &mosaic[0].view, &mut random);
        mosaic.shuffle(&mut random);
        Sight {
            block,
            window,
            windows: frames.len(),
            evidence,
            belief,
            own_tile: mosaic.iter().position(|tile| tile.scene == scene).unwrap_or(0),
            tiles_across: shape.last().map_or(1, |&across| across.min(tiles)),
            mosaic,
        }
    }
}
