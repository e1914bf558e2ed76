//! Workers who try to read the secret from what they are shown.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Protocol, Scene, SceneParams, Scenes};
use crate::clipping::geometry::Region;
use crate::clipping::measures::{Guesses, mutual_information};
use crate::random::{Random, substream};

/// For each question, which is a view that holds a target, an attacker's belief about the secret.
#[derive(Debug, Clone)]
pub(crate) struct Attack {
    beliefs: Vec<Vec<f64>>,
    /// The chance that a guess is right.
    pub success: f64,
}

impl Attack {
    /// Asks about the scenes in turn, so that all secrets come up equally often.
    pub fn new(scenes: &Scenes, protocol: &Protocol, questions: usize, seed: u64) -> Self {
        let scene = |question: usize| &scenes.all[question % scenes.all.len()];
        let ask = |question| {
            let (scene, mut random) = (scene(question), substream(seed, "question", question));
            let holds_target =
                |blocks: &[usize]| blocks.iter().any(|&block| scene.target_at(block).is_some());
            let frames = protocol.frames();
            let telling: Vec<_> = frames.iter().filter(|f| holds_target(&f.blocks)).collect();
            let frame = telling.choose(&mut random).copied().unwrap_or(&frames[0]);
            belief(&scenes.params, scene, protocol, &protocol.view(scene, frame), &mut random)
        };
        let beliefs: Vec<_> = (0..questions).into_par_iter().map(ask).collect();
        let right = beliefs.iter().enumerate().map(|(question, row)| row[scene(question).secret]);
        Self { success: right.sum::<f64>() / questions as f64, beliefs }
    }

    pub fn exact_gain(&self) -> f64 {
        mutual_information(&self.beliefs)
    }

    /// Has each question put to `attackers` people, who each draw a guess from the belief.
    pub fn guesses(&self, attackers: usize, random: &mut Random) -> Guesses {
        let mut guesses = Guesses::new(self.beliefs.first().map_or(0, Vec::len));
        for belief in &self.beliefs {
            guesses.add((0..attackers).map(|_| {
                let mut left = random.random::<f64>();
                let reaches = |chance: &f64| {
                    left -= chance;
                    left < 0.0
                };
                belief.iter().position(reaches).unwrap_or(belief.len() - 1) as u32
            }));
        }
        guesses
    }
}

/// The posterior over secrets given the cues in view. A cue that does not survive reads as a random
/// one. The attacker knows how scenes are made, and where the targets are.
pub(crate) fn belief(
    params: &SceneParams,
    scene: &Scene,
    protocol: &Protocol,
    view: &Region,
    random: &mut Random,
) -> Vec<f64> {
    let survival = protocol.cue_survival();
    // The log of how much likelier a cue is under the secret that it names than under another.
    let weights = [false, true].map(|on_target| {
        let strength = (params.strength(on_target) * survival).min(1.0 - f64::EPSILON);
        libm::log1p(params.secrets as f64 * strength / (1.0 - strength))
    });
    let mut scores = vec![0.0; params.secrets];
    for block in params.lattice.blocks_in(view) {
        let (chance, other) = (random.random::<f64>(), random.random_range(0..params.secrets));
        let cue = if chance < survival { usize::from(scene.cues[block]) } else { other };
        scores[cue] += weights[usize::from(scene.target_at(block).is_some())];
    }
    let best = scores.iter().copied().fold(0.0, f64::max);
    let odds: Vec<_> = scores.iter().map(|score| libm::exp(score - best)).collect();
    let total: f64 = odds.iter().sum();
    odds.iter().map(|odds| odds / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clipping::simulation::Transformation;
    use crate::random::stream;

    fn attack(params: SceneParams, transformation: Transformation) -> Attack {
        let protocol = Protocol::new(transformation, &params.lattice);
        let questions = params.count;
        Attack::new(&Scenes::generate(params, 2), &protocol, questions, 2)
    }

    #[test]
    fn beliefs_are_calibrated() {
        // Only for the true posterior is the chance of a right guess the mean of its squares.
        let params = SceneParams { secret_locality: 0.2, ..SceneParams::example(3000) };
        for transformation in
            [Transformation::Clip { span: 6 }, Transformation::Noise { share: 0.7 }]
        {
            let attack = attack(params.clone(), transformation);
            let squares: f64 = attack.beliefs.iter().flatten().map(|chance| chance * chance).sum();
            assert!(attack.success > 0.15 && (squares / 3000.0 - attack.success).abs() < 0.015);
        }
    }

    #[test]
    fn the_gain_runs_from_nothing_to_the_whole_secret() {
        let gain = |params| attack(params, Transformation::Clip { span: 2 }).exact_gain();
        assert_eq!(gain(SceneParams { cue_strength: 0.0, ..SceneParams::example(50) }), 0.0);
        let local = gain(SceneParams { secret_locality: 1.0, ..SceneParams::example(50) });
        assert!((local - 10_f64.log2()).abs() < 1e-9);
    }

    #[test]
    fn the_estimate_from_many_guesses_approaches_the_exact_gain() {
        let attack = attack(SceneParams::example(50), Transformation::Clip { span: 8 });
        let estimate = attack.guesses(5000, &mut stream(2, "guesses")).gain(0.1);
        assert!((estimate - attack.exact_gain()).abs() < 0.01);
    }
}
