//! The iterative methods, and how each is readied.

mod dawid_skene;
mod weighted;

use std::sync::Arc;

use self::dawid_skene::DawidSkene;
use self::weighted::Weighted;
use super::engine::Layout;
use super::model::{Evidence, Model, StopRule};
use super::{Method, Settings};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// A method at iteration 0.
pub(super) struct Prepared {
    pub model: Box<dyn Model>,
    pub rule: StopRule,
    pub notes: Vec<String>,
}

/// Readies a method for answers of at least two classes.
pub(super) fn prepare(
    evidence: &Evidence,
    settings: &Settings,
    rule: StopRule,
    progress: &Progress,
) -> Result<Prepared> {
    progress.begin("arranging the answers", 0)?;
    let layout = Arc::new(Layout::new(evidence)?);
    match settings.method {
        Method::DawidSkene | Method::Auto => {
            let model = Weighted::new(layout, DawidSkene { smoothing: settings.smoothing })?;
            Ok(Prepared { model: Box::new(model), rule, notes: Vec::new() })
        }
        other => Err(Error::new(format!("the method {other} is not available"))),
    }
}
