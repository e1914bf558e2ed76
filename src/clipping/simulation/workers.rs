//! Workers who mark the blocks in which they see a target.

use rand::RngExt;
use rayon::prelude::*;

use super::{Protocol, Scene, Scenes};
use crate::clipping::measures::binary_divergence;
use crate::clipping::mosaic::deal;
use crate::error::Result;
use crate::progress::Progress;
use crate::random::{Random, stream};
use crate::records::Answer;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ability {
    /// The chance of marking a block of a target that is wholly in view.
    pub sensitivity: f64,
    /// The chance of leaving an empty block unmarked.
    pub specificity: f64,
}

impl Ability {
    /// The chance of marking a block where this share of a target shows.
    fn marks(self, evidence: f64) -> f64 {
        evidence * self.sensitivity + (1.0 - evidence) * (1.0 - self.specificity)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct WorkforceParams {
    pub count: usize,
    pub typical: Ability,
    /// Each error rate is the typical one times a factor within this much of 1.
    pub spread: f64,
    /// The chance that a careless worker marks an empty block.
    pub careless_rate: f64,
}

/// The careful workers, who share the mosaics evenly, and after them one careless worker.
#[derive(Debug, Clone)]
pub(crate) struct Workforce {
    careful: Vec<Ability>,
    careless: Ability,
    careless_share: f64,
}

/// What one run of a protocol gave the requester.
#[derive(Debug, Clone, Default)]
pub(crate) struct Marks {
    /// Class 1 for a marked block and 0 for an unmarked one. Tasks are blocks, scene after scene.
    pub answers: Vec<Answer>,
    pub mosaics: usize,
}

impl Workforce {
    /// A workforce whose careless worker takes no mosaics yet.
    pub fn generate(params: &WorkforceParams, seed: u64) -> Self {
        let mut random = stream(seed, "clipping workers");
        let mut vary = |typical: f64| {
            let factor = 1.0 + params.spread * random.random_range(-1.0..=1.0);
            (1.0 - (1.0 - typical) * factor).clamp(0.0, 1.0)
        };
        let Ability { sensitivity, specificity } = params.typical;
        let worker = |_| Ability { sensitivity: vary(sensitivity), specificity: vary(specificity) };
        Self {
            careful: (0..params.count).map(worker).collect(),
            careless: Ability { sensitivity, specificity: 1.0 - params.careless_rate },
            careless_share: 0.0,
        }
    }

    /// The same workers, when the careless one takes this share of the mosaics.
    pub fn with_careless_share(&self, careless_share: f64) -> Self {
        Self { careless_share, ..self.clone() }
    }

    /// The ability of the worker who gets a mosaic, on average.
    fn mean_ability(&self) -> Ability {
        let mean = |rate: fn(&Ability) -> f64| {
            let careful = self.careful.iter().map(rate).sum::<f64>() / self.careful.len() as f64;
            careful + self.careless_share * (rate(&self.careless) - careful)
        };
        Ability { sensitivity: mean(|a| a.sensitivity), specificity: mean(|a| a.specificity) }
    }

    /// Runs `protocol` on every scene `repeats` times. Each mosaic goes to a random worker.
    pub fn label(
        &self,
        scenes: &Scenes,
        protocol: &Protocol,
        repeats: usize,
        random: &mut Random,
        progress: &Progress,
    ) -> Result<Marks> {
        let (frames, blocks) = (protocol.frames(), scenes.params.lattice.block_count());
        let (frame_counts, mut marks) = (vec![frames.len(); scenes.all.len()], Marks::default());
        marks.answers.reserve(repeats * scenes.all.len() * frames.len() * frames[0].blocks.len());
        for _ in 0..repeats {
            let batches = deal(&frame_counts, random);
            let tiles = protocol.mosaic_shape().product();
            for mosaic in batches.iter().flat_map(|batch| batch.mosaics(tiles)) {
                progress.check()?;
                let (worker, ability) = self.draw(random);
                marks.mosaics += 1;
                for clip in mosaic {
                    let instance = clip.instance as usize;
                    let (scene, frame) = (&scenes.all[instance], &frames[clip.window as usize]);
                    let view = protocol.view(scene, frame);
                    marks.answers.extend(frame.blocks.iter().map(|&block| {
                        let chance = ability.marks(protocol.evidence(scene, &view, block));
                        let class = u16::from(random.random::<f64>() < chance);
                        Answer { task: (instance * blocks + block) as u32, worker, class }
                    }));
                }
            }
        }
        Ok(marks)
    }

    fn draw(&self, random: &mut Random) -> (u32, Ability) {
        let careful = random.random_range(0..self.careful.len());
        if random.random::<f64>() < self.careless_share {
            (self.careful.len() as u32, self.careless)
        } else {
            (careful as u32, self.careful[careful])
        }
    }
}

/// The task information loss of `protocol` in the hands of `workers`, against whole scenes in the
/// hands of `baseline_workers`, from their true chances of marking each block.
pub(crate) fn exact_loss(
    scenes: &Scenes,
    protocol: &Protocol,
    workers: &Workforce,
    baseline_workers: &Workforce,
) -> f64 {
    // The chance of a mark is linear in both ability and evidence, so their means give its mean.
    let (ability, baseline) = (workers.mean_ability(), baseline_workers.mean_ability());
    let loss = |on_target: bool, evidence: f64| {
        binary_divergence(baseline.marks(f64::from(on_target)), ability.marks(evidence))
    };
    let plainly_empty = loss(false, 0.0);
    let scene_loss = |scene: &Scene| -> f64 {
        let mut seen = vec![(0.0, 0.0); scene.cues.len()];
        for frame in protocol.frames() {
            let view = protocol.view(scene, frame);
            for &block in &frame.blocks {
                seen[block].0 += protocol.evidence(scene, &view, block);
                seen[block].1 += 1.0;
            }
        }
        let block_loss = |(block, (evidence, views)): (usize, (f64, f64))| match scene
            .target_at(block)
            .is_some()
        {
            false if evidence == 0.0 => plainly_empty,
            on_target => loss(on_target, evidence / views),
        };
        seen.into_iter().enumerate().map(block_loss).sum()
    };
    let losses: Vec<_> = scenes.all.par_iter().map(scene_loss).collect();
    losses.iter().sum::<f64>() / scenes.block_count() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clipping::geometry::Lattice;
    use crate::clipping::measures::Comparison;
    use crate::clipping::simulation::{SceneParams, Transformation};

    #[test]
    fn the_estimate_from_many_runs_approaches_the_exact_loss() {
        let params = SceneParams { lattice: Lattice::new(&[7, 7], 1), ..SceneParams::example(4) };
        let scenes = Scenes::generate(params, 5);
        let typical = Ability { sensitivity: 0.85, specificity: 0.9 };
        let params = WorkforceParams { count: 5, typical, spread: 0.8, careless_rate: 0.6 };
        let careful = Workforce::generate(&params, 5);
        let mixed = careful.with_careless_share(0.3);
        let mut random = stream(5, "runs");
        let mut count = |workers: &Workforce, transformation| {
            let protocol = Protocol::new(transformation, &scenes.params.lattice);
            let marks = workers.label(&scenes, &protocol, 2000, &mut random, &Progress::default());
            let mut counts = vec![[0, 0]; scenes.block_count()];
            for answer in marks.unwrap().answers {
                counts[answer.task as usize][usize::from(answer.class)] += 1;
            }
            (counts, exact_loss(&scenes, &protocol, workers, &careful))
        };
        let (baseline, nothing) = count(&careful, Transformation::Whole);
        assert_eq!(nothing, 0.0);
        for transformation in [
            Transformation::Clip { span: 2 },
            Transformation::Noise { share: 0.5 },
            Transformation::Blur { width: 2.5 },
            Transformation::Grow { sureness: 0.5 },
        ] {
            let (counts, exact) = count(&mixed, transformation);
            let mut comparison = Comparison::new(2);
            for (a, b) in baseline.iter().zip(counts) {
                comparison.add(&mut [(a[0], b[0]), (a[1], b[1])]);
            }
            let estimate = comparison.loss(0.1);
            assert!((estimate / exact - 1.0).abs() < 0.06, "{transformation:?} {estimate} {exact}");
        }
    }
}
