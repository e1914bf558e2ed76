//! The answers, arranged so that the pass over them has no branch to mispredict.

use std::ops::Range;

use super::Cells;
use crate::aggregate::model::Evidence;
use crate::error::Result;

/// The most tasks in a batch. Their running sums stay in the first-level cache.
pub(super) const BATCH: usize = 128;
const MOST_PARTS: usize = 16;
/// A smaller part is not worth waking a thread for.
const FEWEST_ANSWERS_IN_PART: usize = 16_384;

/// Answered tasks, sorted into batches. A task's place in that order is its *slot*.
#[derive(Debug)]
pub(in crate::aggregate) struct Layout {
    pub evidence: Evidence,
    pub cells: Cells,
    /// The task in each slot.
    tasks: Vec<u32>,
    /// The cell of each answer, slot by slot.
    answer_cells: Vec<u32>,
    batches: Vec<BatchPlace>,
    /// Runs of batches that can be worked on side by side.
    parts: Vec<Range<usize>>,
}

#[derive(Debug)]
struct BatchPlace {
    slots: Range<usize>,
    answers: Range<usize>,
    gold: Option<u16>,
}

impl BatchPlace {
    fn depth(&self) -> usize {
        self.answers.len() / self.slots.len()
    }
}

/// Tasks that have the same number of answers and the same gold label, if any.
pub(super) struct Batch<'a> {
    pub tasks: &'a [u32],
    /// The number of answers to each task.
    pub depth: usize,
    pub cells: &'a [u32],
    pub gold: Option<usize>,
}

impl Layout {
    pub fn new(evidence: &Evidence) -> Result<Self> {
        let answers = &evidence.answers;
        let (cells, numbered) = Cells::number(answers)?;
        let kind =
            |task: u32| (answers.range(task as usize).len(), evidence.gold_of(task as usize));
        let mut tasks: Vec<u32> = (0..answers.tasks().len() as u32).collect();
        tasks.retain(|&task| kind(task).0 > 0);
        tasks.sort_by_key(|&task| kind(task));

        let mut answer_cells = Vec::with_capacity(answers.len());
        let mut batches: Vec<BatchPlace> = Vec::new();
        for batch in tasks.chunk_by(|&a, &b| kind(a) == kind(b)).flat_map(|run| run.chunks(BATCH)) {
            let (slot, start) =
                (batches.last().map_or(0, |last| last.slots.end), answer_cells.len());
            for &task in batch {
                answer_cells.extend_from_slice(&numbered[answers.range(task as usize)]);
            }
            let (slots, answers) = (slot..slot + batch.len(), start..answer_cells.len());
            batches.push(BatchPlace { slots, answers, gold: kind(batch[0]).1 });
        }
        let parts = divide(&batches, answers.len(), cells.len());
        Ok(Self { evidence: evidence.clone(), cells, tasks, answer_cells, batches, parts })
    }

    pub fn classes(&self) -> usize {
        self.evidence.classes()
    }

    /// The number of tasks that have an answer.
    pub fn answered(&self) -> usize {
        self.tasks.len()
    }

    /// The most answers that any task has.
    pub(super) fn deepest(&self) -> usize {
        self.batches.last().map_or(0, BatchPlace::depth)
    }

    pub(super) fn parts(&self) -> usize {
        self.parts.len()
    }

    pub(super) fn slots_in(&self, part: usize) -> usize {
        self.batches[self.parts[part].clone()].iter().map(|batch| batch.slots.len()).sum()
    }

    pub(super) fn batches(&self, part: usize) -> impl Iterator<Item = Batch<'_>> {
        self.batches[self.parts[part].clone()].iter().map(|place| Batch {
            tasks: &self.tasks[place.slots.clone()],
            depth: place.depth(),
            cells: &self.answer_cells[place.answers.clone()],
            gold: place.gold.map(usize::from),
        })
    }
}

/// Cuts the batches into parts of about equal work.
fn divide(batches: &[BatchPlace], answers: usize, cells: usize) -> Vec<Range<usize>> {
    // Each part sums into a table of its own, so it needs many more answers than there are cells.
    let worthwhile = answers / FEWEST_ANSWERS_IN_PART.max(12 * cells);
    let parts = 1 << worthwhile.clamp(1, MOST_PARTS).ilog2();
    // A task's softmax costs about as much as three of its answers.
    let work_through = |batch: &BatchPlace| batch.answers.end + 3 * batch.slots.end;
    let work = batches.last().map_or(0, work_through);
    let boundary =
        |part| batches.partition_point(|batch| work_through(batch) <= work * part / parts);
    (0..parts).map(|part| boundary(part)..boundary(part + 1)).collect()
}
