//! Finished runs that are kept to compare with.
use super::Session;
use crate::metrics::Metrics;
use crate::report::{Compared, name_among};
use crate::scenario::Scenario;
use crate::study::crowd::Run;
use crate::tui::jobs::Job;

/// As many as have a mark of their own.
pub(crate) const MOST_PINS: usize = 6;

pub(crate) struct Pin {
    /// Without one, it is named by its settings.
    pub name: Option<String>,
    pub scenario: Scenario,
    result: Option<(Run, Metrics)>,
    pub(super) job: Option<Job<(Run, Metrics)>>,
}

impl Pin {
    /// `None` while it is being run to its end.
    pub fn run(&self) -> Option<&Run> {
        self.result.as_ref().map(|result| &result.0)
    }

    pub fn compared(&self) -> Option<Compared> {
        self.result.clone().map(|(run, metrics)| Compared { name: self.name.clone(), run, metrics })
    }
}

impl Session {
    /// The name of a pin that has none of its own depends on the others, and on the open scenario.
    pub fn name_of(&self, pin: &Pin) -> String {
        let all: Vec<_> =
            self.pins.iter().map(|pin| &pin.scenario).chain([self.scenario()]).collect();
        pin.name.clone().unwrap_or_else(|| name_among(&pin.scenario, &all))
    }

    /// The place of the pin that is the open scenario's run.
    pub fn current_pin(&self) -> Option<usize> {
        self.pins.iter().position(|pin| pin.scenario.runs_like(self.scenario()))
    }

    pub fn toggle_pin(&mut self) {
        if let Some(place) = self.current_pin() {
            self.unpin(place);
        } else if !self.profile().has_run() {
            self.say("this scenario has no run to pin; view 6 compares settings");
        } else if self.pins.len() == MOST_PINS {
            self.say(format!(
                "{MOST_PINS} runs are pinned already; P lists them, and x there unpins one"
            ));
        } else {
            self.pin(self.scenario().clone(), None);
            self.say("pinned; change a value, and compare in view 3 or with P");
        }
    }

    pub fn unpin(&mut self, place: usize) {
        let name = self.name_of(&self.pins[place]);
        self.pins.remove(place);
        self.say(format!("unpinned {name}"));
    }

    pub fn pin(&mut self, scenario: Scenario, name: Option<String>) {
        let (pinned, cache) = (scenario.clone(), self.engine.cache().clone());
        let job = self.jobs.spawn(move |progress| {
            Run::finished(&pinned, &cache, progress).map(|run| (run.clone(), run.metrics()))
        });
        self.pins.push(Pin { name, scenario, result: None, job: Some(job) });
    }

    pub(super) fn collect_pins(&mut self) {
        for place in (0..self.pins.len()).rev() {
            let pin = &mut self.pins[place];
            match pin.job.as_ref().and_then(Job::poll) {
                Some(Ok(result)) => (pin.result, pin.job) = (Some(result), None),
                Some(Err(error)) => {
                    self.pins.remove(place);
                    self.complain(error.during("while pinning"));
                }
                None => {}
            }
        }
    }
}
