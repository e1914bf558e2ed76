//! What a pane shows while it has nothing of its own to show.

use ratatui::layout::{Margin, Rect};

use crate::tui::session::Session;
use crate::tui::widgets::Pen;

/// Frames a pane that has no run to show, with progress or with the reason.
pub(super) fn for_run(pen: &mut Pen, area: Rect, title: &str, session: &Session) {
    let inside = pen.panel(area, title).inner(Margin::new(1, 0));
    match session.failure() {
        Some(error) => pen.error(inside, error),
        None => pen.progress(inside, session.run_status().unwrap_or_default()),
    }
}
