//! When each answer was given, and from where.

use jiff::civil::DateTime;
use jiff::{SignedDuration, civil};

use crate::geo::Point;
use crate::records::activity::SECONDS_IN_HOUR;

const SECONDS_IN_DAY: f64 = 24.0 * SECONDS_IN_HOUR;
/// A campaign of months would otherwise take thousands of keys to get through.
const MOST_STOPS: usize = 48;

/// The lists follow the order of the campaign's answers, and are empty if no answer has one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Visits {
    pub(super) origins: Vec<Option<Point>>,
    /// The metres of error that each origin states. Forms give 0 to a point that is placed by hand.
    pub(super) accuracies: Vec<Option<f32>>,
    /// How long each answer took.
    pub(super) seconds: Vec<Option<f32>>,
    /// Hours since the midnight that begins the first day.
    pub(super) hours: Vec<Option<f64>>,
    /// Whether each origin is the user's own rather than a stress test's. Empty if there is no such test.
    pub(super) is_recorded: Vec<bool>,
    /// That midnight in Unix seconds, if the times have dates.
    pub(super) midnight: Option<f64>,
    /// Whether workers go from one answer to the next, so that the times bound where they can be.
    pub travels: bool,
    /// The full hours at which the timeline stops, in order.
    pub stops: Vec<u32>,
}

impl Visits {
    /// `times` are Unix seconds.
    pub(super) fn recorded(origins: Vec<Option<Point>>, times: Vec<Option<f64>>) -> Self {
        let Some(first) = times.iter().flatten().copied().reduce(f64::min) else {
            return Self { origins, ..Self::default() };
        };
        let midnight = (first / SECONDS_IN_DAY).floor() * SECONDS_IN_DAY;
        let hours: Vec<_> =
            times.into_iter().map(|time| Some((time? - midnight) / SECONDS_IN_HOUR)).collect();
        let mut busy: Vec<_> = hours.iter().flatten().map(|hour| hour.ceil() as u32).collect();
        busy.sort_unstable();
        busy.dedup();
        let mut stops: Vec<_> =
            busy.iter().copied().rev().step_by(busy.len().div_ceil(MOST_STOPS)).collect();
        stops.reverse();
        Self { origins, hours, midnight: Some(midnight), travels: true, stops, ..Self::default() }
    }

    /// The time at `hour`. A day with no date is the first of 1970.
    pub fn datetime(&self, hour: f64) -> Option<DateTime> {
        let milliseconds = 1e3 * (self.midnight.unwrap_or(0.0) + hour * SECONDS_IN_HOUR);
        let since = SignedDuration::from_millis(milliseconds.round() as i64);
        civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok()
    }

    /// What to call a stop of the timeline.
    pub fn clock(&self, stop: u32) -> String {
        match self.midnight.and_then(|_| self.datetime(stop.into())) {
            Some(time) => format!("{} {:02}:00", time.date(), time.hour()),
            None => format!("day {stop:02}:00"),
        }
    }

    pub fn has_origins(&self) -> bool {
        self.origins.iter().any(Option::is_some)
    }

    /// Whether a stress test made up the origin of this answer.
    pub fn is_made_up(&self, answer: usize) -> bool {
        self.origin(answer).is_some() && self.is_recorded.get(answer) == Some(&false)
    }

    pub fn origin(&self, answer: usize) -> Option<Point> {
        *self.origins.get(answer)?
    }

    pub fn accuracy(&self, answer: usize) -> Option<f32> {
        *self.accuracies.get(answer)?
    }

    pub fn is_placed_by_hand(&self, answer: usize) -> bool {
        self.accuracy(answer) == Some(0.0)
    }

    pub fn seconds(&self, answer: usize) -> Option<f32> {
        *self.seconds.get(answer)?
    }

    pub fn hour(&self, answer: usize) -> Option<f64> {
        *self.hours.get(answer)?
    }

    pub fn hours(&self) -> impl Iterator<Item = f64> {
        self.hours.iter().flatten().copied()
    }
}
