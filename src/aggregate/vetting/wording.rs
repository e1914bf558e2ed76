//! What vetting found, in sentences.

use std::collections::BTreeMap;

use super::{Discount, Vetting};
use crate::aggregate::Method;
use crate::records::Answers;
use crate::text::{counted, percent, printable, thousands};

/// Workers named in a sentence. The worker report has them all.
const MOST_NAMED: usize = 3;
/// The share of answers from workers who lean at which a method is likely to be captured, if it
/// learns each worker's bias and if it does not.
const CAPTURES_MATRICES: f64 = 0.4;
const CAPTURES_VOTES: f64 = 0.2;

impl Discount {
    /// Completes "they".
    pub fn in_words(self, answers: &Answers) -> String {
        match self {
            Self::Leaning(class) => {
                let class = printable(answers.classes().get(usize::from(class)));
                format!("favour \"{class}\" whatever the task")
            }
            Self::Ring => "agree with one another and not with the rest of the crowd".to_owned(),
            Self::FailsGold => "agree on labels that fail gold, which others pass".to_owned(),
        }
    }
}

impl Vetting {
    /// Whom `auto` discounted, and why.
    pub fn notes(&self, answers: &Answers) -> Vec<String> {
        let groups = self.groups(answers).into_iter();
        let mut notes: Vec<_> = groups.map(|group| format!("auto discounted {group}.")).collect();
        if self.echoes > 0 {
            notes.push(format!(
                "auto gave each worker one voice on a task, and so left out {}.",
                counted(self.echoes, "repeated answer")
            ));
        }
        notes
    }

    /// Whether those who are discounted are likely to have captured `method`, which hears them.
    pub fn threatens(&self, method: Method, answers: &Answers) -> bool {
        let bar = if method.facts().learns_bias { CAPTURES_MATRICES } else { CAPTURES_VOTES };
        let discounted =
            answers.worker_column().iter().filter(|&&at| self.discount(at as usize).is_some());
        method != Method::Auto
            && self.discounted() > 0
            && (self.has_rival() || discounted.count() as f64 >= bar * answers.len().max(1) as f64)
    }

    /// What should worry the user of `method`.
    pub fn warnings(&self, method: Method, answers: &Answers) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.is_at_chance {
            warnings.push(
                "Agreement is at chance: these answers cannot be told from guesses, so neither \
                 the labels nor their confidences mean anything. Check the columns and the \
                 instructions, or add gold."
                    .to_owned(),
            );
        }
        if self.threatens(method, answers) {
            warnings.push(format!(
                "{method} may be captured by {}. The method auto discounts them.",
                self.groups(answers).join(", and by ")
            ));
        }
        if method == Method::Auto && self.discounts.contains(&Some(Discount::Ring)) {
            warnings.push(
                "The crowd splits into camps that give different labels, and auto followed the \
                 one that looks honest. Gold or an audit would confirm its choice."
                    .to_owned(),
            );
        }
        if method.facts().counts_repeats && self.echoes * 100 > answers.len() {
            warnings.push(format!(
                "{method} takes {} as independent evidence, which overstates whoever repeats. \
                 Use auto, or `answers.repeated` first.",
                counted(self.echoes, "repeated answer")
            ));
        }
        warnings
    }

    fn has_rival(&self) -> bool {
        self.discounts.iter().flatten().any(|why| !matches!(why, Discount::Leaning(_)))
    }

    /// A phrase for each reason, which names its busiest workers.
    fn groups(&self, answers: &Answers) -> Vec<String> {
        let mut sizes = vec![0; answers.workers().len()];
        answers.worker_column().iter().for_each(|&worker| sizes[worker as usize] += 1);
        let mut groups: BTreeMap<Discount, Vec<usize>> = BTreeMap::new();
        for worker in 0..sizes.len() {
            self.discount(worker).inspect(|&why| groups.entry(why).or_default().push(worker));
        }
        let is_leaning = |why: &Discount| matches!(why, Discount::Leaning(_));
        let mut groups: Vec<_> = if groups.keys().filter(|why| is_leaning(why)).count() > 1 {
            let (leaning, others): (Vec<_>, Vec<_>) =
                groups.into_iter().partition(|group| is_leaning(&group.0));
            let all = leaning.into_iter().flat_map(|group| group.1).collect();
            let others = others.into_iter().map(|(why, group)| (why.in_words(answers), group));
            others.chain([("each favour one class whatever the task".to_owned(), all)]).collect()
        } else {
            groups.into_iter().map(|(why, group)| (why.in_words(answers), group)).collect()
        };
        let phrase = |(why, workers): &mut (String, Vec<usize>)| {
            workers.sort_by_cached_key(|&worker| std::cmp::Reverse(sizes[worker]));
            let named = workers.iter().take(MOST_NAMED);
            let mut names: Vec<_> =
                named.map(|&at| printable(answers.workers().get(at)).to_string()).collect();
            if workers.len() > MOST_NAMED {
                names.push(format!("{} more", thousands(workers.len() - MOST_NAMED)));
            }
            let given: usize = workers.iter().map(|&worker| sizes[worker]).sum();
            format!(
                "{} ({}) with {} of the answers: they {why}",
                counted(workers.len(), "worker"),
                names.join(", "),
                percent(given as f64 / answers.len() as f64),
            )
        };
        groups.iter_mut().map(phrase).collect()
    }
}
