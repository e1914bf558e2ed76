//! Draws the roster as a table.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use strum::VariantArray;

use super::roster::{Roster, Sort};
use crate::aggregate::decisions::Verdict;
use crate::statistics::Interval;
use crate::text::{counted, fixed, thousands};
use crate::tui::look::theme;
use crate::tui::views::odds::verdict_style;
use crate::tui::widgets::{Column, Pen, Selection};

/// The truth stands beside the chance of being a spammer.
const TRULY: usize = 3;

impl Sort {
    fn title(self) -> &'static str {
        match self {
            Self::Name => "worker",
            Self::Verdict => "verdict",
            Self::Spammer => "spam",
            Self::Answers => "answers",
            Self::Accuracy => "accuracy",
            Self::Skill => "skill",
            Self::Gold => "gold",
            Self::Seconds => "secs",
            Self::Distance => "km off",
            Self::Collusion => "collusion",
        }
    }

    /// What the figures mean, for the column that is sorted by or else for the least obvious.
    fn legend(self) -> &'static str {
        match self {
            Self::Verdict | Self::Spammer => "spam: the chance of being a spammer",
            Self::Accuracy => "accuracy: estimated, with its interval",
            Self::Gold => "gold: right on the known tasks",
            Self::Seconds => "secs: the usual time for an answer",
            Self::Distance => "km off: the usual distance from the task",
            Self::Collusion => "collusion: bits of evidence for it",
            _ => "skill: 0 guesses, 1 is always right",
        }
    }
}

impl Roster {
    pub fn cell(&self, worker: usize, column: Sort) -> Span<'static> {
        let Some(row) = self.row(worker) else { return Span::default() };
        let absence = self.absence(worker);
        let text = match column {
            Sort::Name => Some(self.name(worker).to_owned()),
            Sort::Verdict => {
                return match (absence, row.kind()) {
                    (Some(absence), _) => {
                        Span::styled(format!("✗ {}", absence.name()), theme::PINNED)
                    }
                    (None, _) if row.answers == 0 => Span::styled("no answers", theme::MUTED),
                    (None, "") => Span::styled(row.verdict().name(), verdict_style(row.verdict())),
                    (None, kind) => Span::styled(
                        format!("{}: {kind}", row.verdict().name()),
                        verdict_style(row.verdict()),
                    ),
                };
            }
            Sort::Spammer => {
                (row.answers > 0).then(|| format!("{:.0}%", 100.0 * row.belief.odds.p_spammer()))
            }
            Sort::Answers => Some(thousands(row.answers as usize)),
            Sort::Accuracy => row.accuracy.map(in_percent),
            Sort::Skill => row.skill.map(|skill| fixed(skill.estimate, 2)),
            Sort::Gold => row.gold_accuracy().map(|gold| format!("{:.0}%", 100.0 * gold.estimate)),
            Sort::Seconds => row.seconds.map(|seconds| format!("{seconds:.0}")),
            Sort::Distance => self.distance_km(worker).map(|km| fixed(km, 2)),
            Sort::Collusion => row.collusion.bits.map(|bits| fixed(bits, 0)),
        };
        Span::styled(
            text.unwrap_or("–".to_owned()),
            if absence.is_some() { theme::MUTED } else { theme::PLAIN },
        )
    }

    fn heading(&self, column: Sort, is_marked: bool) -> Column {
        let falls =
            matches!(column, Sort::Spammer | Sort::Answers | Sort::Distance | Sort::Collusion)
                != self.order.is_reversed;
        let mark = if !is_marked {
            ""
        } else if falls {
            "▾"
        } else {
            "▴"
        };
        let title = format!("{}{mark}", column.title());
        match column {
            Sort::Name => Column::id(title, self.name_width()),
            Sort::Verdict => Column::text(title, 19).growing(),
            Sort::Accuracy => Column::number(title, 13),
            _ => Column::number(title, column.title().len() as u16 + 1),
        }
    }

    /// Ids in one file are mostly alike, so a few stand for all.
    fn name_width(&self) -> u16 {
        let names = self.labelling().answers().workers().iter();
        names.take(100).map(|name| name.chars().count()).max().unwrap_or(0).clamp(7, 16) as u16
    }

    fn tally(&self) -> String {
        let judged: usize = self.counts.iter().sum();
        let left_out = ("left out", self.labelling().answers().workers().len() - judged);
        let counts = Verdict::VARIANTS
            .iter()
            .map(|verdict| verdict.name())
            .zip(self.counts)
            .chain([left_out]);
        let counts = counts.filter(|&(_, count)| count > 0);
        counts
            .map(|(name, count)| format!("{} {name}", thousands(count)))
            .collect::<Vec<_>>()
            .join(" · ")
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect, selection: &Selection) {
        let all = counted(self.labelling().answers().workers().len(), "worker");
        let title = match self.order.search.trim() {
            "" => format!("{all} · {}", self.tally()),
            search => format!(
                "{} of {all} match \"{search}\" · esc shows all",
                thousands(self.rows.len())
            ),
        };
        let inside = pen.panel(area, &title);
        let inside = inside.inner(Margin::new(u16::from(inside.width > 78), 0));
        let columns = self.columns();
        let mut headings: Vec<_> =
            columns.iter().map(|&column| self.heading(column, column == self.order.sort)).collect();
        let spammers = self.run.truth().spammers.as_ref();
        headings.splice(TRULY..TRULY, spammers.map(|_| Column::text(" truly", 8)));
        pen.table(inside, &headings, self.rows.len(), Some(selection), |row| {
            let worker = self.rows[row] as usize;
            let truth = spammers.map(|_| {
                self.run
                    .truth()
                    .is_spammer(worker)
                    .map_or("", |is| if is { " spammer" } else { " honest" })
                    .into()
            });
            let mut cells: Vec<_> =
                columns.iter().map(|&column| self.cell(worker, column)).collect();
            cells.splice(TRULY..TRULY, truth);
            cells
        });
        let place = format!(
            "{}/{}",
            thousands((selection.index + 1).min(self.rows.len())),
            thousands(self.rows.len())
        );
        let alpha = self
            .alpha
            .map_or(String::new(), |alpha| format!(" · Krippendorff's alpha {}", fixed(alpha, 2)));
        pen.footer(area, format!("{place} · {}{alpha}", self.order.sort.legend()));
    }
}

/// Such as `81% (70–89)`.
fn in_percent(share: Interval) -> String {
    format!(
        "{:.0}% {:>8}",
        100.0 * share.estimate,
        format!("({:.0}–{:.0})", 100.0 * share.low, 100.0 * share.high)
    )
}
