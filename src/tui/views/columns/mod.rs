//! The Columns view: say how an answers file is laid out, while looking at its first rows.

mod choices;

use choices::{Choice, ROLES, choices, column_title};
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::{View, waiting};
use crate::error::Result;
use crate::files::answers::Preview;
use crate::scenario::AnswerSource;
use crate::study::campaign::Campaign;
use crate::text::fit;
use crate::tui::jobs::Derived;
use crate::tui::keys::{Binding, Key, bind};
use crate::tui::look::theme;
use crate::tui::session::{Session, ViewId};
use crate::tui::widgets::{Column, Motion, Pen, Selection, row_keys, take_bottom, take_top};

#[derive(Default)]
pub(super) struct ColumnsView {
    /// Of the first answers file, as of the latest reload.
    preview: Derived<(AnswerSource, usize), Preview>,
    choices: Vec<Choice>,
    selection: Selection,
    /// Whether the cursor has been put on the first open choice.
    is_placed: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Move(Motion),
    Change { forward: bool },
    Done,
}

#[rustfmt::skip]
const KEYS: &[Binding<Action>] = &[
    bind(&[Key::Left, Key::Char('h')], Action::Change { forward: false }, "change", "Previous option"),
    bind(&[Key::Right, Key::Char('l')], Action::Change { forward: true }, "change", "Next option"),
    bind(&[Key::Enter], Action::Done, "done", "Go to the Overview"),
];

impl View for ColumnsView {
    type Pane = ();
    type Action = Action;

    const NAME: &'static str = "Columns";
    const STEPS: bool = false;

    fn keys() -> Vec<Binding<Action>> {
        [&row_keys(Action::Move, "move"), KEYS].concat()
    }

    fn layout(&self, area: Rect, _: &Session) -> Vec<((), Rect)> {
        vec![((), area)]
    }

    fn refresh(&mut self, session: &mut Session) {
        let Some(source) = session.scenario().study().answers().cloned() else {
            return self.choices.clear();
        };
        let (files, options) = (source.files.clone(), source.options.clone());
        self.preview.update(&session.jobs, (source.clone(), session.reloads), move |progress| {
            Preview::of(&files, &options, progress)
        });
        if self.preview.status().is_some() {
            return;
        }
        self.choices =
            self.preview.value().map_or(Vec::new(), |preview| choices(preview, &source.options));
        if !std::mem::replace(&mut self.is_placed, true) {
            self.selection.index =
                self.choices.iter().position(|choice| choice.shown.is_none()).unwrap_or(0);
        }
    }

    fn remember(&self) -> Value {
        json!({ "row": self.is_placed.then_some(&self.selection) })
    }

    fn recall(&mut self, memory: &Value, _: &mut Session) {
        (self.selection, self.is_placed) =
            (Selection::recalled(&memory["row"]), memory["row"].is_u64());
    }

    fn act(&mut self, action: Action, (): (), session: &mut Session) {
        match action {
            Action::Move(motion) => self.selection.apply(motion, self.choices.len()),
            Action::Change { forward } => {
                if let Err(error) = self.change(forward, session) {
                    session.complain(error);
                }
            }
            Action::Done => session.view = ViewId::Overview,
        }
    }

    fn draw(&self, (): (), pen: &mut Pen, mut area: Rect, session: &Session) {
        if session.scenario().settings().answers.file.is_empty() {
            let inside = pen.panel(area, Self::NAME);
            return pen.notice(
                inside,
                "This scenario simulates its answers. Press o to open a file of real ones.",
            );
        }
        let Some(preview) = self.preview.value() else {
            return waiting::framed(pen, area, Self::NAME, &self.preview);
        };
        let outcome_rows = if area.height < 30 { 3 } else { 6 };
        let height = (self.choices.len() as u16 + outcome_rows + 3).min(area.height * 2 / 3);
        let form = take_top(&mut area, height);
        let mut inside = pen.panel(form, "How to read the file").inner(Margin::new(1, 0));
        draw_outcome(pen, take_bottom(&mut inside, outcome_rows), session);
        take_bottom(&mut inside, 1);
        let shown = self.selection.visible(self.choices.len(), inside.height);
        if shown.end < self.choices.len() {
            let more = format!("↓ {} more", self.choices.len() - shown.end);
            pen.footer(form, Span::styled(more, theme::MUTED));
        }
        self.draw_choices(pen, inside);
        pen.focused = false;
        draw_rows(pen, area, preview, self.chosen().and_then(|choice| choice.column));
    }
}

impl ColumnsView {
    fn chosen(&self) -> Option<&Choice> {
        self.choices.get(self.selection.index).or(self.choices.last())
    }

    fn change(&self, forward: bool, session: &mut Session) -> Result<()> {
        let Some(choice) = self.chosen() else { return Ok(()) };
        choice.step(session.scenario(), forward).map(|scenario| session.apply(scenario))
    }

    fn draw_choices(&self, pen: &mut Pen, area: Rect) {
        let rows = self.selection.visible(self.choices.len(), area.height);
        for (row, choice) in area.rows().zip(&self.choices[rows]) {
            let is_chosen = self.chosen().is_some_and(|chosen| std::ptr::eq(chosen, choice));
            let (value, style) = match &choice.shown {
                Some(value) => (fit(value, 20), theme::STRONG),
                None => ("choose".to_owned(), theme::WARNING),
            };
            let value = if is_chosen { format!("‹ {value} ›") } else { format!("  {value}") };
            let at = |x, width| Rect { x: row.x + x, width, ..row }.intersection(row);
            pen.line(at(0, 12), choice.name.as_str());
            pen.line(at(13, 24), Span::styled(value, style));
            pen.line(at(38, row.width), Span::styled(&choice.help, theme::MUTED));
            if is_chosen {
                pen.highlight(at(0, 37));
            }
        }
    }
}

/// What the choices so far make of the file.
fn draw_outcome(pen: &mut Pen, mut area: Rect, session: &Session) {
    if let Some(error) = session.failure() {
        pen.paragraph(&mut area, &format!("✗ Not readable yet: {}", error.cause()), theme::WARNING);
    } else if let Some(run) = session.run().filter(|_| !session.is_catching_up()) {
        let campaign = run.labelling().campaign();
        let size = campaign.size();
        let headline = format!("✓ {size}. Enter goes on, and s saves the choices as a scenario.");
        pen.paragraph(&mut area, &headline, theme::GOOD);
        draw_answers(pen, take_top(&mut area, 1), campaign);
        for remark in campaign.remarks.warnings.iter().chain(&campaign.remarks.notes) {
            pen.line(take_top(&mut area, 1), Span::styled(remark, theme::MUTED));
        }
    } else {
        pen.line(area, Span::styled("reading…", theme::MUTED));
    }
}

/// A few answers as they were read, by which a wrong reading shows at a glance.
fn draw_answers(pen: &mut Pen, area: Rect, campaign: &Campaign) {
    let answers = &campaign.answers;
    let some = answers.iter().step_by(answers.len() / 4 + 1).map(|answer| {
        let names = [
            answers.workers().get(answer.worker as usize),
            answers.classes().get(answer.class.into()),
            answers.tasks().get(answer.task as usize),
        ];
        let [worker, class, task] = names.map(|name| fit(name, 20));
        format!("{worker} says {class} on {task}")
    });
    pen.line(area, some.collect::<Vec<_>>().join(" · ").as_str());
}

/// The first rows under each column's role, scrolled sideways to keep `chosen` in view.
fn draw_rows(pen: &mut Pen, area: Rect, preview: &Preview, chosen: Option<usize>) {
    let width_of = |at: usize| {
        let cells = preview.rows.iter().map(|row| row[at].width());
        cells.chain([column_title(preview, at).width()]).max().unwrap_or(0).clamp(8, 24) as u16 + 1
    };
    let fitting = |columns: &mut dyn Iterator<Item = usize>| {
        let mut room = Some(area.width.saturating_sub(3));
        let fits = |at: &usize| {
            room = room.and_then(|room| room.checked_sub(width_of(*at) + 1));
            room.is_some()
        };
        columns.take_while(fits).count().max(1)
    };
    let count = preview.headers.len();
    let last = chosen.or(preview.roles[2]).unwrap_or(0);
    let first = last + 1 - fitting(&mut (0..=last).rev());
    let shown = first..count.min(first + fitting(&mut (first..count)));
    let title = match shown.len() < count {
        true => format!("First rows · columns {} to {} of {count}", first + 1, shown.end),
        false => "First rows".to_owned(),
    };
    let inside = pen.panel(area, &title).inner(Margin::new(1, 0));
    let role = |at: usize| {
        let role =
            preview.roles.iter().rposition(|role| *role == Some(at)).map(|index| ROLES[index]);
        role.or(preview.raters.contains(&at).then_some(preview.answer_columns_are))
    };
    let heading =
        |at| Column::text(role(at).map_or(String::new(), |role| format!("▾ {role}")), width_of(at));
    let columns: Vec<_> = shown.clone().map(heading).collect();
    pen.table(inside, &columns, preview.rows.len() + 1, None, |row| {
        let cell = |at: usize| {
            let style = match role(at) {
                _ if chosen == Some(at) => theme::ACCENT,
                None if row > 0 => theme::MUTED,
                _ => theme::PLAIN,
            };
            match row.checked_sub(1) {
                Some(row) => Span::styled(preview.rows[row][at].clone(), style),
                None => Span::styled(column_title(preview, at), style.bold().underlined()),
            }
        };
        shown.clone().map(cell).collect()
    });
}

#[cfg(test)]
mod tests {
    use crate::tui::tests::Bench;

    #[test]
    fn a_reading_that_was_tried_is_one_key_away_and_q_moves_between_its_questions() {
        let rows = "item,rater,tone,theme\n1,a,dry,art\n1,b,dry,law\n2,a,wry,law\n2,b,wry,law\n3,a,dry,art\n3,b,wry,art\n";
        let mut bench = Bench::with_files(&[("a.csv", rows)]);
        bench.shows("Not readable yet").shows("2 questions").press("l").shows("a says dry on 1");
        bench.press("Q").shows("theme (2 of 2)").shows("a says art on 1");
    }

    #[test]
    fn an_unreadable_file_opens_here_and_a_reload_shows_it_mended() {
        let mut bench = Bench::with_files(&[("a.csv", "who,pic,said\nann,1,x\n")]);
        bench.shows("Not readable yet").shows("ann");
        std::fs::write(bench.path("a.csv"), "worker,task,label\nbea,1,x\n").unwrap();
        bench.press("R").shows("1 answer by 1 worker").shows("bea");
    }
}
