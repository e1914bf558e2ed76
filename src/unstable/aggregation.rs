//! Scoring a method against the truth.

use crate::aggregate::Aggregator;

/// How good a method's labels are.
#[derive(Debug, Clone, Copy)]
pub struct Score {
    /// The share of right labels. Tied classes share the credit.
    pub accuracy: f64,
    /// The mean gap between confidence and accuracy, over ten equal bins.
    pub calibration_error: f64,
}

/// Scores the current iteration on `(task, label)` pairs. `None` if a pair names a task or a class
/// that the answers lack, or if there are no pairs.
pub fn score(aggregator: &Aggregator, truth: &[(&str, &str)]) -> Option<Score> {
    let (answers, posteriors) = (aggregator.answers(), aggregator.posteriors());
    let mut classes = vec![None; posteriors.tasks()];
    for (task, label) in truth {
        classes[answers.tasks().find(task)?] = Some(answers.classes().find(label)? as u16);
    }
    let calibration_error = posteriors.calibration_error(&classes)?;
    Some(Score { accuracy: posteriors.accuracy(&classes)?, calibration_error })
}
