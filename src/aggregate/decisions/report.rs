//! One row of evidence, and a verdict, for each worker.

use rayon::prelude::*;

use super::assessment::{Assessment, assess};
use super::reference::{Panel, Reference};
use super::{Concern, Evidence, Verdict, WorkerRow};
use crate::aggregate::by_worker::{ByWorker, Given, favourite};
use crate::aggregate::collusion;
use crate::error::Result;
use crate::progress::Progress;
use crate::records::{Answer, Answers};
use crate::statistics::Interval;
use crate::statistics::mean;
use crate::text::counted;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WorkerReport {
    pub workers: Vec<WorkerRow>,
    is_at_chance: bool,
    /// For each task, the chance of each class that accuracies are measured against.
    reference: Vec<f32>,
}

impl WorkerRow {
    /// The last four of [`WorkerReport::COLUMNS`].
    pub fn odds_cells(&self) -> [String; 4] {
        let odds = self.belief.odds;
        [odds.p_spammer(), odds.answers, odds.location, odds.behaviour].map(Some).map(number)
    }

    fn new(evidence: &Evidence, worker: usize, given: &[Given], assessment: Assessment) -> Self {
        let on_gold = given.iter().filter_map(|given| {
            Some(evidence.gold_of(given.task as usize)? == usize::from(given.class))
        });
        Self {
            belief: evidence.trust.beliefs[worker],
            answers: given.len() as u32,
            compared: assessment.compared as u32,
            favourite: favourite(given),
            gold_answers: on_gold.clone().count() as u32,
            gold_right: on_gold.filter(|&right| right).count() as u32,
            accuracy: assessment.accuracy,
            // Where tasks are nearly all alike, the slope can lie far beyond any skill.
            skill: assessment.regression.skill(evidence.classes()).map(|it| it.within(-1.0)),
            spammer_score: assessment.spammer_score,
            seconds: evidence.seconds.and_then(|seconds| seconds[worker]),
            is_partial: evidence.is_one_of_several,
            regression: assessment.regression,
            ..Self::default()
        }
    }
}

impl WorkerReport {
    #[rustfmt::skip]
    pub const COLUMNS: &[&str] = &[
        "worker", "answers", "accuracy", "accuracy_low", "accuracy_high", "gold_answers",
        "gold_accuracy", "spammer_score", "skill", "skill_low", "skill_high", "median_seconds",
        "collusion", "partners", "kind", "verdict", "reason", "p_spammer", "evidence_answers",
        "evidence_location", "evidence_behaviour",
    ];

    /// `concerns` gives those of a worker, from their number and their row so far.
    pub fn new(
        evidence: &Evidence,
        concerns: &(dyn Fn(usize, &WorkerRow) -> Vec<Concern> + Sync),
        progress: &Progress,
    ) -> Result<Self> {
        let answers = evidence.answers;
        let by_worker = ByWorker::new(answers);
        let collusions = collusion::find(
            answers,
            &by_worker,
            |at| evidence.trust.is_discounted(at),
            collusion::COMPARISONS,
            progress,
        )?;
        let is_muted =
            |at: usize| !collusions[at].partners.is_empty() || evidence.trust.is_discounted(at);
        let muted: Vec<_> = (0..collusions.len()).map(is_muted).collect();
        let (assessments, outvoted) = rayon::join(
            || assess_all(evidence, &muted, progress),
            || count_outvoted(answers, &muted),
        );
        let (assessments, reference) = assessments?;
        let rows = collusions.into_par_iter().enumerate().map(|(worker, collusion)| WorkerRow {
            collusion,
            outvoted: outvoted[worker],
            ..WorkerRow::new(evidence, worker, by_worker.of(worker), assessments[worker])
        });
        let workers =
            rows.enumerate().map(|(at, row)| WorkerRow { concerns: concerns(at, &row), ..row });
        Ok(Self {
            workers: workers.collect(),
            is_at_chance: evidence.trust.is_at_chance,
            reference,
        })
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.workers.iter().filter(|row| row.verdict() == verdict).count()
    }

    /// A warning, if colluders may have swayed the labels.
    pub fn collusion_warning(&self) -> Option<String> {
        let colluders = self
            .workers
            .iter()
            .filter(|row| !row.collusion.partners.is_empty() && !row.belief.is_discounted())
            .count();
        (colluders > 0).then(|| {
            format!(
                "{} seem to share their answers, which can sway the labels; try excluding them",
                counted(colluders, "worker")
            )
        })
    }

    /// The grounds for a worker's verdict, in words.
    pub fn reason(&self, row: &WorkerRow, answers: &Answers) -> String {
        row.reason(answers, self.is_at_chance)
    }

    /// For each class, how often `worker` is expected to have given each answer, among the first
    /// classes. It rests on the same beliefs as their accuracy, so the two cannot disagree.
    pub fn confusion(&self, worker: usize, answers: &Answers, most: usize) -> Vec<Vec<f64>> {
        let classes = answers.classes().len();
        let mut confusion = vec![vec![0.0; classes.min(most)]; classes.min(most)];
        let own = answers.worker_column().iter().enumerate().filter(|it| *it.1 as usize == worker);
        for answer in own.map(|it| answers.get(it.0)).filter(|it| usize::from(it.class) < most) {
            for (row, &chance) in
                confusion.iter_mut().zip(&self.reference[answer.task as usize * classes..])
            {
                row[usize::from(answer.class)] += f64::from(chance);
            }
        }
        confusion
    }

    /// `worker`'s row under [`Self::COLUMNS`].
    pub fn cells(&self, worker: usize, answers: &Answers) -> Vec<String> {
        let row = &self.workers[worker];
        let ends = |interval: Option<Interval>| {
            [interval.map(|i| i.estimate), interval.map(|i| i.low), interval.map(|i| i.high)]
                .map(number)
        };
        let partners = row
            .collusion
            .partners
            .iter()
            .map(|partner| answers.workers().get(partner.worker as usize));
        let mut cells = vec![answers.workers().get(worker).to_owned(), row.answers.to_string()];
        cells.extend(ends(row.accuracy));
        cells.push(row.gold_answers.to_string());
        cells
            .extend([row.gold_accuracy().map(|gold| gold.estimate), row.spammer_score].map(number));
        cells.extend(ends(row.skill));
        cells.extend([row.seconds, row.collusion.bits].map(number));
        cells.push(partners.collect::<Vec<_>>().join(" "));
        cells.extend([row.kind(), row.verdict().name()].map(str::to_owned));
        cells.push(self.reason(row, answers));
        cells.extend(row.odds_cells());
        cells
    }
}

fn assess_all(
    evidence: &Evidence,
    muted: &[bool],
    progress: &Progress,
) -> Result<(Vec<Assessment>, Vec<f32>)> {
    let Evidence { answers, posteriors, .. } = *evidence;
    let reference = Reference::new(evidence, muted, progress)?;
    let chance = |answer: Answer| posteriors.row(answer.task as usize)[usize::from(answer.class)];
    let typical_accuracy = mean(answers.iter().map(chance)).unwrap_or(1.0);
    progress.begin("judging workers", muted.len())?;
    let of_panel = |panel: &Panel| {
        let assessments = assess(&reference, panel, evidence.classes(), typical_accuracy, progress);
        progress.advance(panel.workers.len()).and(assessments)
    };
    let by_panel: Vec<_> = reference.panels().par_iter().map(of_panel).collect();
    Ok((by_panel.into_iter().collect::<Result<Vec<_>>>()?.concat(), reference.beliefs()))
}

/// For each worker, how many of their answers the others on the task would have voted against.
/// The `muted` have no vote.
fn count_outvoted(answers: &Answers, muted: &[bool]) -> Vec<u32> {
    let mut votes = vec![0_u32; answers.classes().len()];
    let mut outvoted = vec![0; answers.workers().len()];
    for task in (0..answers.tasks().len()).map(|task| answers.of_task(task)) {
        let voice = |answer: &Answer| u32::from(!muted[answer.worker as usize]);
        task.clone().for_each(|answer| votes[usize::from(answer.class)] += voice(&answer));
        let most = task.clone().map(|answer| votes[usize::from(answer.class)]).max().unwrap_or(0);
        let leading = task.clone().filter(|answer| votes[usize::from(answer.class)] == most);
        let is_tied = leading.map(|answer| voice(&answer)).sum::<u32>() > most;
        for answer in task.clone() {
            let loses = votes[usize::from(answer.class)] < most || (is_tied && voice(&answer) > 0);
            outvoted[answer.worker as usize] += u32::from(loses);
        }
        task.for_each(|answer| votes[usize::from(answer.class)] = 0);
    }
    outvoted
}

/// A figure as `workers.csv` has it. Adding zero turns a rounded -0 into 0.
pub(crate) fn number(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| ((value * 1e4).round() / 1e4 + 0.0).to_string())
}
