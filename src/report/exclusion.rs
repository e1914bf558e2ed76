//! What leaving some workers out did, in sentences and tables.

use crate::error::Result;
use crate::files::answers::write_worker_list;
use crate::files::output::Folder;
use crate::study::crowd::Exclusion;
use crate::text::counted;

impl Exclusion {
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
        let real = after.excluded().iter().filter(|&&at| !after.campaign().is_added(at as usize));
        let workers = real.map(|&at| after.answers().workers().get(at as usize));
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
                    .value(before.answers().range(task).len())
                    .value(after.answers().range(task).len())
                    .value(self.short.binary_search(number).is_ok())
                    .end_row()
            })
        })
    }
}
