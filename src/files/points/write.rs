//! Writes a release as CSV or GeoJSON, with the same columns in both.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::files::output::Csv;
use crate::geo::Rect;
use crate::privacy::{CloakMethod, Release};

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
    Edge(Option<f64>),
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

    fn for_each(
        &self,
        mut visit: impl FnMut(Option<Rect>, &[Cell]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (Self::Rows { release, .. } | Self::Groups(release)) = self;
        let has_groups = release.params.method != CloakMethod::Laplace;
        let group =
            |index: Option<usize>| Cell::Count(index.filter(|_| has_groups).map(|index| index + 1));
        let edges = |bounds: Option<Rect>| {
            let edges =
                bounds.map(|bounds| [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y]);
            (0..EDGES.len()).map(move |side| Cell::Edge(edges.map(|edges| edges[side])))
        };
        let mut cells = Vec::new();
        match self {
            Self::Rows { ids, extra, .. } => ids.iter().enumerate().try_for_each(|(row, id)| {
                let bounds = release.cloak_of_row(row).map(|cloak| cloak.bounds);
                cells.clear();
                cells.extend([
                    Cell::Text(id),
                    group(release.cloak_of[row].map(|index| index as usize)),
                ]);
                cells.extend(
                    edges(bounds).chain(extra.iter().map(|column| Cell::Text(&column.1[row]))),
                );
                visit(bounds, &cells)
            }),
            Self::Groups(_) => release.publishable().into_iter().enumerate().try_for_each(
                |(index, (bounds, count))| {
                    cells.clear();
                    cells.push(group(Some(index)));
                    cells.extend(edges(Some(bounds)).chain([Cell::Count(Some(count))]));
                    visit(Some(bounds), &cells)
                },
            ),
        }
    }

    pub fn write_csv(&self, csv: &mut Csv) -> io::Result<()> {
        csv.row(self.headers())?;
        self.for_each(|_, cells| {
            for cell in cells {
                match *cell {
                    Cell::Text(text) => csv.text(text),
                    Cell::Count(count) => csv.optional(count),
                    Cell::Edge(edge) => csv.optional(edge),
                };
            }
            csv.end_row()
        })
    }

    /// RFC 7946, with one feature on each line.
    pub fn write_geojson(&self, out: &mut dyn Write) -> io::Result<()> {
        let (headers, mut separator) = (self.headers(), "");
        out.write_all(br#"{"type":"FeatureCollection","features":["#)?;
        self.for_each(|bounds, cells| {
            let value = |cell: &Cell| match *cell {
                Cell::Text(text) => json!(text),
                Cell::Count(count) => json!(count),
                Cell::Edge(edge) => json!(edge),
            };
            let properties: Map<_, _> = headers.iter().map(|&name| name.to_owned()).zip(cells.iter().map(value)).collect();
            let feature = json!({"type": "Feature", "properties": properties, "geometry": bounds.map(geometry)});
            write!(out, "{}\n{feature}", std::mem::replace(&mut separator, ","))
        })?;
        out.write_all(b"\n]}\n")
    }
}

/// Rings run anticlockwise and are cut at the 180th meridian. A box with no area is no valid
/// polygon, so it becomes a point or a line.
fn geometry(bounds: Rect) -> Value {
    let Rect { min, max } = bounds;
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
