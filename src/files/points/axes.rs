//! Finds the columns of the coordinates, and reads them.

use super::cell::{self, CellOrder, reversed};
use super::gaps::{Rows, is_summary_word};
use super::{AxisOptions, PointFile, PointTable, features};
use crate::error::{Error, Result};
use crate::files::table::{Column, Row, Table, header_key, is_missing_value, parse_number};
use crate::geo::{Point, System, Units};
use crate::privacy::POINTS;
use crate::text::shortened;

pub(super) const LONGITUDE: Column = Column {
    role: "longitude",
    key: "cloak.lon_column",
    aliases: &["longitude", "lon", "lng", "long", "decimallongitude"],
};
pub(super) const LATITUDE: Column = Column {
    role: "latitude",
    key: "cloak.lat_column",
    aliases: &["latitude", "lat", "decimallatitude"],
};
pub(super) const EAST: Column = Column {
    role: "x",
    key: "cloak.lon_column",
    aliases: &["x", "xkm", "xm", "easting", "xcoord", "pointx"],
};
pub(super) const NORTH: Column = Column {
    role: "y",
    key: "cloak.lat_column",
    aliases: &["y", "ykm", "ym", "northing", "ycoord", "pointy"],
};

#[derive(Clone, Copy)]
enum Place {
    Columns([usize; 2]),
    /// If it is reversed, a cell has y before x.
    Cell {
        column: usize,
        is_reversed: bool,
    },
}

pub(super) struct Axes {
    place: Place,
    /// The units that the header or the format gives.
    pub units: Option<Units>,
    /// The coordinate system that the file names.
    pub crs_name: Option<String>,
    /// Whether nothing says which of a cell's numbers is the latitude.
    pub order_is_guessed: bool,
}

impl Axes {
    pub fn find(sheet: &PointTable, options: &AxisOptions) -> Result<Self> {
        let table = &sheet.table;
        let named = [options.x_column.as_deref(), options.y_column.as_deref()];
        let is_geometry = sheet.of_features.is_some()
            && named == [None, None]
            && options.position_column.is_none();
        let (mut columns, units) = if is_geometry {
            (
                [table.named_column(features::X)?, table.named_column(features::Y)?],
                Some(Units::Degrees),
            )
        } else if let Some(column) = position_column(table, options)? {
            return Ok(Self::in_one_cell(table, column, options));
        } else {
            let has = |column: &Column| !candidates(table, column).is_empty();
            let is_planar = !(has(&LONGITUDE) && has(&LATITUDE)) && (has(&EAST) || has(&NORTH));
            let [x, y] = if is_planar { [EAST, NORTH] } else { [LONGITUDE, LATITUDE] };
            let find = |mut column: Column, named| {
                column.key = if options.has_keys { column.key } else { "" };
                match (named, &candidates(table, &column)[..]) {
                    (None, &[only]) => Ok(only),
                    (None, several @ [_, ..]) => Err(table.ambiguous(&column, several)),
                    _ => table.column(&column, named),
                }
            };
            let columns = [find(x, named[0])?, find(y, named[1])?];
            (columns, units_of_header(&table.headers()[columns[0]]))
        };
        if columns[0] == columns[1] {
            let cause = format!("{} is named for both coordinates", table.column_name(columns[0]));
            return Err(table.header_error(cause, "name two different columns"));
        }
        if options.swap {
            columns.reverse();
        }
        let crs_name = sheet.crs_name.clone().filter(|_| is_geometry);
        Ok(Self { place: Place::Columns(columns), units, crs_name, order_is_guessed: false })
    }

    fn in_one_cell(table: &Table, column: usize, options: &AxisOptions) -> Self {
        let CellOrder { is_reversed, is_guessed: order_is_guessed, units, crs_name } =
            CellOrder::of(table, column, options);
        let place = Place::Cell { column, is_reversed: is_reversed != options.swap };
        Self { place, units, crs_name, order_is_guessed }
    }

    pub fn read(&self, sheet: &PointTable) -> Result<Rows> {
        let table = &sheet.table;
        let kind = table.headers().iter().position(|header| header == features::KIND);
        let kind = kind.filter(|_| table.headers()[self.columns()[0]].starts_with('('));
        let mut rows = Rows {
            points: Vec::new(),
            lines: Vec::new(),
            first_gap: None,
            last_is_called_total: false,
        };
        sheet.for_each_row(|row| {
            POINTS.check(rows.points.len() + 1, "split the file by district")?;
            rows.last_is_called_total = row.cells().take(3).any(is_summary_word);
            let point = match kind.map(|kind| row.get(kind)) {
                Some("null") => Err("it has no geometry".to_owned()),
                Some(kind) if kind != "Point" => {
                    return Err(Error::new(format!(
                        "its geometry is {}, not a Point",
                        shortened(kind, 40)
                    ))
                    .with_remedy("remove it, or export one point for each feature"));
                }
                _ => self.point(table, row)?,
            };
            if let (Err(cause), None) = (&point, &rows.first_gap) {
                rows.first_gap = Some((rows.points.len(), cause.clone()));
            }
            rows.points.push(point.ok());
            rows.lines.push(row.line());
            Ok(())
        })?;
        Ok(rows)
    }

    /// The row's point, or why it has none. A cell that is neither blank nor a position is an error.
    fn point(&self, table: &Table, row: &Row) -> Result<Result<Point, String>> {
        let name = |column| table.column_name(column).replace("`(", "the ").replace(")`", "");
        let unread = |column: usize, kind: &str, remedy: &str| match row.get(column) {
            text if is_missing_value(text) || cell::is_empty(text) || is_summary_word(text) => {
                Ok(Err(format!("{} has no value", name(column))))
            }
            text => Err(Error::new(format!(
                "`{}` in {} is not {kind}",
                shortened(text, 40),
                name(column)
            ))
            .with_remedy(format!("write {remedy}, or remove the row"))),
        };
        match self.place {
            Place::Columns(columns) => match columns.map(|column| parse_number(row.get(column))) {
                [Some(x), Some(y)] => Ok(Ok(Point::new(x, y))),
                [x, _] => unread(
                    columns[usize::from(x.is_some())],
                    "a number",
                    "a plain number, such as 51.5074",
                ),
            },
            Place::Cell { column, is_reversed } => match cell::parse(row.get(column)) {
                Some(at) => Ok(Ok(if is_reversed { reversed(at.numbers) } else { at.numbers })),
                None => unread(column, "a point", "it like the others"),
            },
        }
    }

    /// On a plane a comma may mark thousands, which only the whole column can tell.
    pub fn reread_commas(&self, file: &mut PointFile) -> Result<()> {
        let Place::Columns(columns) = self.place else { return Ok(()) };
        if has_comma(&file.sheet.table, columns) {
            let [xs, ys] = columns.map(|column| file.sheet.table.numbers(column));
            let pairs = file.sheet.kept(xs?).into_iter().zip(file.sheet.kept(ys?));
            file.points = pairs.filter_map(|(x, y)| Some(Point::new(x?, y?))).collect();
        }
        Ok(())
    }

    pub fn columns(&self) -> Vec<usize> {
        match self.place {
            Place::Columns(columns) => columns.into(),
            Place::Cell { column, .. } => vec![column],
        }
    }

    /// Such as "`lon` is longitude and `lat` latitude".
    pub fn reading(&self, sheet: &PointTable, system: System, is_swapped: bool) -> String {
        let name = |column: usize| sheet.table.column_name(column).replace(['(', ')'], "");
        let plane = match system.code() {
            Some(_) => format!("in {}", system.name()),
            None => format!("{} on a plane", system.name()),
        };
        match (self.place, system.is_degrees()) {
            (Place::Cell { column, is_reversed }, true) => {
                let order = if is_reversed {
                    "latitude, then longitude"
                } else {
                    "longitude, then latitude"
                };
                format!("{} is {order}", name(column))
            }
            (Place::Cell { column, .. }, false) => format!("{} is {plane}", name(column)),
            (_, true) if sheet.of_features.is_some() && !is_swapped => {
                "longitude and latitude".to_owned()
            }
            (_, false) if sheet.of_features.is_some() => plane,
            (Place::Columns([x, y]), true) => {
                format!("{} is longitude and {} latitude", name(x), name(y))
            }
            (Place::Columns([x, y]), false) => format!("{} and {} are {plane}", name(x), name(y)),
        }
    }
}

/// The column that holds whole positions, if the file has one and no columns of coordinates.
fn position_column(table: &Table, options: &AxisOptions) -> Result<Option<usize>> {
    if let Some(name) = &options.position_column {
        return table.named_column(name).map(Some);
    }
    let has = |column: &Column| !candidates(table, column).is_empty();
    let has_pair = |x, y| has(x) && has(y) && candidates(table, x) != candidates(table, y);
    if options.x_column.is_some()
        || options.y_column.is_some()
        || has_pair(&LONGITUDE, &LATITUDE)
        || has_pair(&EAST, &NORTH)
    {
        return Ok(None);
    }
    let rows = table.preview(200);
    let holds_positions = |&column: &usize| {
        let filled =
            || rows.iter().map(|row| row.get(column)).filter(|cell| !is_missing_value(cell));
        2 * filled().filter(|text| cell::parse(text).is_some()).count() > filled().count()
    };
    match Vec::from_iter((0..table.headers().len()).filter(holds_positions))[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => {
            let key = if options.has_keys { "cloak.position_column" } else { "" };
            Err(table.ambiguous(&Column { role: "position", key, aliases: &[] }, several))
        }
    }
}

/// The columns with a usual name, or failing that with one as a word, such as `pickup_lat`.
pub(super) fn candidates(table: &Table, column: &Column) -> Vec<usize> {
    let usual = table.candidates(column);
    if !usual.is_empty() {
        return usual;
    }
    let headers = table.headers().iter().enumerate();
    headers.filter(|(_, header)| has_word(header, column)).map(|(at, _)| at).collect()
}

pub(super) fn has_word(header: &str, column: &Column) -> bool {
    let mut words = header.split(|c: char| !c.is_alphanumeric()).chain([header]);
    words.any(|word| column.aliases.contains(&header_key(word).as_str()))
}

pub(super) fn units_of_header(header: &str) -> Option<Units> {
    match header_key(header).as_str() {
        "xkm" | "ykm" => Some(Units::Kilometres),
        "xm" | "ym" | "easting" | "northing" => Some(Units::Metres),
        _ => {
            (has_word(header, &LONGITUDE) || has_word(header, &LATITUDE)).then_some(Units::Degrees)
        }
    }
}

fn has_comma(table: &Table, columns: [usize; 2]) -> bool {
    let mut found = false;
    let read = table.for_each_row(|row| {
        found |= columns.iter().any(|&column| row.get(column).contains(','));
        Ok(())
    });
    read.is_ok() && found
}
