//! Columns of times, in which the whole settles what one cell leaves open.

use super::numbers::{ambiguous_comma, is_ambiguous};
use super::time_formats::{Readings, read_time};
use super::{Row, Table, is_missing_value};
use crate::error::{Error, Result};
use crate::text::shortened;

const SECONDS_IN_DAY: f64 = 86_400.0;

/// The places that use these letters, each with its hours east of the usual one.
const SHARED_ZONES: &[(&str, &[(&str, f64)])] = &[
    ("CST", &[("North America", 0.0), ("China", 14.0)]),
    ("IST", &[("India", 0.0), ("Israel", -3.5), ("Ireland", -4.5)]),
    ("BST", &[("Britain", 0.0), ("Bangladesh", 5.0)]),
];

/// Which comes first in a date such as `2/3/2015`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl Table {
    /// For each of `columns`, every row's time in Unix seconds, or `None` where it is empty.
    ///
    /// A time with no zone is taken as UTC. Day and month are settled from all the columns
    /// together. If they cannot be and the times span several days, it asks for the order.
    pub fn times(
        &self,
        columns: &[usize],
        order: Option<DateOrder>,
    ) -> Result<Vec<Vec<Option<f64>>>> {
        let mut readings: Vec<Vec<Readings>> = vec![Vec::new(); columns.len()];
        let mut order = order.map(|order| (order as usize, "`input.date_order`".to_owned()));
        let mut first_ambiguous = None;
        self.for_each_row(|row| {
            for (&column, readings) in columns.iter().zip(&mut readings) {
                let cell = row.get(column);
                if self.delimiter != b';' && is_ambiguous(cell) {
                    return Err(ambiguous_comma(cell));
                }
                // A workbook's cell may be a time of day alone.
                let undated = || {
                    read_time(&format!("1899-12-31 {cell}"))
                        .filter(|_| self.sheets.is_some() && !cell.is_empty())
                };
                let reading = read_time(cell).or_else(undated).unwrap_or_default();
                match reading {
                    [None, None] if is_missing_value(cell) => {}
                    [None, None] => return Err(self.not_a_time(cell, column)),
                    [Some(_), Some(_)] if reading[0] == reading[1] => {}
                    [Some(_), Some(_)] => {
                        first_ambiguous.get_or_insert_with(|| (row.line(), cell.to_owned()));
                    }
                    [_, month_first] => {
                        let needed = usize::from(month_first.is_some());
                        let witness = || (needed, format!("`{cell}` on line {}", row.line()));
                        let (settled, reason) = order.get_or_insert_with(witness);
                        if *settled != needed {
                            let cause =
                                format!("`{cell}` and {reason} order day and month differently");
                            return Err(Error::new(cause).with_remedy("write all dates one way"));
                        }
                    }
                }
                readings.push(reading);
            }
            self.settle_zones(row, columns, &mut readings);
            Ok(())
        })?;
        if let (None, Some((line, cell))) = (&order, first_ambiguous) {
            // Within one day, both readings give the same durations and the same hours.
            let mut gaps = readings.iter().flatten().filter_map(|[a, b]| Some((*a)? - (*b)?));
            let first_gap = gaps.next().unwrap_or(0.0);
            if gaps.any(|gap| (gap - first_gap).abs() > 1.0) {
                return Err(Error::new(format!("`{cell}` could have the day or the month first"))
                    .with_remedy("say which with `input.date_order`, as dmy or mdy")
                    .in_file(&self.name)
                    .at_line(line));
            }
        }
        let side = order.map_or(DateOrder::MonthFirst as usize, |(side, _)| side);
        let mut times: Vec<Vec<_>> =
            readings.into_iter().map(|column| column.iter().map(|r| r[side]).collect()).collect();
        if are_serial_days(times.iter().flatten().flatten().copied()) {
            times
                .iter_mut()
                .flatten()
                .flatten()
                .for_each(|days| *days = (*days * SECONDS_IN_DAY).round());
            self.time_note
                .get_or_init(|| "read the times as a spreadsheet's count of days".to_owned());
        }
        Ok(times)
    }

    /// Some zones share their letters. Where the row has a time that is certain, the zone that
    /// comes nearest to it is taken, and otherwise the usual one.
    fn settle_zones(&self, row: &Row, columns: &[usize], readings: &mut [Vec<Readings>]) {
        let shared = |at: usize| {
            let cell = row.get(columns[at]);
            SHARED_ZONES
                .iter()
                .find(|zone| cell.contains("ST") && cell.split(' ').any(|word| word == zone.0))
        };
        for at in 0..columns.len() {
            let Some((letters, places)) = shared(at) else { continue };
            let latest = |at: usize| readings[at].last().and_then(|both| both[0].or(both[1]));
            let certain =
                (0..columns.len()).filter(|&other| shared(other).is_none()).find_map(latest);
            let gap = latest(at).zip(certain).map_or(0.0, |(own, other)| own - other);
            let distance = |place: &&(&str, f64)| (gap - 3600.0 * place.1).abs() as u64;
            let (place, hours) = places.iter().min_by_key(distance).unwrap_or(&places[0]);
            readings[at]
                .last_mut()
                .into_iter()
                .flatten()
                .flatten()
                .for_each(|time| *time -= 3600.0 * hours);
            self.time_note.get_or_init(|| {
                format!("the zone {letters} is ambiguous, and was taken as that of {place}")
            });
        }
    }

    fn not_a_time(&self, cell: &str, column: usize) -> Error {
        let (cell, name) = (shortened(cell, 40), self.column_name(column));
        Error::new(format!("`{cell}` in {name} is not a date and time"))
            .with_remedy("write it like 2024-03-16 21:34:31, or as Unix seconds")
    }
}

/// Spreadsheets that lose a date's format leave a count of days, which as seconds would make every
/// task instant.
fn are_serial_days(times: impl Iterator<Item = f64> + Clone) -> bool {
    /// The years 1982 to 2064.
    const SERIAL_DAYS: std::ops::Range<f64> = 30_000.0..60_000.0;
    const LONGEST_LOG_DAYS: f64 = 2_000.0;
    let span = times.clone().fold(f64::MIN, f64::max) - times.clone().fold(f64::MAX, f64::min);
    times.clone().all(|time| SERIAL_DAYS.contains(&time))
        && times.clone().any(|time| time.fract() != 0.0)
        && span < LONGEST_LOG_DAYS
}
