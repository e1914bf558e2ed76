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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, strum::VariantArray)]
pub enum Method {
    /// The most common answer.
    Vote,
    /// The positive class if any answer has it.
    Or,
    /// EM with a confusion matrix for each worker (Dawid and Skene 1979).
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
    #[default]
    Auto,
}

/// All that the rest of the program needs to know of a method.
pub(crate) struct Facts {
    name: &'static str,
    /// What it believes about a crowd, in one line.
    pub summary: &'static str,
    /// What it climbs.
    pub objective: Option<&'static str>,
    /// The tolerance and the cap on iterations that apply when none is given.
    pub stop: (f64, usize),
    pub takes_smoothing: bool,
    /// Whether it can learn that a worker favours one class.
    pub learns_bias: bool,
    /// Whether it takes a worker's repeated answers to a task as independent.
    pub counts_repeats: bool,
}

const COUNTING: Facts = Facts {
    name: "",
    summary: "",
    objective: None,
    stop: (0.0, 0),
    takes_smoothing: false,
    learns_bias: false,
    counts_repeats: false,
};
const EM: Facts = Facts {
    objective: Some("penalised log-likelihood"),
    stop: (1e-6, 200),
    counts_repeats: true,
    ..COUNTING
};
const VARIATIONAL: Facts =
    Facts { objective: Some("evidence lower bound"), stop: (1e-3, 500), ..EM };

impl Method {
    /// Every method, from the simplest.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name used by `--method` and in scenarios.
    pub const fn name(self) -> &'static str {
        self.facts().name
    }

    pub(crate) const fn facts(self) -> Facts {
        match self {
            Self::Vote => {
                Facts { name: "vote", summary: "the most common answer wins", ..COUNTING }
            }
            Self::Or => Facts {
                name: "or",
                summary: "one positive answer makes a task positive",
                ..COUNTING
            },
            Self::DawidSkene => Facts {
                name: "dawid-skene",
                summary: "each worker confuses the classes in their own way",
                learns_bias: true,
                takes_smoothing: true,
                ..EM
            },
            Self::OneCoin => Facts {
                name: "one-coin",
                summary: "each worker has one accuracy",
                takes_smoothing: true,
                ..EM
            },
            Self::Ibcc => Facts {
                name: "ibcc",
                summary: "Dawid-Skene that allows for how little it knows of a worker",
                learns_bias: true,
                ..VARIATIONAL
            },
            Self::Bwa => Facts {
                name: "bwa",
                summary: "a vote weighted by each worker's precision",
                objective: Some("log posterior"),
                ..VARIATIONAL
            },
            Self::Ebcc => Facts {
                name: "ebcc",
                summary: "classes have easy and hard kinds, so workers err together",
                ..VARIATIONAL
            },
            Self::Mace => Facts {
                name: "mace",
                summary: "a worker either knows the answer or spams",
                stop: (1e-3, 50),
                learns_bias: true,
                ..VARIATIONAL
            },
            Self::Glad => Facts {
                name: "glad",
                summary: "workers have an ability and tasks a difficulty",
                stop: (1e-3, 100),
                ..EM
            },
            Self::Auto => Facts {
                name: "auto",
                summary: "learns from the answers which model suits this crowd",
                counts_repeats: false,
                ..VARIATIONAL
            },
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

/// How to aggregate. The defaults are those of the commands.
///
/// ```
/// let mut settings = crowdveil::Settings::default();
/// settings.method = crowdveil::Method::DawidSkene;
/// settings.max_iterations = Some(50);
/// ```
#[derive(Debug, Clone, PartialEq)]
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
            seed: crate::random::DEFAULT_SEED,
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
