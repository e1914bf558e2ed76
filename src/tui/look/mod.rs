//! What the terminal can show: its glyphs and colours.
//!
//! Panes draw in Unicode and in colour. [`Look::adapt`] then reduces the whole frame to what the
//! terminal has, so that no pane can forget to.

mod glyphs;
pub(super) mod theme;

pub(crate) use glyphs::Glyphs;
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::text::printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colours {
    None,
    Sixteen,
    /// The 256 indexed colours. RGB is never sent, because SSH drops the variable that announces it.
    Indexed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    pub glyphs: Glyphs,
    pub colours: Colours,
}

impl Look {
    /// The best that the environment's variables promise.
    pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        let term = set("TERM").unwrap_or_default();
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set).unwrap_or_default();
        let is_unicode = cfg!(windows) || locale.to_lowercase().replace('-', "").contains("utf8");
        let glyphs = match term.as_str() {
            _ if !is_unicode => Glyphs::Ascii,
            "linux" => Glyphs::Blocks,
            _ => Glyphs::Braille,
        };
        let colours = if set("NO_COLOR").is_some() {
            Colours::None
        } else if term != "linux" && (term.contains("256") || set("COLORTERM").is_some()) {
            Colours::Indexed
        } else {
            Colours::Sixteen
        };
        Self { glyphs, colours }
    }

    /// The style of a heat-map cell of `strength` from 0 to 1. Print its number in it as well.
    pub fn heat(self, strength: f64) -> Style {
        const RAMP: [u8; 6] = [236, 24, 31, 38, 81, 159];
        let level = ((strength * RAMP.len() as f64) as usize).min(RAMP.len() - 1);
        match self.colours {
            Colours::Indexed => {
                let ink = if level < 3 { 231 } else { 16 };
                Style::new().bg(Color::Indexed(RAMP[level])).fg(Color::Indexed(ink))
            }
            _ if level >= 3 => theme::ACCENT.reversed(),
            _ if level >= 1 => theme::ACCENT.bold(),
            _ => theme::MUTED,
        }
    }

    pub fn adapt(self, frame: &mut Buffer) {
        let allowed = |colour: Color| match (self.colours, colour) {
            (Colours::None, _) | (Colours::Sixteen, Color::Indexed(16..)) | (_, Color::Rgb(..)) => {
                Color::Reset
            }
            _ => colour,
        };
        for cell in &mut frame.content {
            (cell.fg, cell.bg) = (allowed(cell.fg), allowed(cell.bg));
            // The text editor draws by itself, and leaves what has no width in the cell before.
            if printable(cell.symbol()) != cell.symbol() {
                cell.set_char('?');
            } else if let Some(substitute) = self.glyphs.substitute(cell.symbol()) {
                cell.set_char(substitute);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect(variables: &[(&str, &str)]) -> (Glyphs, Colours) {
        let look =
            Look::detect(|name| variables.iter().find(|v| v.0 == name).map(|v| v.1.to_owned()));
        (look.glyphs, look.colours)
    }

    #[test]
    fn the_look_falls_back_with_the_environment() {
        let (utf8, rich) = (("LANG", "en_GB.UTF-8"), ("TERM", "xterm-256color"));
        assert_eq!(detect(&[utf8, rich, ("NO_COLOR", "")]), (Glyphs::Braille, Colours::Indexed));
        assert_eq!(detect(&[utf8, ("TERM", "linux")]), (Glyphs::Blocks, Colours::Sixteen));
        assert_eq!(detect(&[utf8, rich, ("NO_COLOR", "1")]).1, Colours::None);
        #[cfg(unix)]
        assert_eq!(detect(&[utf8, rich, ("LC_ALL", "C")]).0, Glyphs::Ascii);
    }
}
