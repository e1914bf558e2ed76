//! Tasks by doubt.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::is_found;
use crate::aggregate::decisions::{Doubts, votes};
use crate::records::Answer;
use crate::study::crowd::Run;
use crate::text::{counted, thousands};
use crate::tui::jobs::{Derived, Jobs};
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::views::waiting;
use crate::tui::widgets::{Column, Motion, Pen, Selection, take_bottom};

#[derive(Default)]
pub(super) struct DoubtList {
    pub search: String,
    /// The tasks that match the search, most doubtful first.
    tasks: Derived<(Run, String), (Run, Vec<u32>)>,
    pub selection: Selection,
}

impl DoubtList {
    pub fn refresh(&mut self, run: &Run, jobs: &Jobs) {
        let (run, search) = (run.clone(), self.search.trim().to_lowercase());
        self.tasks.update(jobs, (run.clone(), search.clone()), move |_| {
            let labelling = run.labelling();
            let matches = |&task: &u32| {
                is_found(
                    &search,
                    &[
                        labelling.answers().tasks().get(task as usize),
                        labelling.label(task as usize),
                    ],
                )
            };
            let tasks = labelling.doubts().ranked.iter().copied().filter(matches).collect();
            Ok((run, tasks))
        });
    }

    pub fn apply(&mut self, motion: Motion) {
        self.selection.apply(motion, self.tasks.value().map_or(0, |found| found.1.len()));
    }

    pub fn chosen(&self) -> Option<usize> {
        self.selection.among(&self.tasks.value()?.1).map(|&task| task as usize)
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect) {
        let title = match (self.search.trim(), self.tasks.value()) {
            (_, None) => "Tasks by doubt".to_owned(),
            ("", Some((_, tasks))) => format!("{} by doubt", counted(tasks.len(), "task")),
            (search, Some((_, tasks))) => {
                format!("Tasks with \"{search}\": {} · esc shows all", thousands(tasks.len()))
            }
        };
        let inside = pen.panel(area, &title).inner(Margin::new(1, 0));
        self.draw_table(pen, inside, Some(&self.selection));
        self.draw_legend(pen, area);
    }

    fn draw_table(&self, pen: &mut Pen, mut area: Rect, selection: Option<&Selection>) {
        let Some((run, tasks)) = self.tasks.value() else {
            return waiting::for_value(pen, area, &self.tasks);
        };
        let labelling = run.labelling();
        let (answers, evidence) = (labelling.screened(), labelling.labelled());
        let widest = |names: &crate::records::Names| {
            names.iter().take(100).map(|name| name.chars().count()).max().unwrap_or(0) as u16
        };
        let (name_width, label_width) = (
            widest(answers.tasks()).clamp(4, (area.width / 4).max(8)),
            (widest(answers.classes()) + 1).clamp(5, (area.width / 6).max(6)),
        );
        let spare = area.width.saturating_sub(name_width + label_width + 2);
        let mut columns = vec![Column::id("task", name_width), Column::text("label", label_width)];
        let has_reasons = spare >= 42;
        let votes_width =
            if has_reasons { (spare / 3).clamp(16, 32) } else { spare.saturating_sub(6) };
        if has_reasons {
            columns.push(Column::text("answers given", votes_width));
            columns.push(Column::text("why", (spare - votes_width - 1).min(46)).growing());
        } else if let Some(&task) = selection
            .and_then(|selection| tasks.get(selection.index).or(tasks.last()))
            .filter(|_| area.height > 5)
        {
            let (name, reason) =
                (answers.tasks().get(task as usize), Doubts::reason(&evidence, task as usize));
            pen.paragraph(
                &mut take_bottom(&mut area, 2),
                &format!("{name}: {reason}."),
                theme::PLAIN,
            );
        }
        if !has_reasons {
            columns.push(Column::text("answers", spare.min(12)).growing());
        }
        columns.push(Column::number("doubt", 5));
        pen.table(area, &columns, tasks.len(), selection, |row| {
            let task = tasks[row] as usize;
            let truth = labelling.truth().labels().and_then(|truth| truth[task]).map(usize::from);
            let label = match labelling.posteriors().label(task) {
                Some(label) if truth.is_some_and(|truth| truth != label) => {
                    Span::styled(format!("✗{}", labelling.label(task)), theme::BAD)
                }
                Some(_) => labelling.label(task).to_owned().into(),
                None => "–".into(),
            };
            let given = votes(answers, task).into_iter();
            let given: Vec<_> = given
                .map(|(class, count)| format!("{count} said {}", answers.classes().get(class)))
                .collect();
            let agrees =
                |answer: &Answer| labelling.posteriors().label(task) == Some(answer.class.into());
            let given = match given.join(", ") {
                all if all.width() <= votes_width.into() => all,
                _ => format!(
                    "{}/{} agree",
                    answers.of_task(task).filter(agrees).count(),
                    answers.range(task).len()
                ),
            };
            let mut cells = vec![answers.tasks().get(task).to_owned().into(), label, given.into()];
            cells.extend(has_reasons.then(|| Doubts::reason(&evidence, task).into()));
            cells.push(format!("{:.2}", labelling.doubts().doubt[task]).into());
            cells
        });
    }

    fn draw_legend(&self, pen: &mut Pen, area: Rect) {
        if self.tasks.value().is_some_and(|found| found.0.labelling().truth().labels().is_some()) {
            pen.footer(area, vec![Span::styled("✗", theme::BAD), " truly wrong".into()]);
        }
    }
}

/// The Overview's pane of the labels that most need another look.
#[derive(Default)]
pub(in crate::tui::views) struct DoubtsPane(DoubtList);

impl DoubtsPane {
    pub fn refresh(&mut self, session: &Session) {
        if let Some(run) = session.run() {
            self.0.refresh(run, &session.jobs);
        }
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect) {
        let inside =
            pen.panel(area, "Doubtful tasks · relabel these first").inner(Margin::new(1, 0));
        self.0.draw_table(pen, inside, pen.focused.then_some(&self.0.selection));
        self.0.draw_legend(pen, area);
    }

    pub fn selection(&self) -> &Selection {
        &self.0.selection
    }

    pub fn select(&mut self, selection: Selection) {
        self.0.selection = selection;
    }

    pub fn apply(&mut self, motion: Motion) {
        self.0.apply(motion);
    }

    pub fn chosen(&self) -> Option<usize> {
        self.0.chosen()
    }
}
