//! The sizes of boxes, and how well they hide, as metrics.

use crate::metrics::{Metrics, Name};
use crate::privacy::{Assessment, Traces};

/// The same names serve a scenario's workers, `cloak --json` and boxes from other tools.
pub(crate) fn cloak_metrics(assessment: &Assessment) -> Metrics {
    let mut metrics = Metrics::default();
    metrics.set(Name::Groups, assessment.groups);
    metrics.set(Name::MinGroup, assessment.min_group);
    for ([mean, median, largest], spread) in [
        ([Name::MeanAreaKm2, Name::MedianAreaKm2, Name::MaxAreaKm2], assessment.area_km2),
        (
            [Name::MeanDiagonalKm, Name::MedianDiagonalKm, Name::MaxDiagonalKm],
            assessment.diagonal_km,
        ),
    ] {
        metrics.set(mean, spread.map(|spread| spread.mean));
        metrics.set(median, spread.map(|spread| spread.median));
        metrics.set(largest, spread.map(|spread| spread.largest));
    }
    metrics.set(Name::MeanDisplacementKm, assessment.mean_displacement_km);
    metrics.set(Name::MeanIdentification, assessment.identification.map(|chance| chance.mean));
    metrics.set(Name::WorstIdentification, assessment.identification.map(|chance| chance.worst));
    metrics
}

/// The same names serve a campaign's answers and `cloak --visits`.
pub(crate) fn trace_metrics(traces: Option<Traces>) -> Metrics {
    let mut metrics = Metrics::default();
    metrics.set(Name::LoneShare, traces.map(|traces| traces.lone_share));
    metrics.set(Name::Unicity2, traces.map(|traces| traces.unicity[0]));
    metrics.set(Name::Unicity4, traces.map(|traces| traces.unicity[1]));
    metrics
}
