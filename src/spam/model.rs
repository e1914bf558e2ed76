//! A trained ELM, with what is needed to apply it to other activity.

use super::{Elm, FeatureSet};
use crate::records::activity::{Activity, Event, EventKind};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Model {
    pub features: FeatureSet,
    /// What the activity that it learnt from recorded.
    pub signals: Vec<Signal>,
    pub elm: Elm,
}

/// Something that one log records and another may not. Scores mean little across such a gap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Signal {
    Clock,
    Durations,
    Declines,
    Reports,
    Positions,
}

impl Signal {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Clock => "times of day",
            Self::Durations => "task durations",
            Self::Declines => "declined offers",
            Self::Reports => "position reports",
            Self::Positions => "coordinates",
        }
    }

    pub fn found_in(activity: &Activity) -> Vec<Self> {
        let any = |test: fn(&Event) -> bool| {
            activity.histories.iter().any(|history| history.events().iter().any(test))
        };
        let signals = [
            (Self::Clock, activity.has_clock),
            (
                Self::Durations,
                activity.histories.iter().any(|history| !history.finished_tasks().is_empty()),
            ),
            (Self::Declines, any(|event| event.kind == EventKind::Decline)),
            (Self::Reports, any(|event| event.kind.is_report())),
            (Self::Positions, any(|event| event.position.is_some())),
        ];
        signals.into_iter().filter_map(|(signal, found)| found.then_some(signal)).collect()
    }
}
