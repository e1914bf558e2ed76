//! A framed chart with a sentence on what it means.

use ratatui::layout::{Margin, Rect};

use super::{Chart, Pen, take_bottom};

pub(crate) struct Figure {
    pub title: String,
    pub chart: Option<Chart>,
    /// What the chart means, or the reason why there is none.
    pub sentence: String,
}

impl Figure {
    pub fn draw(&self, pen: &mut Pen, area: Rect) {
        let inside = pen.panel(area, &self.title);
        match &self.chart {
            Some(chart) => {
                let plot = captioned(pen, inside, &self.sentence);
                chart.draw(pen, plot);
            }
            None => pen.notice(inside, &self.sentence),
        }
    }
}

/// Writes `sentence` at the bottom of a pane that can spare the rows, and returns the rest.
pub(crate) fn captioned(pen: &mut Pen, inside: Rect, sentence: &str) -> Rect {
    let mut rest = inside.inner(Margin::new(u16::from(inside.width >= 36), 0));
    if inside.height >= 13 {
        // A fixed height keeps the chart still while the sentence changes.
        let mut caption = take_bottom(&mut rest, if inside.width >= 70 { 2 } else { 3 });
        let rows = caption.height;
        pen.caption(&mut caption, sentence, rows);
    }
    rest
}
