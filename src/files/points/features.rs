//! Reads GeoJSON features as the rows of a table.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use crate::error::{Error, Result};
use crate::files::table::Records;
use crate::privacy::POINTS;

/// The columns that the geometry becomes.
pub(super) const KIND: &str = "(geometry)";
pub(super) const X: &str = "(first coordinate)";
pub(super) const Y: &str = "(second coordinate)";

const RECORD_SEPARATOR: char = '\u{1e}';

/// A row for each feature of a file.
pub(super) struct Features {
    records: Records,
    pub count: usize,
    pub format: &'static str,
    /// The coordinate system that the file names.
    pub crs_name: Option<String>,
}

impl Features {
    pub fn new(format: &'static str) -> Self {
        Self { records: Records::default(), count: 0, format, crs_name: None }
    }

    pub fn push(&mut self, cells: Map<String, Value>) -> Result<()> {
        self.count += 1;
        self.records.push(self.count, cells)
    }

    pub fn into_records(self) -> Records {
        self.records
    }
}

/// The first mark, in any encoding that has a byte order mark or keeps ASCII.
pub(super) fn first_mark(bytes: &[u8]) -> Option<u8> {
    bytes.iter().copied().find(u8::is_ascii_graphic)
}

/// The members that matter of a collection or of a feature.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    #[serde(rename = "type")]
    kind: Value,
    crs: Value,
    id: Value,
    properties: Value,
    geometry: Value,
}

/// Reads an object, or its list of features. Each feature becomes a row as soon as it is parsed, so
/// a large file is never held as a tree.
struct Reader<'f>(&'f mut Features);

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Object;

    fn deserialize<D: serde::Deserializer<'de>>(self, json: D) -> Result<Object, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Object;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("features")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut features: A) -> Result<Object, A::Error> {
        while let Some(feature) = features.next_element()? {
            self.0.push(cells(feature)).map_err(|error| de::Error::custom(error.cause()))?;
        }
        Ok(Object::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Object, A::Error> {
        let mut object = Object::default();
        while let Some(name) = members.next_key::<String>()? {
            match name.as_str() {
                "features" => drop(members.next_value_seed(Reader(self.0))?),
                "type" => object.kind = members.next_value()?,
                "crs" => object.crs = members.next_value()?,
                "id" => object.id = members.next_value()?,
                "properties" => object.properties = members.next_value()?,
                "geometry" => object.geometry = members.next_value()?,
                _ => _ = members.next_value::<de::IgnoredAny>()?,
            }
        }
        Ok(object)
    }
}

fn cells(feature: Object) -> Map<String, Value> {
    let mut cells = match feature.properties {
        Value::Object(properties) => properties,
        _ => Map::new(),
    };
    if !feature.id.is_null() && !cells.keys().any(|key| key.eq_ignore_ascii_case("id")) {
        cells.insert("id".into(), feature.id);
    }
    let coordinates = &feature.geometry["coordinates"];
    let (kind, position) = match feature.geometry["type"].as_str() {
        // GIS tools often wrap a single point this way.
        Some("MultiPoint") if coordinates[1].is_null() => ("Point", &coordinates[0]),
        Some("Point") => ("Point", coordinates),
        other => (other.unwrap_or("null"), &Value::Null),
    };
    cells.insert(KIND.into(), kind.into());
    for (name, value) in [(X, &position[0]), (Y, &position[1])] {
        let cell = if value.is_object() { value.to_string().into() } else { value.clone() };
        cells.insert(name.into(), cell);
    }
    cells
}

/// `None` if `text` is JSON of some other kind.
pub(super) fn read(text: &str) -> Result<Option<Features>> {
    // Each feature says what it is, and counting that is far quicker than parsing.
    let features = memchr::memmem::find_iter(text.as_bytes(), "\"Feature\"").count();
    POINTS.check(features, "split the file by district")?;
    // RFC 8142 puts a record separator before each feature.
    if text.contains(RECORD_SEPARATOR) {
        return read(&text.replace(RECORD_SEPARATOR, " "));
    }
    let (mut features, mut json) = (Features::new("GeoJSON"), Deserializer::from_str(text));
    // A file may hold one collection, or a feature on each line.
    while json.end().is_err() {
        let object = match Reader(&mut features).deserialize(&mut json) {
            Ok(object) => object,
            Err(error) if text.contains("\"Feature") => return Err(invalid(&error)),
            Err(_) => return Ok(None),
        };
        if !object.crs.is_null() {
            features.crs_name = Some(crs_name(&object.crs));
        }
        match object.kind.as_str() {
            Some("FeatureCollection") => {}
            Some("Feature") => features.push(cells(object))?,
            _ if features.count == 0 => return Ok(None),
            _ => {
                return Err(
                    Error::new("a value beside the features is not a feature").with_remedy(EXPORT)
                );
            }
        }
    }
    if features.count == 0 {
        return Err(Error::new("it has no features").with_remedy("check that the export finished"));
    }
    Ok(Some(features))
}

/// By name, or as the drafts before 2008 had it by code. Any other form stays as it is, unknown.
fn crs_name(crs: &Value) -> String {
    let properties = &crs["properties"];
    let name = properties["name"].as_str().or(properties["href"].as_str()).or(crs.as_str());
    match (name, &properties["code"]) {
        (Some(name), _) => name.to_owned(),
        (None, Value::Null) => crs.to_string(),
        (None, code) => format!("EPSG:{}", code.to_string().trim_matches('"')),
    }
}

const EXPORT: &str = "export it again, as a FeatureCollection of points";

fn invalid(error: &serde_json::Error) -> Error {
    let message = error.to_string().replace("struct Object", "a feature");
    let cause = message.split(" at line ").next().unwrap_or_default();
    Error::new(format!("this is not valid GeoJSON: {cause}, at column {}", error.column()))
        .with_remedy(EXPORT)
        .at_line(error.line().max(1))
}
