//! Excluding workers. The choice lives in the scenario, so it is saved and undone like any edit.

use std::path::{Path, PathBuf};

use super::roster::{Absence, Roster};
use crate::error::Result;
use crate::files::answers::write_worker_list;
use crate::files::output::{self, Csv};
use crate::scenario::{Value, find_field};
use crate::text::counted;
use crate::tui::session::Session;

/// Writes the excluded workers with their reasons, and returns whether it did. A file that exists
/// is replaced only if it is the one that the user was `warned_of`.
pub(super) fn save(
    path: &Path,
    warned_of: &mut Option<PathBuf>,
    roster: &Roster,
    session: &mut Session,
) -> bool {
    if let Err(error) = output::protect_inputs(path, &session.scenario().inputs()) {
        session.complain(error);
        return false;
    }
    let name = path.display();
    if path.exists() && warned_of.replace(path.to_owned()).as_deref() != Some(path) {
        session.say(format!("{name} exists; enter replaces it"));
        return false;
    }
    let excluded = roster.labelling().excluded().iter().map(|&worker| worker as usize);
    let excluded = excluded.filter(|&worker| !roster.run.campaign().is_added(worker));
    let rows: Vec<_> =
        excluded.map(|worker| (roster.name(worker), roster.reason(worker))).collect();
    let outcome = output::save(path, |out| {
        let rows = rows.iter().map(|(name, reason)| (*name, reason.as_str()));
        Csv::write(out, false, |csv| write_worker_list(csv, rows))
    });
    let (is_saved, workers) = (outcome.is_ok(), counted(rows.len(), "worker"));
    tell(outcome, format!("wrote {workers}; repeat with --exclude-workers {name}"), session);
    is_saved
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
    } else if let Some(absence) = roster.absence(worker)
        && !is_listed(&roster.run.scenario().settings().answers.excluded)
    {
        let cause = match absence {
            Absence::Excluded => "the file in answers.exclude_workers",
            Absence::Flagged => "the ELM; raise elm.threshold to keep them",
        };
        session.say(format!("{name} is left out by {cause}"));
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
