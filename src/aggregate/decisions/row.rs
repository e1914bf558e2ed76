//! What is known of one worker.

use super::assessment::Regression;
use crate::aggregate::collusion::Collusion;
use crate::aggregate::trust::Belief;
use crate::statistics::{Interval, share};

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct WorkerRow {
    pub belief: Belief,
    pub concerns: Vec<Concern>,
    pub answers: u32,
    /// Tasks that someone else answered too, or that are gold.
    pub compared: u32,
    /// Answers that the trusted others on the task would have voted against.
    pub outvoted: u32,
    /// The class that they gave most, and how often.
    pub favourite: (u16, u32),
    pub gold_answers: u32,
    pub gold_right: u32,
    pub accuracy: Option<Interval>,
    /// 1 for always right, 0 for answers that ignore the task, below 0 for inverted ones.
    pub skill: Option<Interval>,
    /// Raykar and Yu's: 0 is a spammer and 1 is perfect, or perfectly inverted.
    pub spammer_score: Option<f64>,
    pub seconds: Option<f64>,
    pub collusion: Collusion,
    /// Whether the counts are of one question, and the belief of several.
    pub(super) is_partial: bool,
    pub(super) regression: Regression,
}

/// Something seen of a worker besides what they answered.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Concern {
    /// Its word in the report, such as "off site".
    pub kind: &'static str,
    pub in_words: String,
    /// Whether a person should look into it, whatever the odds say.
    pub needs_review: bool,
}

impl Concern {
    /// A few slips are no fault, but a habit of answers outside the declared classes is.
    pub fn of_invalid(invalid: u32, valid: u32) -> Option<Self> {
        (invalid >= 3 && 4 * invalid >= valid).then(|| Self {
            kind: "invalid",
            in_words: format!("gave {invalid} outside the declared classes"),
            needs_review: true,
        })
    }
}

impl WorkerRow {
    pub fn gold_accuracy(&self) -> Option<Interval> {
        let right = share(self.gold_right as usize, self.gold_answers as usize)?;
        Some(Interval::of_share(right, f64::from(self.gold_answers)))
    }
}
