//! The lines around a view: the header, the status line and the key hints.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::commands::{self, GROUPS};
use super::keys::{self, About, Key};
use super::look::theme;
use super::session::narration::{self, Trouble};
use super::session::{Session, ViewId};
use super::widgets::{Pen, bar, take_bottom};
use crate::text::{fit, wrap};

/// `views` are the names of all views, in the order of `ViewId`.
pub(super) fn draw_header(pen: &mut Pen, row: Rect, session: &Session, views: &[&str]) {
    const ROOM_FOR_EVERY_TAB: u16 = 120;
    let tabs = |is_short: bool| {
        let padding = if row.width >= 100 || is_short { " " } else { "" };
        let tab = |(view, key): (ViewId, Key)| {
            let name = views[view as usize];
            match view {
                _ if view == session.view => vec![
                    if padding.is_empty() { " ".into() } else { Span::default() },
                    Span::styled(
                        format!("{padding}{key} {name}{padding}"),
                        theme::ACCENT.reversed(),
                    ),
                ],
                ViewId::Methods | ViewId::Columns if row.width < ROOM_FOR_EVERY_TAB => Vec::new(),
                ViewId::Columns if !session.scenario().has_real_answers() => Vec::new(),
                _ => vec![
                    Span::styled(format!(" {key}"), theme::ACCENT),
                    if is_short { Span::default() } else { format!(" {name}{padding}").into() },
                ],
            }
        };
        Line::from_iter(commands::view_keys().flat_map(tab).chain([" ".into()]))
    };
    let tabs = tabs(tabs(false).width() + 12 > row.width.into());
    let room = usize::from(row.width).saturating_sub(tabs.width() + 2);
    let name = session.scenario().short_name();
    let program = if name.width() + 12 <= room { " crowdveil " } else { "" };
    let mark = if session.document.is_modified() { "*" } else { "" };
    let title = [
        Span::styled(program, theme::ACCENT.bold()),
        Span::styled(format!(" {}", fit(&name, room - program.len())), theme::STRONG),
        Span::styled(mark, theme::WARNING.bold()),
    ];
    pen.line(row, Line::from_iter(title));
    pen.line(row, tabs.right_aligned());
}

/// Says where the run stands, and above that any trouble. Takes the rows that it uses.
pub(super) fn draw_status(
    pen: &mut Pen,
    body: &mut Rect,
    session: &Session,
    (place, event): (String, String),
) {
    let row = take_bottom(body, 1);
    let mut line = Line::from(Span::styled(format!(" {place}"), theme::STRONG));
    let detail = match (session.message(), session.slow_work()) {
        (Some(message), _) => Span::styled(message, theme::ACCENT),
        (None, Some(status)) => {
            let gauge =
                status.fraction.map(|done| format!(" {:.0}% {}", 100.0 * done, bar(done, 10)));
            Span::styled(
                format!("{}…{}", status.activity, gauge.unwrap_or_default()),
                theme::WARNING,
            )
        }
        (None, None) => event.into(),
    };
    if detail.width() > 0 {
        line.extend([Span::styled(" · ", theme::MUTED), detail]);
    }
    let asides = narration::asides(session);
    let fitting = (0..=asides.len()).rev().map(|count| format!("{} ", asides[..count].join(" · ")));
    if let Some(aside) =
        { fitting }.find(|aside| line.width() + aside.width() + 2 <= row.width.into())
    {
        pen.line(row, Line::styled(aside, theme::MUTED).right_aligned());
    }
    pen.line(row, line);

    if let Some(trouble) = narration::trouble(session) {
        let (text, style) = match trouble {
            Trouble::Error(text) => (format!("✗ {text}"), theme::BAD),
            Trouble::Warning(text) => (format!("! {text}"), theme::WARNING),
        };
        let mut lines = wrap(&text, row.width.saturating_sub(2));
        lines.truncate(usize::from(body.height / 5).clamp(1, 4));
        let rows = take_bottom(body, lines.len() as u16);
        pen.lines(rows, lines.into_iter().map(|line| Span::styled(format!(" {line}"), style)));
    }
}

pub(super) fn draw_hints(pen: &mut Pen, row: Rect, bindings: &[About]) {
    pen.line(row, hint_line(&keys::hints(bindings), row.width.into()));
}

/// The timeline's keys, the view's, and the rest as far as they fit. Help and quit always show.
pub(super) fn draw_view_hints(pen: &mut Pen, row: Rect, view: &[About]) {
    let [timeline, panes, scenario, program] = GROUPS.map(|group| keys::describe(group.1));
    let last = hint_line(&keys::hints(&program), row.width.into());
    let first = keys::hints(&[&timeline[..], view, &panes, &scenario].concat());
    pen.line(row, hint_line(&first, usize::from(row.width).saturating_sub(last.width())));
    pen.line(row, last.right_aligned());
}

fn hint_line(hints: &[(String, &str)], room: usize) -> Line<'static> {
    let mut line = Line::default();
    for (keys, word) in hints {
        if line.width() + keys.width() + word.width() + 3 <= room {
            line.extend([
                Span::styled(format!(" {keys}"), theme::ACCENT.bold()),
                format!(" {word} ").into(),
            ]);
        }
    }
    line
}
