//! One date and time, as platforms and spreadsheets write it.

use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::temporal::Pieces;

use super::parse_number;

/// A cell's Unix seconds if the day comes first, and if the month does.
pub(super) type Readings = [Option<f64>; 2];

/// The formats of a date once [`Words`] has put a month's name first and `/` between its parts.
/// One that may have the day or the month first is given both ways.
const DATES: &[&[&str]] = &[
    &["%b/%d/%Y"],
    &["%b/%Y/%d"],
    &["%b/%d/%y"],
    &["%d/%m/%Y", "%m/%d/%Y"],
    &["%d/%m/%y", "%m/%d/%y"],
    &["%Y/%m/%d"],
];

const CLOCKS: [&str; 2] = ["%H:%M:%S%.f", "%H:%M"];
const HALF_DAY: f64 = 43_200.0;
const MONTHS: &str =
    "january february march april may june july august september october november december";
const IGNORED_WORDS: &str =
    "monday tuesday wednesday thursday friday saturday sunday t at of st nd rd th";
#[rustfmt::skip]
const ZONES: &[(&str, f64)] = &[
    ("z", 0.0), ("utc", 0.0), ("gmt", 0.0), ("bst", 1.0), ("cet", 1.0), ("cest", 2.0), ("eet", 2.0),
    ("eest", 3.0), ("msk", 3.0), ("ist", 5.5), ("jst", 9.0), ("kst", 9.0),
    ("hkt", 8.0), ("sgt", 8.0), ("pht", 8.0), ("awst", 8.0), ("ict", 7.0), ("wib", 7.0), ("pkt", 5.0),
    ("eat", 3.0), ("trt", 3.0), ("idt", 3.0), ("sast", 2.0), ("wat", 1.0), ("west", 1.0), ("wet", 0.0),
    ("brt", -3.0), ("art", -3.0), ("akst", -9.0), ("akdt", -8.0), ("hst", -10.0), ("nzst", 12.0),
    ("nzdt", 13.0), ("acst", 9.5), ("acdt", 10.5), ("aest", 10.0), ("aedt", 11.0),
    ("est", -5.0), ("edt", -4.0), ("cst", -6.0), ("cdt", -5.0), ("mst", -7.0), ("mdt", -6.0),
    ("pst", -8.0), ("pdt", -7.0),
];

/// One cell as Unix seconds, if it is a time that can be read in only one way.
pub(crate) fn parse_time(cell: &str) -> Option<f64> {
    read_time(cell).and_then(|[one, other]| one.filter(|_| one == other))
}

pub(super) fn read_time(cell: &str) -> Option<Readings> {
    // As milliseconds, 20240316213431 would be in the 27th century.
    if cell.len() == 14 && cell.starts_with("20") && cell.bytes().all(|b| b.is_ascii_digit()) {
        return read_time(&format!("{}T{}", &cell[..8], &cell[8..]));
    }
    if let Some(number) = parse_number(cell) {
        // In seconds these would be after the year 5000, so they count a finer unit.
        let units = [(1e17, 1e9), (1e14, 1e6), (1e11, 1e3), (0.0, 1.0)];
        let (_, per_second) = units.into_iter().find(|unit| number.abs() >= unit.0)?;
        return (number.abs() < 1e20).then_some([Some(number / per_second); 2]);
    }
    iso_8601(cell).map(|time| [Some(time); 2]).or_else(|| written(&cell.to_ascii_lowercase()))
}

fn unix_seconds(time: DateTime) -> f64 {
    time.duration_since(date(1970, 1, 1).into()).as_secs_f64()
}

fn iso_8601(cell: &str) -> Option<f64> {
    let has_year = cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let pieces = has_year.then(|| Pieces::parse(cell).ok())??;
    let time = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let east = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
    // jiff has no leap seconds, and reads one as the second before.
    let leap = time.second() == 59 && cell.get(16..19) == Some(":60");
    Some(unix_seconds(time) - f64::from(east) + f64::from(leap))
}

/// The offset and the clock are cut out, and what is left is a date.
fn written(text: &str) -> Option<Readings> {
    // A bracket only repeats the zone by name.
    let text = text.split(['(', '[']).next()?;
    let dash = text.rfind('-').filter(|&at| text[..at].contains(':'));
    let with_offset = |sign: usize| {
        let after = text[sign + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ':');
        let digits = text[sign + 1..text.len() - after.len()].replace(':', "");
        let number = f64::from(digits.parse::<u16>().ok()?);
        let hours = if digits.len() <= 2 {
            number
        } else {
            (number / 100.0).floor() + number % 100.0 / 60.0
        };
        let east = if text[sign..].starts_with('-') { -hours } else { hours };
        local(&format!("{} {after}", &text[..sign]), Some(east)).filter(|_| hours <= 14.0)
    };
    text.find('+').or(dash).and_then(with_offset).or_else(|| local(text, None))
}

fn local(text: &str, hours_east: Option<f64>) -> Option<Readings> {
    let (before, clock, after) = text.split_once(':').map_or((text, "", ""), |(start, rest)| {
        let before = start.trim_end_matches(|c: char| c.is_ascii_digit());
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c));
        (before, &text[before.len()..text.len() - after.len()], after)
    });
    let words = Words::of([before, after])?;
    let seconds = seconds_into_day(clock, words.afternoon)?;
    let (date, east) = (words.date.join("/"), hours_east.unwrap_or(words.hours_east));
    let read = |format: &str| {
        let day = Date::strptime(format, &date).ok().filter(|day| day.year() >= 1000)?;
        // Unix time begins in 1970, so `69` is the last year of its first hundred.
        let is_late = format.ends_with('y') && day.year() == 1969;
        let day = if is_late { day.with().year(2069).build().ok()? } else { day };
        Some(unix_seconds(day.into()) + seconds - east * 3600.0)
    };
    // A format that fails is slow, as jiff explains why.
    let is_named = date.starts_with(char::is_alphabetic);
    let likely = DATES.iter().filter(|formats| formats[0].starts_with("%b") == is_named);
    let both_ways = |formats: &&[&str]| match formats {
        [day_first, month_first] => [read(day_first), read(month_first)],
        _ => [read(formats[0]); 2],
    };
    likely.map(both_ways).find(|readings| *readings != [None, None])
}

/// jiff's own clocks cannot show `24:00` or `0:30 PM`, so the day and its half are added here.
fn seconds_into_day(clock: &str, afternoon: Option<bool>) -> Option<f64> {
    let clock = clock.trim_end_matches([',', '.']).replace(',', ".");
    let (clock, days) =
        clock.strip_prefix("24:").map_or((clock.clone(), 0.0), |rest| (format!("0:{rest}"), 1.0));
    let read = |format: &&str| Time::strptime(format, &clock).ok();
    let time = if clock.is_empty() { Time::midnight() } else { CLOCKS.iter().find_map(read)? };
    let seconds = time.duration_since(Time::midnight()).as_secs_f64();
    Some(match afternoon {
        Some(_) if time.hour() > 12 => return None,
        Some(afternoon) => seconds % HALF_DAY + HALF_DAY * f64::from(afternoon),
        None => seconds + 2.0 * HALF_DAY * days,
    })
}

/// What stands around the clock.
struct Words<'t> {
    date: Vec<&'t str>,
    afternoon: Option<bool>,
    hours_east: f64,
}

impl<'t> Words<'t> {
    fn of(texts: [&'t str; 2]) -> Option<Self> {
        let numbers = texts.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
        let date = numbers.filter(|number| !number.is_empty()).collect();
        let mut words = Self { date, afternoon: None, hours_east: 0.0 };
        let is_gap = |c: char| c.is_ascii_digit() || c.is_whitespace() || "/-,".contains(c);
        for word in texts.iter().flat_map(|text| text.split(is_gap)).filter(|word| !word.is_empty())
        {
            let word = word.replace('.', "");
            let is_short_for =
                |name: &&str| *name == word || word.len() >= 3 && name.starts_with(&word);
            if let Some(month) = MONTHS.split(' ').find(is_short_for) {
                words.date.insert(0, &month[..3]);
            } else if matches!(&*word, "am" | "pm") {
                words.afternoon = Some(word == "pm");
            } else if !word.is_empty() && !IGNORED_WORDS.split(' ').any(|name| is_short_for(&name))
            {
                words.hours_east = ZONES.iter().find(|zone| zone.0 == word)?.1;
            }
        }
        Some(words)
    }
}
