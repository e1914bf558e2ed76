//! Loss, gain and scores against the window size (Figures 3 to 5), and the protocols compared.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use crate::clipping::measures::Bits;
use crate::statistics::Tally;
use crate::study::clipping::{
    AGGREGATORS, ClippingStudy, ProtocolStudy, SCORES, Tradeoff, WindowTrial,
};
use crate::text::percent;
use crate::tui::look::theme;
use crate::tui::widgets::{Chart, Pen, Series, short_number, take_top};

/// Frames a chart, with the longer or the shorter sentence on its border. Returns the room for it.
fn captioned_panel(pen: &mut Pen, area: Rect, title: &str, sentences: [String; 2]) -> Rect {
    let inside = pen.panel(area, title);
    if let Some(sentence) = sentences.into_iter().find(|text| text.len() + 4 <= area.width.into()) {
        pen.footer(area, sentence);
    }
    inside.inner(Margin::new(u16::from(area.width >= 48), 0))
}

fn against_window(plot: Rect) -> Chart {
    Chart::new(if plot.width < 37 { "C" } else { "window C" }).x_whole().y_includes([0.0])
}

fn points(study: &ClippingStudy, value: impl Fn(&WindowTrial) -> Option<f64>) -> Vec<(f64, f64)> {
    study.by_window().filter_map(|(window, trial)| Some((window as f64, value(trial)?))).collect()
}

/// An exact curve, with marks on the scenario's window and on the chosen one.
fn exact_curve(outcome: &ProtocolStudy, bits: fn(&Tradeoff) -> f64) -> Vec<Series> {
    let point = |(window, exact): (usize, Tradeoff)| (window as f64, bits(&exact));
    let chosen = outcome.chosen();
    let is_own = |entry: &(usize, Tradeoff)| entry.1 == outcome.own.exact && Some(*entry) != chosen;
    let own = outcome.windows.iter().copied().find(is_own);
    let mut series =
        vec![Series::line("exact", outcome.windows.iter().copied().map(point), theme::ACCENT)];
    for (name, entry, mark, style) in
        [("now", own, '●', theme::STRONG), ("chosen", chosen, '★', theme::GOOD.bold())]
    {
        series.extend(
            entry.map(|entry| Series::line(name, [point(entry)], style).marked(mark).scattered()),
        );
    }
    series
}

pub(super) fn draw_loss(pen: &mut Pen, area: Rect, outcome: &ProtocolStudy) {
    let sentences = match outcome.chosen() {
        Some((window, Tradeoff { loss, .. })) => [
            format!("C = {window} loses {loss:.4} bits, which is within the limit."),
            format!("C = {window} is good enough."),
        ],
        None => {
            ["No window's loss is within the limit.", "No C is good enough."].map(str::to_owned)
        }
    };
    let title = if area.width < 30 { "Task loss · bits" } else { "Task information loss · bits" };
    let plot = captioned_panel(pen, area, title, sentences);
    let chart = against_window(plot).series(exact_curve(outcome, |exact| exact.loss));
    chart.level("limit", outcome.settings().exact_tolerance(), theme::WARNING).draw(pen, plot);
}

pub(super) fn draw_gain(pen: &mut Pen, area: Rect, outcome: &ProtocolStudy) {
    let whole = outcome.baseline.exact.gain;
    let sentences = [
        format!("A worker who saw a whole scene would gain {whole:.2} bits."),
        format!("A whole scene leaks {whole:.1}."),
    ];
    let title =
        if area.width < 30 { "Privacy gain · bits" } else { "Privacy information gain · bits" };
    let plot = captioned_panel(pen, area, title, sentences);
    let chart = against_window(plot).series(exact_curve(outcome, |exact| exact.gain));
    chart.level("whole", whole, theme::BAD).draw(pen, plot);
}

pub(super) fn draw_estimated_loss(pen: &mut Pen, area: Rect, study: &ClippingStudy) {
    let of =
        |trial: &WindowTrial| (trial.loss.estimate, trial.less_smoothed_loss, trial.exact.loss);
    draw_estimates(pen, area, "Estimated loss · bits", study, of);
}

pub(super) fn draw_estimated_gain(pen: &mut Pen, area: Rect, study: &ClippingStudy) {
    let of =
        |trial: &WindowTrial| (trial.gain.estimate, trial.less_smoothed_gain, trial.exact.gain);
    draw_estimates(pen, area, "Estimated gain · bits", study, of);
}

/// The paper's two estimates. `of` gives a trial's estimate, its less smoothed one, and the exact value.
fn draw_estimates(
    pen: &mut Pen,
    area: Rect,
    title: &str,
    study: &ClippingStudy,
    of: fn(&WindowTrial) -> (Bits, f64, f64),
) {
    let (own, _, exact) = of(&study.outcome.own);
    let (bits, exact) = (short_number(own.bits), short_number(exact));
    let sentences = [
        format!("A real study would measure {bits} bits where the exact value is {exact}."),
        format!("{bits} for a true {exact}"),
    ];
    let plot = captioned_panel(pen, area, title, sentences);
    let estimate =
        |(window, trial)| WindowBits { window, bits: of(trial).0, less_smoothed: of(trial).1 };
    let estimates: Vec<_> = study.by_window().map(estimate).collect();
    let exact = Series::line("exact", points(study, |t| Some(of(t).2)), theme::ACCENT);
    estimates_chart(plot, &estimates, study.outcome.settings().smoothing)
        .series([exact])
        .draw(pen, plot);
}

/// One window's measure, and its value with a tenth of the smoothing.
pub(super) struct WindowBits {
    pub window: usize,
    pub bits: Bits,
    pub less_smoothed: f64,
}

pub(super) fn estimates_chart(plot: Rect, estimates: &[WindowBits], smoothing: f64) -> Chart {
    let name = |smoothing: f64| format!("τ {}", short_number(smoothing));
    let points = |value: fn(&WindowBits) -> Option<f64>| {
        estimates
            .iter()
            .filter_map(move |estimate| Some((estimate.window as f64, value(estimate)?)))
    };
    let intervals = estimates.iter().filter_map(|estimate| {
        estimate.bits.interval.map(|(low, high)| (estimate.window as f64, low, high))
    });
    against_window(plot).series([
        Series::line("floor", points(|estimate| estimate.bits.floor), theme::MUTED).dashed(),
        Series::line(
            name(smoothing / 10.0),
            points(|estimate| Some(estimate.less_smoothed)),
            theme::PINNED,
        )
        .marked('▲'),
        Series::line(
            name(smoothing),
            points(|estimate| Some(estimate.bits.bits)),
            theme::REFERENCE,
        )
        .marked('■')
        .with_intervals(intervals),
    ])
}

pub(super) fn draw_scores(pen: &mut Pen, area: Rect, study: &ClippingStudy, against_truth: bool) {
    let tally = |trial: &WindowTrial, aggregator: usize| match against_truth {
        true => trial.scores[aggregator].against_truth,
        false => trial.scores[aggregator].against_baseline,
    };
    let own = |aggregator| tally(&study.outcome.own, aggregator).f1();
    let scored =
        AGGREGATORS.iter().enumerate().filter_map(|(index, (_, name))| Some((own(index)?, name)));
    let best = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((f1, name)) => format!("{name} has the best F, {}", percent(f1)),
        None => "Nothing is marked".to_owned(),
    };
    let sentences =
        [format!("{best}, under {}.", study.outcome.protocol_phrase()), format!("{best}.")];
    let title =
        format!("Aggregators against the {}", if against_truth { "truth" } else { "baseline" });
    let inside = captioned_panel(pen, area, &title, sentences);
    let tallies =
        |trial| (0..AGGREGATORS.len()).map(|aggregator| tally(trial, aggregator)).collect();
    let scores: Vec<_> =
        study.by_window().map(|(window, trial)| (window, tallies(trial))).collect();
    draw_score_panels(pen, inside, &scores);
}

/// `scores` has each window with a tally for each aggregator.
pub(super) fn draw_score_panels(pen: &mut Pen, mut inside: Rect, scores: &[(usize, Vec<Tally>)]) {
    let legend = AGGREGATORS.iter().enumerate().flat_map(|(index, (_, name))| {
        let (style, mark) = theme::series(index);
        [Span::styled(format!("─{mark}"), style), format!(" {name}  ").into()]
    });
    pen.line(take_top(&mut inside, 1), Line::from_iter(legend));
    let plots = Layout::horizontal([Fill(1); 3]).spacing(1).areas::<3>(inside);
    for ((name, measure), mut plot) in SCORES.into_iter().zip(plots) {
        pen.line(take_top(&mut plot, 1), Line::styled(name, theme::STRONG).centered());
        let series = (0..AGGREGATORS.len()).map(|index| {
            let (style, mark) = theme::series(index);
            let point =
                |(window, all): &(usize, Vec<Tally>)| Some((*window as f64, measure(&all[index])?));
            Series::line("", scores.iter().filter_map(point), style).marked(mark)
        });
        Chart::new("C").x_whole().y_percent().y_includes([1.0]).series(series).draw(pen, plot);
    }
}

pub(super) fn draw_protocols(pen: &mut Pen, area: Rect, study: &ClippingStudy) {
    let outcome = &study.outcome;
    let name = |exact: &Tradeoff| outcome.laboratory.name_of(exact.transformation).0;
    let sentences = match study.best_protocol() {
        Some(best) => [
            format!("Within the limit, {} leaks least: {:.2} bits.", name(&best), best.gain),
            format!("Best within the limit: {}.", name(&best)),
        ],
        None => ["No protocol's loss is within the limit.", "None is within the limit."]
            .map(str::to_owned),
    };
    let plot =
        captioned_panel(pen, area, "Protocols: loss against gain · lower left is best", sentences);
    let tradeoffs: Vec<_> = study.tradeoffs().collect();
    let series =
        tradeoffs.chunk_by(|a, b| name(a) == name(b)).enumerate().map(|(index, family)| {
            let (style, mark) = theme::series(index);
            Series::line(
                name(&family[0]),
                family.iter().map(|exact| (exact.gain, exact.loss)),
                style,
            )
            .marked(mark)
        });
    let own = [(outcome.own.exact.gain, outcome.own.exact.loss)];
    let own = Series::line("now", own, theme::STRONG).marked('◉').scattered();
    let chart =
        Chart::new("gain, bits").x_includes([0.0]).y_includes([0.0]).series(series).series([own]);
    chart.level("limit", outcome.settings().exact_tolerance(), theme::MUTED).draw(pen, plot);
}
