//! One sampled run of a protocol: its estimates, its aggregated labels and its workers' abilities.

use std::sync::Arc;

use rand::RngExt;

use super::{Laboratory, MeasuredGain, MeasuredLoss, Tradeoff};
use crate::aggregate::{Aggregator, Method, Posteriors, Settings, confusions, vote};
use crate::clipping::measures::Comparison;
use crate::clipping::simulation::{Ability, Transformation};
use crate::error::Result;
use crate::progress::Progress;
use crate::random::stream;
use crate::records::{Answer, Answers, Names};
use crate::statistics::Tally;

/// The paper's OR, MV and LC.
pub(crate) const AGGREGATORS: [(Method, &str); 3] =
    [(Method::Or, "OR"), (Method::Vote, "vote"), (Method::DawidSkene, "Dawid-Skene")];

/// The three panels of the paper's Figure 5.
pub(crate) const SCORES: [(&str, Score); 3] =
    [("precision", Tally::precision), ("recall", Tally::recall), ("F", Tally::f1)];
type Score = fn(&Tally) -> Option<f64>;

/// The two panels of its Figure 6.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rate {
    Sensitivity,
    Specificity,
}

impl Rate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sensitivity => "Sensitivity",
            Self::Specificity => "Specificity",
        }
    }

    pub fn of(self, ability: Ability) -> f64 {
        match self {
            Self::Sensitivity => ability.sensitivity,
            Self::Specificity => ability.specificity,
        }
    }

    /// How bad it is, from 0 to about 1. Empty blocks far outnumber the others, so a small error on
    /// them is already serious.
    pub fn heat(self, rate: f64) -> f64 {
        match self {
            Self::Sensitivity => (1.0 - rate) / 0.7,
            Self::Specificity => ((1.0 - rate) / 0.25).sqrt(),
        }
    }

    /// An estimate is never flawless, and 100 would need a wider cell.
    pub fn percentage(self, rate: f64) -> String {
        match self {
            Self::Sensitivity => format!("{:.0}", f64::min(100.0 * rate, 99.0)),
            Self::Specificity => format!("{:.1}", f64::min(100.0 * rate, 99.9)),
        }
    }
}

/// What [`AGGREGATORS`] make of yes-or-no answers.
#[derive(Debug, Clone, Default)]
pub(super) struct Aggregated {
    /// Each one's label of every block.
    pub labels: Vec<Vec<bool>>,
    /// Dawid-Skene's view of each worker.
    pub abilities: Vec<Option<Ability>>,
}

pub(super) fn aggregate(
    answers: &Arc<Answers>,
    seed: u64,
    progress: &Progress,
) -> Result<Aggregated> {
    let mut aggregated = Aggregated::default();
    for (method, _) in AGGREGATORS {
        let mut aggregator =
            Aggregator::prepare(answers.clone(), &Settings::of(method), None, None, progress)?;
        aggregator.finish(progress)?;
        let posteriors = aggregator.posteriors();
        aggregated.labels.push(decide(&posteriors, seed, "protocol ties"));
        if method == Method::DawidSkene {
            aggregated.abilities = estimated_abilities(answers, &posteriors);
        }
    }
    Ok(aggregated)
}

/// How many workers marked a block, and how many passed it.
pub(super) fn marks_and_passes(answers: &Answers, task: usize) -> (u32, u32) {
    let classes = &answers.class_column()[answers.range(task)];
    let marks: u32 = classes.iter().map(|&class| u32::from(class)).sum();
    (marks, classes.len() as u32 - marks)
}

/// The workers' labels on whole scenes (Protocol 1).
#[derive(Debug, Clone)]
pub(crate) struct Baseline {
    pub exact: Tradeoff,
    answers: Answers,
    labels: Vec<bool>,
}

impl Baseline {
    pub(super) fn run(laboratory: &Laboratory, progress: &Progress) -> Result<Self> {
        let marks = laboratory.label(Transformation::Whole, "baseline marks", progress)?;
        let answers = Answers::new(
            Names::numbered("b", laboratory.scenes.block_count()),
            Names::numbered("w", laboratory.settings.workers + 1),
            Names::from_sorted(["0", "1"]),
            marks.answers,
        );
        let labels = decide(&vote(&answers), laboratory.seed, "baseline ties");
        Ok(Self { exact: laboratory.tradeoff(Transformation::Whole), answers, labels })
    }

    /// Other answers to the same tasks.
    fn alongside(&self, answers: Vec<Answer>) -> Answers {
        let known = &self.answers;
        Answers::new(
            known.tasks().clone(),
            known.workers().clone(),
            known.classes().clone(),
            answers,
        )
    }

    fn compared_with(&self, protocol: &Answers) -> Comparison {
        let mut comparison = Comparison::new(2);
        for task in 0..self.labels.len() {
            let [baseline, protocol] =
                [&self.answers, protocol].map(|answers| marks_and_passes(answers, task));
            comparison.add(&mut [(baseline.0, protocol.0), (baseline.1, protocol.1)]);
        }
        comparison
    }
}

/// Each block's label, with ties broken at random as in the paper.
fn decide(posteriors: &Posteriors, seed: u64, stage: &str) -> Vec<bool> {
    let mut random = stream(seed, stage);
    let label = |task| match posteriors.is_tie(task) {
        true => random.random(),
        false => posteriors.label(task) == Some(1),
    };
    (0..posteriors.tasks()).map(label).collect()
}

/// How one aggregator's labels fare.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scores {
    pub against_baseline: Tally,
    pub against_truth: Tally,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WindowTrial {
    pub exact: Tradeoff,
    pub loss: MeasuredLoss,
    pub gain: MeasuredGain,
    /// The estimates with a tenth of the smoothing, which the paper plots beside the others.
    pub less_smoothed_loss: f64,
    pub less_smoothed_gain: f64,
    /// One for each of [`AGGREGATORS`].
    pub scores: Vec<Scores>,
    /// Dawid-Skene's view of each worker who took part. The last is the careless one.
    pub abilities: Vec<Option<Ability>>,
    pub answers: usize,
    pub mosaics: usize,
}

impl WindowTrial {
    /// The trial of `exact`'s transformation: one of the `known`, or else a new one.
    pub(super) fn reuse_or_run<'a>(
        mut known: impl Iterator<Item = &'a Arc<Self>>,
        laboratory: &Laboratory,
        baseline: &Baseline,
        exact: Tradeoff,
        progress: &Progress,
    ) -> Result<Arc<Self>> {
        match known.find(|trial| trial.exact.transformation == exact.transformation) {
            Some(trial) => Ok(trial.clone()),
            None => Self::run(laboratory, baseline, exact, &progress.unreported()).map(Arc::new),
        }
    }

    fn run(
        lab: &Laboratory,
        baseline: &Baseline,
        exact: Tradeoff,
        progress: &Progress,
    ) -> Result<Self> {
        let (seed, smoothing) = (lab.seed, lab.settings.smoothing);
        let marks = lab.label(exact.transformation, "protocol marks", progress)?;
        let answers = Arc::new(baseline.alongside(marks.answers));
        let comparison = baseline.compared_with(&answers);
        let protocol = lab.protocol(exact.transformation);
        let guesses =
            lab.attack(&protocol).guesses(lab.settings.attackers, &mut stream(seed, "guesses"));

        let Aggregated { labels, abilities } = aggregate(&answers, seed, progress)?;
        let score = |labels: &Vec<bool>| Scores {
            against_baseline: Tally::of(
                labels.iter().copied().zip(baseline.labels.iter().copied()),
            ),
            against_truth: Tally::of(labels.iter().copied().zip(lab.scenes.truth())),
        };
        Ok(Self {
            exact,
            loss: MeasuredLoss::new(&comparison, smoothing, seed, progress)?,
            gain: MeasuredGain::new(&guesses, smoothing, seed, progress)?,
            less_smoothed_loss: comparison.loss(smoothing / 10.0),
            less_smoothed_gain: guesses.gain(smoothing / 10.0),
            scores: labels.iter().map(score).collect(),
            abilities,
            answers: answers.len(),
            mosaics: marks.mosaics,
        })
    }
}

fn estimated_abilities(answers: &Answers, posteriors: &Posteriors) -> Vec<Option<Ability>> {
    let confusions = confusions(answers, posteriors);
    let ability = |worker| {
        let [passed, false_marks, missed, found] = confusions.of_worker(worker)[..] else {
            return None;
        };
        let (sensitivity, specificity) =
            (found / (found + missed), passed / (passed + false_marks));
        (sensitivity + specificity).is_finite().then_some(Ability { sensitivity, specificity })
    };
    (0..answers.workers().len()).map(ability).collect()
}
