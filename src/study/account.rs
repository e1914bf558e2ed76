//! What a run has to say for itself, in sentences and in tables.

use super::Run;
use super::labelling::Exclusion;
use crate::error::Result;
use crate::files::output::Folder;
use crate::privacy::CloakMethod;
use crate::progress::Progress;
use crate::records::Answers;
use crate::text::{counted, thousands};

impl Run {
    /// What was read from files, and how.
    pub fn notes(&self) -> Vec<String> {
        let terrain = self.simulation().map(|simulation| &simulation.geography.terrain.notes);
        let activity = self.detection().into_iter().flat_map(|detection| &detection.remarks.notes);
        terrain
            .unwrap_or(&self.labelling().dataset().remarks.notes)
            .iter()
            .chain(activity)
            .cloned()
            .collect()
    }

    /// What should worry the user about the files or the result.
    pub fn warnings(&self) -> Vec<String> {
        let dataset = self.labelling().dataset();
        let unknown = dataset.excluded_workers(&self.scenario().settings().answers.excluded).1;
        self.labelling()
            .warnings()
            .into_iter()
            .chain(dataset.remarks.warnings.iter().cloned())
            .chain(
                self.detection()
                    .into_iter()
                    .flat_map(|detection| detection.remarks.warnings.clone()),
            )
            .chain(unknown)
            .chain(self.too_few_workers())
            .collect()
    }

    fn too_few_workers(&self) -> Option<String> {
        let (asked, used) = (
            self.scenario().settings().privacy.worker_k,
            self.simulation()?.geography.workers.params,
        );
        (used.k < asked && used.method != CloakMethod::Laplace).then(|| {
            format!(
                "privacy.worker_k is {asked}, but there are only {} to hide among",
                counted(used.k, "worker")
            )
        })
    }

    pub fn crowd_sentence(&self) -> String {
        let answers = self.labelling().answers();
        let spammers = self.simulation().map_or(String::new(), |simulation| {
            format!(
                " ({})",
                counted(
                    simulation.hidden().spammer.iter().filter(|&&spammer| spammer).count(),
                    "spammer"
                )
            )
        });
        let (tasks, workers) =
            (counted(answers.tasks().len(), "task"), counted(answers.workers().len(), "worker"));
        format!("{tasks}, {workers}{spammers}, {} kept.", counted(answers.len(), "answer"))
    }

    pub fn check_sentence(&self) -> String {
        match self.simulation().filter(|_| self.scenario().settings().privacy.check) {
            Some(simulation) => {
                let (failing, all) = (
                    thousands(simulation.failing_check()),
                    counted(simulation.collected(), "answer"),
                );
                format!("The location check drops {failing} of {all}.")
            }
            None => "The location check is off.".to_owned(),
        }
    }

    pub fn elm_sentence(&self) -> String {
        self.detection().map_or("The ELM is off.".to_owned(), |detection| {
            detection.summary(detection.threshold)
        })
    }

    /// Adds the run's tables to `folder`, and returns notes for the user.
    pub fn write(&self, folder: &mut Folder, progress: &Progress) -> Result<Vec<String>> {
        let labelling = self.labelling();
        let notes = labelling.write(folder, progress)?;
        Exclusion::measure(labelling, progress)?
            .map_or(Ok(()), |exclusion| exclusion.write(folder))?;
        self.detection().map_or(Ok(()), |detection| detection.write(folder))?;
        if let Some(simulation) = self.simulation() {
            write_answers(folder, labelling.answers(), &simulation.hidden().truth)?;
            simulation.geography.write(folder)?;
        }
        Ok(notes)
    }
}

/// The kept answers and the truth, as `aggregate` reads them.
fn write_answers(folder: &mut Folder, answers: &Answers, truth: &[u16]) -> Result<()> {
    let (tasks, workers, classes) = (answers.tasks(), answers.workers(), answers.classes());
    folder.csv("answers.csv", |csv| {
        csv.row(["task", "worker", "label"])?;
        (0..tasks.len()).try_for_each(|task| {
            // An empty label keeps a task that lost every answer in the table, and so in the score.
            if answers.range(task).is_empty() {
                csv.row([tasks.get(task), workers.get(0), ""])?;
            }
            answers.of_task(task).try_for_each(|answer| {
                csv.row([
                    tasks.get(task),
                    workers.get(answer.worker as usize),
                    classes.get(answer.class.into()),
                ])
            })
        })
    })?;
    folder.csv("truth.csv", |csv| {
        csv.row(["task", "label"])?;
        tasks
            .iter()
            .zip(truth)
            .try_for_each(|(task, &class)| csv.row([task, classes.get(class.into())]))
    })
}
