//! From a worker's figures to a verdict that can be defended, and its reason in words.
//!
//! A block needs two things at 95% confidence: that the work cannot be told from guessing, and that
//! it is under half as good as the crowd's. Anything less certain is for a person to review.

use super::row::{Finding, Verdict, WorkerRow};
use crate::aggregate::by_worker::is_constant;
use crate::records::Answers;
use crate::statistics::Interval;
use crate::text::{counted, thousands};

/// Nobody is blocked on the crowd's word without being outvoted at least this often.
const FEWEST_OUTVOTED: u32 = 3;
/// A worker is hasty below this share of the crowd's median time.
const HASTY_SHARE: f64 = 0.25;
/// Fewer answers than this say nothing about haste.
const FEWEST_TIMED: u32 = 5;

/// Where the crowd's skill may be below this, its word on a few answers settles nothing.
const WEAK_CROWD: f64 = 0.5;
const FEWEST_IN_WEAK_CROWD: u32 = 15;

/// What is usual in this crowd.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Norms {
    pub classes: usize,
    pub is_at_chance: bool,
    pub has_hard_gold: bool,
    pub skill: Option<Interval>,
    pub gold_accuracy: Option<f64>,
    pub seconds: Option<f64>,
}

impl Norms {
    pub fn judge(&self, row: &WorkerRow) -> (Verdict, Finding) {
        if self.classes < 2 {
            return (Verdict::NotEnoughEvidence, Finding::TooFew);
        }
        let beats_guessing = self.can_judge(row) && row.skill.is_some_and(|skill| skill.low > 0.0);
        let on_gold = match self.judge_on_gold(row) {
            Some(Verdict::Block) if self.has_hard_gold && beats_guessing => Some(Verdict::Review),
            verdict => verdict,
        };
        let passes_gold = on_gold == Some(Verdict::Keep);
        if !row.collusion.partners.is_empty() {
            let may_be_the_source = beats_guessing || passes_gold || row.outvoted < FEWEST_OUTVOTED;
            return (
                if may_be_the_source { Verdict::Review } else { Verdict::Block },
                Finding::Colluding,
            );
        }
        match (self.judge_on_answers(row), on_gold) {
            (Some((Verdict::Block, finding)), _) if passes_gold => (Verdict::Review, finding),
            (Some(found @ (Verdict::Block, _)), _) => found,
            (_, Some(verdict @ (Verdict::Block | Verdict::Review))) => {
                (verdict, Finding::FailsGold)
            }
            (Some(found), _) => found,
            _ if beats_guessing => (Verdict::Keep, Finding::Sound),
            _ if passes_gold => (Verdict::Keep, Finding::PassesGold),
            _ if self.is_hasty(row) => (Verdict::Review, Finding::Hasty),
            _ => (Verdict::NotEnoughEvidence, Finding::TooFew),
        }
    }

    /// Whether agreement with the others says anything of this worker.
    fn can_judge(&self, row: &WorkerRow) -> bool {
        let is_weak = self.skill.is_none_or(|crowd| crowd.low < WEAK_CROWD);
        !self.is_at_chance && (!is_weak || row.compared >= FEWEST_IN_WEAK_CROWD)
    }

    /// What there is against a worker in how their answers follow the others'.
    fn judge_on_answers(&self, row: &WorkerRow) -> Option<(Verdict, Finding)> {
        // The low end, so that a crowd which may itself be guessing convicts nobody.
        let (skill, crowd) = (row.skill?, self.skill?.low);
        if !self.can_judge(row)
            || crowd <= 0.0
            || row.outvoted == 0
            || skill.high >= crowd
            || skill.estimate >= crowd / 2.0
        {
            return None;
        }
        let is_consistent =
            self.classes > 2 && row.spammer_score.is_some_and(|score| score > 0.75 * crowd);
        let finding = if is_constant(row.favourite.1, row.answers) {
            Finding::Constant
        } else if skill.high < 0.0 {
            Finding::Inverted
        } else if skill.low > 0.0 || is_consistent {
            Finding::Weak
        } else {
            Finding::Random
        };
        // A run of bad luck over a few tasks gives a low estimate too, but not a narrow interval.
        let is_precise = skill.high - skill.low < crowd || skill.high < -crowd / 2.0;
        let is_proven = is_precise
            && skill.high < crowd / 2.0
            && skill.low <= 0.0
            && row.outvoted >= FEWEST_OUTVOTED;
        Some((
            if is_proven && finding != Finding::Weak { Verdict::Block } else { Verdict::Review },
            finding,
        ))
    }

    fn judge_on_gold(&self, row: &WorkerRow) -> Option<Verdict> {
        let (gold, chance) = (row.gold_accuracy()?, 1.0 / self.classes as f64);
        let crowd = self.gold_accuracy?.max(chance);
        let bar = chance.midpoint(crowd);
        if gold.high < bar && gold.low <= chance {
            Some(Verdict::Block)
        } else if gold.high < crowd && gold.estimate < bar {
            Some(Verdict::Review)
        } else {
            // Gold that is all of one class is passed by always giving that class.
            (gold.low > chance && row.favourite.1 < row.answers).then_some(Verdict::Keep)
        }
    }

    fn is_hasty(&self, row: &WorkerRow) -> bool {
        let times = row.seconds.zip(self.seconds);
        row.answers >= FEWEST_TIMED && times.is_some_and(|(own, crowd)| own < HASTY_SHARE * crowd)
    }

    pub fn explain(&self, row: &WorkerRow, answers: &Answers) -> String {
        let mut parts = vec![self.main_reason(row, answers)];
        if row.gold_answers > 0 {
            parts.push(format!(
                "right on {} of {}",
                row.gold_right,
                counted(row.gold_answers as usize, "gold answer")
            ));
        }
        if let (true, Some(own), Some(crowd)) = (self.is_hasty(row), row.seconds, self.seconds) {
            parts.push(format!("takes {own:.1} s an answer, where most take {crowd:.1} s"));
        }
        parts.extend(
            row.discount.map(|why| {
                format!("discounted by auto, among those who {}", why.in_words(answers))
            }),
        );
        parts.join("; ")
    }

    fn main_reason(&self, row: &WorkerRow, answers: &Answers) -> String {
        let all = counted(row.answers as usize, "answer");
        let outvoted = format!("outvoted on {} of {all}", row.outvoted);
        let skill = row.skill.zip(self.skill).map_or_else(String::new, |(own, crowd)| {
            format!(" (skill {:.2}, the crowd's {:.2})", own.rounded(2).estimate, crowd.estimate)
        });
        match row.finding {
            Finding::Colluding => row.collusion.partners.first().map_or_else(String::new, |partner| {
                let name = answers.workers().get(partner.worker as usize);
                let (matches, shared, against) = (partner.matches, partner.shared, partner.against_vote);
                format!("matches {name} on {matches} of {shared} shared tasks, {against} of them against the vote")
            }),
            Finding::FailsGold => "does badly on gold tasks".to_owned(),
            Finding::Constant => {
                let class = answers.classes().get(usize::from(row.favourite.0));
                format!("says {class} in {} of {all}, whatever the task, and is outvoted on {}", thousands(row.favourite.1 as usize), row.outvoted)
            }
            Finding::Inverted => format!("seems wrong more often than a guess would be{skill}, and is {outvoted}"),
            Finding::Random if row.verdict == Verdict::Block => format!("does no better than guessing{skill}, and is {outvoted}"),
            Finding::Random => format!("may be guessing{skill}, and is {outvoted}"),
            Finding::Weak => format!("seems far less accurate than the crowd{skill}, and is {outvoted}"),
            Finding::Invalid => format!("gave {} outside the declared classes, beside {all}", row.invalid),
            Finding::Hasty => "is very fast, and the answers do not yet show care".to_owned(),
            Finding::Sound => format!("clearly does better than guessing over {all}{skill}"),
            Finding::PassesGold => "clearly does better than guessing on gold tasks".to_owned(),
            Finding::TooFew => self.what_is_lacking(row),
        }
    }

    fn what_is_lacking(&self, row: &WorkerRow) -> String {
        let tasks = counted(row.compared as usize, "task");
        match row.compared {
            _ if row.answers == 0 => "has no answers that count".to_owned(),
            _ if self.classes < 2 => {
                "every answer is the same class, so no worker stands out".to_owned()
            }
            0 => "nobody else answered the same tasks".to_owned(),
            _ if self.is_at_chance => "the crowd agrees no more than guessers would".to_owned(),
            1..20 => format!("too few answers: {tasks} shared with others"),
            _ if row.outvoted == 0 => {
                format!("matches the vote on all {tasks}, but they are too alike to show skill")
            }
            _ => format!("{tasks} do not settle whether this is skill or luck"),
        }
    }
}
