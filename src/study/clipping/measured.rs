//! The two measures as metrics and in words, for real and simulated studies alike.

use crate::clipping::measures::{Bits, Comparison, Guesses};
use crate::error::Result;
use crate::metrics::{Metrics, Name};
use crate::progress::Progress;
use crate::text::counted;

pub(super) const LOSS: Name = Name::TaskInformationLoss;
pub(super) const GAIN: Name = Name::PrivacyInformationGain;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct MeasuredLoss {
    pub estimate: Bits,
    pub instances: usize,
    /// The instances that only the baseline has, and those that only the protocol has.
    pub left_out: [usize; 2],
    pub has_single_samples: bool,
}

impl MeasuredLoss {
    pub fn new(
        samples: &Comparison,
        smoothing: f64,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        Ok(Self {
            estimate: samples.estimate(smoothing, seed, progress)?,
            instances: samples.instances(),
            left_out: [0, 0],
            has_single_samples: samples.has_single_samples(),
        })
    }

    /// Why a part of the estimate is missing, if one is.
    pub fn caveat(&self) -> Option<&'static str> {
        match self.estimate {
            Bits { bits: f64::INFINITY, .. } => Some(
                "The loss is infinite: the protocol never gave a result that the baseline did. Smooth it.",
            ),
            _ if self.has_single_samples => Some(
                "With one sample on each side there is no noise floor: collect more of either.",
            ),
            Bits { floor: None, .. } => Some("Without smoothing, there is no noise floor here."),
            _ => None,
        }
    }

    pub fn report(&self) -> Vec<String> {
        let meaning = self.caveat().unwrap_or(if stands_out(&self.estimate) {
            "The protocol changes the results by more than sampling noise does."
        } else {
            "The estimate is no higher than sampling noise could make it."
        });
        report("task information loss", &self.estimate, self.instances, meaning)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct MeasuredGain {
    pub estimate: Bits,
    pub instances: usize,
    pub secrets: usize,
    pub guesses_each: f64,
}

impl MeasuredGain {
    pub fn new(guesses: &Guesses, smoothing: f64, seed: u64, progress: &Progress) -> Result<Self> {
        let estimate = guesses.estimate(smoothing, seed, progress)?;
        Ok(Self {
            estimate,
            instances: guesses.instances(),
            secrets: guesses.possible_secrets(),
            guesses_each: guesses.guesses_each(),
        })
    }

    /// Whether the two estimates have about the same bias. Fewer guesses hide more of a leak.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        let ratio = self.guesses_each / other.guesses_each;
        self.secrets == other.secrets && (0.5..=2.0).contains(&ratio)
    }

    /// The gain if every secret were equally common and plain to see.
    pub fn most_bits(&self) -> f64 {
        libm::log2(self.secrets as f64)
    }

    pub fn report(&self) -> Vec<String> {
        let meaning = if self.instances < 2 {
            "The gain compares instances, so one alone always gives 0.".to_owned()
        } else if self.guesses_each < 2.0 {
            "Fewer than two guesses at an instance cannot show a leak, however plain: collect more."
                .to_owned()
        } else if stands_out(&self.estimate) {
            format!(
                "Guesses depend on what was shown. A secret with {} holds {:.2} bits at most.",
                counted(self.secrets, "value"),
                self.most_bits()
            )
        } else {
            "These guesses cannot be told from blind ones.".to_owned()
        };
        report("privacy information gain", &self.estimate, self.instances, &meaning)
    }
}

/// Whether the estimate is above its floor by more than its own spread.
pub(super) fn stands_out(estimate: &Bits) -> bool {
    const ROUNDING: f64 = 1e-9;
    let margin = estimate.interval.map_or(0.0, |(low, high)| (high - low) / 2.0);
    estimate.bits - margin > estimate.floor.unwrap_or(0.0) + ROUNDING
}

fn report(name: &str, estimate: &Bits, instances: usize, meaning: &str) -> Vec<String> {
    let instances = counted(instances, "instance");
    let mut lines = vec![format!("{name:<26}{:.4} bits, over {instances}", estimate.bits)];
    let interval = |(low, high)| format!("  {:<24}{low:.4} to {high:.4}", "95% of resamples");
    lines.extend(estimate.interval.map(interval));
    lines.extend(estimate.floor.map(|floor| format!("  {:<24}{floor:.4}", "noise floor")));
    lines.push(format!("  {meaning}"));
    lines
}

/// Sets `name` and its `_low`, `_high` and `_floor`.
pub(super) fn set_estimate(metrics: &mut Metrics, name: Name, estimate: Option<Bits>) {
    let interval = estimate.and_then(|estimate| estimate.interval);
    metrics.set(name, estimate.map(|estimate| estimate.bits));
    metrics.set(name.then("low"), interval.map(|interval| interval.0));
    metrics.set(name.then("high"), interval.map(|interval| interval.1));
    metrics.set(name.then("floor"), estimate.and_then(|estimate| estimate.floor));
}

/// The metrics of a real study, which may have measured only one of the two.
pub(crate) fn measure_metrics(loss: Option<&MeasuredLoss>, gain: Option<&MeasuredGain>) -> Metrics {
    let mut metrics = Metrics::default();
    set_estimate(&mut metrics, LOSS, loss.map(|loss| loss.estimate));
    set_estimate(&mut metrics, GAIN, gain.map(|gain| gain.estimate));
    metrics.set(Name::Instances, loss.map(|loss| loss.instances));
    metrics.set(Name::InstancesOnlyInBaseline, loss.map(|loss| loss.left_out[0]));
    metrics.set(Name::InstancesOnlyInProtocol, loss.map(|loss| loss.left_out[1]));
    metrics.set(Name::InstancesGuessed, gain.map(|gain| gain.instances));
    metrics
}
