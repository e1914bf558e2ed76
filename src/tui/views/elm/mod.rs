//! The ELM view: how well behaviour tells spammers apart, and what one worker did all day.

mod behaviour;
mod confusion;
mod curves;
mod marks;
mod source;
#[cfg(test)]
mod tests;

pub(super) use confusion::ElmPane;
use curves::Digest;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;
use serde_json::{Value, json};
use source::DetectionSource;

use super::View;
use crate::study::crowd::{Basis, Detection};
use crate::text::counted;
use crate::tui::keys::Key::{Char, Left, Right};
use crate::tui::keys::{Binding, bind};
use crate::tui::look::theme;
use crate::tui::session::{Session, narration};
use crate::tui::widgets::{Column, Motion, Pen, Selection, row_keys};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pane {
    Workers,
    Confusion,
    Roc,
    Behaviour,
    Scores,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Move(Motion),
    /// By this many hundredths.
    Threshold(i8),
    NextMistake,
    NextFeatures,
    /// As a spammer, as honest, or as unknown.
    Mark(Option<bool>),
    SwitchDropping,
}

#[derive(Default)]
pub(super) struct ElmView {
    source: DetectionSource,
    selection: Selection,
    /// The worker who was last marked, whom the selection follows as retraining moves them.
    followed: Option<u32>,
}

/// The threshold as edited. It changes no score, so panes need not wait for the run to follow.
fn threshold(session: &Session) -> f64 {
    session.scenario().settings().elm.threshold
}

#[rustfmt::skip]
const KEYS: &[Binding<Action>] = &[
    bind(&[Left, Char('h')], Action::Threshold(-5), "threshold", "Lower the threshold, to flag more workers"),
    bind(&[Right, Char('l')], Action::Threshold(5), "threshold", "Raise the threshold, to flag fewer"),
    bind(&[Char('-')], Action::Threshold(-1), "", "Lower the threshold by 0.01"),
    bind(&[Char('+'), Char('=')], Action::Threshold(1), "", "Raise the threshold by 0.01"),
    bind(&[Char('x')], Action::NextMistake, "", "The next worker whom the ELM gets wrong"),
    bind(&[Char('X')], Action::Mark(Some(true)), "spammer", "Mark the worker as a spammer, and retrain"),
    bind(&[Char('v')], Action::Mark(Some(false)), "honest", "Vouch for the worker as honest, and retrain"),
    bind(&[Char('0')], Action::Mark(None), "", "Take the worker's mark off"),
    bind(&[Char('d')], Action::SwitchDropping, "", "Drop the answers of flagged workers, or keep them"),
    bind(&[Char('t')], Action::NextFeatures, "features", "Train on the next set of features"),
];

impl View for ElmView {
    type Pane = Pane;
    type Action = Action;

    const NAME: &'static str = "ELM";

    fn keys() -> Vec<Binding<Action>> {
        [&row_keys(Action::Move, "worker"), KEYS].concat()
    }

    fn layout(&self, area: Rect, session: &Session) -> Vec<(Pane, Rect)> {
        let Some(digest) = self.source.digest(session) else { return vec![(Pane::Workers, area)] };
        let [workers, confusion, roc, scores, behaviour];
        if area.width >= 120 && area.height >= 32 {
            let (rest, upper, middle);
            [workers, rest] = Layout::horizontal([Length(36), Fill(1)]).areas(area);
            [upper, middle, behaviour] =
                Layout::vertical([Fill(3), Fill(2), Length(11)]).areas(rest);
            [confusion, roc] = Layout::horizontal([Length(40), Fill(1)]).areas(upper);
            scores = middle;
        } else {
            let upper;
            [upper, behaviour] = Layout::vertical([Fill(1), Length(10)]).areas(area);
            [workers, confusion, roc] =
                Layout::horizontal([Length(24), Length(31.max(area.width / 3)), Fill(1)])
                    .areas(upper);
            scores = Rect::default();
        }
        if digest.detection.model.is_none() {
            let paces = if scores.is_empty() {
                roc
            } else {
                roc.union(Rect { x: roc.x, width: roc.width, ..scores })
            };
            let advice = Rect { height: paces.height, ..confusion };
            return vec![
                (Pane::Workers, workers),
                (Pane::Confusion, advice),
                (Pane::Roc, paces),
                (Pane::Behaviour, behaviour),
            ];
        }
        vec![
            (Pane::Workers, workers),
            (Pane::Confusion, confusion),
            (Pane::Roc, roc),
            (Pane::Scores, scores),
            (Pane::Behaviour, behaviour),
        ]
    }

    fn draw(&self, pane: Pane, pen: &mut Pen, area: Rect, session: &Session) {
        let Some(digest) = self.source.digest(session) else {
            return self.source.draw_absence(pen, area, session);
        };
        let threshold = threshold(session);
        match pane {
            Pane::Workers => self.draw_workers(pen, area, digest, threshold),
            Pane::Confusion => confusion::draw_both(pen, area, digest, threshold),
            Pane::Roc if digest.detection.model.is_none() => digest.draw_paces(pen, area),
            Pane::Roc => digest.draw_roc(pen, area, threshold),
            Pane::Scores => digest.draw_scores(pen, area, threshold),
            Pane::Behaviour => {
                if let Some(&worker) =
                    digest.ranked.get(self.selection.index).or(digest.ranked.last())
                {
                    behaviour::draw(pen, area, &digest.detection, worker as usize);
                }
            }
        }
    }

    fn act(&mut self, action: Action, _: Pane, session: &mut Session) {
        let Some(digest) = self.source.digest(session) else { return };
        let (threshold, rows) = (threshold(session), digest.ranked.len());
        match action {
            Action::Move(motion) => {
                self.followed = None;
                self.selection.apply(motion, rows);
            }
            Action::Mark(_) if digest.detection.basis == Basis::TrainingCrowd => {
                session.say("these workers are simulated, and the ELM learns from another crowd");
            }
            Action::Mark(mark) => {
                self.followed = digest.ranked.get(self.selection.index).copied();
                let name =
                    self.followed.map(|worker| digest.detection.workers.get(worker as usize));
                if let Some(Err(error)) = name.map(|name| marks::mark(name, mark, session)) {
                    session.complain(error);
                }
            }
            Action::SwitchDropping => {
                marks::switch_dropping(session).unwrap_or_else(|error| session.complain(error))
            }
            Action::Threshold(step) => {
                let moved = (threshold + f64::from(step) / 100.0).clamp(0.0, 1.0);
                if let Err(error) = session.edit([("elm.threshold", format!("{moved:.2}"))]) {
                    session.complain(error);
                }
            }
            Action::NextMistake => {
                let mut later = (1..=rows).map(|step| (self.selection.index + step) % rows);
                match later.find(|&row| {
                    is_mistake(&digest.detection, digest.ranked[row] as usize, threshold)
                }) {
                    Some(row) => (self.selection.index, self.followed) = (row, None),
                    None => session.say("the ELM gets no labelled worker wrong"),
                }
            }
            Action::NextFeatures => session.nudge_aloud("elm.features", true),
        }
    }

    fn remember(&self) -> Value {
        json!({ "row": self.selection })
    }

    fn recall(&mut self, memory: &Value, _: &mut Session) {
        self.selection = Selection::recalled(&memory["row"]);
    }

    fn refresh(&mut self, session: &mut Session) {
        self.source.refresh(session);
        let ranked = self.source.digest(session).map_or(&[][..], |digest| &digest.ranked);
        let row =
            self.followed.and_then(|followed| ranked.iter().position(|&worker| worker == followed));
        self.selection.index = row.unwrap_or(self.selection.index);
    }

    fn status(&self, session: &Session) -> (String, String) {
        let (position, happened) = narration::status(session);
        let Some(digest) = self.source.digest(session) else { return (position, happened) };
        (position, format!("the ELM {}", digest.detection.catch(threshold(session))))
    }
}

fn is_mistake(detection: &Detection, worker: usize, threshold: f64) -> bool {
    detection.model.is_some()
        && detection.labels[worker] == Some(detection.scores[worker] <= threshold)
}

impl ElmView {
    fn draw_workers(&self, pen: &mut Pen, area: Rect, digest: &Digest, threshold: f64) {
        let detection = &digest.detection;
        let real = if detection.recorded_activity().is_some() { "real worker" } else { "worker" };
        let figure = if detection.model.is_some() { "score" } else { "secs" };
        let inside =
            pen.panel(area, &format!("{} · by {figure}", counted(digest.ranked.len(), real)));
        let columns =
            [Column::id("worker", 6).growing(), Column::number(figure, 5), Column::text("is", 9)];
        pen.table(inside, &columns, digest.ranked.len(), Some(&self.selection), |row| {
            let worker = digest.ranked[row] as usize;
            let score = detection.scores[worker];
            let (flag, style) =
                if score > threshold { ('▲', theme::WARNING) } else { (' ', theme::PLAIN) };
            let kind = detection.labels[worker]
                .map_or("unknown", |spammer| if spammer { "spammer" } else { "honest" });
            let is_verdict = detection.labels[worker] != detection.marks[worker];
            let kind = match is_verdict {
                true if kind == "spammer" => "suspect?",
                true => "trusted?",
                false => kind,
            };
            let figure = match detection.model {
                Some(_) => format!("{flag}{score:.2}"),
                None => detection
                    .pace(worker)
                    .1
                    .map_or(String::new(), |seconds| format!("{seconds:.0}")),
            };
            let kind = match is_mistake(detection, worker, threshold) {
                true => Span::styled(format!("{kind:8}✗"), theme::BAD),
                false => Span::raw(kind),
            };
            vec![detection.workers.get(worker).to_owned().into(), Span::styled(figure, style), kind]
        });
        match detection.basis {
            Basis::Nothing => return pen.footer(area, "X spammer  v honest"),
            Basis::Verdicts => return pen.footer(area, "? model-labelled"),
            Basis::TrainingCrowd | Basis::SavedModel | Basis::Marks => {}
        }
        pen.footer(
            area,
            vec![
                Span::styled("▲", theme::WARNING),
                " flagged ".into(),
                Span::styled("✗", theme::BAD),
                " wrong".into(),
            ],
        );
    }
}
