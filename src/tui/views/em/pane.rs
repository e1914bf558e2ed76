//! The Overview's pane on aggregation.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::curves;
use super::digest::Digest;
use crate::aggregate::Method;
use crate::study::crowd::Labelling;
use crate::study::crowd::Run;
use crate::text::percent;
use crate::tui::jobs::Derived;
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::views::waiting;
use crate::tui::widgets::{Pen, captioned, take_top};

/// The traces or, before there is a curve, the beliefs that the run starts from.
#[derive(Default)]
pub(in crate::tui::views) struct EmPane(Derived<Run, Digest>);

impl EmPane {
    pub fn refresh(&mut self, session: &Session) {
        if session.run().is_some_and(|run| run.iteration() == 0) {
            Digest::update(&mut self.0, session);
        }
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect, session: &Session) {
        let Some(labelling) = session.run().map(Run::labelling) else { return };
        let method = labelling.settings().method;
        let name =
            if method == Method::DawidSkene { "EM".to_owned() } else { format!("EM · {method}") };
        let pinned = &curves::pinned(session);
        let (objective, accuracy) =
            (curves::objective(labelling, pinned), curves::accuracy(labelling, pinned));
        match (&objective, &accuracy.chart) {
            (Some(climb), Some(outcome)) => {
                let inside = pen.panel(
                    area,
                    &format!("{name} · {}", method.facts().objective.unwrap_or_default()),
                );
                let plots = captioned(pen, inside, &accuracy.sentence);
                let shown = if plots.width >= 60 { &[climb, outcome][..] } else { &[climb] };
                let places =
                    Layout::horizontal(shown.iter().map(|_| Fill(1))).spacing(2).split(plots);
                shown.iter().zip(places.iter()).for_each(|(chart, &place)| chart.draw(pen, place));
            }
            _ => self.draw_start(pen, area, &name, labelling),
        }
        pen.footer(area, scores(labelling, pinned.first().map(|pin| pin.2)));
    }

    fn draw_start(&self, pen: &mut Pen, area: Rect, name: &str, labelling: &Labelling) {
        let Some(digest) = self.0.value() else { return waiting::framed(pen, area, name, &self.0) };
        let inside = pen.panel(area, &format!("{name} · tasks by {}", digest.histogram_title()));
        let mut plot = captioned(pen, inside, &digest.doubt_sentence());
        if labelling.stop().is_none() {
            let prompt = [
                "Press ".into(),
                Span::styled("n", theme::ACCENT.bold()),
                " to iterate, or ".into(),
                Span::styled("N", theme::ACCENT.bold()),
                " to see how.".into(),
            ];
            pen.line(take_top(&mut plot, 1), Line::from_iter(prompt).centered());
        }
        digest.draw_histogram(pen, plot);
    }
}

fn scores(labelling: &Labelling, pinned: Option<&Labelling>) -> Line<'static> {
    let Some((accuracy, vote)) = labelling.accuracy().zip(labelling.vote_accuracy()) else {
        return Line::styled("no truth to score against", theme::MUTED);
    };
    let mut line = Line::from_iter([
        "accuracy ".into(),
        Span::styled(percent(accuracy), theme::ACCENT.bold()),
        ", vote ".into(),
        Span::styled(percent(vote), theme::REFERENCE),
    ]);
    if let Some(pinned) = pinned.and_then(Labelling::accuracy) {
        line.extend([", pinned ".into(), Span::styled(percent(pinned), theme::PINNED)]);
    }
    line
}
