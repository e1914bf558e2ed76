//! A field study in words.

use super::{Arm, FieldStudy, LEAST_F};
use crate::clipping::measures::Bits;
use crate::study::clipping::measured::stands_out;
use crate::study::clipping::report::SHARE_WITHHELD;
use crate::text::{percent, thousands};

impl Arm {
    /// The F of the usual labels against the baseline's.
    pub fn f1(&self) -> Option<f64> {
        self.scores?[self.labels.usual_aggregator()].f1()
    }
}

/// The part of an estimate that sampling noise does not explain.
fn above_floor(estimate: Bits) -> f64 {
    estimate.bits - estimate.floor.unwrap_or(0.0)
}

impl FieldStudy {
    fn limit_phrase(&self) -> String {
        self.settings.tolerance.map_or("sampling noise".to_owned(), |bits| format!("{bits} bits"))
    }

    /// Whether clipping works, where the results can tell, and the sentence that says so.
    pub fn verdict(&self) -> (Option<bool>, String) {
        let limit = self.limit_phrase();
        let Some(arm) = self.chosen() else {
            let losses = self
                .by_window()
                .filter_map(|(window, arm)| Some((arm.loss?.0.estimate.bits, window)));
            let lacking = match (losses.min_by(|a, b| a.0.total_cmp(&b.0)), self.baseline()) {
                (Some((bits, window)), _) => {
                    let also = self
                        .settings
                        .tolerance
                        .map_or(format!(" and F above {:.0}%", 100.0 * LEAST_F), |_| String::new());
                    let sentence = format!(
                        "No window keeps the loss within {limit}{also}. C = {window} loses least, {bits:.4} bits: \
                         try a larger window, or set a tolerance that you accept."
                    );
                    return (Some(false), sentence);
                }
                (_, None) => "a baseline, from `crowdveil clip --baseline`",
                _ if self.arms.len() == 1 => "a window beside the baseline",
                _ => "marks on the same images from the baseline and from a window",
            };
            return (None, format!("No window is chosen yet: the loss needs {lacking}."));
        };
        let chosen = format!("{} is chosen: its loss is within {limit}", arm.phrase());
        let whole = self.baseline().and_then(|baseline| baseline.gain).map(|gain| gain.0.estimate);
        match (arm.f1(), arm.gain.map(|gain| gain.0.estimate), whole) {
            (None, ..) => {
                (None, format!("{chosen}, but nobody marked a target, so that says nothing."))
            }
            (Some(f1), ..) if f1 < LEAST_F => (
                Some(false),
                format!(
                    "{chosen}, but its labels match the baseline's poorly, with an F of {}.",
                    percent(f1)
                ),
            ),
            (_, None, _) => (
                None,
                format!(
                    "{chosen}. What it leaks is not measured: `crowdveil unclip --secrets` writes pages that ask."
                ),
            ),
            _ if self.unlike_gains().is_some() => (
                None,
                format!(
                    "{chosen}, but the gains rest on unlike guesses, and cannot be compared yet."
                ),
            ),
            (_, Some(gain), Some(whole)) if stands_out(&whole) => {
                let works = above_floor(gain) <= above_floor(whole) * (1.0 - SHARE_WITHHELD);
                let (link, end) =
                    if works { ("and", "") } else { ("but", " Clipping hides little here.") };
                let leak = format!(
                    "{:.2} of the {:.2} bits that a whole image does",
                    gain.bits, whole.bits
                );
                (Some(works), format!("{chosen}, {link} it leaks {leak}.{end}"))
            }
            (_, Some(gain), whole) => {
                let comparison = match whole {
                    Some(_) => {
                        "Guesses at whole images are no better than blind, so they cannot show what clipping hides."
                    }
                    None => "Ask about whole images too, to learn how much it hides.",
                };
                (None, format!("{chosen}, and it leaks {:.2} bits. {comparison}", gain.bits))
            }
        }
    }

    /// The lines that `measure` prints.
    pub fn report(&self) -> Vec<String> {
        let row = |cells: [String; 8]| {
            let widths = [6, 9, 9, 9, 9, 8, 8, 8].into_iter();
            String::from_iter(
                cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")),
            )
        };
        let header = ["window", "mosaics", "workers", "loss", "floor", "F", "gain", "floor"];
        let mut lines = vec![row(header.map(str::to_owned))];
        for arm in &self.arms {
            let (loss, gain) = (arm.loss.map(|l| l.0.estimate), arm.gain.map(|g| g.0.estimate));
            let bits = |bits: Option<f64>, decimals| {
                bits.map_or("-".to_owned(), |bits| format!("{bits:.decimals$}"))
            };
            let line = row([
                arm.window.map_or("whole".to_owned(), |window| window.to_string()),
                thousands(arm.mosaics),
                thousands(arm.labels.worker_count()),
                bits(loss.map(|loss| loss.bits), 4),
                bits(loss.and_then(|loss| loss.floor), 4),
                arm.f1().map_or("-".to_owned(), percent),
                bits(gain.map(|gain| gain.bits), 3),
                bits(gain.and_then(|gain| gain.floor), 3),
            ]);
            lines.push(line + if self.is_chosen(arm) { "  chosen" } else { "" });
        }
        let key = "Loss and gain are in bits. A floor is what sampling noise alone gives.";
        lines.extend([key.to_owned(), String::new(), self.verdict().1]);
        lines
    }

    pub fn is_chosen(&self, arm: &Arm) -> bool {
        self.chosen().is_some_and(|chosen| chosen.window == arm.window)
    }
}
