//! `[clipping]`: the instance-privacy study.

use strum::{IntoStaticStr, VariantArray};

use crate::clipping::geometry::{Lattice, Sizes};
use crate::clipping::simulation::{Ability, SceneParams, Transformation, WorkforceParams};
use crate::error::Error;
use crate::files::clipping::MOSAIC_SIDE;
use crate::limits::Limit;
use crate::scenario::field::{Conflict, choice, integer, number, section, share};
use crate::scenario::{Images, NamedVariants, Scenario, Study};

pub(crate) const SIMULATED_MARKS: Limit =
    Limit { things: "simulated block labels", most: 20_000_000 };
pub(crate) const SCENE_BLOCKS: Limit = Limit { things: "blocks in a scene", most: 100_000 };
pub(crate) const SIMULATED_GUESSES: Limit = Limit { things: "simulated guesses", most: 1_000_000 };
pub(crate) const QUESTION_BLOCKS: Limit =
    Limit { things: "blocks shown to attackers", most: 100_000_000 };
const LONGEST_SIDE: usize = 10_000_000;
/// The curves skip window sizes rather than have more points than this.
const MOST_CURVE_POINTS: usize = 12;

/// The privacy-preserving protocols that a scenario can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ProtocolKind {
    Clipping,
    Noise,
    Blur,
    Growing,
    Baseline,
}

impl NamedVariants for ProtocolKind {}

section! {
    /// The instance-privacy study: how much of the data must a worker see?
    ClippingSection in "clipping" checked by check {
        /// How scenes are kept from workers. "baseline" shows them whole.
        protocol: ProtocolKind = choice::<ProtocolKind>().or("clipping");
        /// The side C of a window in pixels, a multiple of twice the block.
        window: usize = integer(2, LONGEST_SIDE, 50).or("100");
        /// The side S in pixels of a block, which gets one label.
        block: usize = integer(1, LONGEST_SIDE, 25).or("25");
        /// The task information loss that you accept, in bits. Unset, it is 0.015 in a simulation, and the sampling noise of real results.
        tolerance: Option<f64> = number(0.0, 100.0, 0.005).optional("auto", "0.015");
        /// At 0 the secret is spread over a scene; at 1 a target gives it away.
        secret_locality: f64 = number(0.0, 1.0, 0.1).or("0");
        /// Pixels around a target that are needed to recognise it. 0 is a local task.
        task_context: usize = integer(0, LONGEST_SIDE, 25).or("0");
        /// The share of mosaics that one careless worker takes.
        careless_share: f64 = share().or("0");
        /// The chance that the careless worker marks an empty block.
        careless_rate: f64 = number(0.01, 0.99, 0.05).or("0.3");
        /// The one window size at which the careless worker turns up.
        careless_window: Option<usize> = integer(2, LONGEST_SIDE, 50).optional("any", "200");
        /// The share of pixels that protocol "noise" replaces.
        noise: f64 = share().or("0.5");
        /// The pixels over which protocol "blur" averages, along each axis.
        blur: usize = integer(1, LONGEST_SIDE, 25).or("50");
        /// The share of a target at which a "growing" window stops.
        sureness: f64 = share().or("0.6");
        /// How many images or recordings there are.
        scenes: usize = integer(1, 1_000_000, 50).or("500");
        /// 1 for recordings, 2 for images, 3 for video or scans.
        dimensions: usize = integer(1, 4, 1).or("2");
        /// The side of a scene in pixels.
        size: usize = integer(1, LONGEST_SIDE, 50).or("500");
        /// A scene has from one to this many targets, such as heads.
        targets: usize = integer(1, 100, 1).or("3");
        /// The longest side of a target in pixels. The shortest is half of it.
        target_size: usize = integer(1, LONGEST_SIDE, 25).or("75");
        /// How many values the secret has, such as activities.
        secrets: usize = integer(2, 100, 1).or("10");
        /// The chance that the secret, not chance, sets a block's cue.
        cue_strength: f64 = number(0.0, 1.0, 0.01).or("0.06");
        /// How many careful workers share the mosaics.
        workers: usize = integer(1, 10_000, 5).or("30");
        /// The typical chance of marking a block of a target in full view.
        sensitivity: f64 = number(0.5, 0.9999, 0.02).or("0.9");
        /// The typical chance of leaving an empty block unmarked.
        specificity: f64 = number(0.5, 0.9999, 0.005).or("0.995");
        /// Workers' error rates lie within this share of the typical ones.
        spread: f64 = number(0.0, 0.9, 0.1).or("0.8");
        /// How many times the baseline and the protocol are each run.
        repeats: usize = integer(1, 10_000, 1).or("1");
        /// How many views of a target are put to attackers.
        questions: usize = integer(1, 100_000, 50).or("250");
        /// How many attackers guess the secret of each view.
        attackers: usize = integer(1, 100_000, 10).or("50");
        /// The count added to every result when estimating (tau).
        smoothing: f64 = number(0.0, 1e6, 0.0).or("0.1");
        /// The largest window on the curves, in pixels.
        largest_window: usize = integer(2, LONGEST_SIDE, 50).or("300");
        /// The platform's workers, among whom clips could be dealt.
        pool: usize = integer(1, 1_000_000_000, 100).or("1000");
        /// How many of the pool share what they see.
        colluders: usize = integer(0, 1_000_000_000, 5).or("10");
    }
}

fn check(scenario: &Scenario) -> Result<(), Conflict> {
    let section = &scenario.settings().clipping;
    // A baseline of photos has one window, as large as the photos.
    if !scenario.settings().photos.baseline {
        Sizes::new(section.window, section.block)
            .map_err(|error| error.blaming("clipping.window"))?;
    }
    let pool = Limit { things: "colluders", most: section.pool };
    pool.check(section.colluders, "lower clipping.colluders, or raise clipping.pool")
        .map_err(|error| error.blaming("clipping.colluders"))?;
    if let Study::Clipping(Images::Photos(_)) = scenario.study() {
        MOSAIC_SIDE
            .check(section.window, "lower `clipping.window`")
            .map_err(|error| error.blaming("clipping.window"))?;
    }
    if !scenario.simulates_clipping() {
        return Ok(());
    }
    if section.smoothing == 0.0 {
        let error = Error::new("a simulated study cannot do without smoothing");
        return Err(error.with_remedy("use a number above 0").blaming("clipping.smoothing"));
    }
    let blocks = section.lattice().block_count();
    SCENE_BLOCKS
        .check(blocks, "lower clipping.size or clipping.dimensions, or raise clipping.block")
        .map_err(|error| error.blaming("clipping.size"))?;
    // Overlapping windows show a block about twice along each axis.
    let marks = (blocks << section.dimensions).saturating_mul(section.scenes * section.repeats);
    SIMULATED_MARKS
        .check(marks, "lower clipping.scenes, clipping.size or clipping.repeats")
        .map_err(|error| error.blaming("clipping.scenes"))?;
    SIMULATED_GUESSES
        .check(section.questions * section.attackers, "lower clipping.questions or attackers")
        .map_err(|error| error.blaming("clipping.questions"))?;
    QUESTION_BLOCKS
        .check(section.questions * blocks, "lower clipping.questions or clipping.size")
        .map_err(|error| error.blaming("clipping.questions"))?;
    if let Some(window) = section.careless_window {
        Sizes::new(window, section.block).map_err(|e| e.blaming("clipping.careless_window"))?;
    }
    Ok(())
}

impl ClippingSection {
    /// The loss that a simulated study accepts, whose exact measures have no sampling noise.
    pub fn exact_tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(0.015)
    }

    pub fn lattice(&self) -> Lattice {
        Lattice::new(&vec![self.size; self.dimensions], self.block)
    }

    pub fn scene_params(&self) -> SceneParams {
        SceneParams {
            count: self.scenes,
            lattice: self.lattice(),
            most_targets: self.targets,
            target_side: self.target_size.div_ceil(self.block),
            context: self.task_context.div_ceil(self.block),
            secrets: self.secrets,
            cue_strength: self.cue_strength,
            secret_locality: self.secret_locality,
        }
    }

    pub fn workforce_params(&self) -> WorkforceParams {
        WorkforceParams {
            count: self.workers,
            typical: Ability { sensitivity: self.sensitivity, specificity: self.specificity },
            spread: self.spread,
            careless_rate: self.careless_rate,
        }
    }

    pub fn transformation(&self) -> Transformation {
        match self.protocol {
            ProtocolKind::Clipping => Transformation::Clip { span: self.window / self.block },
            ProtocolKind::Noise => Transformation::Noise { share: self.noise },
            ProtocolKind::Blur => {
                Transformation::Blur { width: self.blur as f64 / self.block as f64 }
            }
            ProtocolKind::Growing => Transformation::Grow { sureness: self.sureness },
            ProtocolKind::Baseline => Transformation::Whole,
        }
    }

    /// The share of the mosaics of `transformation` that go to the careless worker.
    pub fn careless_share_of(&self, transformation: Transformation) -> f64 {
        let turns_up = match (transformation, self.careless_window) {
            (Transformation::Whole, _) => false,
            (Transformation::Clip { span }, Some(only)) => span * self.block == only,
            (_, only) => only.is_none(),
        };
        if turns_up { self.careless_share } else { 0.0 }
    }

    /// The next valid window size, as far as a larger one would show more.
    pub fn neighbouring_window(&self, wider: bool) -> usize {
        let sizes = Sizes::new(self.window, self.block);
        sizes.map_or(self.window, |sizes| sizes.neighbouring_window(wider, self.size))
    }

    /// The window sizes on the curves, ascending. The scenario's own is among them.
    pub fn curve_windows(&self) -> Vec<usize> {
        let smallest = 2 * self.block;
        let steps = self.largest_window.min(self.size.next_multiple_of(smallest)) / smallest;
        let stride = steps.div_ceil(MOST_CURVE_POINTS).max(1);
        let ladder = (1..=steps / stride).map(|step| step * stride * smallest);
        let mut windows: Vec<_> = ladder.chain([self.window]).chain(self.careless_window).collect();
        windows.sort_unstable();
        windows.dedup();
        windows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curves_hold_the_scenarios_own_window_and_stay_short() {
        let windows = |keys: &str| {
            let scenario = Scenario::from_toml(&format!("[clipping]\n{keys}")).unwrap();
            scenario.settings().clipping.curve_windows()
        };
        assert_eq!(windows("window = 400"), [50, 100, 150, 200, 250, 300, 400]);
        assert_eq!(windows("size = 120"), [50, 100, 150]);
        assert_eq!(windows("block = 5\nscenes = 9")[..5], [30, 60, 90, 100, 120]);
    }

    #[test]
    fn a_window_that_does_not_fit_the_block_is_refused_at_its_line() {
        let error = Scenario::from_toml("[clipping]\nblock = 25\nwindow = 75").unwrap_err();
        assert_eq!(error.line(), Some(3));
        assert!(error.cause().contains("multiple of twice the block"));
    }
}
