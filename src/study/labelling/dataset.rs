//! Answers with everything that is known beside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::aggregate::Posteriors;
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::answers::{
    AnswerFiles, AnswerOptions, Carried, KnownLabels, Truth, read_answers, read_worker_list,
};
use crate::files::table::ReadOptions;
use crate::progress::Progress;
use crate::records::Answers;
use crate::scenario::Scenario;
use crate::text::counted;

/// The files of a dataset and how to read them. While it is unchanged, so is the dataset.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Source {
    pub files: Vec<PathBuf>,
    pub truth: Option<PathBuf>,
    pub gold: Option<PathBuf>,
    pub exclude_workers: Option<PathBuf>,
    pub options: AnswerOptions,
}

impl Source {
    /// What the scenario's `[answers]` names, if it names a file.
    pub fn of(scenario: &Scenario) -> Option<Self> {
        let section = scenario.settings().answers.clone();
        let resolve = |path: &String| scenario.origin().resolve(path);
        let columns = section.columns.iter().flat_map(|names| names.split(','));
        let columns = columns.map(|name| name.trim().to_owned()).collect();
        (!section.file.is_empty()).then(|| Self {
            files: section.file.iter().map(resolve).collect(),
            truth: section.truth.as_ref().map(resolve),
            gold: section.gold.as_ref().map(resolve),
            exclude_workers: section.exclude_workers.as_ref().map(resolve),
            options: AnswerOptions {
                table: ReadOptions { encoding: section.encoding, sheet: section.sheet, columns },
                task_columns: section.task_column,
                worker_column: section.worker_column,
                label_column: section.label_column,
                truth_column: section.truth_column,
                question: section.question,
                workflow: section.workflow,
                wide: section.wide,
                header: section.header,
                raters: section.raters,
                no_answer: section.no_answer,
                keep_rejected: section.keep_rejected,
                repeated: section.repeated,
            },
        })
    }

    /// Every file that is read, and so must not be overwritten.
    pub fn paths(&self) -> Vec<&Path> {
        let others = [&self.truth, &self.gold, &self.exclude_workers].into_iter().flatten();
        self.files.iter().chain(others).map(PathBuf::as_path).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Dataset {
    pub answers: Arc<Answers>,
    /// Only for scoring. No method sees it.
    truth: Option<Truth>,
    /// By task, the labels that methods are told.
    pub gold: Option<Arc<Vec<Option<u16>>>>,
    /// By task, whether it is a control task. Empty if none is.
    pub control: Vec<bool>,
    /// By worker, the median seconds for an answer.
    pub seconds: Option<Vec<Option<f64>>>,
    pub carried: Carried,
    /// The workers in the file of workers to exclude.
    listed_workers: Vec<u32>,
    /// How many rows gave no answer.
    pub skipped: usize,
    /// What was read, and what looked wrong.
    pub remarks: Remarks,
}

impl Dataset {
    /// `truth` has a class for each task.
    pub fn simulated(
        answers: impl Into<Arc<Answers>>,
        truth: impl IntoIterator<Item = u16>,
    ) -> Self {
        let classes = truth.into_iter().map(Some).collect();
        Self {
            answers: answers.into(),
            truth: Some(Truth { classes, out_of_reach: 0 }),
            gold: None,
            control: Vec::new(),
            seconds: None,
            carried: Carried::default(),
            listed_workers: Vec::new(),
            skipped: 0,
            remarks: Remarks::default(),
        }
    }

    pub fn read(source: &Source, progress: &Progress) -> Result<Self> {
        if source.paths().iter().filter(|path| **path == "-").count() > 1 {
            return Err(Error::new("standard input can be read only once")
                .with_remedy("give `-` for one file, and name the others"));
        }
        let options = &source.options;
        let AnswerFiles {
            mut answers,
            gold,
            control_tasks,
            seconds,
            carried,
            skipped,
            mut remarks,
        } = read_answers(&source.files, options, progress)?;
        let mut read = |path: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| KnownLabels::read(path, options, &mut remarks, progress))
                .transpose()
        };
        // The user's gold comes last, so that it overrules an export's.
        let golds: Vec<_> =
            (!gold.is_empty()).then_some(gold).into_iter().chain(read(&source.gold)?).collect();
        let truth = read(&source.truth)?;
        for gold in &golds {
            answers = gold.extend_classes(&answers)?.unwrap_or(answers);
        }
        let mut gold: Option<Vec<Option<u16>>> = None;
        for known in &golds {
            let newer = known.resolve(&answers, "gold", &mut remarks)?.classes;
            gold = Some(match gold {
                Some(older) => newer.into_iter().zip(older).map(|(new, old)| new.or(old)).collect(),
                None => newer,
            });
        }
        let truth =
            truth.map(|known| known.resolve(&answers, "truth", &mut remarks)).transpose()?;
        let mut control: Vec<_> = gold.iter().flatten().map(Option::is_some).collect();
        for task in control_tasks {
            control.resize(answers.tasks().len(), false);
            control[task as usize] = true;
        }
        let listed_workers = match &source.exclude_workers {
            Some(path) => read_worker_list(path, options, answers.workers(), &mut remarks)?,
            None => Vec::new(),
        };
        let (answers, gold) = (Arc::new(answers), gold.map(Arc::new));
        let mut dataset = Self {
            answers,
            truth,
            gold,
            control,
            seconds,
            carried,
            listed_workers,
            skipped,
            remarks,
        };
        dataset.add_overview();
        Ok(dataset)
    }

    /// Such as "12 answers by 3 workers on 4 tasks, in 2 classes".
    pub fn size(&self) -> String {
        let answers = &self.answers;
        format!(
            "{} by {} on {}, in {}",
            counted(answers.len(), "answer"),
            counted(answers.workers().len(), "worker"),
            counted(answers.tasks().len(), "task"),
            counted(answers.classes().len(), "class"),
        )
    }

    fn add_overview(&mut self) {
        self.remarks.notes.push(format!("read {}", self.size()));
        let repeats = self.answers.repeats();
        if repeats > 0 {
            self.remarks.notes.push(format!(
                "found {} by a worker who had already answered the task; all are kept \
                 (--repeated first or last keeps one)",
                counted(repeats, "repeated answer")
            ));
        }
        let both = self.truth().into_iter().flatten().zip(self.gold().into_iter().flatten());
        let given_away = both.filter(|(truth, gold)| truth.is_some() && gold.is_some()).count();
        if given_away > 0 {
            let tasks = counted(given_away, "gold task");
            self.remarks
                .warnings
                .push(format!("the accuracy counts {tasks}, whose labels the method is told"));
        }
    }

    /// By task, the true class where it is known.
    pub fn truth(&self) -> Option<&[Option<u16>]> {
        self.truth.as_ref().map(|truth| &truth.classes[..])
    }

    pub fn gold(&self) -> Option<&[Option<u16>]> {
        self.gold.as_ref().map(|gold| &gold[..])
    }

    /// The share of the tasks with a known truth that `posteriors` get right.
    pub fn accuracy(&self, posteriors: &Posteriors) -> Option<f64> {
        let Truth { classes, out_of_reach } = self.truth.as_ref()?;
        let accuracy = posteriors.accuracy(classes)?;
        if *out_of_reach == 0 {
            return Some(accuracy);
        }
        let scored = classes.iter().flatten().count() as f64;
        Some(accuracy * scored / (scored + *out_of_reach as f64))
    }

    /// The workers in the exclusion file or among `names`, in order, and a warning of unknown names.
    pub fn excluded_workers(&self, names: &[String]) -> (Vec<u32>, Option<String>) {
        let (mut workers, mut unknown) = (self.listed_workers.clone(), Vec::new());
        for name in names {
            match self.answers.workers().find(name) {
                Some(worker) => workers.push(worker as u32),
                None => unknown.push(name),
            }
        }
        workers.sort_unstable();
        workers.dedup();
        let count = counted(unknown.len(), "excluded worker");
        (
            workers,
            unknown.first().map(|name| format!("found no answers by {count}, such as `{name}`")),
        )
    }

    /// The number of the class called `name`, whatever its case.
    pub fn class_named(&self, name: &str) -> Result<usize> {
        let classes = self.answers.classes();
        classes.iter().position(|class| class.to_lowercase() == name.to_lowercase()).ok_or_else(
            || {
                let some: Vec<_> = classes.iter().take(10).collect();
                Error::new(format!("no answer is `{name}`"))
                    .with_remedy(format!("name one of the labels: {}", some.join(", ")))
            },
        )
    }
}
