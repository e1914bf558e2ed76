//! Each worker's one verdict on all the parts of a run, as a row of `workers.csv`.

use crate::aggregate::decisions::{Verdict, WorkerRow, pool};
use crate::error::Result;
use crate::progress::Progress;
use crate::records::Names;
use crate::study::crowd::Labelling;
use crate::text::counted;

#[rustfmt::skip]
pub(super) const COLUMNS: [&str; 13] = [
    "worker", "answers", "questions", "gold_answers", "gold_accuracy", "skill", "skill_low",
    "skill_high", "median_seconds", "invalid", "kind", "verdict", "reason",
];

pub(super) struct Judged {
    pub name: String,
    pub verdict: Verdict,
    pub reason: String,
    row: WorkerRow,
    /// A set of ticks counts here as one answer, and in `row` once for each option.
    answers: usize,
    questions: usize,
    invalid: u32,
}

/// The `workers` who were not excluded.
pub(super) fn judge(
    parts: &[Labelling],
    workers: &Names,
    progress: &Progress,
) -> Result<Vec<Judged>> {
    let mut reports = Vec::new();
    let (mut counts, mut is_excluded) =
        (vec![(0, 0, 0); workers.len()], vec![false; workers.len()]);
    for (at, part) in parts.iter().enumerate() {
        let (report, answers) = (part.worker_report(progress)?, part.answers());
        let numbers: Vec<_> =
            answers.workers().iter().filter_map(|name| workers.find(name)).collect();
        part.excluded().iter().for_each(|&worker| is_excluded[numbers[worker as usize]] = true);
        if at == 0 || parts[at - 1].campaign().part.question != part.campaign().part.question {
            for (row, &number) in report.workers.iter().zip(&numbers) {
                let (answers, questions, invalid) = counts[number];
                counts[number] = (
                    answers + row.answers as usize,
                    questions + usize::from(row.answers > 0),
                    invalid + row.invalid,
                );
            }
        }
        reports.push((report, answers.classes().len(), numbers));
    }
    let pooled = pool(&reports, workers.len());
    let judged = pooled.rows.into_iter().zip(workers.iter()).zip(counts).map(
        |((row, name), (answers, questions, invalid))| {
            let finding = match (row.verdict, row.kind()) {
                (Verdict::Keep, _) => "clearly does better than guessing".to_owned(),
                (Verdict::NotEnoughEvidence, _) => {
                    "cannot be told from a guesser, nor from the crowd".to_owned()
                }
                (_, kind) => format!("is judged `{kind}`"),
            };
            let skill = row.skill.zip(pooled.crowd_skill).map_or(String::new(), |(own, crowd)| {
                format!(" (skill {:.2}, the crowd's {crowd:.2})", own.estimate)
            });
            let reason = format!(
                "{finding} over {} to {}{skill}",
                counted(answers, "answer"),
                counted(questions, "question")
            );
            Judged {
                name: name.to_owned(),
                verdict: row.verdict,
                reason,
                row,
                answers,
                questions,
                invalid,
            }
        },
    );
    Ok(judged.zip(is_excluded).filter(|pair| !pair.1).map(|pair| pair.0).collect())
}

impl Judged {
    /// The row under [`COLUMNS`].
    pub fn cells(&self) -> Vec<String> {
        let number = |value: Option<f64>| {
            value.map_or_else(String::new, |value| ((value * 1e4).round() / 1e4 + 0.0).to_string())
        };
        let (row, skill) = (&self.row, self.row.skill);
        let mut cells = vec![self.name.clone()];
        cells.extend(
            [self.answers, self.questions, row.gold_answers as usize]
                .map(|count| count.to_string()),
        );
        let gold = row.gold_accuracy().map(|gold| gold.estimate);
        cells.extend(
            [
                gold,
                skill.map(|s| s.estimate),
                skill.map(|s| s.low),
                skill.map(|s| s.high),
                row.seconds,
            ]
            .map(number),
        );
        cells.extend([
            self.invalid.to_string(),
            row.kind().to_owned(),
            row.verdict.name().to_owned(),
            self.reason.clone(),
        ]);
        cells
    }
}
