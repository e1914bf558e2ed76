//! Who is discounted, in sentences.

use super::{Belief, Spam, Trust, without_repeats};
use crate::aggregate::Method;
use crate::records::Answers;
use crate::text::{counted, percent, printable, thousands};

/// Workers named in a sentence. The worker report has them all.
const MOST_NAMED: usize = 3;
/// The share of answers from workers who favour one class at which a method is likely to be
/// captured, if it learns each worker's bias and if it does not.
const CAPTURES_MATRICES: f64 = 0.4;
const CAPTURES_VOTES: f64 = 0.2;

impl Belief {
    /// The most that is held against them. It completes "they".
    fn charge(&self) -> &'static str {
        let odds = self.odds;
        match self.spam {
            _ if odds.is_off_site() || odds.location > odds.answers.max(odds.behaviour) => {
                "answer from off site"
            }
            _ if odds.behaviour > odds.answers => "behave as spammers do",
            Spam::Random => "do no better than guessing",
            Spam::Constant => "favour one class whatever the task",
            Spam::Inverted => "are wrong more often than a guess would be",
            Spam::Colluding => "agree with one another and not with the rest of the crowd",
        }
    }
}

impl Trust {
    /// Who is discounted, and why.
    pub fn notes(&self, answers: &Answers) -> Vec<String> {
        let groups = self.groups(answers, |_| true).into_iter();
        groups.map(|group| format!("Discounted {group}.")).collect()
    }

    /// What should worry the user of `method`. Unless this `is_applied`, the method hears everyone.
    pub fn warnings(&self, method: Method, is_applied: bool, answers: &Answers) -> Vec<String> {
        let mut warnings = Vec::new();
        let is_ring = |it: &Belief| it.is_discounted() && it.spam == Spam::Colluding;
        let sways = |it: &Belief| it.is_discounted() && it.spam != Spam::Random;
        let swaying =
            answers.worker_column().iter().filter(|&&at| sways(&self.beliefs[at as usize]));
        let bar = if method.facts().learns_bias { CAPTURES_MATRICES } else { CAPTURES_VOTES };
        let has_ring = self.beliefs.iter().any(is_ring);
        if !is_applied && (has_ring || swaying.count() as f64 >= bar * answers.len().max(1) as f64)
        {
            warnings.push(format!(
                "{method} may be captured by {}. The method auto discounts them.",
                self.groups(answers, sways).join(", and by ")
            ));
        }
        let beyond_answers = self.beliefs.iter().filter(|it| is_ring(it));
        let beyond_answers: f64 =
            beyond_answers.map(|it| it.odds.location + it.odds.behaviour).sum();
        if is_applied && has_ring && beyond_answers < super::DECISIVE {
            warnings.push(
                "The crowd splits into camps that give different labels, and the labels follow \
                 the one that looks honest. Gold or an audit would confirm that choice."
                    .to_owned(),
            );
        }
        let voices = method.facts().counts_repeats.then(|| without_repeats(answers)).flatten();
        let repeats = voices.map_or(0, |voices| answers.len() - voices.len());
        if repeats * 100 > answers.len() {
            warnings.push(format!(
                "{method} takes {} as independent evidence, which overstates whoever repeats. \
                 Use auto, or `answers.repeated` first.",
                counted(repeats, "repeated answer")
            ));
        }
        warnings
    }

    /// It holds even if the workers only number the votes on each task.
    pub fn chance_warning(&self) -> Option<String> {
        self.is_at_chance.then(|| {
            "Agreement is at chance: these answers cannot be told from guesses, so neither the \
             labels nor their confidences mean anything. Check the columns and the instructions, \
             or add gold."
                .to_owned()
        })
    }

    /// A phrase for each charge against the `chosen`, which names its busiest workers.
    fn groups(&self, answers: &Answers, chosen: fn(&Belief) -> bool) -> Vec<String> {
        let mut sizes = vec![0; answers.workers().len()];
        answers.worker_column().iter().for_each(|&worker| sizes[worker as usize] += 1);
        let is_in =
            |&at: &usize| sizes[at] > 0 && self.is_discounted(at) && chosen(&self.beliefs[at]);
        let mut workers: Vec<_> = (0..sizes.len()).filter(is_in).collect();
        let charge = |worker: usize| self.beliefs[worker].charge();
        workers.sort_by_cached_key(|&worker| (charge(worker), usize::MAX - sizes[worker]));
        let phrase = |workers: &[usize]| {
            let named = workers.iter().take(MOST_NAMED);
            let mut names: Vec<_> =
                named.map(|&at| printable(answers.workers().get(at)).to_string()).collect();
            if workers.len() > MOST_NAMED {
                names.push(format!("{} more", thousands(workers.len() - MOST_NAMED)));
            }
            let given: usize = workers.iter().map(|&worker| sizes[worker]).sum();
            format!(
                "{} ({}) with {} of the answers: they {}",
                counted(workers.len(), "worker"),
                names.join(", "),
                percent(given as f64 / answers.len() as f64),
                charge(workers[0])
            )
        };
        workers.chunk_by(|&a, &b| charge(a) == charge(b)).map(phrase).collect()
    }
}
