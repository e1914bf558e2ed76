//! One row of evidence, and a verdict, for each worker.

use rayon::prelude::*;

use super::assessment::{Assessment, Regression, assess};
use super::reference::{Panel, Reference};
use super::row::{Finding, WorkerRow};
use super::verdict::Norms;
use super::{Evidence, Verdict};
use crate::aggregate::by_worker::{ByWorker, Given, favourite};
use crate::aggregate::collusion::{self, Collusion};
use crate::error::Result;
use crate::progress::Progress;
use crate::records::{Answer, Answers};
use crate::statistics::Interval;
use crate::statistics::{mean, median, share};
use crate::text::counted;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WorkerReport {
    pub workers: Vec<WorkerRow>,
    pub(super) norms: Norms,
}

impl WorkerRow {
    fn new(evidence: &Evidence, worker: usize, given: &[Given], assessment: Assessment) -> Self {
        let on_gold = given.iter().filter_map(|given| {
            Some(evidence.gold_of(given.task as usize)? == usize::from(given.class))
        });
        Self {
            answers: given.len() as u32,
            compared: assessment.compared as u32,
            outvoted: 0,
            favourite: favourite(given),
            gold_answers: on_gold.clone().count() as u32,
            gold_right: on_gold.filter(|&right| right).count() as u32,
            accuracy: assessment.accuracy,
            skill: assessment.regression.skill(evidence.classes()),
            spammer_score: assessment.spammer_score,
            seconds: evidence.seconds.and_then(|seconds| seconds[worker]),
            collusion: Collusion::default(),
            discount: evidence.vetting.and_then(|vetting| vetting.discount(worker)),
            invalid: 0,
            regression: assessment.regression,
            verdict: Verdict::NotEnoughEvidence,
            finding: Finding::TooFew,
        }
    }
}

impl WorkerReport {
    #[rustfmt::skip]
    pub const COLUMNS: &[&str] = &[
        "worker", "answers", "accuracy", "accuracy_low", "accuracy_high", "gold_answers",
        "gold_accuracy", "spammer_score", "skill", "skill_low", "skill_high", "median_seconds",
        "collusion", "partners", "kind", "verdict", "reason",
    ];

    pub fn new(evidence: &Evidence, progress: &Progress) -> Result<Self> {
        let answers = evidence.answers;
        let by_worker = ByWorker::new(answers);
        let collusions = collusion::find(
            answers,
            &by_worker,
            |at| evidence.is_discounted(at),
            collusion::COMPARISONS,
            progress,
        )?;
        let is_muted =
            |at: usize| !collusions[at].partners.is_empty() || evidence.is_discounted(at);
        let muted: Vec<_> = (0..collusions.len()).map(is_muted).collect();
        let (assessments, outvoted) =
            rayon::join(|| assess_all(evidence, &muted, progress), || count_outvoted(answers));
        let assessments = assessments?;
        let rows = collusions.into_par_iter().enumerate().map(|(worker, collusion)| WorkerRow {
            collusion,
            outvoted: outvoted[worker],
            ..WorkerRow::new(evidence, worker, by_worker.of(worker), assessments[worker])
        });
        let mut workers: Vec<_> = rows.collect();

        let norms = norms(evidence, &workers);
        for row in &mut workers {
            (row.verdict, row.finding) = norms.judge(row);
            // Where tasks are nearly all alike, the slope can lie far beyond what any skill could be.
            row.skill = row.skill.map(|skill| skill.within(-1.0));
        }
        Ok(Self { workers, norms })
    }

    /// Holds against each worker in turn their answers that were none of the declared classes.
    pub fn count_invalid(&mut self, counts: impl Iterator<Item = u32>) {
        for (row, count) in self.workers.iter_mut().zip(counts) {
            row.invalid = count;
            row.weigh_invalid();
        }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.workers.iter().filter(|row| row.verdict == verdict).count()
    }

    /// A warning, if colluders may have swayed the labels.
    pub fn collusion_warning(&self) -> Option<String> {
        let colluders = self
            .workers
            .iter()
            .filter(|row| !row.collusion.partners.is_empty() && row.discount.is_none())
            .count();
        (colluders > 0).then(|| {
            format!(
                "{} seem to share their answers, which can sway the labels; try excluding them",
                counted(colluders, "worker")
            )
        })
    }

    /// The grounds for `worker`'s verdict, in words.
    pub fn reason(&self, worker: usize, answers: &Answers) -> String {
        self.norms.explain(&self.workers[worker], answers)
    }

    /// `worker`'s row under [`Self::COLUMNS`].
    pub fn cells(&self, worker: usize, answers: &Answers) -> Vec<String> {
        let row = &self.workers[worker];
        // Adding zero turns a rounded -0 into 0.
        let number = |value: Option<f64>| {
            value.map_or_else(String::new, |value| ((value * 1e4).round() / 1e4 + 0.0).to_string())
        };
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
        cells.extend([row.kind(), row.verdict.name()].map(str::to_owned));
        cells.push(self.reason(worker, answers));
        cells
    }
}

fn assess_all(evidence: &Evidence, muted: &[bool], progress: &Progress) -> Result<Vec<Assessment>> {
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
    Ok(by_panel.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// For each worker, how many of their answers another class outvotes.
fn count_outvoted(answers: &Answers) -> Vec<u32> {
    let mut votes = vec![0_u32; answers.classes().len()];
    let mut outvoted = vec![0; answers.workers().len()];
    for task in (0..answers.tasks().len()).map(|task| answers.of_task(task)) {
        task.clone().for_each(|answer| votes[usize::from(answer.class)] += 1);
        let most = task.clone().map(|answer| votes[usize::from(answer.class)]).max();
        for answer in task.clone() {
            outvoted[answer.worker as usize] +=
                u32::from(Some(votes[usize::from(answer.class)]) < most);
        }
        task.for_each(|answer| votes[usize::from(answer.class)] = 0);
    }
    outvoted
}

fn norms(evidence: &Evidence, rows: &[WorkerRow]) -> Norms {
    let classes = evidence.classes();
    let mut pooled = Regression::default();
    for row in rows.iter().filter(|row| row.collusion.partners.is_empty() && row.discount.is_none())
    {
        pooled.covariance += row.regression.covariance;
        pooled.information += row.regression.information;
    }
    let total = |count: fn(&WorkerRow) -> u32| rows.iter().map(|row| count(row) as usize).sum();
    Norms {
        classes,
        is_at_chance: evidence.vetting.is_some_and(|vetting| vetting.is_at_chance),
        has_hard_gold: evidence.has_hard_gold,
        skill: pooled.skill(classes).map(|skill| skill.within(0.0)),
        gold_accuracy: share(total(|row| row.gold_right), total(|row| row.gold_answers)),
        seconds: median(rows.iter().filter_map(|row| row.seconds).collect()),
    }
}
