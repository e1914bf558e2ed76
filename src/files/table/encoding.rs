//! Turns bytes into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::records::line_breaks;
use crate::error::{Error, Result};
use crate::files::source::{BYTES, SMALLER};

const NAME_IT: &str =
    "name its encoding with `input.encoding` (such as utf-16le or shift_jis), or save it as UTF-8";

/// The encoding that has this label in the WHATWG Encoding Standard.
pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new(format!("there is no encoding called `{label}`")).with_remedy(
            "use a name such as utf-8, utf-16le, windows-1252, macintosh, shift_jis or gbk",
        )
    })
}

/// Decodes `bytes` by their byte order mark, or as `named`, or as they appear to be. A guess is
/// added to `notes`.
pub(crate) fn decode(
    mut bytes: Vec<u8>,
    named: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<String> {
    let mut known = named.map(encoding_named).transpose()?;
    if let Some((marked, length)) = Encoding::for_bom(&bytes) {
        known = Some(marked);
        bytes.drain(..length);
    }
    // Nearly every file is UTF-8, which needs no copy.
    let as_utf8 = match known.unwrap_or(UTF_8) == UTF_8 {
        true => String::from_utf8(bytes).map_err(|invalid| invalid.into_bytes()),
        false => Err(bytes),
    };
    let mut text = as_utf8
        .or_else(|bytes| transcode(&bytes, known.unwrap_or_else(|| guess(&bytes, notes))))?;
    // Old DOS programs end a file with Ctrl-Z, and some copies pad it with zeros.
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    match memchr::memchr(0, text.as_bytes()) {
        None => Ok(text),
        Some(zero) => Err(Error::new(
            "it holds a zero byte, so it is damaged, is not text, or is in UTF-16 or UTF-32",
        )
        .with_remedy(format!(
            "give a CSV, TSV, JSON, JSON Lines or .xlsx file; if it is one, {NAME_IT}"
        ))
        .at_line(1 + line_breaks(&text[..zero]))),
    }
}

fn guess(bytes: &[u8], notes: &mut Vec<String>) -> &'static Encoding {
    /// The detector reads a few megabytes a second.
    const SAMPLE: usize = 1 << 20;
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    let encoding = detector.guess(None, Utf8Detection::Deny);
    let (line, name) =
        (1 + line_breaks(&bytes[..Encoding::utf8_valid_up_to(bytes)]), encoding.name());
    notes.push(format!(
        "line {line} is not UTF-8, so guessed the encoding {name}; `input.encoding` names another"
    ));
    encoding
}

fn transcode(bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    // The decoder sets aside three bytes for each one that it is given.
    BYTES.check(bytes.len().saturating_mul(3), SMALLER)?;
    let (text, malformed) = encoding.decode_without_bom_handling(bytes);
    if malformed {
        let line = 1 + line_breaks(&text[..text.find('\u{fffd}').unwrap_or(0)]);
        let error = Error::new(format!("this line is not valid {}", encoding.name()));
        return Err(error.with_remedy(NAME_IT).at_line(line));
    }
    Ok(text.into_owned())
}
