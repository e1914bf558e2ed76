//! The Methods view.

use ratatui::layout::Rect;

use super::View;
use crate::tui::keys::Binding;
use crate::tui::session::Session;
use crate::tui::widgets::Pen;

#[derive(Default)]
pub(super) struct MethodsView;

impl View for MethodsView {
    type Pane = ();
    type Action = ();

    const NAME: &'static str = "Methods";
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
