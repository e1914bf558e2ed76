//! Measuring values of one key, all on the same seeds.

use std::collections::BTreeMap;

use super::{Goal, Trial, WhichK, value_of};
use crate::error::Result;
use crate::metrics::Metrics;
use crate::privacy::KCounts;
use crate::progress::Progress;
use crate::random::derive_seed;
use crate::scenario::Scenario;
use crate::scenario::experiments::{Axis, Experiment};
use crate::statistics::Sample;
use crate::statistics::mean;
use crate::study::crowd::Cache;
use crate::sweep::Plan;
use crate::sweep::plan::seed_change;

type Measure<'a> = &'a (dyn Fn(&Scenario, &Cache, &Progress) -> Result<Metrics> + Sync);

#[derive(Debug, Clone, Copy)]
struct Reading {
    accuracy: Option<f64>,
    gain: Option<f64>,
    answers: f64,
}

pub(super) struct Trials<'a> {
    measure: Measure<'a>,
    pub scenario: &'a Scenario,
    pub question: Goal,
    pub repeats: usize,
    seed: u64,
    progress: &'a Progress,
    /// By the key's value, and then by repeat.
    readings: BTreeMap<usize, BTreeMap<usize, Reading>>,
    /// The value with the best mean accuracy. Fresh seeds are told it, and do not choose their own.
    pub best: usize,
    is_fresh: bool,
    /// Known from the first run, since they may come from files.
    pub tasks: usize,
    pub workers: usize,
}

impl<'a> Trials<'a> {
    pub fn new(
        measure: Measure<'a>,
        scenario: &'a Scenario,
        question: Goal,
        repeats: usize,
        progress: &'a Progress,
    ) -> Self {
        let (seed, readings) = (scenario.settings().general.seed, BTreeMap::new());
        Self {
            measure,
            scenario,
            question,
            repeats,
            seed,
            progress,
            readings,
            best: 1,
            is_fresh: false,
            tasks: 0,
            workers: 0,
        }
    }

    /// The same question on other seeds, with nothing measured yet.
    pub fn on_fresh_seeds(&self) -> Self {
        let seed = derive_seed(self.seed, "fresh seeds", 0) >> 1;
        Self { seed, readings: BTreeMap::new(), is_fresh: true, ..*self }
    }

    /// Measures those of `counts` that are new.
    pub fn add(&mut self, counts: &[usize], watch: &mut dyn FnMut(Vec<Trial>)) -> Result<()> {
        let mut counts = counts.to_vec();
        counts.retain(|count| !self.readings.contains_key(count));
        counts.dedup();
        if counts.is_empty() {
            return Ok(());
        }
        let values = counts.iter().copied().map(value_of).collect();
        let experiment = Experiment {
            repeats: self.repeats,
            set: vec![seed_change(self.seed)],
            ..Experiment::varying(vec![Axis { key: self.question.key().to_owned(), values }])
        };
        let (plan, measure) = (Plan::new(self.scenario, experiment)?, self.measure);
        let work = |_, scenario: &_, cache: &_, progress: &_| measure(scenario, cache, progress);
        plan.execute(plan.grid.runs(), self.progress, work, |run, metrics| {
            let reading = self.read(&metrics);
            self.readings.entry(counts[run.point]).or_default().insert(run.repeat, reading);
            // Summarising after every run would take quadratic time.
            if run.point + 1 == counts.len() && (run.repeat < 30 || run.repeat % 30 == 0) {
                watch(self.all());
            }
            Ok(())
        })?;
        let accuracy = |readings: &BTreeMap<_, Reading>| {
            mean(readings.values().filter_map(|reading| reading.accuracy))
        };
        let means = self
            .readings
            .iter()
            .filter_map(|(&count, readings)| Some((count, accuracy(readings)?)));
        // Of equals, the smallest.
        let best = means.rev().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| !self.is_fresh);
        self.best = best.map_or(self.best, |best| best.0);
        Ok(())
    }

    /// How many there are to hide among, such that any k above half of them makes one group.
    pub fn members(&self, which: WhichK) -> usize {
        match (which, self.scenario.settings().privacy.k_counts) {
            (WhichK::Answers, KCounts::Regions) => self.tasks,
            // One worker can be in every cloak.
            (WhichK::Answers, KCounts::People) => 2 * self.workers,
            (WhichK::Workers, _) => self.workers,
        }
    }

    fn read(&mut self, metrics: &Metrics) -> Reading {
        let number = |name| metrics.get(name).unwrap_or(0.0);
        self.tasks = self.tasks.max(number("tasks") as usize);
        self.workers = self.workers.max(number("workers") as usize);
        let gain = match self.question {
            Goal::LargestK { which: WhichK::Answers, .. } => metrics.get("theta"),
            Goal::LargestK { which: WhichK::Workers, .. } => {
                metrics.get("mean_identification").map(|chance| chance - 1.0 / number("workers"))
            }
            Goal::FewestAnswers { .. } => None,
        };
        let answers = number("answers") / number("tasks");
        Reading {
            accuracy: metrics.get("accuracy").or(metrics.get("clean_agreement")),
            gain,
            answers,
        }
    }

    pub fn get(&self, count: usize) -> Option<Trial> {
        let readings = self.readings.get(&count)?;
        let each = |part: fn(&Reading) -> Option<f64>| readings.values().filter_map(part);
        let against = |baseline: usize| {
            let lost = |(repeat, reading): (&usize, &Reading)| {
                Some(self.readings.get(&baseline)?.get(repeat)?.accuracy? - reading.accuracy?)
            };
            let has_loss = matches!(self.question, Goal::LargestK { .. });
            Sample::of(readings.iter().filter_map(lost)).filter(|_| has_loss)
        };
        Some(Trial {
            count,
            accuracy: Sample::of(each(|reading| reading.accuracy))?,
            loss: against(self.best),
            change: against(1),
            is_best: count == self.best,
            gain: Sample::of(each(|reading| reading.gain)),
            answers: mean(readings.values().map(|reading| reading.answers))?,
        })
    }

    /// In increasing order of the key.
    pub fn all(&self) -> Vec<Trial> {
        self.readings.keys().filter_map(|&count| self.get(count)).collect()
    }
}
