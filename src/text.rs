//! Numbers and users' text as they appear in messages and on screen.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `text` with nothing in it that a terminal would obey or that would reorder a line.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let replace = |c| match c {
        '\t' | '\n' | '\r' => ' ',
        c if is_unsafe(c) => '?',
        c => c,
    };
    text.chars().map(replace).collect()
}

/// `1234567` as `1,234,567`.
pub(crate) fn thousands(number: usize) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A count with its noun: `1 task`, `1,200 tasks`, `3 classes`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(number))
}

/// A fraction as a percentage with one decimal.
pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// The candidate that `word` most likely misspells, if any is close.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate)
        })
        .filter(|&(likeness, _)| likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// `text` in at most `width` columns, ending in `…` if it was cut.
pub(crate) fn fit(text: &str, width: usize) -> String {
    let text = printable(text);
    match width.checked_sub(1) {
        _ if text.width() <= width => text.into_owned(),
        Some(room) => format!("{}…", split_at_width(&text, room).0),
        None => String::new(),
    }
}

/// Breaks `text` into lines of at most `width` columns, at spaces where it can.
pub(crate) fn wrap(text: &str, width: u16) -> Vec<String> {
    let width = usize::from(width).max(2);
    let mut lines = Vec::new();
    for mut rest in text.lines() {
        while rest.width() > width {
            let (fits, beyond) = split_at_width(rest, width);
            let space = if beyond.starts_with(' ') { None } else { fits.rfind(' ') };
            let first_glyph = rest.chars().next().map_or(0, char::len_utf8);
            let end = space.filter(|&at| at > 0).unwrap_or(fits.len()).max(first_glyph);
            lines.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
        }
        lines.push(rest.to_owned());
    }
    lines
}

fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let overflows = |c: char| {
        used += c.width().unwrap_or(1);
        used > width
    };
    text.split_at(text.find(overflows).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_english() {
        assert_eq!(counted(1, "task"), "1 task");
        assert_eq!(counted(1_234_567, "class"), "1,234,567 classes");
        assert_eq!(counted(100, "worker"), "100 workers");
    }

    #[test]
    fn only_near_misses_are_suggested() {
        assert_eq!(closest("raito", ["ratio", "strategy"]), Some("ratio"));
        assert_eq!(closest("banana", ["ratio", "strategy"]), None);
    }

    #[test]
    fn text_is_measured_in_columns() {
        assert_eq!(fit("界界界", 5), "界界…");
        assert_eq!(wrap("one two three\nabcdefghij", 7), ["one two", "three", "abcdefg", "hij"]);
    }
}
