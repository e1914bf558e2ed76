//! A result as metrics and as sentences.

use super::Labelling;
use crate::aggregate::Stop;
use crate::aggregate::decisions::krippendorff_alpha;
use crate::statistics::share;
use crate::study::metrics::Metrics;
use crate::text::{counted, percent, thousands};

/// The most classes that get a line each on the console.
const MOST_CLASS_LINES: usize = 12;

impl Labelling {
    /// The metrics that every run has. They are cheap enough for a sweep.
    pub fn metrics(&self) -> Metrics {
        let (answers, dataset) = (self.answers(), self.dataset());
        let iterates = self.stop() != Some(Stop::NothingToIterate);
        let mut metrics = Metrics::default();
        metrics.set("tasks", answers.tasks().len());
        metrics.set("workers", answers.workers().len());
        metrics.set("answers", dataset.answers.len());
        metrics.set("answers_dropped", dataset.answers.len() - answers.len());
        metrics.set("accuracy", self.accuracy());
        metrics.set("vote_accuracy", self.vote_accuracy());
        metrics.set("iterations", self.iteration());
        metrics.set("converged", iterates.then(|| self.stop() == Some(Stop::Converged)));
        metrics.set("log_likelihood", self.trace().last().and_then(|last| last.log_likelihood));
        metrics
    }

    /// [`Self::metrics`], and those of the crowd, of the check and of each class.
    pub fn detailed_metrics(&self) -> Metrics {
        let (answers, posteriors, check) = (self.answers(), self.posteriors(), self.check());
        let tasks = || 0..answers.tasks().len();
        let truth = self.dataset().truth();
        let mut metrics = self.metrics();
        metrics.set("method", self.settings().method.name());
        metrics.set("rows_skipped", self.dataset().skipped);
        metrics.set("classes", answers.classes().len());
        metrics.set("ties", self.ties());
        metrics.set("unanswered", tasks().filter(|&task| posteriors.label(task).is_none()).count());
        metrics.set("vote_agreement", share(tasks().len() - self.against_vote(), tasks().len()));
        metrics.set(
            "unanimous_overturned",
            check.classes.iter().map(|class| class.overturned).sum::<usize>(),
        );
        metrics
            .set("calibration_error", truth.and_then(|truth| posteriors.calibration_error(truth)));
        metrics.set("krippendorff_alpha", krippendorff_alpha(answers));
        metrics.set("warnings", self.dataset().remarks.warnings.len() + self.warnings().len());
        let prior = self.trace().last().map_or(&[][..], |last| &last.prior);
        for (index, (name, class)) in answers.classes().iter().zip(&check.classes).enumerate() {
            metrics.set(&format!("prior_{name}"), prior.get(index).copied());
            metrics.set(&format!("labelled_{name}"), class.labelled);
            metrics.set(&format!("voted_{name}"), class.voted);
            metrics
                .set(&format!("precision_{name}"), class.truth.and_then(|tally| tally.precision()));
            metrics.set(&format!("recall_{name}"), class.truth.and_then(|tally| tally.recall()));
        }
        metrics
    }

    fn ties(&self) -> usize {
        (0..self.posteriors().tasks()).filter(|&task| self.posteriors().is_tie(task)).count()
    }

    /// How many labels are not among the most voted for.
    pub fn against_vote(&self) -> usize {
        let (posteriors, vote) = (self.posteriors(), self.vote());
        let is_against = |&task: &usize| {
            posteriors
                .label(task)
                .is_some_and(|label| vote.leaders(task).all(|class| class != label))
        };
        (0..posteriors.tasks()).filter(is_against).count()
    }

    /// What the method did, in lines for the console.
    pub fn report(&self) -> Vec<String> {
        let (method, steps) = (self.settings().method, counted(self.iteration(), "iteration"));
        let run = match self.stop() {
            Some(Stop::NothingToIterate) => method.to_string(),
            Some(stop) => format!("{method} {stop} after {steps}"),
            None => format!("{method} after {steps}"),
        };
        let ((against, ties), _) =
            rayon::join(|| (self.against_vote(), self.ties()), || self.check());
        let (against, ties) = (counted(against, "label"), counted(ties, "tie"));
        let mut lines = self.method_notes().to_vec();
        lines.push(format!("{run}: {against} against the vote, {ties}"));
        if let Some((accuracy, vote)) = self.accuracy().zip(self.vote_accuracy()) {
            lines.push(format!("accuracy {}, and {} by vote", percent(accuracy), percent(vote)));
        }
        let classes = || self.answers().classes().iter().zip(&self.check().classes);
        let width = classes().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(30);
        lines.extend(classes().take(MOST_CLASS_LINES).map(|(name, class)| {
            let shown = |share: Option<f64>| share.map_or("n/a".to_owned(), percent);
            let scores = class.truth.map_or(String::new(), |tally| {
                format!(
                    ", precision {}, recall {}",
                    shown(tally.precision()),
                    shown(tally.recall())
                )
            });
            let (labelled, voted) = (counted(class.labelled, "task"), thousands(class.voted));
            format!("  {name:width$}  {labelled} ({voted} by vote){scores}")
        }));
        if let more @ 1.. = classes().len().saturating_sub(MOST_CLASS_LINES) {
            lines.push(format!("  and {more} more, which --out lists in classes.csv"));
        }
        lines
    }

    /// What should worry the user about the result. The dataset has its own warnings.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.check().warnings.clone();
        if self.stop() == Some(Stop::Cap)
            && self.settings().max_iterations.is_none()
            && self.settings().tolerance != Some(0.0)
        {
            let changed = self.trace().last().map_or(0, |last| last.labels_changed);
            if changed > 0 {
                let labels = counted(changed, "label");
                warnings.push(format!(
                    "The last iteration still changed {labels}: raise --max-iterations."
                ));
            }
        }
        warnings
    }
}
