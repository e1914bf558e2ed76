//! The iterative methods, and how each is readied.

mod auto;
mod bayesian;
mod bwa;
mod crowd_prior;
mod dawid_skene;
mod dirichlet;
mod glad;
mod mace;
mod one_coin;
mod restarts;
mod weighted;

use std::sync::Arc;

use self::bayesian::Bayesian;
use self::bwa::Bwa;
use self::dawid_skene::DawidSkene;
pub(crate) use self::dawid_skene::RIGHT_PER_MISTAKE;
use self::glad::Glad;
use self::mace::Mace;
use self::one_coin::OneCoin;
use self::restarts::Restarts;
use self::weighted::Weighted;
use super::engine::Layout;
use super::model::{Evidence, Model, StopRule};
use super::{Method, Settings};
use crate::error::Result;
use crate::progress::Progress;

/// A method at iteration 0.
#[derive(Default)]
pub(super) struct Prepared {
    /// `None` if the answers are only to be counted.
    pub model: Option<Box<dyn Model>>,
    /// Replaces the method's usual cap on iterations.
    pub cap: Option<usize>,
    /// Replaces its usual tolerance.
    pub tolerance: Option<f64>,
    pub notes: Vec<String>,
}

impl Prepared {
    fn of(model: impl Model + 'static) -> Self {
        Self { model: Some(Box::new(model)), ..Self::default() }
    }
}

/// Readies a method for answers of at least two classes.
pub(super) fn prepare(
    evidence: &Evidence,
    settings: &Settings,
    rule: StopRule,
    progress: &Progress,
) -> Result<Prepared> {
    let layout = || {
        progress.begin("arranging the answers", 0)?;
        Layout::new(evidence).map(Arc::new)
    };
    let Settings { smoothing, seed, .. } = *settings;
    let restarts = |usual, subtypes| Restarts::affordable(evidence, usual, subtypes, seed, rule);
    Ok(match settings.method {
        Method::Vote | Method::Or => Prepared::default(),
        Method::Auto => auto::prepare(evidence, progress)?,
        Method::DawidSkene => Prepared::of(Weighted::new(layout()?, DawidSkene { smoothing })?),
        Method::OneCoin => Prepared::of(Weighted::new(layout()?, OneCoin { smoothing })?),
        Method::Ibcc => Prepared::of(Weighted::new(layout()?, Bayesian::ibcc(evidence))?),
        Method::Bwa => Prepared::of(Bwa::new(evidence)?),
        Method::Glad => Prepared::of(Glad::new(evidence)),
        Method::Ebcc => {
            let layout = layout()?;
            let start = |seed| Weighted::new(layout.clone(), Bayesian::ebcc(evidence, seed));
            restarts(bayesian::EBCC_STARTS, bayesian::EBCC_SUBTYPES).best(start, progress)?
        }
        Method::Mace => {
            let layout = layout()?;
            let start = |seed| Weighted::new(layout.clone(), Mace { seed });
            restarts(mace::STARTS, 1).best(start, progress)?
        }
    })
}
