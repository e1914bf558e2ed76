//! The instance-privacy study: one protocol against the baseline, every window size, and the rivals.

mod field;
mod laboratory;
mod measured;
mod quote;
mod real;
mod report;
mod tables;
#[cfg(test)]
mod tests;
mod tour;
mod trial;

use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use field::{Arm, BlockLabels, FieldStudy, Grid};
use laboratory::Laboratory;
pub(crate) use laboratory::Tradeoff;
pub(crate) use measured::{MeasuredGain, MeasuredLoss, measure_metrics};
pub(crate) use quote::{Quote, money};
pub(crate) use real::SampleReader;
pub(crate) use tour::{Glimpse, Sight, Tour};
pub(crate) use trial::{AGGREGATORS, Baseline, Rate, SCORES, WindowTrial};

use self::measured::{GAIN, LOSS, set_estimate};
use crate::clipping::collusion;
use crate::clipping::measures::choose;
use crate::clipping::simulation::{Protocol, Transformation};
use crate::error::Result;
use crate::metrics::{Metrics, Name};
use crate::progress::Progress;
use crate::scenario::Scenario;
use crate::scenario::sections::clipping::ClippingSection;

/// The scenario's own protocol, with the exact curves that choose a window. It has every metric.
#[derive(Debug, Clone)]
pub(crate) struct ProtocolStudy {
    pub laboratory: Laboratory,
    pub baseline: Arc<Baseline>,
    pub protocol: Arc<Protocol>,
    pub own: Arc<WindowTrial>,
    /// Each window size in pixels, ascending, with what clipping to it costs and leaks.
    pub windows: Vec<(usize, Tradeoff)>,
}

/// A [`ProtocolStudy`] with all that the paper's figures show.
#[derive(Debug, Clone)]
pub(crate) struct ClippingStudy {
    pub outcome: ProtocolStudy,
    /// One for each of the outcome's windows.
    pub trials: Vec<Arc<WindowTrial>>,
    /// Noise, blur and growing windows, each from mild to harsh.
    pub rivals: Arc<Vec<Tradeoff>>,
}

/// The chance that colluders hold two of this many clips. `None` if the pool is smaller than that.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Collusion {
    pub clips: usize,
    pub risk: Option<f64>,
}

/// Unless it `compares`, the other windows and protocols are not sampled. No metric needs them.
pub(crate) fn simulate(
    scenario: &Scenario,
    compares: bool,
    progress: &Progress,
) -> Result<ClippingStudy> {
    let outcome = ProtocolStudy::new(scenario, None, progress)?;
    match compares {
        true => ClippingStudy::around(outcome, scenario, None, progress),
        false => Ok(ClippingStudy { outcome, trials: Vec::new(), rivals: Arc::default() }),
    }
}

fn rival_transformations() -> Vec<Transformation> {
    let noise = [0.1, 0.2, 0.35, 0.5, 0.65, 0.8].map(|share| Transformation::Noise { share });
    let blur = [1.25, 1.5, 2.0, 3.0, 4.0, 6.0].map(|width| Transformation::Blur { width });
    let grow = [1.0, 0.8, 0.6, 0.4, 0.2].map(|sureness| Transformation::Grow { sureness });
    [&noise[..], &blur, &grow].concat()
}

fn tradeoffs(
    laboratory: &Laboratory,
    transformations: &[Transformation],
    progress: &Progress,
) -> Result<Vec<Tradeoff>> {
    progress.begin("working out exact measures", transformations.len())?;
    let measure = |&transformation| {
        progress.check()?;
        let tradeoff = laboratory.tradeoff(transformation);
        progress.advance(1).map(|()| tradeoff)
    };
    transformations.par_iter().map(measure).collect()
}

impl ProtocolStudy {
    /// Keeps the trials of an `earlier` study that the scenario leaves as they were.
    pub fn new(
        scenario: &Scenario,
        earlier: Option<&ClippingStudy>,
        progress: &Progress,
    ) -> Result<Self> {
        let earlier = earlier.filter(|study| study.outcome.laboratory.also_serves(scenario));
        progress.begin("making scenes", 0)?;
        let laboratory = Laboratory::new(scenario);
        let settings = &laboratory.settings;
        let sizes = settings.curve_windows();
        let clips =
            sizes.iter().map(|window| Transformation::Clip { span: window / settings.block });
        let exact = tradeoffs(&laboratory, &Vec::from_iter(clips), progress)?;
        progress.begin("running the protocol", 0)?;
        let baseline = match earlier {
            Some(study) => study.outcome.baseline.clone(),
            None => Arc::new(Baseline::run(&laboratory, progress)?),
        };
        let known = earlier.into_iter().flat_map(|s| s.trials.iter().chain([&s.outcome.own]));
        let own_exact = laboratory.tradeoff(settings.transformation());
        let own = WindowTrial::reuse_or_run(known, &laboratory, &baseline, own_exact, progress)?;
        let protocol = Arc::new(laboratory.protocol(own_exact.transformation));
        let windows = sizes.into_iter().zip(exact).collect();
        Ok(Self { laboratory, baseline, protocol, own, windows })
    }

    pub fn settings(&self) -> &ClippingSection {
        &self.laboratory.settings
    }

    /// The window with the least exact gain among those whose exact loss is within the tolerance.
    pub fn chosen(&self) -> Option<(usize, Tradeoff)> {
        let candidates = self.windows.iter().map(|(_, exact)| (exact.loss, exact.gain));
        choose(candidates, self.settings().exact_tolerance()).map(|index| self.windows[index])
    }

    /// The risk for the clips that hold one block, and for those of a whole scene.
    pub fn collusion(&self) -> [Collusion; 2] {
        let ClippingSection { pool, colluders, dimensions, .. } = *self.settings();
        let of_scene = self.protocol.frames().len();
        [of_scene.min(1 << dimensions), of_scene]
            .map(|clips| Collusion { clips, risk: collusion::risk(pool, colluders, clips) })
    }

    pub fn metrics(&self) -> Metrics {
        let (mut metrics, own) = (Metrics::default(), &self.own);
        metrics.set(Name::Tasks, own.loss.instances);
        metrics.set(Name::Workers, own.abilities.iter().flatten().count());
        metrics.set(Name::Answers, own.answers);
        metrics.set(Name::Mosaics, own.mosaics);
        set_estimate(&mut metrics, LOSS, Some(own.loss.estimate));
        metrics.set(LOSS.then("exact"), own.exact.loss);
        set_estimate(&mut metrics, GAIN, Some(own.gain.estimate));
        metrics.set(GAIN.then("exact"), own.exact.gain);
        metrics.set(Name::BaselineGainExact, self.baseline.exact.gain);
        metrics.set(Name::AttackerSuccess, own.exact.attacker_success);
        for ((_, name), scores) in AGGREGATORS.iter().zip(&own.scores) {
            let name = name.to_lowercase().replace('-', "_");
            for (ending, tally) in [("", scores.against_baseline), ("truth", scores.against_truth)]
            {
                metrics.set(Name::Precision.after(&name).then(ending), tally.precision());
                metrics.set(Name::Recall.after(&name).then(ending), tally.recall());
                metrics.set(Name::F1.after(&name).then(ending), tally.f1());
            }
        }
        let [block, scene] = self.collusion();
        metrics.set(Name::CollusionRiskBlock, block.risk);
        metrics.set(Name::CollusionRiskScene, scene.risk);
        metrics.set(Name::ChosenWindow, self.chosen().map(|(window, _)| window));
        metrics.set(Name::ClippingWorks, self.verdict().works);
        metrics
    }
}

impl ClippingStudy {
    /// Adds the other windows and the rivals to the `outcome` of `scenario`.
    pub fn around(
        outcome: ProtocolStudy,
        scenario: &Scenario,
        earlier: Option<&Self>,
        progress: &Progress,
    ) -> Result<Self> {
        let earlier = earlier.filter(|study| study.outcome.laboratory.also_serves(scenario));
        let ProtocolStudy { laboratory, baseline, own, windows, .. } = &outcome;
        progress.begin("trying every window", windows.len())?;
        // One at a time, since each holds all of its answers and is parallel within.
        let mut trials = Vec::new();
        for &(_, exact) in windows {
            let known =
                [own].into_iter().chain(earlier.into_iter().flat_map(|study| &study.trials));
            trials.push(WindowTrial::reuse_or_run(known, laboratory, baseline, exact, progress)?);
            progress.advance(1)?;
        }
        let rivals = match earlier {
            Some(study) => study.rivals.clone(),
            None => Arc::new(tradeoffs(laboratory, &rival_transformations(), progress)?),
        };
        Ok(Self { outcome, trials, rivals })
    }

    pub fn metrics(&self) -> Metrics {
        self.outcome.metrics()
    }

    /// Each window size in pixels with its trial.
    pub fn by_window(&self) -> impl Iterator<Item = (usize, &WindowTrial)> + Clone {
        self.outcome
            .windows
            .iter()
            .zip(&self.trials)
            .map(|((window, _), trial)| (*window, &**trial))
    }

    /// Of all that were tried, the protocol with the least gain whose loss is within the tolerance.
    pub fn best_protocol(&self) -> Option<Tradeoff> {
        let candidates = self.tradeoffs().map(|exact| (exact.loss, exact.gain));
        self.tradeoffs().nth(choose(candidates, self.outcome.settings().exact_tolerance())?)
    }

    /// Every protocol that was tried, the baseline last.
    pub fn tradeoffs(&self) -> impl Iterator<Item = Tradeoff> + Clone {
        let clips = self.trials.iter().map(|trial| trial.exact);
        clips.chain(self.rivals.iter().copied()).chain([self.outcome.baseline.exact])
    }
}
