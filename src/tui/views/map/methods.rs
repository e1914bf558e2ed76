//! Every cloaking method on the current workers, side by side.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::beliefs::chance;
use crate::privacy::{Assessment, CloakMethod, CloakParams};
use crate::study::campaign::Dispatch;
use crate::text::{thousands, three_figures};
use crate::tui::jobs::{Derived, Same};
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::views::waiting;
use crate::tui::widgets::{Column, Motion, Pen, Selection, take_top};

/// The frame, the header, a row for each method, and two for the sentence.
pub(super) const HEIGHT: u16 = 5 + CloakMethod::ALL.len() as u16;

type Rows = Vec<(CloakMethod, Assessment)>;

#[derive(Default)]
pub(super) struct MethodsTable {
    rows: Derived<Same<Dispatch>, Rows>,
    selection: Selection,
}

impl MethodsTable {
    pub fn refresh(&mut self, session: &Session) {
        let Some(run) = session.run() else { return };
        let Some(dispatch) = run.campaign().dispatch.clone() else { return };
        let seed = run.scenario().settings().general.seed;
        self.rows.update(&session.jobs, Same(dispatch.clone()), move |progress| {
            dispatch.compare_cloaks(seed, progress)
        });
    }

    pub fn apply(&mut self, motion: Motion) {
        self.selection.apply(motion, CloakMethod::ALL.len());
    }

    pub fn chosen(&self) -> CloakMethod {
        CloakMethod::ALL[self.selection.index]
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect, dispatch: &Dispatch) {
        let CloakParams { method: in_use, k, epsilon, .. } = dispatch.cloaks.params;
        let title = format!("Ways to hide these workers · worker_k = {k} · ε = {epsilon}");
        let mut inside = pen.panel(area, &title).inner(Margin::new(1, 0));
        let Some(rows) = self.rows.value() else {
            return waiting::for_value(pen, inside, &self.rows);
        };
        let hint = if pen.focused { "↑↓ choose  enter use" } else { "tab here to choose one" };
        pen.footer(
            area,
            Span::styled(
                if self.rows.status().is_some() { "updating…" } else { hint },
                theme::MUTED,
            ),
        );
        let gauge = inside.width.saturating_sub(68).clamp(1, 30);
        let columns = [
            Column::text("  method", 11),
            Column::text("reciprocal", 10),
            Column::number("named", 6),
            Column::number("at worst", 9),
            Column::number("fewest", 7),
            Column::number("diagonal km", 12),
            Column::number("sq km", 6),
            Column::text("", gauge),
        ];
        let largest =
            rows.iter().filter_map(|row| mean_area(&row.1)).fold(f64::MIN_POSITIVE, f64::max);
        let cells = |index: usize| {
            let (method, assessment) = &rows[index];
            let or_dash = |text: Option<String>| Span::from(text.unwrap_or_else(|| "-".to_owned()));
            let (mark, ink) =
                if *method == in_use { ('▸', theme::ACCENT.bold()) } else { (' ', theme::PLAIN) };
            let identification = assessment.identification;
            let is_beaten = identification.is_some_and(|chance| chance.worst > 1.0 / k as f64);
            let moved = assessment.mean_displacement_km.map(|km| format!("{km:.2} off"));
            vec![
                Span::styled(format!("{mark} {}", method.name()), ink),
                match method {
                    CloakMethod::Laplace => Span::styled("noise", theme::MUTED),
                    _ if method.is_reciprocal() => Span::styled("✓ yes", theme::GOOD),
                    _ => Span::styled("✗ no", theme::BAD),
                },
                or_dash(identification.map(|exposure| chance(exposure.mean))),
                or_dash(identification.map(|exposure| chance(exposure.worst)))
                    .style(if is_beaten { theme::BAD } else { theme::PLAIN }),
                or_dash(assessment.min_group.map(thousands)),
                or_dash(assessment.diagonal_km.map(|km| format!("{:.2}", km.mean)).or(moved)),
                or_dash(mean_area(assessment).map(three_figures)),
                Span::styled(
                    "━".repeat(
                        (mean_area(assessment).unwrap_or(0.0) / largest * f64::from(gauge)).round()
                            as usize,
                    ),
                    theme::ACCENT,
                ),
            ]
        };
        let selection = pen.focused.then_some(&self.selection);
        pen.table(
            take_top(&mut inside, rows.len() as u16 + 1),
            &columns,
            rows.len(),
            selection,
            cells,
        );
        pen.paragraph(&mut inside, &sentence(rows, k), theme::PLAIN);
    }
}

fn mean_area(assessment: &Assessment) -> Option<f64> {
    assessment.area_km2.map(|area| area.mean)
}

fn sentence(rows: &Rows, k: usize) -> String {
    let reciprocal = rows.iter().filter(|row| row.0.is_reciprocal());
    let areas =
        reciprocal.filter_map(|(method, assessment)| Some((method.name(), mean_area(assessment)?)));
    let smallest = areas.min_by(|a, b| a.1.total_cmp(&b.1)).map_or("none", |best| best.0);
    format!(
        "Only reciprocal methods keep an attacker who knows the method to naming a worker 1 time in {k}. \
         Of them, {smallest} has the smallest boxes here."
    )
}
