//! Variational Bayesian confusion matrices: IBCC, and EBCC, which splits classes into subtypes.

use rand::RngExt;

use super::dawid_skene::RIGHT_PER_MISTAKE;
use super::dirichlet;
use super::weighted::{Estimate, Estimator};
use crate::aggregate::engine::Beliefs;
use crate::aggregate::engine::special::{digamma_each, dot, ln, ln_gamma, sum_ln_gamma};
use crate::aggregate::model::Evidence;
use crate::aggregate::posteriors::normalise;
use crate::random::stream;

pub(super) const EBCC_SUBTYPES: usize = 10;
pub(super) const EBCC_STARTS: usize = 40;
/// The imaginary tasks shared among a class's subtypes. So few let unneeded subtypes die out.
const SUBTYPE_PRIOR: f64 = 0.1;

pub(super) struct Bayesian {
    subtypes: usize,
    /// The imaginary tasks of each class.
    class_prior: Vec<f64>,
    seed: u64,
}

impl Bayesian {
    pub fn ibcc(evidence: &Evidence) -> Self {
        Self { subtypes: 1, class_prior: vec![1.0; evidence.classes()], seed: 0 }
    }

    /// With the authors' empirical class prior: as many imaginary tasks as the vote gives a class.
    pub fn ebcc(evidence: &Evidence, seed: u64) -> Self {
        let tasks = evidence.answered().count() as f64;
        let shares = evidence.starting_beliefs().class_shares();
        let class_prior = shares.iter().map(|share| (share * tasks).max(1e-6)).collect();
        Self { subtypes: EBCC_SUBTYPES, class_prior, seed }
    }

    /// Writes the rows of the cells, and returns the divergence of all the confusion matrices.
    fn estimate_workers(&self, beliefs: &Beliefs, weights: &mut [f64]) -> f64 {
        let (cells, states) = (&beliefs.layout().cells, beliefs.states());
        let counts = &beliefs.counts()[..weights.len()];
        let imagined = RIGHT_PER_MISTAKE + (beliefs.layout().classes() - 1) as f64;
        let mut totals = Vec::new();
        for worker in cells.by_worker() {
            let first = totals.len();
            totals.resize(first + states, imagined);
            for cell in worker {
                let row = &mut weights[cell * states..][..states];
                let sums = row.iter_mut().zip(&mut totals[first..]);
                for ((weight, total), count) in sums.zip(&counts[cell * states..]) {
                    *weight = count + 1.0;
                    *total += count;
                }
                for weight in &mut row[cells.label(cell) * self.subtypes..][..self.subtypes] {
                    *weight += RIGHT_PER_MISTAKE - 1.0;
                }
            }
        }
        let mut divergence = sum_ln_gamma(&totals) - totals.len() as f64 * ln_gamma(imagined);
        divergence += (cells.len() * self.subtypes) as f64 * ln_gamma(RIGHT_PER_MISTAKE);
        divergence -= sum_ln_gamma(weights);
        digamma_each(weights);
        digamma_each(&mut totals);
        for (worker, totals) in cells.by_worker().zip(totals.chunks_exact(states)) {
            for row in weights[worker.start * states..worker.end * states].chunks_exact_mut(states)
            {
                row.iter_mut().zip(totals).for_each(|(weight, total)| *weight -= total);
            }
        }
        divergence + dot(counts, weights)
    }
}

impl Estimator for Bayesian {
    fn subtypes(&self) -> usize {
        self.subtypes
    }

    fn start(&self, beliefs: &mut Beliefs, _weights: &mut [f64]) {
        let mut random = stream(self.seed, "subtypes");
        beliefs.reset(|shares| {
            // Normalised exponential variates are uniform on the simplex.
            shares.fill_with(|| f64::MIN_POSITIVE - ln(1.0 - random.random::<f64>()));
            normalise(shares);
        });
    }

    fn estimate(&self, beliefs: &Beliefs, weights: &mut [f64]) -> Estimate {
        let last_row = weights.len() - beliefs.states();
        let (workers, states) = weights.split_at_mut(last_row);
        let mut divergence = self.estimate_workers(beliefs, workers);

        let by_class = beliefs.counts()[last_row..].chunks_exact(self.subtypes);
        let sizes = by_class.clone().map(|subtypes| subtypes.iter().sum::<f64>());
        let classes = self.class_prior.iter().copied().zip(sizes);
        let mut class_logs = vec![0.0; self.class_prior.len()];
        divergence +=
            dirichlet::update(classes.clone(), self.class_prior.iter().sum(), &mut class_logs);
        for ((counts, row), class_log) in
            by_class.zip(states.chunks_mut(self.subtypes)).zip(class_logs)
        {
            let subtypes =
                counts.iter().map(|&count| (SUBTYPE_PRIOR / self.subtypes as f64, count));
            divergence += dirichlet::update(subtypes, SUBTYPE_PRIOR, row);
            row.iter_mut().for_each(|weight| *weight += class_log);
        }
        let mut prior: Vec<_> = classes.map(|(prior, count)| prior + count).collect();
        normalise(&mut prior);
        Estimate { prior, penalty: -divergence, is_likelihood: false }
    }
}
