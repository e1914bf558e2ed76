//! ELM training.

use crate::error::Result;
use crate::progress::Progress;
use crate::spam::{Elm, ElmParams, Features};
use crate::statistics::auc;

/// Labelled rows of features.
pub struct Examples {
    features: Features,
    spammer: Vec<bool>,
}

/// A trained ELM.
pub struct Trained(Elm);

impl Examples {
    /// Takes the same number of `values` for each label, row after row.
    pub fn new(values: Vec<f32>, spammer: Vec<bool>) -> Self {
        Self { features: Features { width: values.len() / spammer.len(), values }, spammer }
    }

    /// Standardises, draws the hidden layer and solves. `None` chooses λ by leave-one-out error.
    pub fn train(&self, hidden: usize, lambda: Option<f64>) -> Result<Trained> {
        let params = ElmParams { hidden, lambda, seed: 1 };
        Elm::train(&self.features, &self.spammer, &params, &Progress::default()).map(Trained)
    }

    /// How well `model` ranks these rows.
    pub fn auc(&self, model: &Trained) -> Option<f64> {
        auc(&model.0.score(&self.features), &self.spammer)
    }
}
