//! What a task's class probably is, with and without one worker's own word for it.
//!
//! A label is partly made of each answer that it is compared with, which flatters everyone. So one
//! Dawid-Skene iteration is run from the method's labels, and from that a worker's own term can be
//! taken out again. It also puts every method's labels on one scale.

use std::borrow::Cow;
use std::ops::Range;

use super::Evidence;
use crate::aggregate::engine::Cells;
use crate::aggregate::posteriors::{normalise, top};
use crate::aggregate::special::{add, exp, ln_each};
use crate::aggregate::{Posteriors, vote};
use crate::error::Result;
use crate::progress::Progress;

/// Imaginary right answers and wrong ones behind each row of a confusion matrix. The wrong ones are
/// shared among the other classes.
const PRIOR_RIGHT: f64 = 4.0;
const PRIOR_WRONG: f64 = 1.5;
/// The entries of the confusion matrices that are held at once. Tests take few, to meet many panels.
const MOST_ENTRIES: usize = if cfg!(test) { 200 } else { 2_000_000 };

/// The answers are gone through task by task, as they lie in memory, once for each panel.
pub(super) struct Reference<'a> {
    evidence: &'a Evidence<'a>,
    muted: &'a [bool],
    labels: Cow<'a, Posteriors>,
    pub cells: Cells,
    answer_cells: Vec<u32>,
    /// For each task, the probability of each class by everyone.
    beliefs: Vec<f64>,
    /// For each task, how many workers went into its beliefs.
    voices: Vec<u32>,
}

/// Workers whose confusion matrices are held together.
pub(super) struct Panel {
    pub workers: Range<usize>,
    pub cells: Range<usize>,
}

/// One task that a worker answered.
pub(super) struct View<'a> {
    pub worker: usize,
    /// The cell of each of their answers to it.
    pub given: &'a [u32],
    /// The probability of each class, by everyone but this worker.
    pub by_others: &'a [f64],
    /// The same, by everyone.
    pub by_all: &'a [f64],
}

impl<'a> Reference<'a> {
    /// The `muted` get no say. If the method heard any of them, its labels may be captured, and are
    /// set aside.
    pub fn new(evidence: &'a Evidence, muted: &'a [bool], progress: &Progress) -> Result<Self> {
        progress.begin("weighing workers", 0)?;
        let was_heard =
            |at: usize| muted[at] && !(evidence.is_applied && evidence.trust.is_discounted(at));
        let labels = match (0..muted.len()).any(was_heard) {
            true => Cow::Owned(vote(
                &evidence.answers.filtered(|answer| !muted[answer.worker as usize]),
            )),
            false => Cow::Borrowed(evidence.posteriors),
        };
        let (tasks, classes) = (labels.tasks(), labels.classes());
        let prior: Vec<_> =
            labels.class_shares().iter().map(|share| (share + 1.0 / tasks as f64).ln()).collect();
        let (mut beliefs, mut voices) = (prior.repeat(tasks), vec![0; tasks]);
        let (cells, answer_cells) = Cells::number(evidence.answers)?;
        let reference =
            Self { evidence, muted, labels, cells, answer_cells, beliefs: vec![], voices: vec![] };
        for panel in reference.panels() {
            let mut logs = reference.rates(&panel, progress)?;
            ln_each(&mut logs);
            reference.each_voice(&panel, progress, |task, worker, given| {
                if muted[worker] {
                    return;
                }
                // A worker's repeats share one voice.
                let (row, share) = (&mut beliefs[task * classes..], 1.0 / given.len() as f64);
                for &cell in given {
                    let logs = &logs[panel.place(cell) * classes..][..classes];
                    row.iter_mut().zip(logs).for_each(|(score, log)| *score += share * log);
                }
                voices[task] += 1;
            })?;
        }
        for row in beliefs.chunks_exact_mut(classes.max(1)) {
            let best = top(row);
            row.iter_mut().for_each(|score| *score = exp(*score - best));
            normalise(row);
        }
        Ok(Self { beliefs, voices, ..reference })
    }

    /// For each task, the chance of each class. That of gold is certain.
    pub fn beliefs(&self) -> Vec<f32> {
        let (classes, mut beliefs) =
            (self.labels.classes(), Vec::from_iter(self.beliefs.iter().map(|&it| it as f32)));
        for (task, row) in beliefs.chunks_exact_mut(classes.max(1)).enumerate() {
            if let Some(gold) = self.evidence.gold_of(task) {
                row.fill(0.0);
                row[gold] = 1.0;
            }
        }
        beliefs
    }

    /// Every worker is in one of these.
    pub fn panels(&self) -> Vec<Panel> {
        let mut panels: Vec<Panel> = Vec::new();
        for worker in 0..self.muted.len() {
            let cells = self.cells.of_worker(worker);
            let rows = |last: &Panel| (cells.end - last.cells.start).max(last.workers.len());
            match panels.last_mut() {
                Some(last) if rows(last) * self.labels.classes() <= MOST_ENTRIES => {
                    (last.workers.end, last.cells.end) = (worker + 1, cells.end);
                }
                _ => panels.push(Panel { workers: worker..worker + 1, cells }),
            }
        }
        panels
    }

    /// Calls `visit` with each task, each of its workers in `panel`, and their answers' cells.
    #[inline(always)]
    fn each_voice(
        &self,
        panel: &Panel,
        progress: &Progress,
        mut visit: impl FnMut(usize, usize, &[u32]),
    ) -> Result<()> {
        let answers = self.evidence.answers;
        for task in 0..answers.tasks().len() {
            progress.check()?;
            let mut cells = &self.answer_cells[answers.range(task)];
            for repeats in answers.worker_column()[answers.range(task)].chunk_by(|a, b| a == b) {
                let given;
                (given, cells) = cells.split_at(repeats.len());
                if panel.workers.contains(&(repeats[0] as usize)) {
                    visit(task, repeats[0] as usize, given);
                }
            }
        }
        Ok(())
    }

    /// For each of `panel`'s cells, the chance of that answer under each true class.
    fn rates(&self, panel: &Panel, progress: &Progress) -> Result<Vec<f64>> {
        let classes = self.labels.classes();
        let mut rates = vec![0.0; panel.cells.len() * classes];
        self.each_voice(panel, progress, |task, _, given| {
            for &cell in given {
                let counts = &mut rates[panel.place(cell) * classes..][..classes];
                match self.evidence.gold_of(task) {
                    Some(gold) => counts[gold] += 1.0,
                    None => add(counts, self.labels.row(task)),
                }
            }
        })?;
        let mut totals = vec![0.0; classes];
        for own in panel.workers.clone().map(|worker| self.cells.of_worker(worker)) {
            let columns = &mut rates[(own.start - panel.cells.start) * classes..];
            let columns = &mut columns[..own.len() * classes];
            totals.fill(PRIOR_RIGHT + PRIOR_WRONG);
            columns.chunks_exact(classes).for_each(|counts| add(&mut totals, counts));
            for (column, &said) in columns.chunks_exact_mut(classes).zip(self.cells.labels(own)) {
                for (truth, (rate, total)) in column.iter_mut().zip(&totals).enumerate() {
                    let wrong = PRIOR_WRONG / (classes - 1).max(1) as f64;
                    *rate += if truth == usize::from(said) { PRIOR_RIGHT } else { wrong };
                    *rate /= total;
                }
            }
        }
        Ok(rates)
    }

    /// Visits each task of each worker in `panel`, if anything is known of it from another source.
    pub fn visit(
        &self,
        panel: &Panel,
        progress: &Progress,
        mut visit: impl FnMut(View),
    ) -> Result<()> {
        let classes = self.labels.classes();
        let mut inverses = self.rates(panel, progress)?;
        inverses.iter_mut().for_each(|rate| *rate = rate.recip());
        let mut by_others = vec![0.0; classes];
        self.each_voice(panel, progress, |task, worker, given| {
            let mut by_all = &self.beliefs[task * classes..][..classes];
            let inverse = |cell: u32| &inverses[panel.place(cell) * classes..][..classes];
            let is_heard = !self.muted[worker];
            if let Some(gold) = self.evidence.gold_of(task) {
                by_others.fill(0.0);
                by_others[gold] = 1.0;
                by_all = &by_others;
            } else if self.voices[task] <= u32::from(is_heard) {
                return;
            } else if let (true, &[cell]) = (is_heard, given) {
                for ((belief, all), inverse) in by_others.iter_mut().zip(by_all).zip(inverse(cell))
                {
                    *belief = all * inverse;
                }
                normalise(&mut by_others);
            } else {
                by_others.copy_from_slice(by_all);
                for &cell in given.iter().filter(|_| is_heard) {
                    let undone = inverse(cell).iter().map(|it| it.powf(1.0 / given.len() as f64));
                    by_others.iter_mut().zip(undone).for_each(|(belief, by)| *belief *= by);
                }
                normalise(&mut by_others);
            }
            visit(View { worker, given, by_others: &by_others, by_all });
        })
    }
}

impl Panel {
    /// Where `cell` is among the panel's.
    #[inline]
    pub fn place(&self, cell: u32) -> usize {
        cell as usize - self.cells.start
    }
}
