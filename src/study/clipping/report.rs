//! A clipping study in words.

use super::{AGGREGATORS, ClippingStudy, Collusion, ProtocolStudy};
use crate::clipping::simulation::Transformation;
use crate::text::{counted, percent, thousands};

/// Clipping protects a secret if it withholds more than this share of what a whole scene gives away.
pub(super) const SHARE_WITHHELD: f64 = 0.5;

/// Whether clipping suits this task and this secret.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Verdict {
    pub works: bool,
    pub sentence: String,
}

impl ProtocolStudy {
    pub fn verdict(&self) -> Verdict {
        let (whole, tolerance) = (self.baseline.exact.gain, self.settings().exact_tolerance());
        let protects = |gain: f64| gain <= whole * (1.0 - SHARE_WITHHELD);
        let leak = |gain: f64| format!("{gain:.2} of the {whole:.2} bits that a whole scene does");
        let (smallest, least) = self.windows[0];
        let (works, sentence) = match self.chosen() {
            Some((window, exact)) if protects(exact.gain) => (
                true,
                format!(
                    "Clipping works: C = {window} keeps the loss within {tolerance} bits, and leaks {}.",
                    leak(exact.gain)
                ),
            ),
            _ if !protects(least.gain) => (
                false,
                format!(
                    "Clipping fails: the secret is local. Even C = {smallest} leaks {}.",
                    leak(least.gain)
                ),
            ),
            Some((window, exact)) => (
                false,
                format!(
                    "Clipping fails: the task is not local. It needs C = {window}, which leaks {}.",
                    leak(exact.gain)
                ),
            ),
            None => {
                let loss = self.windows.iter().map(|entry| entry.1.loss).fold(f64::MAX, f64::min);
                let is_hindered = self.settings().careless_share > 0.0;
                let hindrance = if is_hindered { "with the careless worker, " } else { "" };
                (
                    false,
                    format!(
                        "Clipping fails: {hindrance}no window keeps the loss within {tolerance} bits. The best loses {loss:.4}."
                    ),
                )
            }
        };
        Verdict { works, sentence }
    }

    /// The scenario's protocol and its setting, such as "clipping at C = 100".
    pub fn protocol_phrase(&self) -> String {
        let settings = self.settings();
        match self.own.exact.transformation {
            Transformation::Whole => "the baseline".to_owned(),
            Transformation::Clip { .. } => format!("clipping at C = {}", settings.window),
            Transformation::Noise { share } => format!("noise on {} of pixels", percent(share)),
            Transformation::Blur { .. } => format!("blur over {}", counted(settings.blur, "pixel")),
            Transformation::Grow { sureness } => {
                format!("a window that grows to {} of a target", percent(sureness))
            }
        }
    }

    pub fn collusion_sentence(&self) -> String {
        let settings = self.settings();
        Collusion::sentence(self.collusion(), settings.pool, settings.colluders, "a scene")
    }
}

impl Collusion {
    /// The risks for one block and for a `whole` instance, such as "a scene".
    pub(super) fn sentence(risks: [Self; 2], pool: usize, colluders: usize, whole: &str) -> String {
        let (pool, colluders) = (thousands(pool), thousands(colluders));
        let chance = |Collusion { clips, risk }, of| match risk {
            Some(risk) => format!("{} for {of} ({})", significant(risk), counted(clips, "clip")),
            None => format!("unavoidable for {of} ({} outnumber the pool)", counted(clips, "clip")),
        };
        match risks {
            [_, Collusion { clips: 1, .. }] => {
                format!("Each worker sees the whole of {whole}, so colluding adds nothing.")
            }
            [block, all] => format!(
                "If {colluders} of {pool} workers collude, the chance that they hold two clips is {} and {}.",
                chance(block, "a block"),
                chance(all, whole)
            ),
        }
    }
}

/// A probability with three significant digits.
fn significant(chance: f64) -> String {
    match chance {
        0.0 => "0".to_owned(),
        ..1e-5 => format!("{chance:.2e}"),
        _ => format!("{chance:.*}", (2.0 - chance.log10().floor()) as usize),
    }
}

impl ClippingStudy {
    /// The lines that `run` prints.
    pub fn report(&self) -> Vec<String> {
        let (outcome, own) = (&self.outcome, &self.outcome.own);
        let mut lines = vec![
            format!(
                "{} under {}: {} on {}.",
                counted(outcome.settings().scenes, "scene"),
                outcome.protocol_phrase(),
                counted(own.answers, "block label"),
                counted(own.mosaics, "mosaic"),
            ),
            String::new(),
        ];
        for (mut report, exact) in
            [(own.loss.report(), own.exact.loss), (own.gain.report(), own.exact.gain)]
        {
            // The exact value says more than a reading of the samples can.
            report.pop();
            lines.extend(report);
            lines.push(format!("  {:<24}{exact:.4}", "exact"));
        }
        lines.extend(own.loss.caveat().map(str::to_owned));

        lines.extend([
            "".to_owned(),
            format!("{:<13}{:<28}against the truth", "", "against the baseline"),
        ]);
        lines.push(format!(
            "{:<13}{columns:<28}{columns}",
            "",
            columns = "precision  recall       F"
        ));
        for ((_, name), scores) in AGGREGATORS.iter().zip(&own.scores) {
            let [baseline, truth] = [scores.against_baseline, scores.against_truth].map(|tally| {
                let [precision, recall, f1] = [tally.precision(), tally.recall(), tally.f1()]
                    .map(|share| share.map_or("-".to_owned(), percent));
                format!("{precision:>9}{recall:>8}{f1:>8}")
            });
            lines.push(format!("{name:<13}{baseline:<28}{truth}"));
        }

        lines.extend(["", "window  exact loss  estimate  exact gain  estimate"].map(str::to_owned));
        for (window, trial) in self.by_window() {
            let is_chosen = outcome.chosen().is_some_and(|chosen| chosen.0 == window);
            lines.push(format!(
                "{window:>6}{:>12.4}{:>10.4}{:>12.3}{:>10.3}{}",
                trial.exact.loss,
                trial.loss.estimate.bits,
                trial.exact.gain,
                trial.gain.estimate.bits,
                if is_chosen { "  chosen" } else { "" },
            ));
        }
        lines.extend([String::new(), outcome.verdict().sentence, outcome.collusion_sentence()]);
        lines
    }
}
