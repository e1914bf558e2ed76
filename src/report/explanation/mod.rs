//! Why a stepped run believes what it does: of one step, one task and one worker.
mod course;
mod equation;
mod errors;
mod step;
mod task;
mod worker;

pub(crate) use course::Course;
pub(crate) use equation::Equation;
pub(crate) use errors::WorkerErrors;
pub(crate) use step::{RateMove, StepAccount};
pub(crate) use task::{Fate, TaskAccount};
pub(crate) use worker::WorkerAccount;

use crate::aggregate::Rate;
use crate::records::Answers;
use crate::text::fit;

/// What an equation or a curve is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Task(usize),
    Worker(usize),
}

/// A class's name, short enough for a sentence.
pub(crate) fn class_name(answers: &Answers, class: usize) -> String {
    fit(answers.classes().get(class), 16)
}

/// Such as "says no when yes".
pub(crate) fn rate_name(answers: &Answers, rate: Rate) -> String {
    match rate {
        Rate::Says { truth, said } => {
            format!("says {} when {}", class_name(answers, said), class_name(answers, truth))
        }
        Rate::Precision(class) => format!("precision on {}", class_name(answers, class)),
        Rate::Ability => "ability".to_owned(),
    }
}

/// Such as "P(no|yes)".
fn rate_symbol(answers: &Answers, rate: Rate) -> String {
    match rate {
        Rate::Says { truth, said } => {
            format!("P({}|{})", class_name(answers, said), class_name(answers, truth))
        }
        Rate::Precision(class) => format!("on {}", class_name(answers, class)),
        Rate::Ability => rate_name(answers, rate),
    }
}

/// The chances of right answers are what the error rates leave over, so lists leave them out.
fn is_telling(rate: Rate) -> bool {
    !matches!(rate, Rate::Says { truth, said } if truth == said)
}
