//! Methods label one question of one choice at a time. Every kind of answer is cut into such parts.

use std::sync::Arc;

use crate::error::Result;
use crate::files::answers::{AnswerKind, NOTHING_TICKED, leading_number, options_ticked};
use crate::files::table::parse_number;
use crate::limits::Limit;
use crate::records::{Answer, Answers, Names};
use crate::text::fold;

const TICKS: Limit = Limit { things: "pairs of an answer and an option", most: 100_000_000 };

/// How many ranges measurements are put in, for the methods and the checks on workers.
const BANDS: usize = 5;

/// The class of an option that is ticked.
pub(crate) const YES: &str = "yes";
const NO: &str = "no";

/// Which part of the user's answers a campaign is.
#[derive(Debug, Clone, Default)]
pub(crate) struct Part {
    /// Empty unless every question was asked for.
    pub question: String,
    /// The option of a question with boxes, whose classes here are yes and no.
    pub option: Option<String>,
    /// The names of all the parts.
    pub names: Arc<Vec<String>>,
    /// Whether the workers are unknown, and only number the votes on each task.
    pub is_anonymous: bool,
    /// The workers who gave answers outside the declared classes, with how many. `None` if none are declared.
    pub invalid: Option<Vec<(String, u32)>>,
    pub scale: Option<Scale>,
}

/// Ratings or measurements.
#[derive(Debug, Clone)]
pub(crate) struct Scale {
    /// The measurements themselves, of which the campaign's classes are only ranges.
    pub measured: Option<Arc<Answers>>,
    /// By class, of the measurements if there are any, its place on the scale.
    pub values: Vec<f64>,
}

impl Part {
    pub fn name(&self) -> String {
        name_of(&self.question, self.option.as_deref())
    }

    pub fn invalid_answers(&self, worker: &str) -> Option<u32> {
        let counts = self.invalid.as_ref()?;
        Some(
            counts
                .binary_search_by(|known| known.0.as_str().cmp(worker))
                .map_or(0, |at| counts[at].1),
        )
    }
}

pub(super) fn name_of(question: &str, option: Option<&str>) -> String {
    match (question, option) {
        (question, None) => question.to_owned(),
        ("", Some(option)) => option.to_owned(),
        (question, Some(option)) => format!("{question}: {option}"),
    }
}

/// How one part's classes come from the labels that were read.
pub(super) enum Cut {
    Whole,
    Option(String),
    /// The greatest number in each band, and its name.
    Bands(Vec<(f64, String)>),
}

impl Cut {
    /// `declared` are the user's classes.
    pub fn all(answers: &Answers, kind: AnswerKind, declared: &[String]) -> Result<Vec<Self>> {
        Ok(match kind {
            AnswerKind::Class | AnswerKind::Ordered => vec![Self::Whole],
            AnswerKind::Number => vec![Self::Bands(bands(answers))],
            AnswerKind::Multi => {
                let options = match declared {
                    [] => options_ticked(answers.classes()),
                    declared => Names::collect(declared.iter().map(String::as_str)),
                };
                TICKS.check(
                    options.len().saturating_mul(answers.len()),
                    "split the tasks among several runs",
                )?;
                let cuts: Vec<_> =
                    options.iter().map(|option| Self::Option(option.to_owned())).collect();
                if cuts.is_empty() { vec![Self::Whole] } else { cuts }
            }
        })
    }

    pub fn option(&self) -> Option<&str> {
        if let Self::Option(option) = self { Some(option) } else { None }
    }

    /// The class here of a label as it was read, or as a file of truth has it.
    pub fn class_of<'a>(&'a self, label: &'a str) -> &'a str {
        match self {
            Self::Whole => label,
            Self::Option(option) => {
                let is_ticked = label.split('|').any(|tick| fold(tick.trim()) == fold(option));
                if label != NOTHING_TICKED && is_ticked { YES } else { NO }
            }
            Self::Bands(bands) => parse_number(label).map_or(label, |number| {
                &bands[bands.partition_point(|band| band.0 < number).min(bands.len() - 1)].1
            }),
        }
    }

    pub fn apply(&self, answers: &Arc<Answers>) -> Arc<Answers> {
        let classes = match self {
            Self::Whole => return answers.clone(),
            Self::Option(_) => Names::collect([NO, YES]),
            Self::Bands(bands) => Names::collect(bands.iter().map(|band| band.1.as_str())),
        };
        let moved = answers
            .classes()
            .iter()
            .map(|label| classes.find(self.class_of(label)).unwrap_or(0) as u16);
        let moved: Vec<_> = moved.collect();
        let rows = answers
            .iter()
            .map(|answer| Answer { class: moved[usize::from(answer.class)], ..answer });
        Answers::new(answers.tasks().clone(), answers.workers().clone(), classes, rows.collect())
            .into()
    }
}

/// Ranges that each hold about as many answers, named so that they sort in their order.
fn bands(answers: &Answers) -> Vec<(f64, String)> {
    let mut counts: Vec<_> =
        answers.classes().iter().map(|name| (parse_number(name).unwrap_or(0.0), name, 0)).collect();
    answers.class_column().iter().for_each(|&class| counts[usize::from(class)].2 += 1);
    counts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut below = 0;
    let band_of = |&(value, name, count): &(f64, _, usize)| {
        below += count;
        (((below - count / 2) * BANDS / answers.len().max(1)).min(BANDS - 1), value, name)
    };
    let banded: Vec<_> = counts.iter().map(band_of).collect();
    let band = |(members, number): (&[(usize, f64, &str)], usize)| {
        let (least, most) = (members[0], members[members.len() - 1]);
        let range = if members.len() == 1 {
            least.2.to_owned()
        } else {
            format!("{} to {}", least.2, most.2)
        };
        (most.1, format!("band {number} ({range})"))
    };
    banded.chunk_by(|a, b| a.0 == b.0).zip(1..).map(band).collect()
}

impl Scale {
    /// `read` are the answers as they were read, and `classes` those of the campaign.
    pub(super) fn of(
        kind: AnswerKind,
        read: &Arc<Answers>,
        classes: &Names,
        declared: &[String],
    ) -> Option<Self> {
        let measured = (kind == AnswerKind::Number).then(|| read.clone());
        let classes = measured.as_ref().map_or(classes, |answers| answers.classes());
        // Words are spaced evenly, and so are numbers that are declared out of their order.
        let numbers: Option<Vec<_>> = declared.iter().map(|class| leading_number(class)).collect();
        let is_by_number = numbers.is_some_and(|numbers| numbers.is_sorted()) || measured.is_some();
        let value = |class: &str| match is_by_number {
            true => leading_number(class),
            false => {
                declared.iter().position(|own| fold(own) == fold(class)).map(|at| at as f64 + 1.0)
            }
        };
        // Only gold can add a class that is off the scale, and no answer has it.
        let values = classes.iter().map(|class| value(class).unwrap_or(f64::INFINITY)).collect();
        matches!(kind, AnswerKind::Ordered | AnswerKind::Number)
            .then_some(Self { measured, values })
    }
}
