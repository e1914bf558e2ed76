//! Learns from the checked tasks where `auto` goes wrong, and corrects the unchecked ones.
//!
//! A class's score is `a ln(H + 0.02) + Σ w (P − H) + b`, where H is `auto`'s probability and each P
//! is another method's. The methods run once, without the checks, so a further check costs only the
//! small convex fit of a, w and b.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::{Checks, Queue};
use crate::aggregate::posteriors::{normalise, top};
use crate::aggregate::special::{exp, ln};
use crate::aggregate::{Aggregator, Method, Posteriors, Settings};
use crate::error::Result;
use crate::progress::Progress;
use crate::records::Answers;

const METHODS: [Method; 6] =
    [Method::Vote, Method::DawidSkene, Method::OneCoin, Method::Bwa, Method::Mace, Method::Glad];
/// The parameters are a, each w, and then each class's b.
const SHARED: usize = 1 + METHODS.len();
/// The standard deviations of the priors of a around 1, and of w and b around 0.
const SPREADS: [f64; 3] = [0.3, 1.0, 0.5];
/// The odds that it takes to change a label. The doubtful tasks that it learns from are unlike the rest.
const OVERRULING: f64 = 3.0;
const FLOOR: f64 = 0.02;
/// Beyond these, the checks only replace their own tasks' labels.
const MOST_CLASSES: usize = 100;
const MOST_SCORES: usize = 4_000_000;
/// With more answers than this, the methods stop early.
const MANY_ANSWERS: usize = 50_000;
const FEW_ITERATIONS: usize = 15;

/// What the other methods believe.
#[derive(Debug)]
pub(crate) struct Opinions(Vec<Posteriors>);

impl Opinions {
    /// `None` if the answers are too many for some method.
    pub fn gather(
        answers: &Arc<Answers>,
        gold: Option<Arc<Vec<Option<u16>>>>,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let classes = answers.classes().len();
        if !(2..=MOST_CLASSES).contains(&classes) || answers.tasks().len() * classes > MOST_SCORES {
            return Ok(None);
        }
        let max_iterations = (answers.len() > MANY_ANSWERS).then_some(FEW_ITERATIONS);
        let opinion = |&method: &Method| {
            let settings = Settings { max_iterations, ..Settings::of(method) };
            let mut aggregator =
                Aggregator::prepare(answers.clone(), &settings, gold.clone(), None, progress)?;
            aggregator.finish(progress).map(|()| aggregator.posteriors())
        };
        let opinions: Result<Vec<_>> = METHODS.iter().map(opinion).collect();
        progress.check()?;
        Ok(opinions.ok().map(Self))
    }

    /// `own` as the checks correct it. Tasks that are `known` already are left as they are.
    pub fn correct(
        &self,
        answers: &Answers,
        own: &Posteriors,
        checks: &Checks,
        is_known: impl Fn(usize) -> bool + Sync,
    ) -> Posteriors {
        let examples = |queue: Option<Queue>| -> Vec<_> {
            let usable =
                checks.iter().filter(|(task, _)| own.label(**task).is_some() && !is_known(**task));
            let wanted = usable.filter(|(_, check)| queue.is_none_or(|queue| check.queue == queue));
            wanted.map(|(&task, check)| (task, usize::from(check.class))).collect()
        };
        // Doubtful tasks are no fair sample: they may move labels, but must not set confidences.
        let (all, audited) = (examples(None), examples(Some(Queue::Audit)));
        let for_confidence = (!audited.is_empty()).then(|| self.fit(own, &audited, true));
        let for_labels = (all.len() > audited.len()).then(|| self.fit(own, &all, false));
        let classes = own.classes();
        let mut scores = own.clone().into_scores();
        let rows = scores.par_chunks_exact_mut(classes).with_min_len(4096).enumerate();
        rows.for_each_init(
            || vec![0.0; classes],
            |other, (task, row)| {
                if is_known(task) {
                    return;
                }
                for_confidence.iter().for_each(|fit| self.predict(own, fit, task, row));
                if let Some(fit) = &for_labels {
                    self.predict(own, fit, task, other);
                    let best = |row: &[f64]| crate::aggregate::posteriors::leader(row);
                    let (was, is) = (best(row), best(other));
                    if other[is] > OVERRULING * other[was] {
                        row.swap(was, is);
                    }
                }
            },
        );
        Posteriors::new(answers, scores)
    }

    fn features(&self, own: &Posteriors, task: usize, class: usize) -> [f64; SHARED] {
        let own = own.row(task)[class];
        std::array::from_fn(|at| match at {
            0 => ln(own + FLOOR),
            _ => self.0[at - 1].row(task)[class] - own,
        })
    }

    fn predict(&self, own: &Posteriors, fit: &DVector<f64>, task: usize, row: &mut [f64]) {
        for (class, score) in row.iter_mut().enumerate() {
            let features = self.features(own, task, class);
            *score = features.iter().zip(fit.iter()).map(|(x, w)| x * w).sum::<f64>()
                + fit[SHARED + class];
        }
        let best = top(row);
        row.iter_mut().for_each(|score| *score = exp(*score - best));
        normalise(row);
    }

    /// Newton's method on the penalised log-loss of `examples`, which are tasks with their classes.
    fn fit(&self, own: &Posteriors, examples: &[(usize, usize)], fits_scale: bool) -> DVector<f64> {
        let (classes, size) = (own.classes(), SHARED + own.classes());
        let start = DVector::from_fn(size, |at, _| f64::from(at == 0));
        let precisions = DVector::from_fn(size, |at, _| match at {
            0 if !fits_scale => 1e12,
            _ => SPREADS[usize::from(at > 0) + usize::from(at >= SHARED)].powi(-2),
        });
        let loss = |fit: &DVector<f64>| {
            let (mut row, away) = (vec![0.0; classes], fit - &start);
            let of_example = |&(task, class): &(usize, usize)| {
                self.predict(own, fit, task, &mut row);
                -ln(row[class].max(f64::MIN_POSITIVE))
            };
            examples.iter().map(of_example).sum::<f64>()
                + away.component_mul(&precisions).dot(&away) / 2.0
        };
        let (mut fit, mut lowest, mut row) = (start.clone(), loss(&start), vec![0.0; classes]);
        for _ in 0..20 {
            let mut gradient = (&fit - &start).component_mul(&precisions);
            let mut hessian = DMatrix::from_diagonal(&precisions);
            for &(task, truth) in examples {
                self.predict(own, &fit, task, &mut row);
                let mut expected = DVector::zeros(size);
                for (class, &chance) in row.iter().enumerate() {
                    let shared = self.features(own, task, class).into_iter().enumerate();
                    let entries = shared.chain([(SHARED + class, 1.0)]);
                    for (i, x) in entries.clone() {
                        expected[i] += chance * x;
                        gradient[i] += (chance - f64::from(class == truth)) * x;
                        entries.clone().for_each(|(j, y)| hessian[(i, j)] += chance * x * y);
                    }
                }
                hessian.ger(-1.0, &expected, &expected, 1.0);
            }
            let Some(step) = hessian.cholesky().map(|factors| factors.solve(&gradient)) else {
                break;
            };
            let tries = (0..10).map(|halvings| &fit - &step * 0.5_f64.powi(halvings));
            let Some((next, reached)) = tries
                .map(|next| (loss(&next), next))
                .find(|tried| tried.0 < lowest)
                .map(|(loss, next)| (next, loss))
            else {
                break;
            };
            let gain = lowest - reached;
            (fit, lowest) = (next, reached);
            if gain < 1e-3 {
                break;
            }
        }
        fit
    }
}
