//! Excluding workers. The choice lives in the scenario, so it is saved and undone like any edit.

use std::path::Path;

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::roster::Roster;
use crate::aggregate::Settings;
use crate::error::Result;
use crate::files::answers::write_worker_list;
use crate::files::output::{Csv, protect_inputs, save};
use crate::scenario::{Value, find_field};
use crate::study::labelling::{Dataset, Exclusion, Labeller, Labelling, Source};
use crate::study::{Prepared, Run};
use crate::text::{counted, percent};
use crate::tui::jobs::{Derived, Jobs, Same};
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::views::waiting;
use crate::tui::widgets::{Column, Motion, Pen, Selection};

#[derive(Default)]
pub(super) struct Exclusions {
    /// The final result with nobody excluded, which serves every choice of whom to exclude.
    everyone: Derived<(Same<Dataset>, Settings), Labelling>,
    /// The effect, and its tasks: those whose label changed, then the rest that are short, barest first.
    effect: Derived<Same<Prepared>, (Exclusion, Vec<u32>)>,
    selection: Selection,
    /// A file that exists, which a second Enter replaces.
    to_replace: Option<String>,
}

impl Exclusions {
    pub fn refresh(&mut self, run: &Run, jobs: &Jobs) {
        let labelling = run.labelling().clone();
        if labelling.excluded().is_empty() {
            return self.effect = Derived::default();
        }
        let (dataset, settings) = (labelling.dataset().clone(), labelling.settings().clone());
        self.everyone.update(jobs, (Same(dataset.clone()), settings.clone()), move |progress| {
            let everyone =
                Labeller::new(dataset, &settings, &[], progress)?.finish_unscored(progress)?;
            everyone.worker_report(progress)?;
            Ok(everyone)
        });
        let Some(everyone) = self.everyone(run).cloned() else { return };
        self.effect.update(jobs, Same(run.prepared().clone()), move |progress| {
            let after = match labelling.stop() {
                Some(_) => labelling,
                None => Labeller::new(
                    labelling.dataset().clone(),
                    labelling.settings(),
                    labelling.excluded(),
                    progress,
                )?
                .finish_unscored(progress)?,
            };
            let effect = Exclusion::between(&everyone, &after);
            let only_short =
                effect.short.iter().filter(|task| effect.changed.binary_search(task).is_err());
            let mut tasks: Vec<_> = effect.changed.iter().chain(only_short).copied().collect();
            tasks[effect.changed.len()..]
                .sort_by_key(|&task| after.answers().range(task as usize).len());
            Ok((effect, tasks))
        });
    }

    /// The result with nobody excluded, if `run` excludes anyone and it is ready.
    pub fn everyone(&self, run: &Run) -> Option<&Labelling> {
        self.everyone
            .value()
            .filter(|_| self.everyone.status().is_none() && !run.labelling().excluded().is_empty())
    }

    pub fn apply(&mut self, motion: Motion) {
        self.selection.apply(motion, self.effect.value().map_or(0, |effect| effect.1.len()));
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect) {
        let Some((effect, tasks)) = self.effect.value() else {
            return match self.everyone.value() {
                Some(_) => waiting::framed(pen, area, "Excluding", &self.effect),
                None => waiting::framed(pen, area, "Excluding", &self.everyone),
            };
        };
        let Exclusion { before, after, changed, short, usual_answers } = effect;
        let title = format!("Without {} · final labels", counted(after.excluded().len(), "worker"));
        let mut inside = pen.panel(area, &title).inner(Margin::new(1, 0));
        let (labels, short_tasks) = (counted(changed.len(), "label"), counted(short.len(), "task"));
        let mut sentence = format!(
            "{labels} changed, and {short_tasks} left short of {}.",
            counted(*usual_answers, "answer")
        );
        if let Some((before, after)) = before.accuracy().zip(after.accuracy()) {
            sentence += &format!(" Accuracy {} → {}.", percent(before), percent(after));
        }
        pen.paragraph(&mut inside, &sentence, theme::PLAIN);
        let columns = [
            Column::text("task", 8).growing(),
            Column::text("label", 12).growing(),
            Column::text("answers", 13),
        ];
        pen.table(inside, &columns, tasks.len(), Some(&self.selection), |row| {
            let (number, task) = (&tasks[row], tasks[row] as usize);
            let [old, new] = [before, after].map(|labelling| {
                Some(labelling.label(task)).filter(|label| !label.is_empty()).unwrap_or("none")
            });
            let label = match changed.binary_search(number) {
                Ok(_) => Span::styled(format!("{old} → {new}"), theme::WARNING),
                Err(_) => new.to_owned().into(),
            };
            let [had, has] = [before, after].map(|labelling| labelling.answers().range(task).len());
            let lack = if short.binary_search(number).is_ok() { " short" } else { "" };
            let answers =
                if had == has { has.to_string() } else { format!("{had} → {has}{lack}") };
            vec![after.answers().tasks().get(task).to_owned().into(), label, answers.into()]
        });
        pen.footer(area, "W writes the list · c clears it");
    }

    /// Writes the excluded workers with their reasons. Returns whether the prompt is done with.
    pub fn save(&mut self, name: &str, roster: &Roster, session: &mut Session) -> bool {
        let path = Path::new(name.trim());
        let source = Source::of(session.scenario());
        if let Err(error) =
            protect_inputs(path, &source.as_ref().map(Source::paths).unwrap_or_default())
        {
            session.complain(error);
            return false;
        }
        if path.exists() && self.to_replace.replace(name.to_owned()).as_deref() != Some(name) {
            session.say(format!("{name} exists; enter replaces it"));
            return false;
        }
        self.to_replace = None;
        let excluded = roster.labelling().excluded().iter().map(|&worker| worker as usize);
        let rows: Vec<_> =
            excluded.map(|worker| (roster.name(worker), roster.reason(worker))).collect();
        let write = |out: &mut dyn std::io::Write| {
            write_worker_list(
                &mut Csv::new(out, false),
                rows.iter().map(|row| (row.0, row.1.as_str())),
            )
        };
        let outcome = save(path, write);
        let is_saved = outcome.is_ok();
        tell(
            outcome,
            format!(
                "wrote {}; repeat with --exclude-workers {name}",
                counted(rows.len(), "worker")
            ),
            session,
        );
        is_saved
    }
}

fn tell(outcome: Result<()>, success: String, session: &mut Session) {
    match outcome {
        Ok(()) => session.say(success),
        Err(error) => session.complain(error),
    }
}

fn listed(session: &Session) -> Vec<String> {
    session.scenario().settings().answers.excluded.clone()
}

fn set_list(names: Vec<String>, success: String, session: &mut Session) {
    let value = if names.is_empty() { Value::Unset } else { Value::List(names) };
    let edited = find_field("answers.excluded")
        .and_then(|(_, field)| session.scenario().with_values([(field, value)]));
    let outcome = edited.map(|scenario| session.apply(scenario));
    tell(outcome, success, session);
}

pub(super) fn toggle(roster: &Roster, worker: usize, session: &mut Session) {
    let (name, mut names) = (roster.name(worker), listed(session));
    let is_listed = |names: &[String]| names.iter().any(|listed| listed == name);
    if is_listed(&names) {
        names.retain(|listed| listed != name);
        set_list(names, format!("took worker {name} back"), session);
    } else if roster.absence(worker).is_some()
        && !is_listed(&roster.run.scenario().settings().answers.excluded)
    {
        let by_file = roster.absence(worker) == Some("excluded");
        session.say(format!(
            "{name} is left out by {}",
            if by_file {
                "the file in answers.exclude_workers"
            } else {
                "the ELM; raise elm.threshold to keep them"
            }
        ));
    } else {
        names.push(name.to_owned());
        set_list(names, format!("excluded worker {name}; x takes them back"), session);
    }
}

pub(super) fn add_all<'a>(blocked: impl Iterator<Item = &'a str>, session: &mut Session) {
    let mut names: std::collections::BTreeSet<_> = listed(session).into_iter().collect();
    match blocked.filter(|&name| names.insert(name.to_owned())).count() {
        0 => session.say("no further worker has the verdict block"),
        added => set_list(
            names.into_iter().collect(),
            format!("excluded {}; u undoes it", counted(added, "worker")),
            session,
        ),
    }
}

pub(super) fn clear(session: &mut Session) {
    match listed(session).len() {
        0 => session.say("nobody was excluded here"),
        count => set_list(
            Vec::new(),
            format!("took {} back; u undoes it", counted(count, "worker")),
            session,
        ),
    }
}
