//! The Clipping view.

use ratatui::layout::Rect;

use super::View;
use crate::tui::keys::Binding;
use crate::tui::session::Session;
use crate::tui::widgets::Pen;

#[derive(Default)]
pub(super) struct ClippingView;

impl View for ClippingView {
    type Pane = ();
    type Action = ();

    const NAME: &'static str = "Clipping";
    const KEYS: &'static [Binding<()>] = &[];

    fn layout(&self, area: Rect, _: &Session) -> Vec<((), Rect)> {
        vec![((), area)]
    }

    fn draw(&self, (): (), pen: &mut Pen, area: Rect, _: &Session) {
        let inside = pen.panel(area, Self::NAME);
        pen.notice(inside, "This view is not built yet.");
    }

    fn act(&mut self, (): (), (): (), _: &mut Session) {}
}

/// This view's pane on the Overview.
#[derive(Default)]
pub(super) struct ClippingPane;

impl ClippingPane {
    pub fn refresh(&mut self, _: &Session) {}

    pub fn step(&mut self, _: crate::tui::session::Step) -> bool {
        false
    }

    pub fn status(&self) -> (String, String) {
        Default::default()
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect, _: &Session) {
        pen.panel(area, "ClippingPane");
    }
}
