//! What is known of one worker, and the verdicts that it can lead to.

use strum::{IntoStaticStr, VariantArray};

use crate::aggregate::collusion::Collusion;
use crate::aggregate::vetting::Discount;
use crate::statistics::Interval;
use crate::statistics::share;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WorkerRow {
    pub answers: u32,
    /// Tasks that someone else answered too, or that are gold.
    pub compared: u32,
    /// Answers that another class outvotes.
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
    /// Why vetting takes their answers for no evidence, if it does.
    pub discount: Option<Discount>,
    /// Answers that were none of the declared classes, and were left out.
    pub invalid: u32,
    pub(super) regression: super::assessment::Regression,
    pub verdict: Verdict,
    pub(super) finding: Finding,
}

impl WorkerRow {
    pub fn gold_accuracy(&self) -> Option<Interval> {
        let right = share(self.gold_right as usize, self.gold_answers as usize)?;
        Some(Interval::of_share(right, f64::from(self.gold_answers)))
    }

    /// A few slips are no fault, but a habit of invalid answers is for a person to review.
    pub(super) fn weigh_invalid(&mut self) {
        if self.invalid >= 3 && 4 * self.invalid >= self.answers && self.verdict > Verdict::Review {
            (self.verdict, self.finding) = (Verdict::Review, Finding::Invalid);
        }
    }

    /// The kind of bad work that they are suspected of, or "" if none.
    pub fn kind(&self) -> &'static str {
        self.finding.kind()
    }
}

/// In order of urgency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Verdict {
    Block,
    Review,
    #[strum(serialize = "not enough evidence")]
    NotEnoughEvidence,
    Keep,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What settled a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    Colluding,
    FailsGold,
    Constant,
    Inverted,
    Random,
    /// Better than guessing, or wrong in a consistent way, but far below the crowd.
    Weak,
    Hasty,
    Invalid,
    Sound,
    PassesGold,
    TooFew,
}

impl Finding {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Colluding => "colluding",
            Self::FailsGold => "fails gold",
            Self::Constant => "constant",
            Self::Inverted => "inverted",
            Self::Random => "random",
            Self::Weak => "weak",
            Self::Hasty => "hasty",
            Self::Invalid => "invalid",
            Self::Sound | Self::PassesGold | Self::TooFew => "",
        }
    }
}
