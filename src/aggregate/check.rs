//! The check on every result: what a method did to each class, and what should worry its user.

use super::Posteriors;
use super::collusion::root;
use crate::records::Answers;
use crate::statistics::Tally;
use crate::text::{counted, printable, thousands};

/// Overturning this share of a class's unanimous tasks is a pattern, not a few weak workers.
const OVERTURNED_SHARE: f64 = 0.05;
/// A class with fewer tasks under the vote can halve by chance.
const FEWEST_TO_SHRINK: usize = 4;
/// Labels that leave a clear vote on more than this share of the tasks are far from it.
const FAR_SHARE: f64 = 0.33;
const FEWEST_FAR: usize = 10;
/// The answers for each class that make a set of classes a coding.
const FEWEST_IN_CODING: usize = 5;
/// Warnings about further classes are only counted.
const MOST_CLASS_WARNINGS: usize = 6;

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Check {
    pub classes: Vec<ClassCheck>,
    /// Tasks whose vote is tied, and so counts for no class.
    pub tied_votes: usize,
    /// Whole sentences, safe to print.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct ClassCheck {
    /// Tasks that the method gave this class.
    pub labelled: usize,
    /// Tasks whose vote this class won outright.
    pub voted: usize,
    /// Tasks on which two or more workers all gave this class, gold tasks aside.
    pub unanimous: usize,
    /// Unanimous tasks that the method gave another class.
    pub overturned: usize,
    /// This class against the rest, on the tasks with a known truth. It gives precision and recall.
    pub truth: Option<Tally>,
}

impl Check {
    pub fn new(
        answers: &Answers,
        posteriors: &Posteriors,
        vote: &Posteriors,
        gold: Option<&[Option<u16>]>,
        truth: Option<&[Option<u16>]>,
    ) -> Self {
        let mut classes = vec![ClassCheck::default(); answers.classes().len()];
        let (mut tied_votes, mut against_vote) = (0, 0);
        let mut overlap = false;
        for task in 0..answers.tasks().len() {
            let label = posteriors.label(task);
            if let Some(label) = label {
                classes[label].labelled += 1;
            }
            let Some(voted) = vote.label(task) else { continue };
            let is_tie = vote.is_tie(task);
            tied_votes += usize::from(is_tie);
            classes[voted].voted += usize::from(!is_tie);
            against_vote += usize::from(!is_tie & (label != Some(voted)));
            let several = answers.overlap_on(task);
            overlap |= several;
            let is_gold = gold.is_some_and(|gold| gold[task].is_some());
            let is_unanimous = (vote.row(task)[voted] == 1.0) & several & !is_gold;
            classes[voted].unanimous += usize::from(is_unanimous);
            classes[voted].overturned += usize::from(is_unanimous & (label != Some(voted)));
        }
        if let Some(truth) = truth {
            score_classes(&mut classes, posteriors, truth);
        }
        let mut warnings = crowd_warnings(answers, overlap);
        warnings.extend(separate_codings(answers));
        warnings.extend(far_from_vote(against_vote, classes.iter().map(|class| class.voted).sum()));
        warnings.extend(class_warnings(answers, &classes));
        Self { classes, tied_votes, warnings }
    }
}

fn score_classes(classes: &mut [ClassCheck], posteriors: &Posteriors, truth: &[Option<u16>]) {
    let mut tallies = vec![Tally::default(); classes.len()];
    let mut scored = 0;
    for (task, class) in truth.iter().enumerate() {
        let Some(class) = class.map(usize::from) else { continue };
        scored += 1;
        let label = posteriors.label(task);
        if label == Some(class) {
            tallies[class].true_positives += 1;
            continue;
        }
        // The truth may name a class that no worker used.
        if let Some(tally) = tallies.get_mut(class) {
            tally.false_negatives += 1;
        }
        if let Some(label) = label {
            tallies[label].false_positives += 1;
        }
    }
    for (class, mut tally) in classes.iter_mut().zip(tallies) {
        tally.true_negatives =
            scored - tally.true_positives - tally.false_positives - tally.false_negatives;
        class.truth = (scored > 0).then_some(tally);
    }
}

fn crowd_warnings(answers: &Answers, overlap: bool) -> Vec<String> {
    let Some(&first) = answers.class_column().first() else {
        return vec!["There are no answers, so no task has a label.".to_owned()];
    };
    let mut warnings = Vec::new();
    if answers.class_column().iter().all(|&class| class == first) {
        let name = printable(answers.classes().get(usize::from(first)));
        warnings.push(format!(
            "Every answer is \"{name}\". With only one class, nothing can be learnt about the workers."
        ));
    }
    if !overlap {
        warnings.push(
            "No workers overlap: no task was answered by two of them, so nothing checks their \
             answers and the confidences are only assumptions."
                .to_owned(),
        );
    }
    warnings
}

/// Classes are linked where one worker gave both. Two sets of classes with no link are two codings.
pub(super) fn separate_codings(answers: &Answers) -> Option<String> {
    let classes = answers.classes();
    let mut set_of: Vec<_> = (0..classes.len()).collect();
    let mut firsts = vec![None; answers.workers().len()];
    let mut apart = classes.len();
    for (&worker, &class) in answers.worker_column().iter().zip(answers.class_column()) {
        let first = *firsts[worker as usize].get_or_insert(usize::from(class));
        let (first, own) = (root(&mut set_of, first), root(&mut set_of, usize::from(class)));
        set_of[own.max(first)] = own.min(first);
        apart -= usize::from(own != first);
        if apart == 1 {
            return None;
        }
    }
    let mut sets = vec![(Vec::new(), 0); classes.len()];
    (0..classes.len()).for_each(|class| sets[root(&mut set_of, class)].0.push(class));
    answers.class_column().iter().for_each(|&class| sets[root(&mut set_of, class.into())].1 += 1);
    // A set of one class is a constant worker's, and a handful of answers part by chance.
    sets.retain(|(set, given)| set.len() > 1 && *given >= FEWEST_IN_CODING * set.len());
    sets.sort_by_cached_key(|set| std::cmp::Reverse(set.1));
    let [(usual, _), (other, _), ..] = &sets[..] else { return None };
    // The example pairs each class with the one that it most often meets on a task.
    let mut meetings = vec![0; usual.len()];
    for given in (0..answers.tasks().len()).map(|task| &answers.class_column()[answers.range(task)])
    {
        if given.contains(&(other[0] as u16)) {
            let places = given.iter().filter_map(|&class| usual.binary_search(&class.into()).ok());
            places.for_each(|place| meetings[place] += 1);
        }
    }
    let partner = (0..usual.len()).max_by_key(|&place| meetings[place]).unwrap_or(0);
    let name = |class: usize| printable(classes.get(class)).to_string();
    let some = |set: &[usize]| {
        let names: Vec<_> =
            set.iter().take(4).map(|&class| format!("\"{}\"", name(class))).collect();
        names.join(", ") + if set.len() > 4 { " and more" } else { "" }
    };
    Some(format!(
        "Two sets of workers share no label: one says {}, and the other {}. If these mean the \
         same, merge each pair, as in `answers.merge_labels` \"{}={}\".",
        some(usual),
        some(other),
        name(other[0]),
        name(usual[partner]),
    ))
}

/// The labels go `against` so many of the votes that are `clear`.
fn far_from_vote(against: usize, clear: usize) -> Option<String> {
    (against >= FEWEST_FAR && against as f64 > FAR_SHARE * clear as f64).then(|| {
        format!(
            "The labels differ from the vote on {} of {}. Either most answers are bad or the \
             method is misled: an audit will tell which (`crowdveil aggregate --audit 50`).",
            thousands(against),
            counted(clear, "task"),
        )
    })
}

fn class_warnings(answers: &Answers, classes: &[ClassCheck]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (class, name) in classes.iter().zip(answers.classes().iter()) {
        let name = printable(name);
        if class.overturned as f64 > OVERTURNED_SHARE * class.unanimous as f64 {
            warnings.push(format!(
                "The method overturned {} of the {} on which every counted answer was \"{name}\". That \
                 is often right for a rare class, but check a few, with `crowdveil aggregate --relabel` or in the Review view.",
                thousands(class.overturned),
                counted(class.unanimous, "unanimous task"),
            ));
        }
        if class.voted >= FEWEST_TO_SHRINK && 2 * class.labelled <= class.voted {
            warnings.push(format!(
                "The class \"{name}\" shrank by half or more, from {} under the vote to {}.",
                counted(class.voted, "task"),
                thousands(class.labelled),
            ));
        }
    }
    if warnings.len() > MOST_CLASS_WARNINGS + 1 {
        let more = warnings.split_off(MOST_CLASS_WARNINGS).len();
        warnings
            .push(format!("There are {more} more such warnings: see the counts of each class."));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aggregate::vote;

    /// Tasks 0 to 3 are unanimous for `rare`, and 4 and 5 for `usual`.
    fn check(labels: [usize; 6], gold: Option<&[Option<u16>]>) -> Check {
        let tasks = ["0", "1", "2", "3", "4", "5"];
        let said = |task| if task < "4" { "rare" } else { "usual" };
        let rows: Vec<_> =
            tasks.iter().flat_map(|&t| ["a", "b"].map(|w| (t, w, said(t)))).collect();
        let answers = Answers::from_rows(&rows);
        let scores = labels.iter().flat_map(|&label| [1.0 - label as f64, label as f64]).collect();
        let truth = [Some(0), Some(0), Some(0), Some(1), Some(1), None];
        Check::new(
            &answers,
            &Posteriors::new(&answers, scores),
            &vote(&answers),
            gold,
            Some(&truth),
        )
    }

    #[test]
    fn following_the_vote_raises_nothing() {
        assert_eq!(check([0, 0, 0, 0, 1, 1], None).warnings, [""; 0]);
    }

    #[test]
    fn explaining_a_class_away_is_counted_and_warned_of() {
        let Check { classes, warnings, .. } = check([0, 1, 1, 0, 1, 1], None);
        let rare = classes[0];
        assert_eq!((rare.labelled, rare.voted, rare.unanimous, rare.overturned), (2, 4, 4, 2));
        let tally = rare.truth.unwrap();
        assert_eq!((tally.precision(), tally.recall()), (Some(0.5), Some(1.0 / 3.0)));
        assert_eq!(tally.true_negatives, 1);
        assert!(warnings[0].contains("overturned 2 of the 4 unanimous tasks"), "{warnings:?}");
        assert!(warnings[1].contains("\"rare\" shrank"), "{warnings:?}");
    }

    #[test]
    fn a_gold_label_overturns_nothing() {
        let gold = [Some(1), None, None, None, None, None];
        assert_eq!(check([1, 0, 0, 0, 1, 1], Some(&gold)).warnings, [""; 0]);
    }
}
