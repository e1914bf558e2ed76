//! The scenes and workers of a scenario, on which any protocol can be tried.

use std::sync::Arc;

use crate::clipping::simulation::{
    Attack, Marks, Protocol, Scenes, Transformation, Workforce, exact_loss,
};
use crate::error::Result;
use crate::progress::Progress;
use crate::random::stream;
use crate::scenario::Scenario;
use crate::scenario::sections::clipping::ClippingSection;

#[derive(Debug, Clone)]
pub(crate) struct Laboratory {
    pub settings: ClippingSection,
    pub seed: u64,
    pub scenes: Arc<Scenes>,
    careful_workers: Workforce,
}

/// What a protocol exactly costs and leaks, in bits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Tradeoff {
    pub transformation: Transformation,
    pub loss: f64,
    pub gain: f64,
    /// The chance that an attacker's guess is right.
    pub attacker_success: f64,
}

impl Laboratory {
    pub(super) fn new(scenario: &Scenario) -> Self {
        let (settings, seed) =
            (scenario.settings().clipping.clone(), scenario.settings().general.seed);
        let scenes = Arc::new(Scenes::generate(settings.scene_params(), seed));
        let careful_workers = Workforce::generate(&settings.workforce_params(), seed);
        Self { settings, seed, scenes, careful_workers }
    }

    /// Whether any one transformation would turn out here as it does in `scenario`.
    pub(super) fn also_serves(&self, scenario: &Scenario) -> bool {
        let (ours, theirs) = (&self.settings, &scenario.settings().clipping);
        let with_our_choices = ClippingSection {
            protocol: ours.protocol,
            window: ours.window,
            tolerance: ours.tolerance,
            noise: ours.noise,
            blur: ours.blur,
            sureness: ours.sureness,
            largest_window: ours.largest_window,
            pool: ours.pool,
            colluders: ours.colluders,
            ..theirs.clone()
        };
        self.seed == scenario.settings().general.seed && with_our_choices == *ours
    }

    pub fn protocol(&self, transformation: Transformation) -> Protocol {
        Protocol::new(transformation, &self.scenes.params.lattice)
    }

    pub(super) fn tradeoff(&self, transformation: Transformation) -> Tradeoff {
        let (protocol, workers) = (self.protocol(transformation), self.workers(transformation));
        let attack = self.attack(&protocol);
        Tradeoff {
            transformation,
            loss: exact_loss(&self.scenes, &protocol, &workers, &self.careful_workers),
            gain: attack.exact_gain(),
            attacker_success: attack.success,
        }
    }

    pub(super) fn attack(&self, protocol: &Protocol) -> Attack {
        Attack::new(&self.scenes, protocol, self.settings.questions, self.seed)
    }

    /// Has the workers label every scene, drawing from the stream of `stage`.
    pub(super) fn label(
        &self,
        transformation: Transformation,
        stage: &str,
        progress: &Progress,
    ) -> Result<Marks> {
        let (protocol, mut random) = (self.protocol(transformation), stream(self.seed, stage));
        let workers = self.workers(transformation);
        workers.label(&self.scenes, &protocol, self.settings.repeats, &mut random, progress)
    }

    fn workers(&self, transformation: Transformation) -> Workforce {
        self.careful_workers.with_careless_share(self.settings.careless_share_of(transformation))
    }

    /// A transformation's protocol as a scenario names it, and the value of its key.
    pub fn name_of(&self, transformation: Transformation) -> (&'static str, Option<f64>) {
        let block = self.settings.block as f64;
        match transformation {
            Transformation::Whole => ("baseline", None),
            Transformation::Clip { span } => ("clipping", Some(span as f64 * block)),
            Transformation::Noise { share } => ("noise", Some(share)),
            Transformation::Blur { width } => ("blur", Some(width * block)),
            Transformation::Grow { sureness } => ("growing", Some(sureness)),
        }
    }
}
