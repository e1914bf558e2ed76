//! The sparse table of who gave which label to which task.

use std::ops::Range;
use std::sync::Arc;

use super::Names;

/// One answer, by the numbers of its task, worker and class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Answer {
    pub task: u32,
    pub worker: u32,
    pub class: u16,
}

/// A crowd's answers.
///
/// Tasks, workers and classes are numbered in sorted order and the answers are kept sorted, so the
/// order of the rows that it was built from changes nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answers {
    tasks: Arc<Names>,
    workers: Arc<Names>,
    classes: Arc<Names>,
    /// Where each task's answers begin, and one more entry for the end. A task may have none.
    task_starts: Vec<u32>,
    worker_column: Vec<u32>,
    class_column: Vec<u16>,
}

impl Answers {
    /// Builds the table from answers in any order. Repeats are kept.
    pub(crate) fn new(
        tasks: impl Into<Arc<Names>>,
        workers: impl Into<Arc<Names>>,
        classes: impl Into<Arc<Names>>,
        mut answers: Vec<Answer>,
    ) -> Self {
        let tasks = tasks.into();
        answers.sort_unstable();
        let mut task_starts = vec![0; tasks.len() + 1];
        for answer in &answers {
            task_starts[answer.task as usize + 1] += 1;
        }
        for task in 0..tasks.len() {
            task_starts[task + 1] += task_starts[task];
        }
        Self {
            tasks,
            workers: workers.into(),
            classes: classes.into(),
            task_starts,
            worker_column: answers.iter().map(|answer| answer.worker).collect(),
            class_column: answers.iter().map(|answer| answer.class).collect(),
        }
    }

    /// Builds a table from `(task, worker, label)` rows. An empty label is no answer.
    pub(crate) fn from_rows(rows: &[(&str, &str, &str)]) -> Self {
        let answered = || rows.iter().filter(|row| !row.2.is_empty());
        let tasks = Names::collect(rows.iter().map(|row| row.0));
        let workers = Names::collect(answered().map(|row| row.1));
        let classes = Names::collect(answered().map(|row| row.2));
        let numbered = answered().filter_map(|&(task, worker, label)| {
            Some(Answer {
                task: tasks.find(task)? as u32,
                worker: workers.find(worker)? as u32,
                class: classes.find(label)? as u16,
            })
        });
        let answers = numbered.collect();
        Self::new(tasks, workers, classes, answers)
    }

    /// The answers that `keep` accepts, under the same task, worker and class numbers.
    pub(crate) fn filtered(&self, mut keep: impl FnMut(Answer) -> bool) -> Self {
        let kept = self.iter().filter(|&answer| keep(answer)).collect();
        Self::new(self.tasks.clone(), self.workers.clone(), self.classes.clone(), kept)
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        self.worker_column.len()
    }

    /// Whether nobody answered anything.
    pub fn is_empty(&self) -> bool {
        self.worker_column.is_empty()
    }

    pub(crate) fn tasks(&self) -> &Arc<Names> {
        &self.tasks
    }

    pub(crate) fn workers(&self) -> &Arc<Names> {
        &self.workers
    }

    pub(crate) fn classes(&self) -> &Arc<Names> {
        &self.classes
    }

    /// Where `task`'s answers lie in the columns, sorted by worker and then class.
    pub(crate) fn range(&self, task: usize) -> Range<usize> {
        self.task_starts[task] as usize..self.task_starts[task + 1] as usize
    }

    pub(crate) fn worker_column(&self) -> &[u32] {
        &self.worker_column
    }

    pub(crate) fn class_column(&self) -> &[u16] {
        &self.class_column
    }

    pub(crate) fn of_task(&self, task: usize) -> impl ExactSizeIterator<Item = Answer> + Clone {
        self.range(task).map(move |index| Answer {
            task: task as u32,
            worker: self.worker_column[index],
            class: self.class_column[index],
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Answer> + Clone {
        (0..self.tasks.len()).flat_map(|task| self.of_task(task))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn row_order_changes_nothing_and_unanswered_tasks_stay() {
        let mut rows = [("t2", "b", "y"), ("t1", "b", "x"), ("t3", "a", ""), ("t1", "a", "y")];
        let answers = Answers::from_rows(&rows);
        rows.reverse();
        assert_eq!(answers, Answers::from_rows(&rows));
        assert_eq!([0, 1, 2].map(|task| answers.range(task)), [0..2, 2..3, 3..3]);
    }
}
