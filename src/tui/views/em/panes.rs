//! The Overview's panes on aggregation.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::curves;
use super::digest::Digest;
use crate::aggregate::{Method, crowd_confusion};
use crate::records::Names;
use crate::study::Run;
use crate::study::labelling::Labelling;
use crate::text::percent;
use crate::tui::jobs::Derived;
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::views::waiting;
use crate::tui::widgets::{HeatMap, Pen, captioned, take_top};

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
        let pinned = session.pinned().map(Run::labelling);
        let (objective, accuracy) =
            (curves::objective(labelling, pinned), curves::accuracy(labelling, pinned));
        match (&objective, &accuracy.chart) {
            (Some(climb), Some(outcome)) => {
                let inside = pen.panel(
                    area,
                    &format!("{name} · {}", method.objective_name().unwrap_or_default()),
                );
                let plots = captioned(pen, inside, &accuracy.sentence);
                let shown = if plots.width >= 60 { &[climb, outcome][..] } else { &[climb] };
                let places =
                    Layout::horizontal(shown.iter().map(|_| Fill(1))).spacing(2).split(plots);
                shown.iter().zip(places.iter()).for_each(|(chart, &place)| chart.draw(pen, place));
            }
            _ => self.draw_start(pen, area, &name, labelling),
        }
        pen.footer(area, scores(labelling, pinned));
    }

    fn draw_start(&self, pen: &mut Pen, area: Rect, name: &str, labelling: &Labelling) {
        let Some(digest) = self.0.value() else { return waiting::framed(pen, area, name, &self.0) };
        let inside = pen.panel(area, &format!("{name} · tasks by {}", digest.histogram_title()));
        let mut plot = captioned(pen, inside, &digest.doubt_sentence());
        if labelling.stop().is_none() {
            let prompt = [
                "The vote's shares. Press ".into(),
                Span::styled("n", theme::ACCENT.bold()),
                " to iterate.".into(),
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

/// How the whole crowd's answers relate to the labels.
#[derive(Default)]
pub(in crate::tui::views) struct CrowdPane(Derived<Run, (std::sync::Arc<Names>, Vec<f64>)>);

impl CrowdPane {
    pub fn refresh(&mut self, session: &Session) {
        let Some(run) = session.run().cloned() else { return };
        self.0.update(&session.jobs, run.clone(), move |_| {
            let answers = run.labelling().answers();
            let mut shares = crowd_confusion(answers, run.labelling().posteriors());
            for row in shares.chunks_mut(answers.classes().len().max(1)) {
                let total = row.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                row.iter_mut().for_each(|count| *count /= total);
            }
            Ok((answers.classes().clone(), shares))
        });
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect, _: &Session) {
        let mut inside =
            pen.panel(area, "Crowd's confusion · % of answers").inner(Margin::new(1, 0));
        let Some((classes, shares)) = self.0.value() else {
            return waiting::for_value(pen, inside, &self.0);
        };
        let names: Vec<_> = classes.iter().map(str::to_owned).collect();
        let share = |truth: usize, said: usize| shares[truth * names.len() + said];
        let cell = |truth, said| (format!("{:.0}", 100.0 * share(truth, said)), share(truth, said));
        HeatMap {
            corner: "is ↓ said →", rows: names.clone(), columns: names.clone(), cell: &cell
        }
        .draw_roomy(pen, &mut inside, 2);

        let mistakes =
            (0..names.len()).flat_map(|truth| (0..names.len()).map(move |said| (truth, said)));
        let worst = mistakes
            .filter(|pair| pair.0 != pair.1)
            .max_by(|a, b| share(a.0, a.1).total_cmp(&share(b.0, b.1)));
        if let Some((truth, said)) = worst {
            let (rate, truth, said) = (100.0 * share(truth, said), &names[truth], &names[said]);
            let rows = inside.height;
            pen.caption(
                &mut inside,
                &format!(
                    "Most often, \"{truth}\" is taken for \"{said}\": {rate:.0}% of its answers."
                ),
                rows,
            );
        }
    }
}
