//! The clock that plays the timeline.

use std::time::{Duration, Instant};

pub(crate) struct Playback {
    steps_per_second: u32,
    /// When the next step is due, while playing.
    due: Option<Instant>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { steps_per_second: 4, due: None }
    }
}

impl Playback {
    /// Faster than this would flood a slow link, and could not be read anyway.
    const FASTEST: u32 = 16;

    pub fn is_playing(&self) -> bool {
        self.due.is_some()
    }

    pub fn toggle(&mut self) {
        self.due = self.due.is_none().then(Instant::now);
    }

    pub fn pause(&mut self) {
        self.due = None;
    }

    pub fn steps_per_second(&self) -> u32 {
        self.steps_per_second
    }

    /// Doubles the speed, and wraps round to the slowest.
    pub fn change_speed(&mut self) {
        self.steps_per_second =
            if self.steps_per_second >= Self::FASTEST { 1 } else { self.steps_per_second * 2 };
    }

    /// Whether a step is due at `now`. If it is, the next one is scheduled.
    pub fn take_step(&mut self, now: Instant) -> bool {
        let is_due = self.due.is_some_and(|due| due <= now);
        if is_due {
            self.due = Some(now + Duration::from_secs(1) / self.steps_per_second);
        }
        is_due
    }

    pub fn until_next_step(&self, now: Instant) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(now))
    }
}
