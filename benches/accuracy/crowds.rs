//! Simulated crowds, each of which breaks the assumptions of some method.

use anyhow::Result;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::Set;

const ANSWERS_PER_TASK: usize = 5;

#[derive(Clone, Copy)]
enum Kind {
    /// Ratings from 1 to 5 with a bias and a noise for each worker. The first has experts among
    /// weak workers, and in the second all are fair.
    Ordered { has_experts: bool },
    /// Each worker has a confusion matrix of their own, and this share ignore the task.
    Independent { spammers: f64 },
    /// Three tasks in ten are ambiguous in a way that every worker sees, and that suggests the last
    /// class.
    HardTasks,
}

pub fn simulate_all() -> Result<Vec<Set>> {
    let ratings = &[0.12, 0.16, 0.22, 0.22, 0.28][..];
    let crowds = [
        ("ordered, fair workers", Kind::Ordered { has_experts: false }, 3_000, 150, ratings),
        ("ordered, few experts", Kind::Ordered { has_experts: true }, 3_000, 150, ratings),
        ("own confusions", Kind::Independent { spammers: 0.0 }, 3_000, 40, &[0.25; 4]),
        ("half spammers", Kind::Independent { spammers: 0.5 }, 3_000, 80, &[0.5; 2]),
        ("few answers each", Kind::Independent { spammers: 0.1 }, 3_000, 2_000, &[0.3, 0.3, 0.4]),
        ("hard tasks", Kind::HardTasks, 20_000, 400, &[0.2, 0.24, 0.25, 0.3, 0.01]),
        ("hard tasks, skewed", Kind::HardTasks, 20_000, 60, &[0.1, 0.895, 0.005]),
    ];
    let simulate = |((name, kind, tasks, workers, prior), seed): ((_, _, _, _, &[f64]), u64)| {
        simulate(name, kind, [tasks, workers], prior, &mut Pcg64::seed_from_u64(seed))
    };
    crowds.into_iter().zip(0..).map(simulate).collect()
}

fn simulate(
    name: &str,
    kind: Kind,
    [tasks, workers]: [usize; 2],
    prior: &[f64],
    random: &mut Pcg64,
) -> Result<Set> {
    let classes = prior.len();
    let crowd: Vec<_> =
        (0..workers).map(|rank| Worker::draw(kind, rank, classes, random)).collect();
    // As on real platforms, a few workers give most of the answers.
    let activity = WeightedIndex::new((0..workers).map(|rank| (rank as f64 + 3.0).powf(-0.75)))?;
    let prior = WeightedIndex::new(prior)?;
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for task in 0..tasks {
        let class = random.sample(&prior);
        let mut looks: Vec<_> =
            (0..classes).map(|other| if other == class { 4.0 } else { 0.0 }).collect();
        if matches!(kind, Kind::HardTasks) && random.random_bool(0.3) {
            looks[class] *= random.random_range(0.2..0.7);
            looks[classes - 1] += 0.7;
            looks.iter_mut().for_each(|look| *look += normal(random, 0.8));
        }
        let mut chosen = Vec::new();
        while chosen.len() < ANSWERS_PER_TASK {
            let worker = random.sample(&activity);
            if !chosen.contains(&worker) {
                chosen.push(worker);
                let weights =
                    (0..classes).map(|label| crowd[worker].weight(kind, class, &looks, label));
                let label = random.sample(WeightedIndex::new(weights)?);
                rows.push([task, worker, label].map(|number| number.to_string()));
            }
        }
        truth.push([task, class].map(|number| number.to_string()));
    }
    Set::new(name, &rows, truth)
}

struct Worker {
    skill: f64,
    /// A leaning towards each label, for each true class.
    biases: Vec<Vec<f64>>,
}

impl Worker {
    fn draw(kind: Kind, rank: usize, classes: usize, random: &mut Pcg64) -> Self {
        let (skill, bias) = match kind {
            Kind::Ordered { has_experts: true } if rank % 8 == 1 => (3.0, 0.1),
            Kind::Ordered { has_experts: true } => (0.7 * normal(random, 0.4).exp(), 0.6),
            Kind::Ordered { has_experts: false } => (1.4 * normal(random, 0.4).exp(), 0.5),
            Kind::Independent { spammers } if random.random_bool(spammers) => (0.0, 1.5),
            Kind::Independent { .. } => (1.8 * normal(random, 0.3).exp(), 0.8),
            Kind::HardTasks => (normal(random, 0.3).exp(), 0.6),
        };
        let mut row = || (0..classes).map(|_| normal(random, bias)).collect::<Vec<_>>();
        let biases = match kind {
            Kind::Independent { .. } if skill > 0.0 => (0..classes).map(|_| row()).collect(),
            _ => vec![row(); classes],
        };
        Self { skill, biases }
    }

    fn weight(&self, kind: Kind, class: usize, looks: &[f64], label: usize) -> f64 {
        let biases = &self.biases[class];
        let log_weight = match kind {
            Kind::Ordered { .. } => {
                -(self.skill * (label as f64 - class as f64 - biases[0])).powi(2) / 2.0
            }
            Kind::Independent { .. } => self.skill * f64::from(label == class) + biases[label],
            Kind::HardTasks => self.skill * looks[label] + biases[label],
        };
        log_weight.exp()
    }
}

fn normal(random: &mut Pcg64, deviation: f64) -> f64 {
    deviation * random.sample::<f64, _>(StandardNormal)
}
