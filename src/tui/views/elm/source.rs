//! Where the ELM's panes get their detection.

use ratatui::layout::Rect;

use super::curves::Digest;
use crate::scenario::Scenario;
use crate::study::crowd::{Prepared, detect};
use crate::tui::jobs::{Derived, Same};
use crate::tui::session::ViewId;
use crate::tui::session::{Moment, Session};
use crate::tui::views::waiting;
use crate::tui::widgets::Pen;

const NO_TIMES: &str = "The ELM judges behaviour, which answers without times do not show. Name a log or timed answers in elm.activity. View 5 judges workers by their answers.";

/// The run's own detection or, where the run needed none, one that is made for the screen.
#[derive(Default)]
pub(super) struct DetectionSource(Derived<Input, Option<Digest>>);

/// The scenario, the stages of its run if it has one, and how often its files were read anew.
type Input = (Scenario, Option<Same<Prepared>>, usize);

impl DetectionSource {
    pub fn refresh(&mut self, session: &Session) {
        let prepared = session.run().map(|run| run.prepared().clone());
        let scenario = match &prepared {
            Some(prepared) => prepared.scenario.clone(),
            None if !session.profile().is_all_in(ViewId::Elm) => return *self = Self::default(),
            None => session.scenario().clone(),
        };
        let (key, cache) = (
            (scenario.clone(), prepared.clone().map(Same), session.reloads),
            session.cache().clone(),
        );
        self.0.update(&session.jobs, key, move |progress| {
            let found = match prepared.as_ref().and_then(|prepared| prepared.detection.clone()) {
                None => {
                    detect(&scenario, prepared.as_ref().map(|it| &*it.screening), &cache, progress)?
                }
                found => found,
            };
            Ok(found.map(Digest::of))
        });
    }

    /// What there is to show at this moment.
    pub fn digest(&self, session: &Session) -> Option<&Digest> {
        let is_due = |digest: &&Digest| {
            digest.detection.recorded_activity().is_some() || session.moment() >= Moment::Elm
        };
        self.0.value()?.as_ref().filter(is_due)
    }

    /// Says why there is no digest.
    pub fn draw_absence(&self, pen: &mut Pen, area: Rect, session: &Session) {
        let reason = match self.0.value() {
            _ if session.run().is_none() && !session.profile().is_all_in(ViewId::Elm) => {
                return waiting::for_run(pen, area, "ELM", session);
            }
            None => return waiting::framed(pen, area, "ELM", &self.0),
            Some(Some(_)) => "The ELM scores each worker's behaviour once the day is over.",
            Some(None) if session.scenario().settings().elm.enabled => NO_TIMES,
            Some(None) => "The ELM is off. Set elm.enabled to screen workers by their behaviour.",
        };
        let inside = pen.panel(area, "ELM");
        pen.notice(inside, reason);
    }
}
