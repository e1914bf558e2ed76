//! Runs a study. Every command, sweep and export gets its results from [`run`].

pub(crate) mod campaign;
pub(crate) mod clipping;
pub(crate) mod crowd;
pub(crate) mod release;

use std::sync::Arc;

use self::clipping::{ClippingStudy, FieldStudy, Quote};
use self::crowd::{Cache, Detection, Labels, detect};
use self::release::{Positions, RealRelease};
use crate::error::{Error, Result};
use crate::files::clipping::Survey;
use crate::progress::Progress;
use crate::scenario::{Crowd, Images, Scenario, Study};

/// The slower work that a caller has a use for. None of it changes a label or a box.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wants {
    /// Every question of real answers, with detailed metrics. Otherwise it is the first alone.
    pub whole: bool,
    /// Any places in the answers' own columns, with their cloaks and attackers.
    pub places: bool,
    /// The accuracy at each iteration.
    pub trace: bool,
    /// The same study with each stage of screening in turn, or at every window.
    pub comparisons: bool,
}

impl Wants {
    pub const EVERYTHING: Self = Self { whole: true, places: true, trace: true, comparisons: true };
    /// What `--json` prints.
    pub const METRICS: Self = Self { trace: false, comparisons: false, ..Self::EVERYTHING };
    /// One row of a sweep.
    pub const TRIAL: Self = Self { whole: false, ..Self::METRICS };
}

pub(crate) struct Outcome {
    pub scenario: Scenario,
    pub wants: Wants,
    pub findings: Findings,
}

pub(crate) enum Findings {
    /// With the clipping study that a scenario may have beside its crowd.
    Labels(Box<Labels>, Option<Box<ClippingStudy>>),
    Scores(Arc<Detection>),
    Release(Box<RealRelease>),
    Clipping(Box<ClippingStudy>),
    Photos(Box<Quote>),
    Results(Box<FieldStudy>),
}

pub(crate) fn run(
    scenario: &Scenario,
    wants: Wants,
    cache: &Cache,
    progress: &Progress,
) -> Result<Outcome> {
    scenario.check_files()?;
    let simulate_clipping =
        || clipping::simulate(scenario, wants.comparisons, progress).map(Box::new);
    let findings = match scenario.study() {
        Study::Crowd(Crowd::Simulated | Crowd::Answers(_)) => Findings::Labels(
            Labels::new(scenario, wants, cache, progress)?.into(),
            scenario.simulates_clipping().then(simulate_clipping).transpose()?,
        ),
        Study::Crowd(Crowd::Activity) => Findings::Scores(
            detect(scenario, None, cache, progress)?.ok_or_else(|| Error::new("the ELM is off"))?,
        ),
        Study::Release(request) => {
            let positions = Arc::new(Positions::read(&request.source, progress)?);
            Findings::Release(positions.release(request, progress)?.into())
        }
        Study::Clipping(Images::Simulated) => Findings::Clipping(simulate_clipping()?),
        Study::Clipping(Images::Photos(paths)) => {
            let survey = Survey::of(paths, progress)?;
            Findings::Photos(
                Quote::new(survey.into(), scenario.settings().clone(), progress)?.into(),
            )
        }
        Study::Clipping(Images::Results(paths)) => {
            Findings::Results(FieldStudy::read(paths, scenario.settings(), progress)?.into())
        }
    };
    Ok(Outcome { scenario: scenario.clone(), wants, findings })
}
