//! Writes a release as CSV or GeoJSON, with the same columns in both.

use std::io::{self, Write};

use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::files::output::Csv;
use crate::geo::{Rect, System};
use crate::privacy::Release;
use crate::text::printable_json;

const EDGES: [&str; 4] = ["min_x", "min_y", "max_x", "max_y"];

/// A header and a cell for each row.
pub(crate) type TextColumn = (String, Vec<String>);

/// A release laid out as rows.
pub(crate) enum Listing<'a> {
    /// One row for each row of the input, which is private. `extra` columns follow the box.
    Rows { release: &'a Release, ids: &'a [String], extra: &'a [TextColumn] },
    /// One row for each box, with a count and no ids.
    Groups(&'a Release),
}

enum Cell<'a> {
    Text(&'a str),
    Count(Option<usize>),
    /// The four columns of a box, which is given by its place in [`Listing::boxes`].
    Edges(Option<usize>),
}

fn edges(bounds: Rect) -> [f64; 4] {
    [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y]
}

impl Listing<'_> {
    fn headers(&self) -> Vec<&str> {
        match self {
            Self::Rows { extra, .. } => {
                let extra = extra.iter().map(|column| column.0.as_str());
                ["id", "group"].into_iter().chain(EDGES).chain(extra).collect()
            }
            Self::Groups(_) => ["group"].into_iter().chain(EDGES).chain(["count"]).collect(),
        }
    }

    /// Each different box, with its number of people.
    fn boxes(&self) -> Vec<(Rect, usize)> {
        match self {
            Self::Rows { release, .. } => {
                release.cloaks.iter().map(|cloak| (cloak.bounds, cloak.people)).collect()
            }
            Self::Groups(release) => release.publishable(),
        }
    }

    /// Visits each row's cells, with the place of its box among `boxes`.
    fn for_each(
        &self,
        boxes: &[(Rect, usize)],
        mut visit: impl FnMut(Option<usize>, &[Cell]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (Self::Rows { release, .. } | Self::Groups(release)) = self;
        let has_groups = !release.params.method.is_noise();
        let group =
            |index: Option<usize>| Cell::Count(index.filter(|_| has_groups).map(|index| index + 1));
        let mut cells = Vec::new();
        match self {
            Self::Rows { ids, extra, .. } => ids.iter().enumerate().try_for_each(|(row, id)| {
                let index = release.cloak_of[row].map(|index| index as usize);
                cells.clear();
                cells.extend([Cell::Text(id), group(index), Cell::Edges(index)]);
                cells.extend(extra.iter().map(|column| Cell::Text(&column.1[row])));
                visit(index, &cells)
            }),
            Self::Groups(_) => boxes.iter().enumerate().try_for_each(|(index, &(_, count))| {
                let index = Some(index);
                visit(index, &[group(index), Cell::Edges(index), Cell::Count(Some(count))])
            }),
        }
    }

    pub fn write_csv(&self, csv: &mut Csv) -> io::Result<()> {
        csv.row(self.headers())?;
        let boxes = self.boxes();
        // Numbers are slow to format, and k rows share each box.
        let format = |&(bounds, _): &(Rect, usize)| edges(bounds).map(|edge| edge.to_string());
        let formatted: Vec<_> = boxes.par_iter().map(format).collect();
        self.for_each(&boxes, |_, cells| {
            for cell in cells {
                match *cell {
                    Cell::Text(text) => csv.text(text),
                    Cell::Count(count) => csv.optional(count),
                    Cell::Edges(index) => (0..4).fold(&mut *csv, |csv, edge| {
                        csv.optional(index.map(|index| &formatted[index][edge]))
                    }),
                };
            }
            csv.end_row()
        })
    }

    /// RFC 7946, with one feature on each line.
    pub fn write_geojson(&self, out: &mut dyn Write) -> io::Result<()> {
        let (headers, mut separator) = (self.headers(), "");
        let (Self::Rows { release, .. } | Self::Groups(release)) = self;
        begin_collection(out, release.system)?;
        let boxes = self.boxes();
        let bounds_at = |index: Option<usize>| index.map(|index| boxes[index].0);
        self.for_each(&boxes, |index, cells| {
            let values = cells.iter().flat_map(|cell| match *cell {
                Cell::Text(text) => vec![json!(text)],
                Cell::Count(count) => vec![json!(count)],
                Cell::Edges(index) => bounds_at(index).map_or(vec![Value::Null; 4], |bounds| edges(bounds).map(Value::from).into()),
            });
            let properties: Map<_, _> = headers.iter().map(|&name| name.to_owned()).zip(values).collect();
            let bounds = bounds_at(index);
            let feature = json!({"type": "Feature", "properties": properties, "geometry": bounds.map(geometry)});
            let feature = printable_json(feature.to_string());
write!(out, "{}\n{feature}", std::mem::replace(&mut separator, ","))
        })?;
        out.write_all(b"\n]}\n")
    }
}

/// Opens the list of features. Any system but WGS 84 is named as GDAL names it.
pub(crate) fn begin_collection(out: &mut dyn Write, system: System) -> io::Result<()> {
    out.write_all(br#"{"type":"FeatureCollection","#)?;
    if let Some(code) = system.code() {
        let name = format!("urn:ogc:def:crs:EPSG::{code}");
        write!(out, r#""crs":{},"#, json!({"type": "name", "properties": {"name": name}}))?;
    }
    out.write_all(br#""features":["#)
}

/// Rings run anticlockwise and are cut at the 180th meridian. A box with no area is no valid
/// polygon, so it becomes a point or a line.
fn geometry(bounds: Rect) -> Value {
    let Rect { mut min, mut max } = bounds;
    // A box that only touches the meridian lies on one side of it.
    if min.x > max.x && min.x == 180.0 {
        min.x = -180.0;
    } else if min.x > max.x && max.x == -180.0 {
        max.x = 180.0;
    }
    let ring = |west: f64, east: f64| {
        json!([[[west, min.y], [east, min.y], [east, max.y], [west, max.y], [west, min.y]]])
    };
    let line = |west: f64, east: f64| json!([[west, min.y], [east, max.y]]);
    let (kind, coordinates) = match (min.x > max.x, min.y == max.y || min.x == max.x) {
        _ if min == max => ("Point", json!([min.x, min.y])),
        (false, true) => ("LineString", line(min.x, max.x)),
        (false, false) => ("Polygon", ring(min.x, max.x)),
        (true, true) => ("MultiLineString", json!([line(min.x, 180.0), line(-180.0, max.x)])),
        (true, false) => ("MultiPolygon", json!([ring(min.x, 180.0), ring(-180.0, max.x)])),
    };
    json!({"type": kind, "coordinates": coordinates})
}
