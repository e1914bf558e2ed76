use std::sync::mpsc::{self, Receiver};

use ratatui::buffer::Buffer;

use super::*;
use crate::scenario::Scenario;
use crate::tui::jobs::Jobs;
use crate::tui::look::Look;

const SMALL: &str =
    "[clipping]\nscenes = 30\nquestions = 30\nattackers = 5\nlargest_window = 150\n";
const WIDE: Rect = Rect::new(0, 0, 160, 45);

struct Screen {
    view: ClippingView,
    session: Session,
    woken: Receiver<()>,
}

impl Screen {
    fn open(text: &str) -> Self {
        let (wake, woken) = mpsc::channel();
        let jobs = Jobs::new(move || wake.send(()).unwrap_or_default());
        let session = Session::new(Scenario::from_toml(text).unwrap(), jobs, None);
        let mut screen = Self { view: ClippingView::default(), session, woken };
        screen.settle();
        screen
    }

    fn settle(&mut self) {
        self.view.refresh(&mut self.session);
        while self.view.live.derived.status().is_some() {
            self.woken.recv().unwrap();
            self.view.refresh(&mut self.session);
        }
    }

    fn act(&mut self, action: Action) {
        self.view.act(action, Pane::Scene, &mut self.session);
        self.settle();
    }

    fn text(&self, pane: Pane, area: Rect) -> String {
        let mut buffer = Buffer::empty(area);
        let mut pen = Pen { buffer: &mut buffer, look: Look::detect(|_| None), focused: false };
        self.view.draw(pane, &mut pen, area, &self.session);
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }
}

#[test]
fn it_says_when_a_local_secret_defeats_clipping() {
    let (mut screen, findings) = (Screen::open(SMALL), Pane::Findings { hidden: 0 });
    assert!(screen.text(findings, WIDE).contains("Clipping works: C = 100"));
    screen.act(Action::LocalSecret);
    assert!(screen.text(findings, WIDE).contains("Clipping fails: the secret is local"));
    assert!(screen.session.scenario().text().contains("secret_locality = 0.8"));
}

#[test]
fn the_careless_worker_leads_the_heat_map() {
    let mut screen = Screen::open(SMALL);
    screen.act(Action::Careless);
    assert!(screen.text(Pane::Abilities(Rate::Specificity), WIDE).contains("worker 31 passes"));
}

#[test]
fn the_picture_shows_exactly_the_window_as_it_moves_and_grows() {
    let mut screen = Screen::open(SMALL);
    let picture = |screen: &Screen| screen.text(Pane::Scene, Rect::new(0, 0, 42, 22));
    // A block takes two columns. The asked one has its own glyph, and the legend adds one.
    let in_view = |text: &str| (text.matches(['░', '█']).count() - 1) / 2 + 1;
    let first = picture(&screen);
    assert!(screen.view.step(Step::Next, &mut screen.session));
    assert_ne!(picture(&screen), first);
    assert_eq!((in_view(&first), in_view(&picture(&screen))), (16, 16));
    screen.act(Action::Resize { wider: true });
    assert_eq!(in_view(&picture(&screen)), 36);
}

#[test]
fn another_kind_of_scenario_gets_an_example_and_is_left_alone() {
    let text = "[tasks]\ncount = 10\n[elm]\nenabled = false\n";
    let mut session = Session::new(Scenario::from_toml(text).unwrap(), Jobs::new(|| {}), None);
    let mut view = ClippingView::default();
    view.refresh(&mut session);
    view.act(Action::Resize { wider: true }, Pane::Scene, &mut session);
    assert_eq!(view.live.scenario(&session).settings().clipping.window, 150);
    assert_eq!(session.scenario().text(), text);
}

#[test]
fn every_pane_survives_any_size_shape_and_protocol() {
    let shapes =
        ["size = 1", "dimensions = 1\nsize = 3000", "dimensions = 3\nsize = 110", "size = 330"];
    for shape in shapes {
        let mut screen = Screen::open(&format!("[clipping]\nscenes = 3\nquestions = 3\n{shape}"));
        for _ in ProtocolKind::options() {
            screen.act(Action::NextProtocol);
            screen.act(Action::MoveBlock { rows: 1, columns: 1 });
            for (width, height) in [(0, 0), (1, 1), (3, 3), (9, 40), (22, 12), (70, 4), (130, 50)] {
                let area = Rect::new(0, 0, width, height);
                for (pane, _) in arrange(area) {
                    let text = screen.text(pane, area);
                    let shows_block = matches!(pane, Pane::Scene | Pane::Mosaic) && width > 2;
                    assert!(
                        !text.contains("NaN") && (!shows_block || text.contains('◆')),
                        "{text}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_large_window_has_room_for_every_figure() {
    let panes = arrange(WIDE);
    assert_eq!(panes.len(), 11);
    assert_eq!(panes.iter().map(|pane| pane.1.area()).sum::<u32>(), WIDE.area());
    assert!(panes.iter().all(|pane| !pane.1.is_empty()));
}
