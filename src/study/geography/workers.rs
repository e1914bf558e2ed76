//! Hides workers' own positions.

use crate::crowd::world::World;
use crate::error::Result;
use crate::geo::Units;
use crate::privacy::{Assessment, CloakMethod, CloakParams, People, Release, cloak};
use crate::progress::Progress;
use crate::random::stream;
use crate::study::metrics::Metrics;

/// A crowd of fewer than k workers shares one box.
pub(crate) fn cloak_workers(
    world: &World,
    params: &CloakParams,
    seed: u64,
    progress: &Progress,
) -> Result<Release> {
    let places: Vec<_> = world.workers.iter().map(|worker| worker.place).collect();
    let params = CloakParams { k: params.k.min(places.len()), ..*params };
    let people = People::new(Units::Kilometres, &places, None);
    cloak(&people, &params, &[], &mut stream(seed, "worker cloaks"), progress)
}

/// Every method on a scenario's workers. The row of the method in use equals the run's own.
pub(crate) fn compare_on_workers(
    world: &World,
    params: &CloakParams,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<(CloakMethod, Assessment)>> {
    let assess = |method| {
        Ok((
            method,
            cloak_workers(world, &CloakParams { method, ..*params }, seed, progress)?.assess(),
        ))
    };
    CloakMethod::ALL.into_iter().map(assess).collect()
}

/// The same names serve a scenario's workers, `cloak --json` and boxes from other tools.
pub(crate) fn cloak_metrics(assessment: &Assessment) -> Metrics {
    let mut metrics = Metrics::default();
    metrics.set("groups", assessment.groups);
    metrics.set("min_group", assessment.min_group);
    for (name, spread) in
        [("area_km2", assessment.area_km2), ("diagonal_km", assessment.diagonal_km)]
    {
        metrics.set(&format!("mean_{name}"), spread.map(|spread| spread.mean));
        metrics.set(&format!("median_{name}"), spread.map(|spread| spread.median));
        metrics.set(&format!("max_{name}"), spread.map(|spread| spread.largest));
    }
    metrics.set("mean_displacement_km", assessment.mean_displacement_km);
    metrics.set("mean_identification", assessment.identification.map(|chance| chance.mean));
    metrics.set("worst_identification", assessment.identification.map(|chance| chance.worst));
    metrics
}
