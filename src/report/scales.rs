//! What ratings and measurements add to a result.

use std::sync::Arc;

use crate::aggregate::scale::{self, Summary};
use crate::metrics::{Metrics, Name};
use crate::records::{Answer, Answers};
use crate::statistics::mean;
use crate::study::crowd::Labelling;

/// The answers that count, with the place of each class on their scale.
pub(crate) struct OnScale<'a> {
    answers: Arc<Answers>,
    values: &'a [f64],
    /// Whether they are measurements, of which the method saw only ranges.
    pub is_measured: bool,
}

impl Labelling {
    pub fn on_scale(&self) -> Option<OnScale<'_>> {
        let (scale, used) = (self.campaign().part.scale.as_ref()?, self.answers());
        let kept = |measured: &Arc<Answers>| {
            let numbers: Vec<_> =
                measured.workers().iter().map(|name| used.workers().find(name)).collect();
            let is_used = |answer: Answer| {
                let workers = &used.worker_column()[used.range(answer.task as usize)];
                numbers[answer.worker as usize]
                    .is_some_and(|at| workers.binary_search(&(at as u32)).is_ok())
            };
            Arc::new(measured.filtered(is_used))
        };
        let answers = scale.measured.as_ref().map_or_else(|| used.clone(), kept);
        Some(OnScale { answers, values: &scale.values, is_measured: scale.measured.is_some() })
    }

    /// Empty unless the answers are on a scale.
    pub fn scale_metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        let Some(on) = self.on_scale() else { return metrics };
        metrics.set(Name::OrdinalAlpha, scale::ordinal_alpha(&on.answers, on.values));
        metrics.set(Name::IntervalAlpha, scale::interval_alpha(&on.answers, on.values));
        let error = |(task, truth): (usize, &Option<f64>)| {
            Some((on.summary(task)?.median - (*truth)?).abs())
        };
        metrics.set(
            Name::MeanAbsoluteError,
            mean(self.truth().numbers.iter().enumerate().filter_map(error)),
        );
        metrics
    }

    /// [`Self::scale_metrics`] in a line.
    pub fn scale_sentence(&self) -> Option<String> {
        let metrics = self.scale_metrics();
        let figures = [Name::OrdinalAlpha, Name::IntervalAlpha, Name::MeanAbsoluteError]
            .into_iter()
            .filter_map(|name| {
                Some(format!(
                    "{} {:.3}",
                    name.as_str().replace('_', " "),
                    metrics.get(name.as_str())?
                ))
            });
        Some(figures.collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
    }
}

/// A figure without the noise that adding floats leaves in its last digits.
pub(crate) fn figure(value: f64) -> String {
    (format!("{value:.9e}").parse::<f64>().unwrap_or(value) + 0.0).to_string()
}

impl OnScale<'_> {
    pub fn summary(&self, task: usize) -> Option<Summary> {
        scale::summary(&self.answers, self.values, task)
    }

    /// The numbers of the classes, from lowest to highest.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.values[a].total_cmp(&self.values[b]));
        order
    }

    /// A task's mean, median and spread. The median of words is a word, or the two that it lies between.
    pub fn cells(&self, task: usize) -> [String; 3] {
        let Some(Summary { mean, median, spread }) = self.summary(task) else {
            return Default::default();
        };
        let name = |class: usize| self.answers.classes().get(class);
        let median = if self.is_measured || name(0).parse::<f64>().is_ok() {
            figure(median)
        } else {
            let order = self.order();
            let below = order.iter().rfind(|&&class| self.values[class] <= median);
            let above = order
                .iter()
                .find(|&&class| self.values[class] >= median)
                .filter(|&class| Some(class) != below);
            below
                .into_iter()
                .chain(above)
                .map(|&class| name(class))
                .collect::<Vec<_>>()
                .join(" to ")
        };
        [figure(mean), median, spread.map(figure).unwrap_or_default()]
    }

    /// Gives the cells of a worker's bias and mean gap, by their name.
    pub fn biases(&self) -> impl Fn(&str) -> [String; 2] + use<> {
        let (biases, workers) =
            (scale::biases(&self.answers, self.values), self.answers.workers().clone());
        move |name| {
            workers
                .find(name)
                .and_then(|at| biases[at])
                .map(|both| both.map(figure))
                .unwrap_or_default()
        }
    }
}
