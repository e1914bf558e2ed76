//! Each worker's estimated ability at each window size (Figure 6).

use ratatui::layout::Rect;

use crate::statistics::sort_key;
use crate::study::clipping::{ClippingStudy, Rate};
use crate::text::{counted, percent};
use crate::tui::widgets::{HeatMap, Pen};

pub(super) fn draw(pen: &mut Pen, area: Rect, study: &ClippingStudy, rate: Rate) {
    let value = |row: usize, worker: usize| study.trials[row].abilities[worker].map(|a| rate.of(a));
    let lowest = |worker| {
        let rates = (0..study.trials.len()).filter_map(|row| Some((value(row, worker)?, row)));
        rates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(rate, row)| (rate, row, worker))
    };
    // The weakest come first, so that they are the ones that fit.
    let mut workers: Vec<_> = (0..study.outcome.own.abilities.len()).filter_map(lowest).collect();
    workers.sort_by_cached_key(|worker| sort_key(worker.0));
    let name = rate.name();
    let windows = &study.outcome.windows;
    // The frame and the header take three rows.
    let rows = usize::from(area.height).saturating_sub(3).min(windows.len());
    let part = if rows < windows.len() {
        format!(", {rows} of {} sizes", windows.len())
    } else {
        String::new()
    };
    let everyone = counted(workers.len(), "worker");
    let title = format!("{name} in % · {everyone}, weakest first{part} · by Dawid-Skene");
    let mut inside = pen.panel(area, &title);
    let Some(&(least, row, weakest)) = workers.first() else {
        return pen.notice(inside, "No worker saw both a target and an empty block.");
    };
    let meaning = match rate {
        Rate::Sensitivity => format!("marks {} of target blocks", percent(least)),
        Rate::Specificity => format!("passes {} of empty blocks", percent(least)),
    };
    pen.footer(area, format!("At C = {}, worker {} {meaning}.", windows[row].0, weakest + 1));

    let corner = "C↓ worker→";
    let decimals = usize::from(rate == Rate::Specificity);
    let digits = study.outcome.own.abilities.len().to_string().len().max(2 + 2 * decimals);
    let cell_width = digits + 1;
    workers.truncate(
        usize::from(inside.width).saturating_sub(corner.chars().count() + 1) / cell_width,
    );
    // Where not every window size fits, the weakest worker's worst is among those shown.
    let first = row.saturating_sub(rows / 2).min(windows.len() - rows);
    let cell = |row: usize, column: usize| match value(first + row, workers[column].2) {
        Some(share) => (format!("{:>digits$}", rate.percentage(share)), 1.0 - rate.heat(share)),
        None => ("-".to_owned(), 0.0),
    };
    let rows = windows[first..first + rows].iter().map(|(window, _)| window.to_string()).collect();
    let columns = workers.iter().map(|worker| format!("{:>digits$}", worker.2 + 1)).collect();
    HeatMap { corner, rows, columns, cell: &cell }.draw(pen, &mut inside);
}
