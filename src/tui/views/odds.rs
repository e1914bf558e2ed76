//! A worker's verdict, and the three witnesses adding up to it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::aggregate::Odds;
use crate::aggregate::decisions::Verdict;
use crate::text::{percent, signed};
use crate::tui::look::theme;
use crate::tui::widgets::{Pen, take_top};

/// The lines that the sum takes, one term to a line.
const TALL: u16 = 5;

pub(super) fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Block => theme::BAD,
        Verdict::Review => theme::WARNING,
        Verdict::NotEnoughEvidence => theme::MUTED,
        Verdict::Keep => theme::GOOD,
    }
}

/// Draws at the top of `area`, and takes those rows from it. With little room, the terms run on.
pub(super) fn draw(pen: &mut Pen, area: &mut Rect, odds: Odds, (verdict, reason): (Verdict, &str)) {
    let ink = verdict_style(verdict).remove_modifier(theme::MUTED.add_modifier);
    let terms = [
        ("base rate", odds.base),
        ("answers", odds.answers),
        ("location", odds.location),
        ("behaviour", odds.behaviour),
    ];
    let (total, chance) = (signed(odds.base + odds.evidence(), 1), percent(odds.p_spammer()));
    let is_tall = area.height >= 4 * TALL;
    let reason = format!("{}: {reason}.", verdict.name());
    if !is_tall {
        let terms = terms.map(|(name, term)| format!("{name} {}", signed(term, 1))).join(", ");
        let sum = format!("{chance} a spammer: {terms} = {total} in log-odds.");
        pen.paragraph(area, &sum, theme::PLAIN);
        return pen.paragraph(area, &reason, ink);
    }
    pen.paragraph(area, &reason, ink);
    take_top(area, 1);
    let largest = terms.iter().fold(4.0, |most, term| term.1.abs().max(most));
    let room = f64::from(area.width.saturating_sub(28).min(24));
    let line = |(name, term): (&str, f64)| {
        let (word, ink) = match term {
            ..-0.05 => ("honest", theme::GOOD),
            0.05.. => ("spammer", theme::BAD),
            _ => ("nothing", theme::MUTED),
        };
        let bar = "━".repeat((room * term.abs() / largest).round() as usize);
        Line::from_iter([
            format!("{name:<10}{:>7}  ", signed(term, 1)).into(),
            Span::styled(format!("{word:<8}{bar}"), ink),
        ])
    };
    let sum =
        Line::styled(format!("{:<10}{total:>7}  {chance} a spammer", "log-odds"), theme::STRONG);
    pen.lines(take_top(area, TALL), terms.into_iter().map(line).chain([sum]));
}
