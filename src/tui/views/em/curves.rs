//! The traces, iteration by iteration, with the pinned run's beside them.

use crate::aggregate::{Iteration, Stop};
use crate::study::crowd::Labelling;
use crate::text::{counted, fit, percent};
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::widgets::{Chart, Figure, Series, short_number};

type Points = Vec<(f64, f64)>;

/// A pinned run's place among the pins, its name, and its labels.
type Pinned<'a> = (usize, String, &'a Labelling);

pub(in crate::tui::views) fn pinned(session: &Session) -> Vec<Pinned<'_>> {
    let pins = session.pins.iter().enumerate();
    pins.filter_map(|(place, pin)| {
        Some((place, fit(&session.name_of(pin), 18), pin.run()?.labelling()))
    })
    .collect()
}

/// A dashed curve for each pinned run that has points.
fn overlay<'a>(pinned: &[Pinned<'a>], points: impl Fn(&'a Labelling) -> Points) -> Vec<Series> {
    let curve = |(place, name, labelling): &Pinned<'a>| {
        let ((style, mark), points) = (theme::pin(*place), points(labelling));
        (!points.is_empty()).then(|| Series::line(name, points, style).dashed().marked(mark))
    };
    pinned.iter().filter_map(curve).collect()
}

fn traced(labelling: &Labelling, value: impl Fn(&Iteration) -> Option<f64>) -> Points {
    let point = |(index, iteration)| Some((index as f64, value(iteration)?));
    labelling.trace().iter().enumerate().filter_map(point).collect()
}

/// A chart of one quantity, or `None` while it has no points.
fn chart(
    name: &str,
    current: Points,
    pinned: Vec<Series>,
    beneath: Option<Series>,
) -> Option<Chart> {
    // Room for the next steps keeps the curve from rescaling at every key.
    let reach = (current.last()?.0 / 10.0).ceil().max(1.0) * 10.0;
    let current = Series::line(name, current, theme::ACCENT).marked('●');
    let series = beneath.into_iter().chain(pinned).chain([current]);
    Some(Chart::new("iteration").x_whole().x_includes([0.0, reach]).series(series))
}

fn before_the_curve(labelling: &Labelling) -> String {
    match labelling.stop() {
        Some(Stop::NothingToIterate) => {
            format!("{} has nothing to iterate here.", labelling.settings().method)
        }
        Some(_) => "The run stops before there is a curve.".to_owned(),
        None => "Press n for the next iteration, or N for half of it.".to_owned(),
    }
}

/// The objective of `labelling`, and of the pinned runs whose method climbs the same quantity.
fn objectives(
    labelling: &Labelling,
    pinned: &[Pinned],
    shift: impl Fn(Points) -> Points,
) -> (Points, Vec<Series>) {
    let name = |labelling: &Labelling| labelling.settings().method.facts().objective;
    let points = |other: &Labelling| {
        shift(traced(other, |it| it.objective.filter(|_| name(other) == name(labelling))))
    };
    (points(labelling), overlay(pinned, points))
}

pub(in crate::tui::views) fn objective(labelling: &Labelling, pinned: &[Pinned]) -> Option<Chart> {
    let (current, pinned) = objectives(labelling, pinned, |points| points);
    chart("objective", current, pinned, None)
}

/// The objective and Q, each from where it began: they lie too far apart to show a shape otherwise.
pub(in crate::tui::views) fn rise(labelling: &Labelling, pinned: &[Pinned]) -> Figure {
    let name = labelling.settings().method.facts().objective.unwrap_or("objective");
    let from_start = |points: Points| points.iter().map(|&(x, y)| (x, y - points[0].1)).collect();
    let ((current, pinned), q) =
        (objectives(labelling, pinned, from_start), traced(labelling, |iteration| iteration.q));
    let sentence = match (traced(labelling, |iteration| iteration.objective).last(), q.last()) {
        (None, _) => before_the_curve(labelling),
        (Some(&(_, now)), None) => {
            format!("The {name} is {now:.1}: how well the model explains the answers.")
        }
        (Some(&(_, now)), Some(&(_, q))) => {
            format!("The {name} is {now:.1} and cannot fall. Q, which can, is {q:.1}.")
        }
    };
    let q = (!q.is_empty()).then(|| Series::line("Q", from_start(q), theme::REFERENCE).dashed());
    let chart = chart("objective", current, pinned, q);
    Figure {
        title: "Rise in the objective · since iteration 1".to_owned(),
        chart: chart.map(|chart| chart.y_includes([0.0, 1.0])),
        sentence,
    }
}

pub(in crate::tui::views) fn change(labelling: &Labelling, pinned: &[Pinned]) -> Figure {
    let tolerance = labelling.tolerance();
    let follows_q = labelling.trace().iter().any(|iteration| iteration.q.is_some());
    let of = |iteration: &Iteration| {
        if follows_q { iteration.relative_change } else { iteration.largest_change }
    };
    // Zero has no place on a log axis.
    let points = |labelling| {
        traced(labelling, |iteration| of(iteration).map(|change| change.max(f64::EPSILON)))
    };
    let what = if follows_q { "relative change in Q" } else { "largest change in a probability" };
    let sentence = match (points(labelling).last(), labelling.stop()) {
        (None, _) => before_the_curve(labelling),
        (_, Some(Stop::Converged)) => {
            format!("The {what} fell below the tolerance, so the run has converged.")
        }
        (_, Some(_)) => "The run reached its cap on iterations before the tolerance.".to_owned(),
        (Some(&(_, last)), None) => {
            format!(
                "The {what} is {}. The run stops below {}.",
                short_number(last),
                short_number(tolerance)
            )
        }
    };
    let chart = chart("change", points(labelling), overlay(pinned, points), None)
        .map(Chart::y_log)
        .map(|chart| {
            if tolerance > 0.0 {
                chart.level("tolerance", tolerance, theme::REFERENCE)
            } else {
                chart
            }
        });
    Figure { title: format!("Convergence · {what}"), chart, sentence }
}

/// Accuracy against the vote or, where there is no truth, how many labels still move.
pub(in crate::tui::views) fn accuracy(labelling: &Labelling, pinned: &[Pinned]) -> Figure {
    let Some((now, vote)) = labelling.accuracy().zip(labelling.vote_accuracy()) else {
        return labels_changed(labelling, pinned);
    };
    let points = |labelling: &Labelling| {
        (0..).map(f64::from).zip(labelling.accuracies().iter().copied()).collect()
    };
    let method = labelling.settings().method;
    let gain = 100.0 * (now - vote);
    let sentence = match gain {
        0.05.. => format!(
            "{method} gets {} of the tasks right, {gain:.1} points more than the vote.",
            percent(now)
        ),
        ..-0.05 => format!(
            "{method} gets {} of the tasks right, {:.1} points fewer than the vote.",
            percent(now),
            -gain
        ),
        _ => format!("{method} gets {} of the tasks right, the same as the vote.", percent(now)),
    };
    let chart = chart("accuracy", points(labelling), overlay(pinned, points), None).map(|chart| {
        chart
            .y_percent()
            .level("vote", vote, theme::REFERENCE)
            .y_includes([(vote - 0.01).max(0.0), (vote + 0.02).min(1.0)])
    });
    Figure { title: format!("Accuracy · {}", percent(now)), chart, sentence }
}

fn labels_changed(labelling: &Labelling, pinned: &[Pinned]) -> Figure {
    let points = |labelling| traced(labelling, |iteration| Some(iteration.labels_changed as f64));
    let last = labelling.trace().last().map_or(0, |iteration| iteration.labels_changed);
    let sentence = format!(
        "This iteration changed {}. With a truth file, this pane shows accuracy.",
        counted(last, "label")
    );
    let chart = chart("labels changed", points(labelling), overlay(pinned, points), None);
    Figure {
        title: "Labels changed".to_owned(),
        chart: chart.map(|chart| chart.y_whole().y_includes([0.0, 1.0])),
        sentence,
    }
}
