//! Answers on a scale: ratings and measurements. `values` gives each class's place on it.

use crate::records::Answers;
use crate::statistics::{mean, median};

/// Each worker's own answer to `task`, which is the mean of their repeats.
fn by_worker(answers: &Answers, values: &[f64], task: usize) -> Vec<(u32, f64)> {
    let given: Vec<_> = answers.of_task(task).collect();
    let own = |repeats: &[crate::records::Answer]| {
        (
            repeats[0].worker,
            mean(repeats.iter().map(|answer| values[usize::from(answer.class)])).unwrap_or(0.0),
        )
    };
    given.chunk_by(|a, b| a.worker == b.worker).map(own).collect()
}

fn squares_about_mean(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied()).unwrap_or(0.0);
    values.iter().map(|value| (value - centre).powi(2)).sum()
}

/// The answers to one task.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Summary {
    pub mean: f64,
    pub median: f64,
    /// The sample standard deviation, which takes two workers.
    pub spread: Option<f64>,
}

pub(crate) fn summary(answers: &Answers, values: &[f64], task: usize) -> Option<Summary> {
    let given: Vec<_> = by_worker(answers, values, task).into_iter().map(|own| own.1).collect();
    let spread =
        (given.len() > 1).then(|| (squares_about_mean(&given) / (given.len() - 1) as f64).sqrt());
    Some(Summary { mean: mean(given.iter().copied())?, median: median(given)?, spread })
}

/// By worker, how far their answers lie above the mean of the others' on the same tasks, and the
/// mean size of that gap.
pub(crate) fn biases(answers: &Answers, values: &[f64]) -> Vec<Option<[f64; 2]>> {
    let mut sums = vec![(0.0, 0.0, 0.0); answers.workers().len()];
    for given in (0..answers.tasks().len()).map(|task| by_worker(answers, values, task)) {
        let total: f64 = given.iter().map(|own| own.1).sum();
        for &(worker, value) in given.iter().filter(|_| given.len() > 1) {
            let gap = value - (total - value) / (given.len() - 1) as f64;
            let sum = &mut sums[worker as usize];
            *sum = (sum.0 + gap, sum.1 + gap.abs(), sum.2 + 1.0);
        }
    }
    sums.into_iter()
        .map(|(gaps, sizes, count)| (count > 0.0).then(|| [gaps / count, sizes / count]))
        .collect()
}

/// Krippendorff's alpha with the squared difference as the distance.
pub(crate) fn interval_alpha(answers: &Answers, values: &[f64]) -> Option<f64> {
    let (mut within, mut paired) = (0.0, Vec::new());
    for task in (0..answers.tasks().len()).filter(|&task| answers.overlap_on(task)) {
        let given: Vec<_> = by_worker(answers, values, task).into_iter().map(|own| own.1).collect();
        let count = given.len() as f64;
        within += squares_about_mean(&given) * count / (count - 1.0);
        paired.extend(given);
    }
    let count = paired.len() as f64;
    let by_chance = squares_about_mean(&paired) * count / (count - 1.0);
    (by_chance > 0.0).then(|| 1.0 - within / by_chance)
}

/// Krippendorff's ordinal distance is the interval one between the classes' middle ranks.
pub(crate) fn ordinal_alpha(answers: &Answers, values: &[f64]) -> Option<f64> {
    let mut counts = vec![0.0; values.len()];
    for task in (0..answers.tasks().len()).filter(|&task| answers.overlap_on(task)) {
        let given: Vec<_> = answers.of_task(task).collect();
        for repeats in given.chunk_by(|a, b| a.worker == b.worker) {
            repeats
                .iter()
                .for_each(|answer| counts[usize::from(answer.class)] += 1.0 / repeats.len() as f64);
        }
    }
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0.0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let count: f64 = tied.iter().map(|&class| counts[class]).sum();
        tied.iter().for_each(|&class| ranks[class] = below + count / 2.0);
        below += count;
    }
    interval_alpha(answers, &ranks)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rated(raters: &[&str]) -> (Answers, Vec<f64>) {
        let names: Vec<_> = (0..20).map(|number| number.to_string()).collect();
        let cells = raters.iter().zip(&names).flat_map(|(row, worker)| {
            (0..row.len())
                .map(|at| (names[at].as_str(), worker.as_str(), row[at..=at].trim_matches('.')))
        });
        let answers = Answers::from_rows(&cells.collect::<Vec<_>>());
        let values = answers.classes().iter().map(|class| class.parse().unwrap()).collect();
        (answers, values)
    }

    /// The figures are those of the Python package `krippendorff`.
    #[test]
    fn alphas_match_the_krippendorff_package() {
        let (answers, values) =
            rated(&["123321412...", "1233224125.3", ".3332342251.", "12332441251."]);
        assert!((ordinal_alpha(&answers, &values).unwrap() - 0.815_387_503_754_881).abs() < 1e-12);
        assert!((interval_alpha(&answers, &values).unwrap() - 0.849_107_142_857_143).abs() < 1e-12);
    }

    #[test]
    fn a_worker_who_adds_two_has_that_bias() {
        let (answers, values) = rated(&["147", "147", "369"]);
        assert_eq!(
            biases(&answers, &values),
            [Some([-1.0, 1.0]), Some([-1.0, 1.0]), Some([2.0, 2.0])]
        );
        let first = summary(&answers, &values, 0).unwrap();
        assert!(first.median == 1.0 && (first.spread.unwrap().powi(2) - 4.0 / 3.0).abs() < 1e-12);
    }
}
