//! The fixed grid to which published boxes are widened. It depends on nobody's position.

use super::{Point, Rect, Units};

/// Evenly spaced lines through zero, at `digits` × 10^−`places`, so that each prints briefly.
struct Lines {
    digits: f64,
    places: i32,
}

impl Lines {
    /// Rounds `spacing` up to `figures` significant figures.
    fn new(spacing: f64, figures: i32) -> Self {
        let places = (figures - 1 - libm::log10(spacing).floor() as i32).max(0);
        Self { digits: (spacing * libm::exp10(places.into()) - 1e-6).ceil(), places }
    }

    /// The nearest line strictly below `value`, so that no edge passes through a member.
    fn below(&self, value: f64) -> f64 {
        let divisor = libm::exp10(self.places.into());
        let nearest = (value * divisor / self.digits).round();
        let line = |number: f64| number * self.digits / divisor;
        if line(nearest) < value { line(nearest) } else { line(nearest - 1.0) }
    }

    /// Widens a span, as far as ±`range`. Adding zero turns −0 into 0.
    fn widen(&self, low: f64, high: f64, range: f64) -> (f64, f64) {
        (self.below(low).max(-range) + 0.0, (-self.below(-high)).min(range) + 0.0)
    }
}

impl Units {
    /// Widens `bounds` to a grid whose cells are at least `cell_m` on a side. 0 leaves it tight.
    ///
    /// Meridians draw together, so their spacing is set for each whole degree of latitude, from
    /// the box's published edges alone.
    pub(crate) fn snap(self, bounds: Rect, cell_m: f64) -> Rect {
        if cell_m == 0.0 {
            return bounds;
        }
        let (cell_km, range) = (cell_m / 1000.0, self.range());
        let figures = if self == Self::Degrees { 3 } else { 4 };
        let rows = Lines::new(cell_km / self.scale(0.0).y, figures);
        let (south, north) = rows.widen(bounds.min.y, bounds.max.y, range.y);
        let poleward = south.abs().max(north.abs()).ceil().min(89.0);
        let columns = Lines::new(cell_km / self.scale(poleward).x, figures);
        let (mut west, mut east) = columns.widen(bounds.min.x, bounds.max.x, range.x);
        if bounds.width() < 0.0 && west <= east {
            // Its two ends have met on the far side of the globe.
            (west, east) = (-range.x, range.x);
        }
        Rect { min: Point::new(west, south), max: Point::new(east, north) }
    }

    /// Rounds to about a centimetre. The last digits of a noisy value can betray the true one.
    pub(crate) fn round(self, point: Point) -> Point {
        let factor = match self {
            Self::Degrees => 1e7,
            Self::Kilometres => 1e5,
            Self::Metres => 1e2,
        };
        let round = |value: f64| (value * factor).round() / factor + 0.0;
        Point::new(round(point.x), round(point.y))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn edges_are_short_decimals_on_the_grid() {
        let snapped = Units::Kilometres.snap(Rect::at(Point::new(0.25, 0.7)), 100.0);
        assert_eq!(snapped, Rect { min: Point::new(0.2, 0.6), max: Point::new(0.3, 0.8) });
        let london = Units::Degrees.snap(Rect::at(Point::new(-0.11, 51.53)), 100.0);
        assert_eq!((london.min.y, london.max.y), (51.5295, 51.5304));
    }

    proptest! {
        #[test]
        fn a_point_is_strictly_inside_a_whole_cell_that_its_neighbours_share(
            (x, y, cell_m) in (-179.0..179.0, -88.0..88.0, 0.01..1000.0),
        ) {
            for units in [Units::Degrees, Units::Kilometres, Units::Metres] {
                let cell = units.snap(Rect::at(Point::new(x, y)), cell_m);
                prop_assert!(cell.min.x < x && x < cell.max.x && cell.min.y < y && y < cell.max.y);
                let size = units.measure(cell);
                prop_assert!(size.width().min(size.height()) * 1000.0 > cell_m * 0.99999);
                prop_assert_eq!(units.snap(Rect::at(cell.centre()), cell_m), cell);
            }
        }
    }
}
