//! The things that can be typed in the view, as text and back.

use std::path::PathBuf;

use super::advising::Advice;
use super::sweeping::Sweep;
use crate::error::{Error, Result};
use crate::scenario::experiments::{Axis, Change};
use crate::sweep::Drawing;
use crate::sweep::recommend::Goal;
use crate::text::closest;
use crate::tui::widgets::Completion;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// The varied key at this place. The place after the last adds one.
    Vary(usize),
    /// Likewise for the keys that are held.
    Set(usize),
    Repeats,
    Metric,
    Against,
    Baseline,
    Name,
    MaxLoss,
    Theta,
    Accuracy,
    NewExperiment,
    Folder,
}

impl Setting {
    pub fn label(self) -> &'static str {
        self.words().0
    }

    pub fn help(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Vary(_) => {
                ("vary", "KEY=A,B,C or KEY=FIRST:LAST:STEP. Empty text removes the key.")
            }
            Self::Set(_) => {
                ("set", "KEY=VALUE, for this experiment only. Empty text removes the key.")
            }
            Self::Repeats => {
                ("repeats", "Seeds for each point. Four times as many halve an interval.")
            }
            Self::Metric => ("metric", "The metric to draw, such as accuracy or entropy_bits."),
            Self::Against => ("against", "The varied key or the metric along the horizontal axis."),
            Self::Baseline => {
                ("baseline", "KEY=VALUE: the value that paired differences are taken from.")
            }
            Self::Name => ("name", "What the scenario and `sweep --experiment` call it."),
            Self::MaxLoss => {
                ("max loss", "The accuracy that privacy may cost: 0.02 is two points.")
            }
            Self::Theta => ("θ", "The mean gain that an attacker is allowed, from 0 to 1."),
            Self::Accuracy => ("accuracy", "The accuracy to reach, from 0 to 1."),
            Self::NewExperiment => (
                "new experiment",
                "The key to vary, as privacy.k=1,6,all or spammers.ratio=0:0.6:0.1.",
            ),
            Self::Folder => ("write to", "A folder for the tables and figures."),
        }
    }

    pub fn completion(self, sweep: Option<&Sweep>, folder: PathBuf) -> Completion {
        let metrics = sweep.map(Sweep::metrics).unwrap_or_default();
        let keys =
            sweep.into_iter().flat_map(|sweep| &sweep.experiment.vary).map(|axis| axis.key.clone());
        match self {
            Self::Vary(_) | Self::Set(_) | Self::Baseline | Self::NewExperiment => {
                Completion::Setting(folder)
            }
            Self::Metric => Completion::Word(metrics),
            Self::Against => Completion::Word(keys.chain(metrics).collect()),
            Self::Folder => Completion::Path,
            _ => Completion::Nothing,
        }
    }

    pub fn sweep_text(self, sweep: &Sweep) -> Option<String> {
        let experiment = &sweep.experiment;
        Some(match self {
            Self::Vary(place) => {
                let axis = experiment.vary.get(place)?;
                format!("{}={}", axis.key, axis.typed_values())
            }
            Self::Set(place) => {
                experiment.set.get(place).map(|it| format!("{}={}", it.key, it.value))?
            }
            Self::Repeats => experiment.repeats.to_string(),
            Self::Metric => match sweep.results().zip(sweep.column()) {
                Some((results, column)) => results.metric_name(column).to_owned(),
                None => sweep.metric.as_ref().or(experiment.plot.first())?.clone(),
            },
            Self::Against => match &experiment.against {
                Some(name) => name.clone(),
                None => experiment.vary.get(Drawing::of(experiment).along)?.key.clone(),
            },
            Self::Baseline => {
                let (axis, level) = experiment.baseline_level()?;
                format!("{}={}", experiment.vary[axis].key, experiment.vary[axis].values[level])
            }
            _ => experiment.name.clone(),
        })
    }

    pub fn change_sweep(self, sweep: &mut Sweep, text: &str) -> Result<()> {
        let mut new = sweep.experiment.clone();
        let text = text.trim();
        let given = Some(text).filter(|text| !text.is_empty());
        match self {
            Self::Vary(place) => {
                let axis = given.map(typed_axis).transpose()?;
                let old = new.vary.get(place).map(|old| old.key.clone());
                if let Some(old) = old.filter(|old| axis.as_ref().is_none_or(|it| it.key != *old)) {
                    new.release(&old);
                }
                axis.into_iter().for_each(|axis| new.add_axis(axis));
            }
            Self::Set(place) => {
                let change = given.map(typed_change).transpose()?;
                if let Some(old) = new.set.get(place).map(|old| old.key.clone()) {
                    new.release(&old);
                }
                change.into_iter().for_each(|change| new.hold(change));
            }
            Self::Repeats => new.repeats = typed_repeats(text, 1)?,
            Self::Metric => sweep.metric = given.map(|name| measured(sweep, name)).transpose()?,
            Self::Against if new.axis_of(text).is_some() => new.against = Some(text.to_owned()),
            Self::Against => new.against = given.map(|name| measured(sweep, name)).transpose()?,
            Self::Baseline => new.baseline = given.map(typed_change).transpose()?,
            _ => new.name = text.to_owned(),
        }
        new.check()?;
        sweep.redefine(new);
        sweep.is_own = true;
        Ok(())
    }

    pub fn change_advice(self, advice: &mut Advice, text: &str) -> Result<()> {
        let (mut question, mut repeats) = (advice.question, advice.repeats);
        let share = || {
            text.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| {
                Error::new(format!("`{text}` is not a fraction from 0 to 1"))
                    .with_remedy("write 2% as 0.02")
            })
        };
        match (self, &mut question) {
            (Self::MaxLoss, Goal::LargestK { max_loss: target, .. })
            | (Self::Theta, Goal::LargestK { theta: target, .. })
            | (Self::Accuracy, Goal::FewestAnswers { accuracy: target }) => *target = share()?,
            _ => repeats = typed_repeats(text, 2)?,
        }
        if (question, repeats) != (advice.question, advice.repeats) {
            advice.ask(question, repeats);
        }
        Ok(())
    }
}

/// Checks the name of a metric, if there are runs to check it against.
fn measured(sweep: &Sweep, name: &str) -> Result<String> {
    let known = sweep.metrics();
    if known.is_empty() || known.iter().any(|metric| metric == name) {
        return Ok(name.to_owned());
    }
    let near = closest(name, known.iter().map(String::as_str));
    let remedy =
        near.map_or("v steps through them".into(), |near| format!("did you mean `{near}`?"));
    Err(Error::new(format!("these runs have no metric `{name}`")).with_remedy(remedy))
}

fn split(text: &str) -> Result<(&str, &str)> {
    text.split_once('=').ok_or_else(|| {
        Error::new("there is no = after the key").with_remedy("write as in privacy.k=6")
    })
}

pub(super) fn typed_axis(text: &str) -> Result<Axis> {
    split(text).and_then(|(key, values)| Axis::typed(key, values))
}

fn typed_change(text: &str) -> Result<Change> {
    split(text).and_then(|(key, value)| Change::typed(key, value))
}

fn typed_repeats(text: &str, least: usize) -> Result<usize> {
    text.trim().parse().ok().filter(|&repeats| repeats >= least).ok_or_else(|| {
        Error::new(format!("repeats must be a whole number from {least}")).with_remedy("try 20")
    })
}
