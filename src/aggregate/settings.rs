//! Which method runs, and how.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::text::closest;

pub(crate) const MOST_ITERATIONS: usize = 100_000;
const ITERATIONS: Limit = Limit { things: "iterations", most: MOST_ITERATIONS };
pub(crate) const MOST_SMOOTHING: f64 = 1e6;

/// A way to turn answers into labels.
///
/// ```
/// use crowdveil::Method;
///
/// assert_eq!("dawid-skene".parse(), Ok(Method::DawidSkene));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Method {
    /// The most common answer.
    Vote,
    /// The positive class if any answer has it.
    Or,
    /// EM with a confusion matrix for each worker (Dawid and Skene 1979).
    #[default]
    DawidSkene,
    /// EM with one accuracy for each worker.
    OneCoin,
    /// Variational Bayesian Dawid-Skene (Kim and Ghahramani 2012).
    Ibcc,
    /// A Bayesian weighted average (Li, Rubinstein and Cohn 2019).
    Bwa,
    /// IBCC with hidden subtypes of each class (Li, Rubinstein and Cohn 2019).
    Ebcc,
    /// Workers either know the answer or spam (Hovy and others 2013).
    Mace,
    /// Workers have an ability and tasks a difficulty (Whitehill and others 2009).
    Glad,
    /// Lets the answers decide.
    Auto,
}

impl Method {
    /// Every method, from the simplest.
    pub const ALL: &[Self] = &[
        Self::Vote,
        Self::Or,
        Self::DawidSkene,
        Self::OneCoin,
        Self::Ibcc,
        Self::Bwa,
        Self::Ebcc,
        Self::Mace,
        Self::Glad,
        Self::Auto,
    ];

    /// The name used by `--method` and in scenarios.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vote => "vote",
            Self::Or => "or",
            Self::DawidSkene => "dawid-skene",
            Self::OneCoin => "one-coin",
            Self::Ibcc => "ibcc",
            Self::Bwa => "bwa",
            Self::Ebcc => "ebcc",
            Self::Mace => "mace",
            Self::Glad => "glad",
            Self::Auto => "auto",
        }
    }

    /// What the method believes about a crowd, in one line.
    pub(crate) const fn summary(self) -> &'static str {
        match self {
            Self::Vote => "the most common answer wins",
            Self::Or => "one positive answer makes a task positive",
            Self::DawidSkene => "each worker confuses the classes in their own way",
            Self::OneCoin => "each worker has one accuracy",
            Self::Ibcc => "Dawid-Skene that allows for how little it knows of a worker",
            Self::Bwa => "a vote weighted by each worker's precision",
            Self::Ebcc => "classes have easy and hard kinds, so workers err together",
            Self::Mace => "a worker either knows the answer or spams",
            Self::Glad => "workers have an ability and tasks a difficulty",
            Self::Auto => "learns from the answers which model suits this crowd",
        }
    }

    /// What the method's `objective` is, if it has one.
    pub(crate) const fn objective_name(self) -> Option<&'static str> {
        match self {
            Self::Vote | Self::Or => None,
            Self::DawidSkene | Self::OneCoin | Self::Glad => Some("penalised log-likelihood"),
            Self::Bwa => Some("log posterior"),
            Self::Ibcc | Self::Ebcc | Self::Mace | Self::Auto => Some("evidence lower bound"),
        }
    }

    /// The tolerance and the cap on iterations that apply when none is given.
    pub(crate) const fn default_stop(self) -> (f64, usize) {
        match self {
            Self::Vote | Self::Or => (0.0, 0),
            Self::DawidSkene | Self::OneCoin => (1e-6, 200),
            Self::Ibcc | Self::Bwa | Self::Ebcc | Self::Auto => (1e-3, 500),
            Self::Mace => (1e-3, 50),
            Self::Glad => (1e-3, 100),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = || Self::ALL.iter().map(|method| method.name());
        Self::ALL.iter().copied().find(|method| method.name() == name).ok_or_else(|| {
            let remedy = match closest(name, names()) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("choose one of {}", names().collect::<Vec<_>>().join(", ")),
            };
            Error::new(format!("there is no method called {name:?}")).with_remedy(remedy)
        })
    }
}

/// How to aggregate. The default is Dawid-Skene with smoothing 1.
///
/// ```
/// let mut settings = crowdveil::Settings::default();
/// settings.method = crowdveil::Method::Auto;
/// settings.max_iterations = Some(50);
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// Imaginary answers that Dawid-Skene and one-coin add to each worker: four times this many
    /// right ones, and this many of each mistake. 0 is plain maximum likelihood.
    pub smoothing: f64,
    /// How small a change ends the run. 0 runs to the cap, and `None` is the method's default.
    pub tolerance: Option<f64>,
    /// The cap on iterations. `None` is the method's default.
    pub max_iterations: Option<usize>,
    /// Seeds the methods that start at random.
    pub seed: u64,
    /// The number of the class that [`Method::Or`] looks for. `None` is the last in sorted order,
    /// as `1`, `true` and `yes` are.
    pub positive: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            smoothing: 1.0,
            tolerance: None,
            max_iterations: None,
            seed: 0,
            positive: None,
        }
    }
}

impl Settings {
    /// The defaults of `method`.
    pub fn of(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<()> {
        if !(0.0..=MOST_SMOOTHING).contains(&self.smoothing) {
            return Err(Error::new(format!("the smoothing cannot be {}", self.smoothing))
                .with_remedy("give a number from 0 to 1,000,000; the default is 1"));
        }
        if let Some(tolerance) = self.tolerance.filter(|&t| !t.is_finite() || t < 0.0) {
            return Err(Error::new(format!("the tolerance cannot be {tolerance}"))
                .with_remedy("give a small number such as 1e-6, or 0 to run to the cap"));
        }
        ITERATIONS.check(self.max_iterations.unwrap_or(0), "lower the cap on iterations")
    }
}
