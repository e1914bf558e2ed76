//! What coordinates mean, and the true size of a box that is given in them.
//!
//! In degrees, a box whose `min.x` is above its `max.x` crosses the 180th meridian, as in GeoJSON.

use super::{Point, Rect};

pub(super) const EARTH_RADIUS_KM: f64 = 6371.0088;
const KM_PER_DEGREE: f64 = EARTH_RADIUS_KM * std::f64::consts::PI / 180.0;
/// Far beyond any map's coordinates, and far below where arithmetic on them overflows.
pub(super) const LARGEST_ON_A_PLANE: f64 = 1e8;

/// What a pair of coordinates means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Units {
    /// Longitude, then latitude.
    Degrees,
    /// East, then north, on a plane.
    Kilometres,
    /// East, then north, on a plane.
    Metres,
}

impl Units {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Degrees => "degrees",
            Self::Kilometres => "kilometres",
            Self::Metres => "metres",
        }
    }

    /// The largest magnitude of each coordinate.
    pub(crate) fn range(self) -> Point {
        match self {
            Self::Degrees => Point::new(180.0, 90.0),
            Self::Kilometres | Self::Metres => Point::new(LARGEST_ON_A_PLANE, LARGEST_ON_A_PLANE),
        }
    }

    pub(crate) fn admit(self, point: Point) -> bool {
        point.x.abs() <= self.range().x && point.y.abs() <= self.range().y
    }

    /// The kilometres in one unit east and one unit north, at `y`.
    pub(super) fn scale(self, y: f64) -> Point {
        match self {
            Self::Degrees => Point::new(KM_PER_DEGREE * libm::cos(y.to_radians()), KM_PER_DEGREE),
            Self::Kilometres => Point::new(1.0, 1.0),
            Self::Metres => Point::new(1e-3, 1e-3),
        }
    }

    pub(super) fn holds(self, bounds: Rect, point: Point) -> bool {
        if self == Self::Degrees && bounds.width() < 0.0 {
            return (point.x >= bounds.min.x || point.x <= bounds.max.x)
                && (bounds.min.y..=bounds.max.y).contains(&point.y);
        }
        bounds.contains(point)
    }

    /// Kilometres over the ground.
    pub(crate) fn distance(self, from: Point, to: Point) -> f64 {
        if self != Self::Degrees {
            return from.distance(to) * self.scale(0.0).x;
        }
        let haversine = |degrees: f64| libm::sin(degrees.to_radians() / 2.0).powi(2);
        let narrowing = libm::cos(from.y.to_radians()) * libm::cos(to.y.to_radians());
        let chord = haversine(to.y - from.y) + narrowing * haversine(to.x - from.x);
        2.0 * EARTH_RADIUS_KM * libm::asin(chord.sqrt().min(1.0))
    }

    /// The point `km` away on a `bearing`, in radians clockwise from north.
    pub(super) fn travel(self, from: Point, bearing: f64, km: f64) -> Point {
        let (east, north) = libm::sincos(bearing);
        if self != Self::Degrees {
            let length = km / self.scale(0.0).x;
            return Point::new(from.x + length * east, from.y + length * north);
        }
        let (along, remaining) = libm::sincos(km / EARTH_RADIUS_KM);
        let (sine, cosine) = libm::sincos(from.y.to_radians());
        let (up, out) =
            (sine * remaining + cosine * along * north, cosine * remaining - sine * along * north);
        let longitude = from.x + libm::atan2(along * east, out).to_degrees();
        let latitude = libm::atan2(up, libm::hypot(along * east, out)).to_degrees();
        Point::new(wrap_longitude(longitude), latitude)
    }
}

pub(super) fn wrap_longitude(longitude: f64) -> f64 {
    if longitude.abs() <= 180.0 { longitude } else { (longitude + 180.0).rem_euclid(360.0) - 180.0 }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn sizes_match_the_globe() {
        let quarter = Units::Degrees.distance(Point::new(0.0, 0.0), Point::new(50.0, 90.0));
        assert!((quarter - 10_007.56).abs() < 0.01);
        let across = Rect { min: Point::new(179.5, 59.5), max: Point::new(-179.5, 60.5) };
        let size = crate::geo::System::from(Units::Degrees).measure(across);
        assert!((size.width() - 55.6).abs() < 0.01 && (size.height() - 111.2).abs() < 0.01);
        assert!(Units::Degrees.holds(across, Point::new(-180.0, 60.0)));
        assert!(!Units::Degrees.holds(across, Point::new(0.0, 60.0)));
    }

    proptest! {
        #[test]
        fn travel_covers_the_distance_asked(
            (x, y, bearing, km) in (-180.0..180.0, -90.0..90.0, 0.0..7.0, 0.0..9000.0),
        ) {
            for units in [Units::Degrees, Units::Kilometres, Units::Metres] {
                let there = units.travel(Point::new(x, y), bearing, km);
                prop_assert!(units.admit(there));
                prop_assert!((units.distance(Point::new(x, y), there) - km).abs() < 1e-6);
            }
        }
    }
}
