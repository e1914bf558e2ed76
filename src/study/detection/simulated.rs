//! The ELM on a simulated day.

use std::sync::Arc;

use rand::RngExt;

use super::{Detection, Scored, Source};
use crate::crowd::behaviour::Schedules;
use crate::crowd::visits::Assignment;
use crate::crowd::world::{Hidden, World};
use crate::error::Result;
use crate::progress::Progress;
use crate::random::substream;
use crate::records::Names;
use crate::records::activity::History;
use crate::scenario::Settings;
use crate::scenario::sections::elm::ElmSection;
use crate::spam::{Elm, Features, Model};

/// The training crowd has this size whatever the scenario's. Half are spammers, even if it has none.
const TRAINING_WORKERS: usize = 2_048;

/// The scenario's day. A worker's events are drawn afresh when needed, the same each time, since
/// a large crowd's would not fit in memory.
#[derive(Debug, Clone)]
pub(super) struct SimulatedDay {
    pub tasks: Arc<Names>,
    schedules: Arc<Schedules>,
    spammer: Vec<bool>,
    disguise: f64,
    seed: u64,
}

impl SimulatedDay {
    pub fn history(&self, worker: usize) -> History {
        let mut random = substream(self.seed, "behaviour", worker);
        self.schedules.live(worker, self.slack(self.spammer[worker]), &mut random)
    }

    /// A member of the training crowd: another person, with habits and a kind of their own, who
    /// is handed the schedule of a worker picked at random. Schedules know nothing of who spams.
    fn trainee_history(&self, trainee: usize, spammer: bool) -> History {
        let mut random = substream(self.seed, "training crowd", trainee);
        let schedule = random.random_range(0..self.schedules.len() as u64) as usize;
        self.schedules.live(schedule, self.slack(spammer), &mut random)
    }

    fn slack(&self, spammer: bool) -> f64 {
        if spammer { 1.0 - self.disguise } else { 0.0 }
    }

    /// Returns the model, and its scores for the crowd that it learnt from.
    fn train(&self, section: &ElmSection, progress: &Progress) -> Result<(Elm, Scored)> {
        let spammer: Vec<_> = (0..TRAINING_WORKERS).map(|trainee| trainee % 2 == 0).collect();
        let history = |trainee| self.trainee_history(trainee, spammer[trainee]);
        let features = Features::of(section.features, TRAINING_WORKERS, history, progress)?;
        let elm = Elm::train(&features, &spammer, &section.params(self.seed), progress)?;
        let scores = elm.score(&features);
        Ok((elm, Scored { scores, spammer }))
    }
}

/// Simulates the day's events, trains on a separate labelled crowd, and scores the world's
/// workers from their events alone.
pub(crate) fn simulate(
    settings: &Settings,
    world: &World,
    hidden: &Hidden,
    assignment: &Assignment,
    progress: &Progress,
) -> Result<Detection> {
    let day = SimulatedDay {
        tasks: world.task_names.clone(),
        schedules: Schedules::new(world, assignment).into(),
        spammer: hidden.spammer.clone(),
        disguise: settings.spammers.disguise,
        seed: settings.general.seed,
    };
    let (elm, training) = day.train(&settings.elm, progress)?;
    let history = |worker| day.history(worker);
    let scores =
        elm.score(&Features::of(settings.elm.features, world.workers.len(), history, progress)?);
    Ok(Detection {
        workers: world.worker_names.clone(),
        labels: hidden.spammer.iter().copied().map(Some).collect(),
        unseen: Scored { scores: scores.clone(), spammer: hidden.spammer.clone() },
        scores,
        threshold: settings.elm.threshold,
        model: Model { features: settings.elm.features, signals: Vec::new(), elm },
        training,
        remarks: Default::default(),
        source: Source::Simulated(day),
    })
}

#[cfg(test)]
mod tests {
    use crate::progress::Progress;
    use crate::scenario::Scenario;
    use crate::statistics::mean;
    use crate::study::metrics::Metrics;
    use crate::study::{Cache, Run};

    /// A whole run, so that a leak through the assignment would show too.
    fn detect(changes: &str, seed: u64) -> Metrics {
        let text = format!("seed = {seed}\nem.method = 'vote'\n{changes}");
        let (scenario, progress) = (Scenario::from_toml(&text).unwrap(), Progress::default());
        Run::finished(&scenario, &Cache::default(), &progress).unwrap().metrics()
    }

    fn mean_over_ten_seeds(metric: &str, disguise: f64) -> f64 {
        let changes =
            format!("workers.count = 500\nspammers = {{ ratio = 0.3, disguise = {disguise} }}");
        mean((1..=10).map(|seed| detect(&changes, seed).get(metric).unwrap())).unwrap()
    }

    #[test]
    fn undisguised_spammers_are_found_with_a_few_mistakes() {
        let f1 = mean_over_ten_seeds("elm_f1", 0.0);
        assert!((0.9..1.0).contains(&f1), "{f1}");
    }

    #[test]
    fn nothing_gives_a_fully_disguised_spammer_away() {
        let auc = mean_over_ten_seeds("elm_auc", 1.0);
        assert!((auc - 0.5).abs() < 0.03, "{auc}");
    }

    #[test]
    fn a_crowd_without_spammers_is_still_scored_but_has_no_auc() {
        let metrics = detect("spammers = { ratio = 0, disguise = 0 }", 1);
        assert_eq!(metrics.get("elm_auc"), None);
        assert!(metrics.get("elm_tn").unwrap() > 50.0);
    }
}
