//! One probability that a worker is a spammer, from their answers, location and behaviour.
//!
//! Every method takes agreement for accuracy, so it can be captured by workers who agree for another
//! reason. This is worked out before any method runs, and decides whose answers it hears.

mod camps;
mod chance;
mod concord;
mod kinds;
mod mixture;
mod question;
mod rings;
#[cfg(test)]
mod tests;
mod witness;
mod wording;

use self::kinds::IDLE;
use self::question::{Question, add_voices};
use self::rings::Search;
pub(crate) use self::witness::{Witness, Witnesses};
use super::check::separate_codings;
use super::special::exp;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::records::Answers;

/// The camps are fitted to about this many answers, or to so many by each worker if that is more.
const SAMPLE: usize = 100_000;
const SAMPLED_OF_EACH: usize = 20;
/// A worker's own record must at least double the odds against them.
const OWN_EVIDENCE: f64 = std::f64::consts::LN_2;
/// The rounds in which workers may plead that their tasks were mostly of one class.
const PLEAS: usize = 5;
/// The log-odds at which one witness alone settles a question.
const DECISIVE: f64 = 3.0;

/// The terms of the log-odds that a worker is a spammer. A missing witness gives 0.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Odds {
    pub base: f64,
    pub answers: f64,
    pub location: f64,
    pub behaviour: f64,
}

impl Odds {
    /// What is known of this worker, as against any other.
    pub fn evidence(&self) -> f64 {
        self.answers + self.location + self.behaviour
    }

    /// Whether location alone is enough to convict.
    pub fn is_off_site(&self) -> bool {
        self.location > DECISIVE
    }

    pub fn p_spammer(&self) -> f64 {
        1.0 / (1.0 + exp((-self.base - self.evidence()).min(700.0)))
    }
}

/// How a worker's answers are best explained, if they are a spammer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) enum Spam {
    #[default]
    Random,
    /// They favour one class, whatever the task.
    Constant,
    Inverted,
    /// They follow the labels of a ring.
    Colluding,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Belief {
    pub odds: Odds,
    pub spam: Spam,
}

impl Belief {
    /// Whether their answers are set aside. A ring misleads, so even odds are enough. Other spam only
    /// adds noise, which methods bear. The company that they keep is never enough by itself.
    pub fn is_discounted(&self) -> bool {
        let least = if self.spam == Spam::Colluding { 0.5 } else { 0.8 };
        self.odds.p_spammer() > least && self.odds.evidence() > OWN_EVIDENCE
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Trust {
    /// By worker.
    pub beliefs: Vec<Belief>,
    /// Whether the crowd agrees no more than guessers would. Answers are then no evidence.
    pub is_at_chance: bool,
}

impl Trust {
    /// Each of the `questions` is its answers, and the known class of each task or nothing at all.
    /// There is at least one, and all of them number the workers alike.
    pub fn new(
        questions: &[(&Answers, &[Option<u16>])],
        witnesses: &Witnesses,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("weighing workers", 0)?;
        let workers = questions[0].0.workers().len();
        let telling = || questions.iter().filter(|it| it.0.classes().len() > 1);
        let arrange = |share| {
            let each = telling().map(|it| Question::new(it.0, it.1, share));
            Vec::from_iter(each)
        };
        let size: usize = telling().map(|question| question.0.len()).sum();
        let share = SAMPLE.max(SAMPLED_OF_EACH * workers) as f64 / size as f64;
        let mut sample = arrange(share.min(1.0));

        let mut against = vec![0.0; workers];
        sample.iter().for_each(|question| question.add_gold(&mut against));
        let is_at_chance = against.iter().all(|own| own.abs() < DECISIVE)
            && chance::is_at_chance(&sample, progress)?;
        // Workers who spell the same classes in two ways would pass for a ring.
        if is_at_chance || sample.iter().any(|it| separate_codings(&it.answers).is_some()) {
            sample.clear();
        }
        let fit = || {
            let mut camps = Search::run(&sample, witnesses, workers, progress)?;
            camps.hear_pleas(&sample, PLEAS);
            Ok::<_, Error>(camps)
        };
        let (camps, whole) =
            rayon::join(fit, || (share < 1.0 && !sample.is_empty()).then(|| arrange(1.0)));
        let mut camps = camps?;
        whole.iter().for_each(|whole| camps.hear_pleas(whole, 1));
        let belief = |(worker, standing): (usize, &mixture::Standing)| Belief {
            odds: standing.odds,
            spam: match standing.as_spammer {
                (1.., _) => Spam::Colluding,
                (_, level) if level != IDLE => Spam::Inverted,
                _ if camps.leans(worker) => Spam::Constant,
                _ => Spam::Random,
            },
        };
        Ok(Self { beliefs: camps.standings.iter().enumerate().map(belief).collect(), is_at_chance })
    }

    #[inline]
    pub fn is_discounted(&self, worker: usize) -> bool {
        self.beliefs.get(worker).is_some_and(Belief::is_discounted)
    }

    /// How many workers are discounted.
    pub fn discounted(&self) -> usize {
        self.beliefs.iter().filter(|belief| belief.is_discounted()).count()
    }

    /// The answers of those who are not discounted. `None` if that is all of them.
    pub fn heard(&self, answers: &Answers) -> Option<Answers> {
        let is_out: Vec<_> = self.beliefs.iter().map(Belief::is_discounted).collect();
        is_out.contains(&true).then(|| answers.filtered(|answer| !is_out[answer.worker as usize]))
    }
}

/// The answers with each worker's commonest on a task counted once. `None` if nobody repeats.
pub(super) fn without_repeats(answers: &Answers) -> Option<Answers> {
    (answers.repeats() > 0).then(|| {
        answers.rewritten(answers.tasks().clone(), |task, kept| add_voices(answers, task, kept))
    })
}
