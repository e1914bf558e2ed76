//! From the probability that a worker is a spammer to a verdict, and its reason in words.

use strum::{IntoStaticStr, VariantArray};

use super::WorkerRow;
use crate::aggregate::trust::Spam;
use crate::records::Answers;
use crate::text::{counted, thousands};

const BLOCK: f64 = 0.95;
const KEEP: f64 = 0.1;
/// The log-odds at which a worker's answers clearly speak for or against them.
const CLEAR: f64 = 2.0;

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

impl WorkerRow {
    pub fn verdict(&self) -> Verdict {
        let odds = self.belief.odds;
        let (chance, copies) = (odds.p_spammer(), !self.collusion.partners.is_empty());
        let may_be_the_source = copies && self.skill.is_some_and(|skill| skill.low > 0.0);
        let needs_review = self.concerns.iter().any(|concern| concern.needs_review);
        if self.answers == 0 && !needs_review {
            Verdict::NotEnoughEvidence
        } else if self.answers > 0
            && chance >= BLOCK
            && self.belief.is_discounted()
            && !may_be_the_source
        {
            Verdict::Block
        } else if self.is_suspect() || copies || needs_review {
            Verdict::Review
        } else if chance < KEEP && (self.shows_skill() || odds.location < 0.0) {
            Verdict::Keep
        } else {
            Verdict::NotEnoughEvidence
        }
    }

    pub fn shows_skill(&self) -> bool {
        self.belief.odds.answers < -CLEAR && self.compared > 0
    }

    fn is_suspect(&self) -> bool {
        self.belief.odds.evidence() + self.belief.odds.base.min(0.0) > 0.0
    }

    /// Whether their answers are what is most held against them.
    fn is_charged_on_answers(&self) -> bool {
        let odds = self.belief.odds;
        let is_largest = odds.answers >= odds.location.max(odds.behaviour);
        self.is_suspect() && is_largest && !odds.is_off_site() && self.compared > 0
    }

    /// The kind of bad work that they are suspected of, or "" if none.
    pub fn kind(&self) -> &'static str {
        let concern = self.concerns.iter().find(|concern| concern.needs_review);
        match (self.belief.spam, concern) {
            _ if self.verdict() > Verdict::Review => "",
            _ if self.belief.odds.is_off_site() => "off site",
            _ if !self.collusion.partners.is_empty() => "colluding",
            (_, Some(concern)) if !self.is_charged_on_answers() => concern.kind,
            _ if !self.is_charged_on_answers() => self.concerns.first().map_or("", |it| it.kind),
            _ if self.gold_accuracy().is_some_and(|gold| gold.high < 0.5) => "fails gold",
            (Spam::Random, _) => "random",
            (Spam::Constant, _) => "constant",
            (Spam::Inverted, _) => "inverted",
            (Spam::Colluding, _) => "colluding",
        }
    }

    /// The grounds for their verdict, the gravest first.
    pub(super) fn reason(&self, answers: &Answers, is_at_chance: bool) -> String {
        let mut parts: Vec<_> = self.concerns.iter().map(|it| it.in_words.clone()).collect();
        let grave = self.concerns.iter().filter(|concern| concern.needs_review).count();
        let has_spoken = self.belief.odds.answers.abs() > CLEAR && self.compared > 0;
        let place = match has_spoken {
            _ if self.is_charged_on_answers() => Some(0),
            true => Some(grave),
            // That their answers settle nothing is not worth saying beside something that does.
            false => (grave == 0 || !self.collusion.partners.is_empty()).then_some(parts.len()),
        };
        place.into_iter().for_each(|at| parts.insert(at, self.on_answers(answers, is_at_chance)));
        parts.extend((self.gold_answers > 0).then(|| {
            let gold = counted(self.gold_answers as usize, "gold answer");
            format!("right on {} of {gold}", self.gold_right)
        }));
        parts.join("; ")
    }

    fn on_answers(&self, answers: &Answers, is_at_chance: bool) -> String {
        let (all, against) = (counted(self.answers as usize, "answer"), self.belief.odds.answers);
        let shared = counted(self.compared as usize, "shared answer");
        let differs = format!("differs from the others on {} of {shared}", self.outvoted);
        if let Some(partner) = self.collusion.partners.first() {
            return format!(
                "matches {} on {} of {} shared tasks, {} of them against the vote",
                answers.workers().get(partner.worker as usize),
                partner.matches,
                partner.shared,
                partner.against_vote
            );
        }
        let is_against = against > CLEAR || self.is_charged_on_answers();
        match self.belief.spam {
            _ if self.answers == 0 => "has no answers that count".to_owned(),
            _ if self.is_partial && against.abs() > CLEAR => {
                let side = if is_against { "against" } else { "for" };
                format!("their answers to all the questions speak {side} them")
            }
            _ if self.compared == 0 => "nobody else answered the same tasks".to_owned(),
            _ if answers.classes().len() < 2 => "every answer is the same class".to_owned(),
            _ if is_at_chance => "the crowd agrees no more than guessers would".to_owned(),
            _ if self.shows_skill() => format!("clearly does better than guessing over {all}"),
            _ if !is_against && self.outvoted == 0 => {
                format!(
                    "matches the others on {shared}, which are too few or too alike to show skill"
                )
            }
            _ if !is_against => format!("{differs}, which could be skill or luck"),
            Spam::Colluding => format!("follows a ring that has labels of its own, and {differs}"),
            Spam::Constant if self.favourite.1 > 0 => format!(
                "says {} in {} of {all}, whatever the task, and {differs}",
                answers.classes().get(self.favourite.0.into()),
                thousands(self.favourite.1 as usize)
            ),
            Spam::Inverted => format!("is wrong more often than a guess would be, and {differs}"),
            Spam::Random | Spam::Constant => format!("does no better than guessing, and {differs}"),
        }
    }
}
