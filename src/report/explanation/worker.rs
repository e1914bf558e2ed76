//! One worker: their answers beside the labels.
use super::task::why_dropped;
use crate::records::{Answer, Answers};
use crate::statistics::sort_key;
use crate::study::crowd::{Labelling, Run};
use crate::text::{counted, thousands};

/// A worker's answers, each with its place among all of them.
pub(super) fn given_by(answers: &Answers, worker: usize) -> impl Iterator<Item = (usize, Answer)> {
    let own =
        answers.worker_column().iter().enumerate().filter(move |entry| *entry.1 as usize == worker);
    own.map(|(index, _)| (index, answers.get(index)))
}

/// For each label, how often `worker` is expected to have given each answer, among the first classes.
/// It is one pass over the workers' column, which is quick enough for a key press at any size.
pub(crate) fn expected_confusion(
    labelling: &Labelling,
    worker: usize,
    most_classes: usize,
) -> Vec<Vec<f64>> {
    let answers = &labelling.campaign().answers;
    let classes = answers.classes().len().min(most_classes);
    let mut confusion = vec![vec![0.0; classes]; classes];
    for (_, answer) in given_by(answers, worker).filter(|it| usize::from(it.1.class) < classes) {
        for (row, chance) in
            confusion.iter_mut().zip(labelling.posteriors().row(answer.task as usize))
        {
            row[usize::from(answer.class)] += chance;
        }
    }
    confusion
}

pub(crate) struct WorkerAccount {
    pub worker: usize,
    /// Each with the reason why it does not count, if it does not. Those that differ from the label
    /// come first.
    pub answers: Vec<(Answer, Option<&'static str>)>,
    pub sentence: String,
}

impl WorkerAccount {
    pub fn of(run: &Run, worker: usize) -> Self {
        let posteriors = run.labelling().posteriors();
        let given = given_by(&run.campaign().answers, worker);
        let mut answers: Vec<_> =
            given.map(|(index, answer)| (answer, why_dropped(run, index))).collect();
        let agrees =
            |answer: &Answer| posteriors.label(answer.task as usize) == Some(answer.class.into());
        answers.sort_by_cached_key(|(answer, dropped)| {
            sort_key(2.0 * f64::from(dropped.is_some()) + f64::from(agrees(answer)))
        });
        let kept = answers.iter().filter(|entry| entry.1.is_none());
        let (counting, agreeing) =
            (kept.clone().count(), kept.filter(|entry| agrees(&entry.0)).count());
        let mut sentence = match (counting, answers.len() - counting) {
            (0, 0) => "They gave no answer.".to_owned(),
            (0, dropped) => format!("None of their {} counts.", counted(dropped, "answer")),
            (_, dropped) => format!(
                "They match the label on {} of {}{}.",
                thousands(agreeing),
                counted(counting, "answer"),
                if dropped > 0 {
                    format!(", with {} dropped", thousands(dropped))
                } else {
                    String::new()
                }
            ),
        };
        sentence += match run.truth().is_spammer(worker) {
            Some(true) => " Truly a spammer.",
            Some(false) => " Truly honest.",
            None => "",
        };
        Self { worker, answers, sentence }
    }
}
