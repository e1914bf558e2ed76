//! Turns frames into as few bytes as a slow link deserves.
//!
//! ratatui's own backend writes to an unchanged screen, sends the sixteen colours in the
//! 256-colour form, and under `NO_COLOR` cancels reverse video at every change of colour.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

#[derive(Default)]
pub(super) struct Painter {
    shown: Option<Buffer>,
}

impl Painter {
    /// The text that changes the last frame into `frame`.
    pub fn paint(&mut self, frame: Buffer) -> String {
        let mut text = String::new();
        let shown =
            self.shown.take().filter(|shown| shown.area == frame.area).unwrap_or_else(|| {
                text.push_str("\x1b[2J");
                Buffer::empty(frame.area)
            });
        let plain = (Color::Reset, Color::Reset, Modifier::empty());
        let (mut cursor, mut style) = (None, plain);
        for (x, y, cell) in shown.diff(&frame) {
            let _ = match cursor {
                Some((column, row)) if row == y && column == x => Ok(()),
                Some((_, row)) if row == y => write!(text, "\x1b[{}G", x + 1),
                _ => write!(text, "\x1b[{};{}H", y + 1, x + 1),
            };
            if style != (cell.fg, cell.bg, cell.modifier) {
                style = (cell.fg, cell.bg, cell.modifier);
                push_style(&mut text, cell);
            }
            text.push_str(cell.symbol());
            cursor = Some((x + cell.symbol().width() as u16, y));
        }
        if style != plain {
            text.push_str("\x1b[0m");
        }
        self.shown = Some(frame);
        text
    }
}

fn push_style(text: &mut String, cell: &Cell) {
    use Color::{Black, Blue, Cyan, Gray, Green, Magenta, Red, Yellow};
    const ATTRIBUTES: [(Modifier, &str); 4] = [
        (Modifier::BOLD, ";1"),
        (Modifier::DIM, ";2"),
        (Modifier::UNDERLINED, ";4"),
        (Modifier::REVERSED, ";7"),
    ];
    const NAMED: [Color; 8] = [Black, Red, Green, Yellow, Blue, Magenta, Cyan, Gray];

    text.push_str("\x1b[0");
    text.extend(ATTRIBUTES.iter().filter(|a| cell.modifier.contains(a.0)).map(|a| a.1));
    for (colour, layer) in [(cell.fg, 3), (cell.bg, 4)] {
        let _ = match (colour, NAMED.iter().position(|&named| named == colour)) {
            (_, Some(code)) => write!(text, ";{layer}{code}"),
            (Color::Indexed(index), _) => write!(text, ";{layer}8;5;{index}"),
            _ => Ok(()),
        };
    }
    text.push('m');
}

#[cfg(test)]
mod tests {
    use ratatui::style::Style;

    use super::*;

    #[test]
    fn a_terminal_ends_up_showing_the_frame_and_a_repeat_costs_nothing() {
        let size = |cells| std::num::NonZero::new(cells).unwrap();
        let (mut painter, mut terminal) =
            (Painter::default(), vt100::Parser::new(size(2), size(8), 0));
        let mut second = Buffer::with_lines(["a界 d  h", "ijk mnoX"]);
        second[(4, 0)].set_style(Style::new().cyan().reversed());
        for frame in [Buffer::with_lines(["abcdefgh", "ijklmnop"]), second.clone()] {
            terminal.process(painter.paint(frame).as_bytes());
        }
        assert_eq!(terminal.screen().contents(), "a界 d  h\nijk mnoX");
        let styled = terminal.screen().cell(0, 4).unwrap();
        assert!(styled.inverse() && styled.fgcolor() == vt100::Color::Idx(6));
        assert_eq!(painter.paint(second), "");
    }
}
