//! The study behind the view, kept up to date off the screen's thread, and the place on its tour.

use std::sync::Arc;

use crate::error::Result;
use crate::scenario::Scenario;
use crate::scenario::sections::clipping::ClippingSection;
use crate::study::clipping::{ClippingStudy, Tour, simulate_after};
use crate::text::percent;
use crate::tui::jobs::Derived;
use crate::tui::session::{Session, Step};

#[derive(Default)]
pub(super) struct Live {
    pub derived: Derived<(ClippingSection, u64), Arc<ClippingStudy>>,
    pub tour: Tour,
    /// What is studied while the open scenario has no `[clipping]`. Keys change this instead of
    /// adding a section, which would change what kind of scenario that is.
    example: Option<Scenario>,
}

impl Live {
    pub fn refresh(&mut self, session: &Session) {
        let seed = session.scenario().settings().general.seed;
        let example_seed = self.example.as_ref().map(|example| example.settings().general.seed);
        if session.scenario().has_section("clipping") {
            self.example = None;
        } else if example_seed != Some(seed) {
            let example = self.example.take().map_or_else(|| Scenario::from_toml("[clipping]"), Ok);
            self.example = example.and_then(|example| example.with("seed", &seed.to_string())).ok();
        }
        let (scenario, earlier) = (self.scenario(session).clone(), self.derived.value().cloned());
        let key = (scenario.settings().clipping.clone(), seed);
        self.derived.update(&session.jobs, key, move |progress| {
            simulate_after(&scenario, earlier.as_deref(), progress).map(Arc::new)
        });
    }

    pub fn study(&self) -> Option<&ClippingStudy> {
        self.derived.value().map(Arc::as_ref)
    }

    pub fn is_example(&self) -> bool {
        self.example.is_some()
    }

    pub fn scenario<'a>(&'a self, session: &'a Session) -> &'a Scenario {
        self.example.as_ref().unwrap_or(session.scenario())
    }

    pub fn edit(&mut self, key: &str, value: &str, session: &mut Session) -> Result<()> {
        match &mut self.example {
            Some(example) => example.with(key, value).map(|edited| *example = edited),
            None => session.edit([(key, value)]),
        }
    }

    pub fn step(&mut self, step: Step) -> bool {
        // Play waits for the first result instead of stopping.
        let Some(study) = self.derived.value() else { return self.derived.outcome().is_none() };
        match step {
            Step::Next | Step::Back => return self.tour.step(&study.outcome, step == Step::Next),
            Step::Start => self.tour = Tour::default(),
            Step::End => self.tour = Tour::END,
        }
        true
    }

    pub fn status(&self) -> (String, String) {
        let working = self.derived.status().map(|status| format!("{}…", status.activity));
        let Some(study) = self.study() else {
            return ("clipping".to_owned(), working.unwrap_or_default());
        };
        let sight = self.tour.sight(&study.outcome);
        let (scene, window) = (sight.own().scene + 1, sight.window + 1);
        let seen = match study.outcome.scenes()[sight.own().scene].target_at(sight.block) {
            Some(_) => format!("{:.0}% of the target shows", 100.0 * sight.evidence),
            None => "no target here".to_owned(),
        };
        (
            format!("scene {scene}, window {window} of {}", sight.windows),
            working
                .unwrap_or(format!("{seen}, secret guessed {}", percent(sight.attacker_success))),
        )
    }
}
