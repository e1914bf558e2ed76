//! What leaving some workers out does to the labels.

use super::{Labeller, Labelling};
use crate::error::Result;
use crate::files::answers::write_worker_list;
use crate::files::output::Folder;
use crate::progress::Progress;
use crate::text::counted;

#[derive(Debug, Clone)]
pub(crate) struct Exclusion {
    /// The result with every worker.
    pub before: Labelling,
    pub after: Labelling,
    /// The tasks whose label is no longer the same.
    pub changed: Vec<u32>,
    /// The tasks that lost answers and now have fewer than `usual_answers`.
    pub short: Vec<u32>,
    /// The median number of answers that a task had.
    pub usual_answers: usize,
}

impl Exclusion {
    /// Runs `after`'s method again with every worker. `None` if nobody was excluded.
    pub fn measure(after: &Labelling, progress: &Progress) -> Result<Option<Self>> {
        if after.excluded().is_empty() {
            return Ok(None);
        }
        let everyone = Labeller::new(after.dataset().clone(), after.settings(), &[], progress)?;
        Ok(Some(Self::between(&everyone.finish_unscored(progress)?, after)))
    }

    /// Compares two results on one dataset.
    pub fn between(before: &Labelling, after: &Labelling) -> Self {
        let tasks = || 0..before.answers().tasks().len();
        let had = |task| before.answers().range(task).len();
        let mut counts: Vec<_> = tasks().map(had).collect();
        counts.sort_unstable();
        let usual_answers = counts.get(counts.len() / 2).copied().unwrap_or(0);
        let is_changed =
            |&task: &usize| before.posteriors().label(task) != after.posteriors().label(task);
        let is_short =
            |&task: &usize| after.answers().range(task).len() < had(task).min(usual_answers.max(1));
        Self {
            changed: tasks().filter(is_changed).map(|task| task as u32).collect(),
            short: tasks().filter(is_short).map(|task| task as u32).collect(),
            usual_answers,
            before: before.clone(),
            after: after.clone(),
        }
    }

    /// The effect in sentences, with the first few tasks by name.
    pub fn report(&self) -> Vec<String> {
        const SHOWN: usize = 5;
        let (before, after) = (&self.before, &self.after);
        let line = |what: String, tasks: &[u32], detail: &dyn Fn(usize) -> String| {
            let name = |&task: &u32| {
                format!(
                    "{} ({})",
                    after.answers().tasks().get(task as usize),
                    detail(task as usize)
                )
            };
            let names: Vec<_> = tasks.iter().take(SHOWN).map(name).collect();
            let colon = if tasks.is_empty() { "" } else { ": " };
            let more = if tasks.len() > SHOWN { ", and so on" } else { "" };
            format!("  {what}{colon}{}{more}", names.join(", "))
        };
        let change = |task| match after.label(task) {
            "" => format!("{} to no label", before.label(task)),
            label => format!("{} to {label}", before.label(task)),
        };
        let left = |task| format!("{} left", after.answers().range(task).len());
        let lost = counted(before.answers().len() - after.answers().len(), "answer");
        let (short, usual) =
            (counted(self.short.len(), "task"), counted(self.usual_answers, "answer"));
        vec![
            format!("excluded {} and their {lost}", counted(after.excluded().len(), "worker")),
            line(
                format!("{} changed", counted(self.changed.len(), "label")),
                &self.changed,
                &change,
            ),
            line(format!("{short} left short of the usual {usual}"), &self.short, &left),
        ]
    }

    /// Writes who was excluded, and every task that changed or was left short.
    pub fn write(&self, folder: &mut Folder) -> Result<()> {
        let (before, after) = (&self.before, &self.after);
        let workers = after.excluded().iter().map(|&at| after.answers().workers().get(at as usize));
        folder.csv("excluded.csv", |csv| {
            write_worker_list(csv, workers.map(|name| (name, "excluded")))
        })?;
        let mut tasks = [&self.changed[..], &self.short[..]].concat();
        tasks.sort_unstable();
        tasks.dedup();
        folder.csv("changes.csv", |csv| {
            csv.row([
                "task",
                "label_before",
                "label",
                "changed",
                "answers_before",
                "answers",
                "short",
            ])?;
            tasks.iter().try_for_each(|number| {
                let task = *number as usize;
                csv.text(after.answers().tasks().get(task))
                    .text(before.label(task))
                    .text(after.label(task))
                    .value(self.changed.binary_search(number).is_ok())
                    .count(before.answers().range(task).len())
                    .count(after.answers().range(task).len())
                    .value(self.short.binary_search(number).is_ok())
                    .end_row()
            })
        })
    }
}
