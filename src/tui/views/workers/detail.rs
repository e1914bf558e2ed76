//! One worker's verdict and confusion matrix.

use ratatui::layout::{Margin, Rect};

use strum::VariantArray;

use super::roster::{Absence, Roster, place_in_crowd};
use crate::aggregate::decisions::{Verdict, WorkerRow};
use crate::statistics::Interval;
use crate::study::crowd::Labelling;
use crate::text::{counted, fit_id, percent};
use crate::tui::look::theme;
use crate::tui::views::odds::{self, verdict_style};
use crate::tui::widgets::{Chart, HeatMap, Pen, Series, take_top};

/// No terminal shows more classes than this.
const MOST_CLASSES: usize = 60;

pub(super) struct Detail {
    pub worker: usize,
    /// The expected count of each answer, for each label.
    confusion: Vec<Vec<f64>>,
}

impl Detail {
    pub fn of(roster: &Roster, worker: usize) -> Self {
        let answers = roster.result_for(worker).answers();
        let confusion = roster.report(worker).map(|it| it.confusion(worker, answers, MOST_CLASSES));
        Self { worker, confusion: confusion.unwrap_or_default() }
    }

    fn draw_matrix(&self, pen: &mut Pen, area: &mut Rect, labelling: &Labelling) {
        let names: Vec<_> = labelling
            .answers()
            .classes()
            .iter()
            .take(self.confusion.len())
            .map(str::to_owned)
            .collect();
        let totals: Vec<f64> = self.confusion.iter().map(|row| row.iter().sum()).collect();
        let cell = |label: usize, said: usize| {
            let count = self.confusion[label][said];
            (format!("{count:.0}"), count / totals[label].max(1.0))
        };
        HeatMap { corner: "is ↓ said →", rows: names.clone(), columns: names, cell: &cell }
            .draw(pen, area);
    }
}

pub(super) fn draw(pen: &mut Pen, area: Rect, roster: &Roster, detail: Option<&Detail>) {
    let Some((detail, row)) = detail.and_then(|detail| Some((detail, roster.row(detail.worker)?)))
    else {
        let inside = pen.panel(area, "Worker");
        return pen.notice(inside, "No worker matches the search.");
    };
    let (name, absence) = (roster.name(detail.worker), roster.absence(detail.worker));
    let name = fit_id(name, usize::from(area.width).saturating_sub(12));
    let title = format!(
        "Worker {name} · {}",
        absence
            .map_or_else(|| counted(row.answers as usize, "answer"), |why| why.name().to_owned())
    );
    let mut inside = pen.panel(area, &title).inner(Margin::new(1, 0));
    if row.answers == 0 {
        let why = match absence {
            Some(Absence::Excluded) => "Their answers are left out.",
            Some(Absence::Flagged) => {
                "The ELM flagged their behaviour, so none of their answers count. View 4 shows it."
            }
            None => {
                "None of their answers are left: they had no task, or failed the location check."
            }
        };
        return pen.notice(inside, why);
    }
    let gap = u16::from(inside.height > 14);
    odds::draw(pen, &mut inside, row.belief.odds, (row.verdict(), &roster.reason(detail.worker)));
    take_top(&mut inside, gap);
    // Half a matrix would mislead.
    if usize::from(inside.height) > detail.confusion.len().min(4) {
        detail.draw_matrix(pen, &mut inside, roster.labelling());
        take_top(&mut inside, gap);
    }
    let figures = figures(row, roster);
    pen.lines(take_top(&mut inside, figures.len() as u16 + gap), figures);
    if inside.height >= 8 {
        let clouds =
            Verdict::VARIANTS.iter().zip(&roster.clouds).rev().filter(|cloud| !cloud.1.is_empty());
        let clouds = clouds.map(|(&verdict, points)| {
            let (name, mark) = match verdict {
                Verdict::Block => ("block", '✗'),
                Verdict::Review => ("review", '▲'),
                Verdict::NotEnoughEvidence => ("unsure", '·'),
                Verdict::Keep => ("keep", '○'),
            };
            Series::line(name, points.clone(), verdict_style(verdict)).scattered().marked(mark)
        });
        let own = Series::line("this one", place_in_crowd(row), theme::ACCENT.bold())
            .scattered()
            .marked('●');
        pen.line(take_top(&mut inside, 1), "Everyone's accuracy, against their answers");
        Chart::new("answers").x_whole().y_percent().series(clouds).series([own]).draw(pen, inside);
    }
}

fn figures(row: &WorkerRow, roster: &Roster) -> Vec<String> {
    let share = |share: Interval| {
        format!("{} ({} to {})", percent(share.estimate), percent(share.low), percent(share.high))
    };
    let skill =
        |skill: Interval| format!("{:.2} ({:.2} to {:.2})", skill.estimate, skill.low, skill.high);
    let mut figures = vec![
        ("accuracy", row.accuracy.map(share)),
        ("on gold", row.gold_accuracy().map(share)),
        ("skill", row.skill.map(|exact| skill(exact.rounded(2)))),
        ("score", row.spammer_score.map(|score| format!("{score:.2} (0 ignores the task)"))),
        (
            "outvoted",
            Some(format!("on {} of {}", row.outvoted, counted(row.answers as usize, "answer"))),
        ),
        ("pace", row.seconds.map(|seconds| format!("{seconds:.1} s an answer"))),
    ];
    figures.extend(row.collusion.partners.iter().map(|partner| {
        (
            "matches",
            Some(format!(
                "{} on {} of {}",
                roster.name(partner.worker as usize),
                partner.matches,
                partner.shared
            )),
        )
    }));
    figures.into_iter().filter_map(|(name, figure)| Some(format!("{name:9}{}", figure?))).collect()
}
