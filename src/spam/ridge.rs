//! The ELM's output weights: class-balanced ridge regression, (HᵀWH + λI)β = HᵀWT.

use nalgebra::{DMatrix, DMatrixView, DVector, Dyn};
use rayon::prelude::*;

use super::hidden::BLOCK;
use super::{Features, HiddenLayer};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The candidates for λ, half a decade apart.
const LAMBDAS: [f64; 13] =
    [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4];

/// The blocks are shared among at most this many partial sums, whatever the number of threads.
const PARTIAL_SUMS: usize = 8;

/// Only the lower triangle of HᵀWH is computed, in panels of this many columns.
const PANEL: usize = 64;

const SOLVING: &str = "solving for the ELM's weights";

/// The regression of ±1 targets on the hidden layer's outputs.
pub(super) struct Regression<'a> {
    layer: &'a HiddenLayer,
    features: &'a Features,
    spammer: &'a [bool],
    /// The root of an honest worker's weight and of a spammer's. Each class weighs half the crowd.
    root_weights: [f32; 2],
}

impl<'a> Regression<'a> {
    pub fn new(layer: &'a HiddenLayer, features: &'a Features, spammer: &'a [bool]) -> Self {
        let root_weights = [false, true].map(|class| {
            let members = spammer.iter().filter(|&&label| label == class).count();
            (spammer.len() as f64 / (2 * members.max(1)) as f64).sqrt() as f32
        });
        Self { layer, features, spammer, root_weights }
    }

    /// Returns β and λ, which is chosen by leave-one-out error unless it is given.
    pub fn solve(&self, lambda: Option<f64>, progress: &Progress) -> Result<(DVector<f64>, f64)> {
        if self.spammer.len() < self.layer.units() {
            return self.solve_dual(lambda, progress);
        }
        let (gram, moment) = self.normal_equations(progress)?;
        if let Some(lambda) = lambda {
            return Ok((solve_for(gram, &moment, lambda, progress)?, lambda));
        }
        let path = Path::of(gram, &moment, progress)?;
        path.best(&self.leave_one_out_errors(&path, progress)?)
    }

    /// With fewer workers than units, β = Aα where (AᵀA + λI)α = √W·T and A = (√W·H)ᵀ. It is the
    /// same solution from a smaller system.
    fn solve_dual(&self, lambda: Option<f64>, progress: &Progress) -> Result<(DVector<f64>, f64)> {
        let (outputs, targets) = self.all_blocks(progress)?;
        let (transposed, workers) = (outputs.transpose(), targets.len());
        let mut kernel = DMatrix::zeros(workers, workers);
        progress.begin("comparing workers", workers)?;
        for first in (0..workers).step_by(PANEL) {
            let panel = PANEL.min(workers - first);
            kernel.columns_mut(first, panel).gemm(
                1.0,
                &transposed,
                &outputs.columns(first, panel),
                0.0,
            );
            progress.advance(panel)?;
        }
        if let Some(lambda) = lambda {
            return Ok((outputs * solve_for(kernel, &targets, lambda, progress)?, lambda));
        }
        let path = Path::of(kernel, &targets, progress)?;
        let (alpha, lambda) = path.best(&path.dual_errors())?;
        Ok((outputs * alpha, lambda))
    }

    fn all_blocks(&self, progress: &Progress) -> Result<(DMatrix<f64>, DVector<f64>)> {
        let (workers, mut outputs, mut targets) = (self.spammer.len(), Vec::new(), Vec::new());
        progress.begin("training the ELM", workers)?;
        for block in (0..workers.div_ceil(BLOCK)).map(|block| self.block(block)) {
            outputs.extend(block.0.iter().copied().map(f64::from));
            targets.extend(block.1.iter().copied().map(f64::from));
            progress.advance(block.1.len())?;
        }
        Ok((DMatrix::from_vec(self.layer.units(), workers, outputs), DVector::from_vec(targets)))
    }

    /// √W·H for one block, with a column for each worker, and √W·T.
    fn block(&self, block: usize) -> (DMatrix<f32>, DVector<f32>) {
        let rows = block * BLOCK..self.spammer.len().min((block + 1) * BLOCK);
        let width = self.features.width;
        let mut outputs =
            self.layer.activate(&self.features.values[rows.start * width..rows.end * width]);
        let labels = &self.spammer[rows];
        let root_weight = |spammer: bool| self.root_weights[usize::from(spammer)];
        for (column, &spammer) in
            outputs.as_mut_slice().chunks_exact_mut(self.layer.units()).zip(labels)
        {
            let factor = root_weight(spammer);
            column.iter_mut().for_each(|value| *value *= factor);
        }
        let targets = labels
            .iter()
            .map(|&spammer| if spammer { root_weight(true) } else { -root_weight(false) });
        (outputs, DVector::from_iterator(labels.len(), targets))
    }

    /// Folds the blocks into a few partial sums, in an order that depends only on their number.
    fn partial_sums<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, DMatrix<f32>, DVector<f32>) + Sync,
        progress: &Progress,
    ) -> Result<Vec<T>> {
        let blocks = self.spammer.len().div_ceil(BLOCK);
        let sum_from = |first| {
            let mut sum = start();
            for block in (first..blocks).step_by(PARTIAL_SUMS) {
                let (outputs, targets) = self.block(block);
                progress.advance(targets.len())?;
                add(&mut sum, outputs, targets);
            }
            Ok(sum)
        };
        (0..blocks.min(PARTIAL_SUMS)).into_par_iter().map(sum_from).collect()
    }

    /// HᵀWH and HᵀWT. Each block's product is added in double precision.
    fn normal_equations(&self, progress: &Progress) -> Result<(DMatrix<f64>, DVector<f64>)> {
        progress.begin("training the ELM", self.spammer.len())?;
        let units = self.layer.units();
        let zeros = || (DMatrix::zeros(units, units), DVector::zeros(units));
        let add = |sum: &mut (DMatrix<f64>, DVector<f64>), outputs: DMatrix<f32>, targets| {
            add_lower_gram(&mut sum.0, &outputs);
            let moment: DVector<f32> = outputs * targets;
            sum.1 += moment.cast::<f64>();
        };
        let sums = self.partial_sums(zeros, add, progress)?;
        let (mut gram, moment) = sums.into_iter().fold(zeros(), |a, b| (a.0 + b.0, a.1 + b.1));
        gram.fill_upper_triangle_with_lower_triangle();
        Ok((gram, moment))
    }

    /// For each λ of the `path`, the class-weighted squared error on workers left out one at a time.
    /// Leaving a worker out divides their residual by 1 − their leverage, so nothing is refitted.
    fn leave_one_out_errors(&self, path: &Path, progress: &Progress) -> Result<DVector<f64>> {
        progress.begin("choosing the ELM's ridge", self.spammer.len())?;
        let basis = path.basis.map(|entry| entry as f32);
        let zeros = || DVector::zeros(path.lambdas.len());
        let add = |errors: &mut DVector<f64>, outputs: DMatrix<f32>, targets: DVector<f32>| {
            let rotated = (outputs.transpose() * &basis).cast::<f64>();
            let fitted = &rotated * &path.solutions;
            for (at, leverages) in path.leverages(&rotated).column_iter().enumerate() {
                for (worker, leverage) in leverages.iter().enumerate() {
                    let residual = f64::from(targets[worker]) - fitted[(worker, at)];
                    errors[at] += (residual / (1.0 - leverage).max(1e-6)).powi(2);
                }
            }
        };
        Ok(self.partial_sums(zeros, add, progress)?.into_iter().fold(zeros(), |a, b| a + b))
    }
}

/// Adds the lower triangle of `outputs · outputsᵀ` to `gram`.
fn add_lower_gram(gram: &mut DMatrix<f64>, outputs: &DMatrix<f32>) {
    let (units, workers) = outputs.shape();
    for first in (0..units).step_by(PANEL) {
        let panel = PANEL.min(units - first);
        // Strides transpose for free, and keep `gemm`, which is far faster than `tr_mul`.
        let transposed = DMatrixView::from_slice_with_strides_generic(
            &outputs.as_slice()[first..],
            Dyn(workers),
            Dyn(panel),
            Dyn(units),
            Dyn(1),
        );
        let product = outputs.rows(first, units - first) * transposed;
        let sums = gram.as_mut_slice().chunks_exact_mut(units).skip(first);
        for (sums, terms) in sums.zip(product.as_slice().chunks_exact(units - first)) {
            sums[first..].iter_mut().zip(terms).for_each(|(sum, &term)| *sum += f64::from(term));
        }
    }
}

/// Solves (`gram` + λI)x = `moment`.
fn solve_for(
    gram: DMatrix<f64>,
    moment: &DVector<f64>,
    lambda: f64,
    progress: &Progress,
) -> Result<DVector<f64>> {
    progress.begin(SOLVING, 0)?;
    let ridge = DMatrix::from_diagonal_element(gram.nrows(), gram.nrows(), lambda);
    (gram + ridge).cholesky().map(|factors| factors.solve(moment)).ok_or_else(|| too_small(lambda))
}

fn too_small(lambda: f64) -> Error {
    Error::new(format!("λ = {lambda} is too small to give one solution"))
        .with_remedy("raise it, or leave it to be chosen")
}

/// A system's solution for each of `LAMBDAS` that rounding does not outweigh.
struct Path {
    /// The eigenvectors, in which each further λ costs little.
    basis: DMatrix<f64>,
    lambdas: Vec<f64>,
    /// 1 / (eigenvalue + λ), with a column for each λ.
    shrinkage: DMatrix<f64>,
    /// A column for each λ, in that basis.
    solutions: DMatrix<f64>,
}

impl Path {
    fn of(gram: DMatrix<f64>, moment: &DVector<f64>, progress: &Progress) -> Result<Self> {
        progress.begin(SOLVING, 0)?;
        let eigen = gram.symmetric_eigen();
        let (values, moment) = (eigen.eigenvalues, eigen.eigenvectors.tr_mul(moment));
        let lambdas =
            Vec::from_iter(LAMBDAS.into_iter().filter(|lambda| values.min() + lambda > 0.0));
        let shrinkage = DMatrix::from_fn(values.len(), lambdas.len(), |row, at| {
            (values[row] + lambdas[at]).recip()
        });
        let solutions = DMatrix::from_fn(values.len(), lambdas.len(), |row, at| {
            shrinkage[(row, at)] * moment[row]
        });
        Ok(Self { basis: eigen.eigenvectors, lambdas, shrinkage, solutions })
    }

    /// z(G + λI)⁻¹zᵀ for each row z, which is in that basis, with a column for each λ.
    fn leverages(&self, rows: &DMatrix<f64>) -> DMatrix<f64> {
        rows.map(|entry| entry * entry) * &self.shrinkage
    }

    /// The solution with the least of `errors`, and its λ. Where the data cannot tell two candidates
    /// apart, the larger is the safer.
    fn best(&self, errors: &DVector<f64>) -> Result<(DVector<f64>, f64)> {
        let best = (0..errors.len()).rev().min_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        let best = best.ok_or_else(|| too_small(LAMBDAS[LAMBDAS.len() - 1]))?;
        Ok((&self.basis * self.solutions.column(best), self.lambdas[best]))
    }

    /// The leave-one-out errors of a dual system, in which a worker's residual is their α over
    /// their own entry on the diagonal of the inverse.
    fn dual_errors(&self) -> DVector<f64> {
        let residuals = (&self.basis * &self.solutions).component_div(&self.leverages(&self.basis));
        DVector::from_fn(self.lambdas.len(), |at, _| residuals.column(at).norm_squared())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::stream;

    /// Weighted ridge regression in double precision, straight from its definition.
    fn by_definition(
        outputs: &DMatrix<f64>,
        spammer: &[bool],
        weights: &[f64],
        lambda: f64,
    ) -> DVector<f64> {
        let weighted = outputs * DMatrix::from_diagonal(&DVector::from_column_slice(weights));
        let targets = DVector::from_iterator(
            spammer.len(),
            spammer.iter().map(|&s| if s { 1.0 } else { -1.0 }),
        );
        let ridge = DMatrix::identity(outputs.nrows(), outputs.nrows()) * lambda;
        (&weighted * outputs.transpose() + ridge).lu().solve(&(weighted * targets)).unwrap()
    }

    fn example(workers: usize, units: usize) -> (HiddenLayer, Features, Vec<bool>, Vec<f64>) {
        let mut random = stream(1, "example");
        let spammer: Vec<_> = (0..workers).map(|worker| worker % 4 == 0).collect();
        let values = (0..workers * 3)
            .map(|cell| random.random::<f32>() + 0.4 * f32::from(spammer[cell / 3]));
        let features = Features { width: 3, values: values.collect() };
        let weights =
            spammer.iter().map(|&spammer| if spammer { 2.0 } else { 2.0 / 3.0 }).collect();
        (HiddenLayer::draw(&features, units, &mut random), features, spammer, weights)
    }

    #[test]
    fn blocks_and_panels_give_the_solution_of_the_definition() {
        // The second has fewer workers than units, and so takes the dual form.
        for (workers, units) in [(600, 70), (260, 270)] {
            let (layer, features, spammer, weights) = example(workers, units);
            let outputs = layer.activate(&features.values).cast::<f64>();
            for given in [Some(1.0), None] {
                let regression = Regression::new(&layer, &features, &spammer);
                let (beta, lambda) = regression.solve(given, &Progress::default()).unwrap();
                let expected = by_definition(&outputs, &spammer, &weights, lambda);
                assert!(outputs.tr_mul(&(beta - expected)).amax() < 1e-3);
            }
        }
    }

    #[test]
    fn leave_one_out_errors_equal_refitting_without_each_worker() {
        let (layer, features, spammer, weights) = example(40, 12);
        let regression = Regression::new(&layer, &features, &spammer);
        let progress = Progress::default();
        let (gram, moment) = regression.normal_equations(&progress).unwrap();
        let path = Path::of(gram, &moment, &progress).unwrap();
        let errors = regression.leave_one_out_errors(&path, &progress).unwrap();
        assert_eq!(errors.len(), LAMBDAS.len());
        let (weighted, targets) = regression.all_blocks(&progress).unwrap();
        let dual = Path::of(weighted.tr_mul(&weighted), &targets, &progress).unwrap();
        assert!(dual.dual_errors().component_div(&errors).add_scalar(-1.0).amax() < 1e-3);
        let outputs = layer.activate(&features.values).cast::<f64>();
        for (&lambda, error) in LAMBDAS.iter().zip(&errors) {
            let without = |worker: usize| {
                let mut others = weights.clone();
                others[worker] = 0.0;
                let output =
                    outputs.column(worker).dot(&by_definition(&outputs, &spammer, &others, lambda));
                weights[worker] * (output - if spammer[worker] { 1.0 } else { -1.0 }).powi(2)
            };
            let expected: f64 = (0..40).map(without).sum();
            assert!((error / expected - 1.0).abs() < 1e-3, "{lambda}: {error} against {expected}");
        }
    }
}
