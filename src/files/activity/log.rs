//! One row for each event, with optional positions.

use std::collections::HashMap;
use std::io;

use super::{ActivityOptions, Collector, Layout, preferred_column, worker_column};
use crate::error::{Error, Result};
use crate::files::output::Csv;
use crate::files::table::{Column, Table, header_key};
use crate::geo::{Point, Projection, Rect, Units};
use crate::progress::Progress;
use crate::records::Names;
use crate::records::activity::{Event, EventKind, History};

pub(crate) const LOG_COLUMNS: [&str; 6] = ["worker", "time", "event", "task", "x_km", "y_km"];

const TIME: Column = Column {
    role: "time",
    key: "elm.time_column",
    aliases: &["time", "timestamp", "datetime", "eventtime", "createdat", "date", "ts"],
};
const EVENTS: &[&str] =
    &["event", "event type", "event name", "action", "activity", "kind", "type"];
/// The headers of x and of y, and their units where the names give them.
const POSITIONS: [(&[&str], &[&str], Option<Units>); 4] = [
    (&["lon", "lng", "long", "longitude"], &["lat", "latitude"], Some(Units::Degrees)),
    (&["x_km"], &["y_km"], Some(Units::Kilometres)),
    (&["x_m", "easting"], &["y_m", "northing"], Some(Units::Metres)),
    (&["x"], &["y"], None),
];

/// Writes one worker's rows under [`LOG_COLUMNS`].
pub(crate) fn write_events(
    csv: &mut Csv,
    worker: &str,
    history: &History,
    tasks: &Names,
) -> io::Result<()> {
    history.events().iter().try_for_each(|event| {
        csv.text(worker).value(event.time).text(event.kind.name());
        csv.text(event.task.map_or("", |task| tasks.get(task as usize)));
        csv.optional(event.position.map(|at| at.x))
            .optional(event.position.map(|at| at.y))
            .end_row()
    })
}

fn event_kind(cell: &str) -> Option<EventKind> {
    Some(match header_key(cell).trim_start_matches("task") {
        "accept" | "accepted" | "start" | "started" | "begin" => EventKind::Accept,
        "decline" | "declined" | "skip" | "skipped" | "return" | "returned" => EventKind::Decline,
        "moved" | "move" => EventKind::Moved,
        "stayed" | "stay" | "still" | "position" | "report" | "positionreport" | "location"
        | "gps" | "ping" => EventKind::Stayed,
        "submit" | "submitted" | "answer" | "answered" | "end" | "finish" | "finished"
        | "complete" | "completed" => EventKind::Submit,
        _ => return None,
    })
}

pub(super) struct Columns {
    time: usize,
    /// Without it, every row is a position report.
    event: Option<usize>,
    position: Option<(usize, usize, Option<Units>)>,
}

impl Columns {
    /// `None` unless the table is a log.
    pub fn find(table: &Table, options: &ActivityOptions) -> Result<Option<Self>> {
        if [&options.start_column, &options.end_column, &options.seconds_column]
            .iter()
            .any(|name| name.is_some())
        {
            return Ok(None);
        }
        // A column called `type` is as likely to hold kinds of task as kinds of event.
        let rows = table.preview(200);
        let holds_events =
            |&column: &usize| rows.iter().any(|row| event_kind(row.get(column)).is_some());
        let event = match &options.event_column {
            Some(name) => Some(table.named_column(name)?),
            None => EVENTS
                .iter()
                .filter_map(|name| table.find(name))
                .find(holds_events)
                .or(table.find("event")),
        };
        let first_of = |names: &[&str]| names.iter().find_map(|name| table.find(name));
        let position =
            POSITIONS.iter().find_map(|&(x, y, units)| Some((first_of(x)?, first_of(y)?, units)));
        let is_trace =
            position.is_some() && table.headers().len() == 4 && !table.candidates(&TIME).is_empty();
        if event.is_none() && !is_trace && options.time_column.is_none() {
            return Ok(None);
        }
        if event.is_none() && position.is_none() {
            return Err(table.missing(&Column {
                role: "event",
                key: "elm.event_column",
                aliases: &["event"],
            }));
        }
        let time = preferred_column(table, options.time_column.as_deref(), TIME.aliases)?;
        Ok(Some(Self { time: time.ok_or_else(|| table.missing(&TIME))?, event, position }))
    }

    pub fn read(
        &self,
        table: &Table,
        options: &ActivityOptions,
        crowd: &mut Collector,
        progress: &Progress,
    ) -> Result<Layout> {
        let worker = worker_column(table, options.worker_column.as_deref())?;
        let task = table.candidates(&Column::TASK).first().copied();
        let times = table.times(&[self.time], options.date_order)?.concat();
        let (positions, units) = self.positions(table, options)?;
        let mut tasks: HashMap<String, u32, foldhash::fast::RandomState> = HashMap::default();
        let mut cells = times.into_iter().zip(positions.into_iter().chain(std::iter::repeat(None)));
        table.for_each_row(|row| {
            let (time, position) = cells.next().unwrap_or_default();
            if position.is_some_and(|position| !units.admit(position)) {
                return Err(Error::new(format!(
                    "this position is out of range for {}",
                    units.name()
                ))
                .with_remedy(
                    "check that longitude and latitude are not swapped, or give `elm.units`",
                ));
            }
            let kind =
                self.event.map_or(Some(EventKind::Stayed), |column| event_kind(row.get(column)));
            match (time, kind) {
                (None, _) => crowd.skip("with no time", row.line()),
                (_, None) => crowd.skip(
                    "whose event is not accept, decline, position, moved, stayed or submit",
                    row.line(),
                ),
                (Some(time), Some(kind)) => {
                    let next = tasks.len() as u32;
                    let name = task.map(|column| row.get(column)).filter(|name| !name.is_empty());
                    let task = name.map(|name| *tasks.entry(name.to_owned()).or_insert(next));
                    let event =
                        Event { time, kind, task, position: position.filter(|_| kind.is_report()) };
                    crowd.add(row.get(worker), row.line(), [event]);
                }
            }
            progress.check()
        })?;
        crowd.events.values_mut().for_each(|events| to_kilometres(events, units));

        let mut used = vec![
            format!("worker {}", table.column_name(worker)),
            format!("time {}", table.column_name(self.time)),
        ];
        used.extend(self.event.map(|column| format!("event {}", table.column_name(column))));
        used.extend(self.position.map(|(x, y, named)| {
            let flag =
                if named.or(options.units).is_none() { ", which `elm.units` changes" } else { "" };
            format!("positions {} in {}{flag}", table.list_columns([x, y]), units.name())
        }));
        Ok(Layout {
            description: format!("a log of events ({})", used.join(", ")),
            has_clock: true,
        })
    }

    fn positions(
        &self,
        table: &Table,
        options: &ActivityOptions,
    ) -> Result<(Vec<Option<Point>>, Units)> {
        let Some((x, y, named)) = self.position else { return Ok((Vec::new(), Units::Kilometres)) };
        let pairs = table.numbers(x)?.into_iter().zip(table.numbers(y)?);
        let positions: Vec<_> = pairs.map(|(x, y)| Some(Point::new(x?, y?))).collect();
        let guess = || {
            Rect::around(positions.iter().flatten().copied())
                .map_or(Units::Kilometres, likely_units)
        };
        let units = options.units.or(named).unwrap_or_else(guess);
        Ok((positions, units))
    }
}

/// A town in degrees is a small box far from the origin; in metres it is too large for degrees.
fn likely_units(bounds: Rect) -> Units {
    if !Units::Degrees.admit(bounds.min) || !Units::Degrees.admit(bounds.max) {
        Units::Metres
    } else if bounds.centre().distance(Point::default()) > 3.0 * bounds.diagonal() {
        Units::Degrees
    } else {
        Units::Kilometres
    }
}

/// Each worker gets a projection of their own, so a log may span the globe.
fn to_kilometres(events: &mut [Event], units: Units) {
    let places: Vec<_> = events.iter().filter_map(|event| event.position).collect();
    let projection = Projection::fit(units, &places);
    events
        .iter_mut()
        .for_each(|event| event.position = event.position.map(|at| projection.project(at)));
}
