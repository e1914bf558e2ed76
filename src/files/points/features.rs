//! Turns GeoJSON features into JSON Lines, so that the one table reader serves them too.

use serde::Deserialize;
use serde_json::{Deserializer, Map, Value};

use crate::error::{Error, Result};
use crate::privacy::POINTS;

/// The columns that the geometry becomes.
pub(super) const KIND: &str = "(geometry)";
pub(super) const X: &str = "(first coordinate)";
pub(super) const Y: &str = "(second coordinate)";

/// Marks of the coordinate systems that are longitude and latitude.
const GEOGRAPHIC: [&str; 6] = ["CRS84", "4326", "4269", "4258", "4283", "4979"];

pub(super) struct Lines {
    pub text: String,
    pub projected_as: Option<String>,
}

/// Whether the first mark is `{`, in any encoding that has a byte order mark or keeps ASCII.
pub(super) fn begins_an_object(bytes: &[u8]) -> bool {
    bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
}

/// A collection, or one feature of a file that has a feature on each line.
#[derive(Deserialize)]
struct Object {
    #[serde(rename = "type", default)]
    kind: Value,
    features: Option<Vec<Line>>,
    #[serde(default)]
    crs: Value,
    #[serde(default)]
    id: Value,
    #[serde(default)]
    properties: Value,
    #[serde(default)]
    geometry: Value,
}

/// A feature, flattened as soon as it is parsed so that a large file is never held as a tree.
#[derive(Deserialize)]
#[serde(from = "Object")]
struct Line(String);

impl From<Object> for Line {
    fn from(feature: Object) -> Self {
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
        Self(Value::Object(cells).to_string())
    }
}

/// `None` if `text` is JSON of some other kind.
pub(super) fn to_json_lines(text: &str) -> Result<Option<Lines>> {
    // Each feature says what it is, and counting that is far quicker than parsing.
    let features = memchr::memmem::find_iter(text.as_bytes(), "\"Feature\"").count();
    POINTS.check(features, "split the file by district")?;
    let mut lines = Lines { text: String::new(), projected_as: None };
    for object in Deserializer::from_str(text).into_iter::<Object>() {
        let mut object = match object {
            Ok(object) => object,
            Err(error) if text.contains("\"Feature") => return Err(invalid(&error)),
            Err(_) => return Ok(None),
        };
        if let Some(name) = object.crs["properties"]["name"].as_str() {
            let is_geographic = GEOGRAPHIC.iter().any(|mark| name.ends_with(mark));
            lines.projected_as = (!is_geographic).then(|| name.to_owned());
        }
        let features = match object.kind.as_str() {
            Some("FeatureCollection") => object.features.take().unwrap_or_default(),
            Some("Feature") => vec![object.into()],
            _ if lines.text.is_empty() => return Ok(None),
            _ => {
                return Err(
                    Error::new("a value after the features is not a feature").with_remedy(EXPORT)
                );
            }
        };
        for Line(line) in features {
            lines.text.push_str(&line);
            lines.text.push('\n');
        }
    }
    if lines.text.is_empty() {
        return Err(Error::new("it has no features").with_remedy("check that the export finished"));
    }
    Ok(Some(lines))
}

const EXPORT: &str = "export it again, as a FeatureCollection of points";

fn invalid(error: &serde_json::Error) -> Error {
    let message = error.to_string().replace("struct Object", "a feature");
    let cause = message.split(" at line ").next().unwrap_or_default();
    Error::new(format!("this is not valid GeoJSON: {cause}, at column {}", error.column()))
        .with_remedy(EXPORT)
        .at_line(error.line().max(1))
}
