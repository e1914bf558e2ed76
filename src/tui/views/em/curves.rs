//! The traces, iteration by iteration, with the pinned run's beside them.

use super::Figure;
use crate::aggregate::{Iteration, Stop};
use crate::study::labelling::Labelling;
use crate::text::{counted, percent};
use crate::tui::look::theme;
use crate::tui::widgets::{Chart, Series, short_number};

type Points = Vec<(f64, f64)>;

fn traced(labelling: &Labelling, value: impl Fn(&Iteration) -> Option<f64>) -> Points {
    let point = |(index, iteration)| Some((index as f64, value(iteration)?));
    labelling.trace().iter().enumerate().filter_map(point).collect()
}

/// A chart of one quantity, or `None` while it has no points.
fn chart(
    name: &str,
    current: Points,
    pinned: Option<Points>,
    beneath: Option<Series>,
) -> Option<Chart> {
    // Room for the next steps keeps the curve from rescaling at every key.
    let reach = (current.last()?.0 / 10.0).ceil().max(1.0) * 10.0;
    let pinned =
        pinned.map(|points| Series::line("pinned", points, theme::PINNED).dashed().marked('◆'));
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
        None => "Press n for the next iteration.".to_owned(),
    }
}

pub(super) fn objective(labelling: &Labelling, pinned: Option<&Labelling>, with_q: bool) -> Figure {
    let method = labelling.settings().method;
    let name = method.objective_name().unwrap_or("objective");
    let points = |labelling| traced(labelling, |iteration| iteration.objective);
    let q = Some(traced(labelling, |iteration| iteration.q)).filter(|q| with_q && !q.is_empty());
    let sentence = match points(labelling)[..] {
        [] => before_the_curve(labelling),
        [(_, only)] => {
            format!("The {name} starts at {}. Each iteration raises it.", short_number(only))
        }
        [(_, first), .., (_, last)] => format!(
            "The {name} has moved by {} to {}: how well the model explains the answers.",
            short_number(last - first),
            short_number(last)
        ),
    };
    let q = q.map(|q| Series::line("Q", q, theme::REFERENCE).dashed());
    // Another method climbs another quantity, which does not belong on this axis.
    let pinned = pinned.filter(|pinned| pinned.settings().method.objective_name() == Some(name));
    Figure {
        title: format!("Objective · {name}"),
        chart: chart("objective", points(labelling), pinned.map(points), q),
        sentence,
    }
}

pub(super) fn change(labelling: &Labelling, pinned: Option<&Labelling>) -> Figure {
    let settings = labelling.settings();
    let tolerance = settings.tolerance.unwrap_or(settings.method.default_stop().0);
    let follows_q = labelling.trace().iter().any(|iteration| iteration.q.is_some());
    let of = |iteration: &Iteration| {
        if follows_q { iteration.relative_change } else { iteration.largest_change }
    };
    // Zero has no place on a log axis.
    let points = |labelling| {
        traced(labelling, |iteration| of(iteration).map(|change| change.max(f64::EPSILON)))
    };
    let (name, what) = match follows_q {
        true => ("change", "relative change in Q"),
        false => ("change", "largest change in a probability"),
    };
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
    let chart =
        chart(name, points(labelling), pinned.map(points), None).map(Chart::y_log).map(|chart| {
            if tolerance > 0.0 {
                chart.level("tolerance", tolerance, theme::REFERENCE)
            } else {
                chart
            }
        });
    Figure { title: format!("Convergence · {what}"), chart, sentence }
}

/// Accuracy against the vote or, where there is no truth, how many labels still move.
pub(super) fn accuracy(labelling: &Labelling, pinned: Option<&Labelling>) -> Figure {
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
    let chart = chart("accuracy", points(labelling), pinned.map(points), None).map(|chart| {
        chart
            .y_percent()
            .level("vote", vote, theme::REFERENCE)
            .y_includes([(vote - 0.01).max(0.0), (vote + 0.02).min(1.0)])
    });
    Figure { title: format!("Accuracy · {}", percent(now)), chart, sentence }
}

fn labels_changed(labelling: &Labelling, pinned: Option<&Labelling>) -> Figure {
    let points = |labelling| traced(labelling, |iteration| Some(iteration.labels_changed as f64));
    let last = labelling.trace().last().map_or(0, |iteration| iteration.labels_changed);
    let sentence = format!(
        "This iteration changed {}. With a truth file, this pane shows accuracy.",
        counted(last, "label")
    );
    let chart = chart("labels changed", points(labelling), pinned.map(points), None);
    Figure {
        title: "Labels changed".to_owned(),
        chart: chart.map(|chart| chart.y_whole().y_includes([0.0, 1.0])),
        sentence,
    }
}
