//! The open scenario, its history, and its file.

use std::path::Path;

use crate::error::{Error, Result};
use crate::files::output;
use crate::scenario::{Origin, Scenario, read_text};

const MOST_UNDO_STEPS: usize = 1000;

/// The last good scenario, and the text that was typed since, if that has a mistake in it.
#[derive(Debug, Clone, PartialEq)]
struct Revision {
    scenario: Scenario,
    faulty: Option<(String, Error)>,
}

impl From<Scenario> for Revision {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, faulty: None }
    }
}

pub(crate) struct Document {
    current: Revision,
    undo: Vec<Revision>,
    redo: Vec<Revision>,
    /// The scenario as it was opened or last saved.
    saved: Scenario,
    /// What its file held then, which `--set` makes differ from `saved`.
    on_disk: Option<String>,
}

impl Document {
    pub fn new(scenario: Scenario) -> Self {
        let on_disk = scenario.origin().file().and_then(|path| read_text(path).ok());
        Self {
            current: scenario.clone().into(),
            undo: Vec::new(),
            redo: Vec::new(),
            saved: scenario,
            on_disk,
        }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.current.scenario
    }

    pub fn saved(&self) -> &Scenario {
        &self.saved
    }

    /// The text as the user left it, mistakes included.
    pub fn text(&self) -> &str {
        self.current.faulty.as_ref().map_or(self.scenario().text(), |faulty| &faulty.0)
    }

    pub fn fault(&self) -> Option<&Error> {
        self.current.faulty.as_ref().map(|faulty| &faulty.1)
    }

    pub fn is_modified(&self) -> bool {
        self.text() != self.saved.text()
    }

    pub fn apply(&mut self, scenario: Scenario) {
        self.record(scenario.into(), true);
    }

    /// Takes typed text, good or not. One stretch of typing is one step of undo.
    pub fn retype(&mut self, text: String, starts_step: bool) {
        let revision = match Scenario::parse(&text, self.scenario().origin().clone()) {
            Ok(scenario) => scenario.into(),
            Err(error) => {
                Revision { scenario: self.scenario().clone(), faulty: Some((text, error)) }
            }
        };
        self.record(revision, starts_step);
    }

    fn record(&mut self, revision: Revision, starts_step: bool) {
        if revision == self.current {
            return;
        }
        let previous = std::mem::replace(&mut self.current, revision);
        self.redo.clear();
        if starts_step {
            self.undo.push(previous);
            self.undo.drain(..self.undo.len().saturating_sub(MOST_UNDO_STEPS));
        }
    }

    /// Goes one step back or forward, if there is one.
    pub fn travel(&mut self, back: bool) -> bool {
        let (from, to) =
            if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        from.pop().map(|revision| to.push(std::mem::replace(&mut self.current, revision))).is_some()
    }

    pub fn discard_edits(&mut self) {
        self.apply(self.saved.clone());
    }

    /// Reads the scenario's file again, as a step that can be undone.
    pub fn reload(&mut self) -> Result<()> {
        let fresh = Self::new(match self.scenario().origin() {
            Origin::File(path) => Scenario::load(path)?,
            Origin::BuiltIn(_) | Origin::Unsaved => self.saved.clone(),
        });
        self.apply(fresh.saved.clone());
        (self.saved, self.on_disk) = (fresh.saved, fresh.on_disk);
        Ok(())
    }

    /// Why the user should be asked before `path` is written, if they should.
    pub fn overwrite_warning(&self, path: &Path) -> Option<&'static str> {
        match self.scenario().origin().file() == Some(path) {
            _ if !path.exists() => None,
            true if read_text(path).ok() == self.on_disk => None,
            true => Some("has changed on disk since it was opened"),
            false => Some("exists already"),
        }
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        if let Some(fault) = self.fault() {
            let line = fault.line().map_or(String::new(), |line| format!(" on line {line}"));
            return Err(Error::new(format!("not saved: the text has a mistake{line}"))
                .with_remedy("press e to mend it, or u to undo it"));
        }
        output::protect_inputs(path, &self.scenario().data_files())?;
        let moved = self.scenario().moved_to(path)?;
        output::save(path, |file| file.write_all(moved.text().as_bytes()))?;
        // Undoing must not send the next save back to the old file.
        for revision in self.undo.iter_mut().chain(&mut self.redo) {
            revision.scenario = revision.scenario.moved_to(path)?;
        }
        self.on_disk = Some(moved.text().to_owned());
        (self.current, self.saved) = (moved.clone().into(), moved);
        Ok(())
    }
}
