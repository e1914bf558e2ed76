//! From a file's coordinates to a plane in kilometres.
//!
//! Degrees go through a Mercator projection that is true to scale at the median latitude. Within a
//! city it equals the equirectangular one, and it keeps shapes true in a file of several cities.

use super::units::wrap_longitude;
use super::{Point, Rect, Units};

/// The poles themselves lie at infinity.
const HIGHEST_LATITUDE: f64 = 89.9999;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Projection {
    units: Units,
    /// Where the globe is cut open. Smaller values of x lie to the east of all larger ones.
    seam: f64,
    km_per_unit: f64,
}

impl Projection {
    pub fn fit(units: Units, points: &[Point]) -> Self {
        if units != Units::Degrees || points.is_empty() {
            return Self { units, seam: f64::NEG_INFINITY, km_per_unit: units.scale(0.0).x };
        }
        let mut latitudes: Vec<_> = points.iter().map(|point| point.y).collect();
        let median = *latitudes.select_nth_unstable_by(points.len() / 2, f64::total_cmp).1;
        let km_per_unit = units.scale(median.clamp(-HIGHEST_LATITUDE, HIGHEST_LATITUDE)).x;
        Self { units, seam: seam(points), km_per_unit }
    }

    pub fn project(&self, point: Point) -> Point {
        let x = if point.x < self.seam { point.x + 360.0 } else { point.x };
        let y = if self.units == Units::Degrees {
            let latitude = point.y.clamp(-HIGHEST_LATITUDE, HIGHEST_LATITUDE).to_radians();
            libm::asinh(libm::tan(latitude)).to_degrees()
        } else {
            point.y
        };
        Point::new(x * self.km_per_unit, y * self.km_per_unit)
    }

    /// A box of the plane in the file's coordinates, up to rounding.
    pub fn restore(&self, bounds: Rect) -> Rect {
        let restore = |point: Point| {
            let (x, y) = (point.x / self.km_per_unit, point.y / self.km_per_unit);
            if self.units != Units::Degrees {
                return Point::new(x, y);
            }
            let longitude = wrap_longitude(x.clamp(self.seam, self.seam + 360.0 - 1e-9));
            Point::new(longitude, libm::atan(libm::sinh(y.to_radians())).to_degrees())
        };
        Rect { min: restore(bounds.min), max: restore(bounds.max) }
    }

    /// Grows a box in the file's own coordinates, so that no rounding can leave `point` outside.
    pub fn include(&self, bounds: Rect, point: Point) -> Rect {
        let eastward = |x: f64| (x < self.seam, x);
        let mut grown = bounds.including(point);
        grown.min.x =
            if eastward(point.x) < eastward(bounds.min.x) { point.x } else { bounds.min.x };
        grown.max.x =
            if eastward(point.x) > eastward(bounds.max.x) { point.x } else { bounds.max.x };
        grown
    }
}

/// The middle of the widest span of longitudes that holds no point.
fn seam(points: &[Point]) -> f64 {
    let span = Rect::around(points.iter().copied()).map_or(0.0, Rect::width);
    if span <= 180.0 {
        return -180.0;
    }
    let mut longitudes: Vec<_> = points.iter().map(|point| point.x).collect();
    longitudes.sort_unstable_by(f64::total_cmp);
    let gaps = longitudes.windows(2).map(|pair| (pair[1] - pair[0], pair[0].midpoint(pair[1])));
    gaps.fold((360.0 - span, -180.0), |widest, gap| if gap.0 > widest.0 { gap } else { widest }).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_in_a_city_match_the_great_circle_even_across_the_meridian() {
        for points in [[(-0.2, 51.47), (-0.01, 51.53)], [(179.95, -16.8), (-179.9, -16.9)]] {
            let [west, east] = points.map(|(x, y)| Point::new(x, y));
            let projection = Projection::fit(Units::Degrees, &[west, east]);
            let plane = Rect::at(projection.project(west)).including(projection.project(east));
            assert!((plane.diagonal() / Units::Degrees.distance(west, east) - 1.0).abs() < 1e-3);
            let exact = projection.include(Rect::at(east), west);
            assert_eq!((exact.min.x, exact.max.x), (west.x, east.x));
            let restored = projection.restore(plane);
            assert!(restored.min.distance(exact.min) + restored.max.distance(exact.max) < 1e-9);
        }
    }
}
