//! The pinned runs and the current one, in one table.
use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::report::{Compared, pin_table};
use crate::study::crowd::Run;
use crate::tui::jobs::Derived;
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::widgets::{Column, Pen, Selection};

#[derive(Default)]
pub(in crate::tui::views) struct PinTable(Derived<Run, Compared>);

impl PinTable {
    /// With its frame.
    pub fn height(session: &Session) -> u16 {
        session.pins.len() as u16 + 4
    }

    pub fn refresh(&mut self, session: &Session) {
        if let Some(run) = session.run().filter(|_| !session.pins.is_empty()).cloned() {
            self.0.update(&session.jobs, run.clone(), move |_| {
                Ok(Compared { name: None, metrics: run.metrics(), run })
            });
        }
    }

    pub fn draw(
        &self,
        pen: &mut Pen,
        area: Rect,
        selection: Option<&Selection>,
        session: &Session,
    ) {
        let Some(mut runs) =
            session.pins.iter().map(|pin| pin.compared()).collect::<Option<Vec<_>>>()
        else {
            return pen.progress(area, session.slow_work().unwrap_or_default());
        };
        let current =
            self.0.value().filter(|it| session.current_pin().is_none() || !it.run.is_finished());
        runs.extend(current.cloned());
        let mut table = pin_table(&runs);
        for (place, row) in table.rows.iter_mut().enumerate() {
            row[0] = match place < session.pins.len() {
                true => format!("{} {}", theme::pin(place).1, row[0]),
                false if runs[place].run.is_finished() => format!("● {} now", row[0]),
                false => format!("● {} so far", row[0]),
            };
        }
        let column = |(place, title): (usize, &String)| {
            let widest =
                table.rows.iter().map(|row| row[place].width()).fold(title.width(), usize::max);
            let width = widest.min(usize::from(area.width / 3)) as u16 + 1;
            if place == 0 { Column::text(title, width) } else { Column::number(title, width) }
        };
        let columns: Vec<_> = table.headers.iter().enumerate().map(column).collect();
        pen.table(area, &columns, runs.len(), selection, |place| {
            let mut cells: Vec<_> = table.rows[place].iter().cloned().map(Span::from).collect();
            cells[0].style =
                if place < session.pins.len() { theme::pin(place).0 } else { theme::ACCENT };
            cells
        });
    }
}
