//! The baseline and the privacy-preserving protocols, behind one interface.

use std::borrow::Cow;

use super::Scene;
use crate::clipping::geometry::{Lattice, Region};
use crate::clipping::mosaic::tiles_across;

/// What is done to an instance before a worker sees it. Lengths are in blocks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Transformation {
    /// Nothing: the baseline (Protocol 1).
    Whole,
    /// Windows of side `span`, every half side (Protocol 2).
    Clip { span: usize },
    /// This share of the pixels is replaced at random.
    Noise { share: f64 },
    /// Every pixel becomes the mean of a box of this side around it.
    Blur { width: f64 },
    /// The smallest windows, each widened until this share of every target in it is in view.
    Grow { sureness: f64 },
}

/// A part of a scene whose blocks one worker is asked to label: a sub-instance.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    pub region: Region,
    pub blocks: Vec<usize>,
}

/// A transformation, laid over scenes of one shape.
#[derive(Debug, Clone)]
pub(crate) struct Protocol {
    transformation: Transformation,
    lattice: Lattice,
    frames: Vec<Frame>,
}

impl Protocol {
    pub fn new(transformation: Transformation, lattice: &Lattice) -> Self {
        let regions = match transformation {
            Transformation::Clip { span } => lattice.windows(span).collect(),
            Transformation::Grow { .. } => lattice.windows(2).collect(),
            _ => vec![lattice.whole()],
        };
        let frame = |region| Frame { blocks: lattice.blocks_in(&region), region };
        let frames = regions.into_iter().map(frame).collect();
        Self { transformation, lattice: lattice.clone(), frames }
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The tiles along each axis of a mosaic of about a scene's size.
    pub fn mosaic_shape(&self) -> impl Iterator<Item = usize> {
        let sides = self.lattice.shape().iter().zip(&self.frames[0].region.0);
        sides.map(|(&side, tile)| tiles_across(side, tile.len()))
    }

    /// The part of `scene` that the worker of `frame` gets to see.
    pub fn view<'a>(&self, scene: &Scene, frame: &'a Frame) -> Cow<'a, Region> {
        let Transformation::Grow { sureness } = self.transformation else {
            return Cow::Borrowed(&frame.region);
        };
        let is_sure = |view: &Region| {
            let mut targets = frame.blocks.iter().filter_map(|&block| scene.target_at(block));
            targets.all(|target| target.share_in(view) >= sureness)
        };
        if is_sure(&frame.region) {
            return Cow::Borrowed(&frame.region);
        }
        // Bisection finds the margin at which growing block by block would stop.
        let (mut too_little, mut enough) =
            (0, self.lattice.shape().iter().copied().max().unwrap_or(0));
        while enough - too_little > 1 {
            let margin = usize::midpoint(too_little, enough);
            match is_sure(&self.lattice.widened(&frame.region, margin)) {
                true => enough = margin,
                false => too_little = margin,
            }
        }
        Cow::Owned(self.lattice.widened(&frame.region, enough))
    }

    /// How much of a target shows at `block` to someone who sees `view`, from 0 to 1.
    pub fn evidence(&self, scene: &Scene, view: &Region, block: usize) -> f64 {
        let in_view = || scene.target_at(block).map_or(0.0, |target| target.share_in(view));
        match self.transformation {
            Transformation::Noise { share } => in_view() * (1.0 - share),
            Transformation::Blur { width } if width > 1.0 => {
                let shares = scene.targets.iter().map(|t| self.blurred(&t.body, block, width));
                shares.sum::<f64>().min(1.0)
            }
            _ => in_view(),
        }
    }

    /// The chance that the cue of a block in view can still be read.
    pub fn cue_survival(&self) -> f64 {
        match self.transformation {
            Transformation::Noise { share } => 1.0 - share,
            Transformation::Blur { width } => {
                self.lattice.shape().iter().map(|_| width.max(1.0).recip()).product()
            }
            _ => 1.0,
        }
    }

    /// The share of a box of side `width` around the centre of `block` that lies on `body`.
    fn blurred(&self, body: &Region, block: usize, width: f64) -> f64 {
        let axes = self.lattice.places_reversed(block).zip(body.0.iter().rev());
        axes.map(|(place, range)| {
            let (low, high) = (place as f64 + 0.5 - width / 2.0, place as f64 + 0.5 + width / 2.0);
            (high.min(range.end as f64) - low.max(range.start as f64)).max(0.0) / width
        })
        .product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clipping::simulation::{SceneParams, Scenes};

    /// The evidence at every block of every frame of a few scenes, with whether a target is there.
    fn evidence(transformation: Transformation) -> Vec<(f64, bool)> {
        let scenes = Scenes::generate(SceneParams::example(20), 1);
        let protocol = Protocol::new(transformation, &scenes.params.lattice);
        let mut all = Vec::new();
        for scene in &scenes.all {
            for frame in protocol.frames() {
                let view = protocol.view(scene, frame);
                all.extend(frame.blocks.iter().map(|&block| {
                    (protocol.evidence(scene, &view, block), scene.target_at(block).is_some())
                }));
            }
        }
        all
    }

    #[test]
    fn the_mildest_form_of_each_transformation_is_the_baseline() {
        let whole = evidence(Transformation::Whole);
        assert!(whole.iter().all(|&(shown, on_target)| shown == f64::from(on_target)));
        assert_eq!(evidence(Transformation::Clip { span: 20 }), whole);
        assert_eq!(evidence(Transformation::Noise { share: 0.0 }), whole);
        assert_eq!(evidence(Transformation::Blur { width: 1.0 }), whole);
    }

    #[test]
    fn a_window_grows_until_the_worker_is_sure() {
        let least = |transformation| {
            let on_targets = evidence(transformation).into_iter().filter(|entry| entry.1);
            on_targets.map(|entry| entry.0).fold(1.0, f64::min)
        };
        assert_eq!(least(Transformation::Clip { span: 2 }), 1.0 / 9.0);
        assert!((0.6..1.0).contains(&least(Transformation::Grow { sureness: 0.6 })));
    }

    #[test]
    fn blur_spreads_a_target_without_changing_its_mass() {
        let protocol = Protocol::new(Transformation::Whole, &Lattice::new(&[9, 12], 1));
        let body = Region(vec![3..5, 4..7]);
        let mass: f64 = (0..108).map(|block| protocol.blurred(&body, block, 3.0)).sum();
        assert!((mass - 6.0).abs() < 1e-12);
        assert!((protocol.blurred(&body, 3 * 12 + 4, 3.0) - 4.0 / 9.0).abs() < 1e-12);
    }
}
