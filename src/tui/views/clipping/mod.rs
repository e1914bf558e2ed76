//! The Clipping view: the instance-privacy paper's Figures 1 to 6, live.

mod abilities;
mod charts;
mod findings;
mod live;
mod picture;
#[cfg(test)]
mod tests;

use abilities::Rate;
use live::Live;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;

use super::View;
use crate::scenario::Choice;
use crate::scenario::sections::clipping::ProtocolKind;
use crate::text::counted;
use crate::tui::keys::Key::{Char, Down, Left, Right, Up};
use crate::tui::keys::{Binding, bind};
use crate::tui::look::theme;
use crate::tui::session::{Session, Step};
use crate::tui::widgets::Pen;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pane {
    Scene,
    Mosaic,
    /// It also says how many panes only Tab can reach.
    Findings {
        hidden: usize,
    },
    Loss,
    Gain,
    Protocols,
    Scores,
    EstimatedLoss,
    EstimatedGain,
    Abilities(Rate),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Resize { wider: bool },
    MoveBlock { rows: isize, columns: isize },
    NextProtocol,
    Careless,
    LocalSecret,
    GlobalTask,
    Against,
}

#[derive(Default)]
pub(super) struct ClippingView {
    live: Live,
    against_truth: bool,
}

#[rustfmt::skip]
const KEYS: &[Binding<Action>] = &[
    bind(&[Char('-')], Action::Resize { wider: false }, "C", "Use the next smaller window"),
    bind(&[Char('+'), Char('=')], Action::Resize { wider: true }, "C", "Use the next larger window"),
    bind(&[Char('x')], Action::LocalSecret, "local secret", "Make the secret local, or spread it again"),
    bind(&[Char('c')], Action::Careless, "careless", "Add a careless worker, or remove them"),
    bind(&[Char('v')], Action::NextProtocol, "protocol", "Use the next protocol"),
    bind(&[Char('t')], Action::GlobalTask, "", "Make the task need the whole scene, or not"),
    bind(&[Char('a')], Action::Against, "", "Score against the truth, or against the baseline"),
    bind(&[Left, Char('h')], Action::MoveBlock { rows: 0, columns: -1 }, "block", "Ask about the block to the left"),
    bind(&[Right, Char('l')], Action::MoveBlock { rows: 0, columns: 1 }, "block", "Ask about the block to the right"),
    bind(&[Up, Char('k')], Action::MoveBlock { rows: -1, columns: 0 }, "block", "Ask about the block above"),
    bind(&[Down, Char('j')], Action::MoveBlock { rows: 1, columns: 0 }, "block", "Ask about the block below"),
];

impl View for ClippingView {
    type Pane = Pane;
    type Action = Action;

    const NAME: &'static str = "Clipping";

    fn keys() -> Vec<Binding<Action>> {
        KEYS.to_vec()
    }

    fn layout(&self, area: Rect, _: &Session) -> Vec<(Pane, Rect)> {
        if self.live.study().is_some() { arrange(area) } else { vec![(Pane::Scene, area)] }
    }

    fn draw(&self, pane: Pane, pen: &mut Pen, area: Rect, _: &Session) {
        draw_pane(pane, pen, area, &self.live, self.against_truth);
        if let Pane::Findings { hidden: hidden @ 1.. } = pane {
            pen.footer(
                area,
                Span::styled(format!("tab: {}", counted(hidden, "more pane")), theme::MUTED),
            );
        }
    }

    fn act(&mut self, action: Action, _: Pane, session: &mut Session) {
        let settings = &self.live.scenario(session).settings().clipping;
        let toggled = |is_on: bool, value: &str| if is_on { "0" } else { value }.to_owned();
        let (key, value) = match action {
            Action::Against => return self.against_truth = !self.against_truth,
            Action::MoveBlock { rows, columns } => {
                let Some(study) = self.live.derived.value() else { return };
                let line = picture::line_length(&study.outcome.settings().lattice());
                return self.live.tour.move_block(&study.outcome, rows * line as isize + columns);
            }
            Action::Resize { wider } => ("window", settings.neighbouring_window(wider).to_string()),
            Action::NextProtocol => {
                let options = ProtocolKind::options();
                let current = options.iter().position(|option| option.1 == settings.protocol);
                ("protocol", options[current.map_or(0, |at| at + 1) % options.len()].0.to_owned())
            }
            Action::Careless => ("careless_share", toggled(settings.careless_share > 0.0, "0.2")),
            Action::LocalSecret => {
                ("secret_locality", toggled(settings.secret_locality > 0.0, "0.8"))
            }
            Action::GlobalTask => {
                ("task_context", toggled(settings.task_context > 0, &settings.size.to_string()))
            }
        };
        match self.live.edit(&format!("clipping.{key}"), &value, session) {
            Ok(()) => session.say(format!("clipping.{key} = {value}")),
            Err(error) => session.complain(error),
        }
    }

    fn refresh(&mut self, session: &mut Session) {
        self.live.refresh(session);
    }

    fn step(&mut self, step: Step, _: &mut Session) -> bool {
        self.live.step(step)
    }

    fn status(&self, _: &Session) -> (String, String) {
        self.live.status()
    }
}

/// Rows of panes, as many as fit. Those left over get no room, and are reached with Tab.
fn arrange(area: Rect) -> Vec<(Pane, Rect)> {
    // Scenes of 20 blocks a side fit these frames exactly, at full and at half size.
    let (picture_width, picture_height) =
        if area.width >= 116 && area.height >= 42 { (42, 22) } else { (22, 12) };
    let [top, rest] = Layout::vertical([Length(picture_height), Fill(1)]).areas(area);
    let pictures = [Length(picture_width), Length(picture_width), Fill(1)];
    let [scene, mosaic, mut findings] = Layout::horizontal(pictures).areas(top);
    let mut waiting = vec![
        Pane::Loss,
        Pane::Gain,
        Pane::Protocols,
        Pane::Scores,
        Pane::EstimatedLoss,
        Pane::EstimatedGain,
        Pane::Abilities(Rate::Sensitivity),
        Pane::Abilities(Rate::Specificity),
    ];
    let mut rows = Vec::new();
    if findings.width >= 70 && findings.height >= 22 {
        let [above, below] = Layout::vertical([Length(8), Fill(1)]).areas(findings);
        findings = above;
        rows.push(below);
    } else if findings.width < 24 {
        findings = Rect::default();
    }
    let heights = match rest.height {
        ..20 => vec![Fill(1)],
        20..32 if !rows.is_empty() => vec![Fill(1), Length(9)],
        20..32 => vec![Fill(1); 2],
        _ => vec![Fill(1), Fill(1), Length(9)],
    };
    rows.extend(Layout::vertical(heights).split(rest).iter());
    let mut panes = vec![(Pane::Scene, scene), (Pane::Mosaic, mosaic)];
    for row in rows {
        // Each row takes the first panes that fit in it.
        let mut room = row.width;
        let fits = |pane: &mut Pane| {
            let is_low =
                row.height < 10 && !matches!(pane, Pane::Loss | Pane::Gain | Pane::Abilities(_));
            let left = room.checked_sub(least_width(*pane)).filter(|_| !is_low);
            left.inspect(|&left| room = left).is_some()
        };
        let placed: Vec<_> = waiting.extract_if(.., fits).collect();
        let areas =
            Layout::horizontal(placed.iter().map(|&pane| Fill(least_width(pane)))).split(row);
        panes.extend(placed.into_iter().zip(areas.iter().copied()));
    }
    panes.insert(2, (Pane::Findings { hidden: waiting.len() }, findings));
    panes.extend(waiting.into_iter().map(|pane| (pane, Rect::default())));
    panes
}

fn least_width(pane: Pane) -> u16 {
    match pane {
        Pane::Scores => 62,
        Pane::Abilities(_) => 56,
        Pane::Protocols => 42,
        Pane::EstimatedLoss | Pane::EstimatedGain => 28,
        _ => 32,
    }
}

fn draw_pane(pane: Pane, pen: &mut Pen, area: Rect, live: &Live, against_truth: bool) {
    let Some(study) = live.study() else {
        let inside = pen.panel(area, "Clipping");
        return match live.derived.outcome() {
            Some(Err(error)) => pen.error(inside, error),
            _ => pen.progress(inside, live.derived.status().unwrap_or_default()),
        };
    };
    let outcome = &study.outcome;
    match pane {
        Pane::Scene => picture::draw_scene(pen, area, outcome, &live.tour.sight(outcome)),
        Pane::Mosaic => picture::draw_mosaic(pen, area, outcome, &live.tour.sight(outcome)),
        Pane::Findings { .. } => findings::draw(pen, area, outcome, live.is_example()),
        Pane::Loss => charts::draw_loss(pen, area, study),
        Pane::Gain => charts::draw_gain(pen, area, study),
        Pane::Protocols => charts::draw_protocols(pen, area, study),
        Pane::Scores => charts::draw_scores(pen, area, study, against_truth),
        Pane::EstimatedLoss => charts::draw_estimated_loss(pen, area, study),
        Pane::EstimatedGain => charts::draw_estimated_gain(pen, area, study),
        Pane::Abilities(rate) => abilities::draw(pen, area, study, rate),
    }
}

/// This view's pane on the Overview: as much of the view as there is room for.
#[derive(Default)]
pub(super) struct ClippingPane(Live);

impl ClippingPane {
    pub fn refresh(&mut self, session: &Session) {
        self.0.refresh(session);
    }

    pub fn step(&mut self, step: Step) -> bool {
        self.0.step(step)
    }

    pub fn status(&self) -> (String, String) {
        self.0.status()
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect, _: &Session) {
        let panes = match self.0.study() {
            None => vec![(Pane::Scene, area)],
            Some(_) if area.width >= 72 => arrange(area),
            Some(_) => {
                let [top, bottom] = Layout::vertical([Length(12), Fill(1)]).areas(area);
                let [scene, findings] = Layout::horizontal([Length(22), Fill(1)]).areas(top);
                let [loss, gain] = Layout::horizontal([Fill(1); 2]).areas(bottom);
                vec![
                    (Pane::Scene, scene),
                    (Pane::Findings { hidden: 0 }, findings),
                    (Pane::Loss, loss),
                    (Pane::Gain, gain),
                ]
            }
        };
        for (pane, area) in panes.into_iter().filter(|pane| !pane.1.is_empty()) {
            draw_pane(pane, pen, area, &self.0, false);
            pen.focused = false;
        }
    }
}
