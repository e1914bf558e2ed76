//! A canvas finer than the character grid, in whichever glyph set is in use.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Pen;
use crate::tui::look::Glyphs;

/// Positions are in cells from the area's top left corner, so `(0.5, 0.5)` is the middle of the
/// first cell. Whatever falls outside is clipped.
pub(crate) struct Dots {
    area: Rect,
    glyphs: Glyphs,
    /// For each cell: a bit for each dot in row order, and the last ink used there.
    cells: Vec<(u8, Style)>,
}

impl Dots {
    pub fn new(area: Rect, glyphs: Glyphs) -> Self {
        Self { area, glyphs, cells: vec![(0, Style::new()); area.area() as usize] }
    }

    /// Dots in a cell, across and down. ASCII has three heights: `'`, `-` and `.`.
    pub fn resolution(&self) -> (usize, usize) {
        match self.glyphs {
            Glyphs::Braille => (2, 4),
            Glyphs::Blocks => (1, 2),
            Glyphs::Ascii => (1, 3),
        }
    }

    pub fn dot(&mut self, (x, y): (f64, f64), style: Style) {
        let (width, height) = (f64::from(self.area.width), f64::from(self.area.height));
        if !((0.0..width).contains(&x) && (0.0..height).contains(&y)) {
            return;
        }
        let (across, down) = self.resolution();
        let bit =
            (y.fract() * down as f64) as usize * across + (x.fract() * across as f64) as usize;
        let cell = &mut self.cells[y as usize * usize::from(self.area.width) + x as usize];
        *cell = (cell.0 | 1 << bit, style);
    }

    pub fn line(&mut self, from: (f64, f64), to: (f64, f64), style: Style) {
        self.trace(from, to, style, |_| true);
    }

    /// A line with gaps, whose pattern is fixed to the screen so that joined pieces match.
    pub fn dashed(&mut self, from: (f64, f64), to: (f64, f64), style: Style) {
        let is_steep = 2.0 * (to.1 - from.1).abs() > (to.0 - from.0).abs();
        self.trace(
            from,
            to,
            style,
            |(x, y)| if is_steep { y.fract() < 0.5 } else { x % 2.0 < 1.0 },
        );
    }

    fn trace(
        &mut self,
        from: (f64, f64),
        to: (f64, f64),
        style: Style,
        inked: impl Fn((f64, f64)) -> bool,
    ) {
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        // Only the visible stretch is walked, however far a zoomed map puts the ends.
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (start, change, size) in [(from.0, dx, self.area.width), (from.1, dy, self.area.height)]
        {
            if change != 0.0 {
                let (a, b) = (-start / change, (f64::from(size) - start) / change);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
        }
        let (across, down) = self.resolution();
        let length = (leave - enter) * f64::max(dx.abs() * across as f64, dy.abs() * down as f64);
        if !(length >= 0.0 && length.is_finite()) {
            return;
        }
        let steps = length.ceil().max(1.0);
        for step in 0..=steps as usize {
            let share = enter + (leave - enter) * step as f64 / steps;
            let place = (from.0 + dx * share, from.1 + dy * share);
            if inked(place) {
                self.dot(place, style);
            }
        }
    }

    /// Copies the inked cells to the screen, and leaves the others as they are.
    pub fn draw(&self, pen: &mut Pen) {
        for (position, &(dots, style)) in self.area.positions().zip(&self.cells) {
            if dots != 0 {
                pen.put(position.x, position.y, self.glyph(dots), style);
            }
        }
    }

    fn glyph(&self, dots: u8) -> char {
        match self.glyphs {
            Glyphs::Braille => ratatui::symbols::braille::BRAILLE[usize::from(dots)],
            Glyphs::Blocks => [' ', '▀', '▄', '█'][usize::from(dots)],
            Glyphs::Ascii => [' ', '\'', '-', '\'', '.', ':', '.', '|'][usize::from(dots)],
        }
    }
}
