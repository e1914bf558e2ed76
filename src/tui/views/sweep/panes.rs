//! The list, the form, the tables and the prompt.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::advising::Advice;
use super::catalogue::{Catalogue, Listed};
use super::plot::decimals_for;
use super::settings::Setting;
use super::sweeping::Sweep;
use crate::scenario::experiments::Experiment;
use crate::scenario::{Origin, Scenario};
use crate::statistics::Sample;
use crate::sweep::recommend::Goal;
use crate::sweep::wording;
use crate::text::{fit, fixed, wrap};
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::widgets::{Column, Input, Pen, Selection, take_top};

pub(super) fn list(pen: &mut Pen, area: Rect, catalogue: &Catalogue, session: &Session) {
    let (inside, entries) = (pen.panel(area, "Experiments"), &catalogue.entries);
    let shown = catalogue.selection.visible(entries.len(), inside.height);
    if shown.end < entries.len() {
        pen.footer(
            area,
            Span::styled(format!("↓ {} more", entries.len() - shown.end), theme::MUTED),
        );
    }
    for (row, index) in inside.rows().zip(shown) {
        let entry = &entries[index];
        let stored = session.scenario().experiments().iter().find(|it| it.name == entry.name());
        let state = match (entry.status(), entry, stored) {
            (Some(status), ..) => {
                status.fraction.map_or("…".to_owned(), |done| format!("{:.0}%", 100.0 * done))
            }
            (_, Listed::Sweep(sweep), Some(stored)) if sweep.experiment == *stored => {
                "stored".into()
            }
            (_, Listed::Sweep(_), Some(_)) => "edited".into(),
            _ => String::new(),
        };
        let mark = if entry.is_finished() { Span::styled("✓", theme::GOOD) } else { " ".into() };
        let name = fit(entry.name(), usize::from(row.width).saturating_sub(state.width() + 3));
        pen.line(row, Line::from_iter([mark, " ".into(), name.into()]));
        pen.line(row, Line::from(Span::styled(state, theme::MUTED)).right_aligned());
        pen.row_spot(row, index, catalogue.selection.index);
        if index == catalogue.selection.index {
            pen.highlight(row);
        }
    }
}

pub(super) fn settings(
    pen: &mut Pen,
    area: Rect,
    entry: &Listed,
    chosen: &Selection,
    session: &Session,
) {
    const LABEL: usize = 9;
    let (mut inside, all) = (pen.panel(area, "Settings"), entry.settings());
    let room = usize::from(inside.width).saturating_sub(LABEL + 1);
    let shown = chosen.visible(all.len(), inside.height);
    let chosen = chosen.index.min(all.len() - 1);
    if shown.end < all.len() {
        pen.footer(area, Span::styled(format!("↓ {} more", all.len() - shown.end), theme::MUTED));
    }
    for index in shown {
        let (setting, row) = (all[index], take_top(&mut inside, 1));
        let value = match (setting, entry.text_of(setting, session)) {
            (Setting::Vary(_) | Setting::Set(_), text) if text.is_empty() => {
                Span::styled("add a key", theme::MUTED)
            }
            (_, text) if text.is_empty() => Span::styled("automatic", theme::MUTED),
            // Where room is short, the key's table is what can best be spared.
            (Setting::Vary(_) | Setting::Set(_) | Setting::Baseline | Setting::Against, text)
                if text.width() > room =>
            {
                text.split_once('.')
                    .map_or(text.as_str(), |parts| parts.1)
                    .replace(", ", ",")
                    .into()
            }
            (_, text) => text.into(),
        };
        pen.line(
            row,
            Line::from_iter([
                Span::styled(format!(" {:<LABEL$}", setting.label()), theme::MUTED),
                value,
            ]),
        );
        pen.row_spot(row, index, chosen);
        if index == chosen && pen.focused {
            pen.highlight(row);
        }
    }
    let help = if pen.focused {
        all[chosen].help()
    } else {
        "Tab comes here, and enter changes a setting."
    };
    let mut rest = inside.inner(Margin::new(1, 0));
    let rows = rest.height.saturating_sub(1);
    pen.caption(&mut rest, help, rows);
    take_top(&mut rest, 1);
    // A command can only be given a scenario that is built in, or saved as it stands.
    let is_saved =
        *session.scenario().origin() != Origin::Unsaved && !session.document.is_modified();
    let command = match is_saved {
        true => format!("From a shell:\n{}", command(entry, session.scenario())),
        false => {
            "Save the scenario with s, and this shows the command that does the same.".to_owned()
        }
    };
    if wrap(&command, rest.width).len() < rest.height.into() {
        pen.paragraph(&mut rest, &command, theme::MUTED);
    }
}

/// The command that does the same, once the scenario is saved.
fn command(entry: &Listed, scenario: &Scenario) -> String {
    let quoted =
        |text: String| match text.chars().all(|c| c.is_alphanumeric() || "-_.,=/".contains(c)) {
            true => text,
            false => format!("'{}'", text.replace('\'', r"'\''")),
        };
    let flag = |name: &str, value: String| format!(" --{name} {}", quoted(value));
    let (name, flags) = match entry {
        Listed::Sweep(sweep) if scenario.experiments().contains(&sweep.experiment) => {
            ("sweep", flag("experiment", sweep.experiment.name.clone()))
        }
        Listed::Sweep(sweep) => {
            let Experiment { vary, set, repeats, .. } = &sweep.experiment;
            let vary = vary.iter().map(|axis| {
                flag("vary", format!("{}={}", axis.key, axis.typed_values().replace(", ", ",")))
            });
            let set =
                set.iter().map(|change| flag("set", format!("{}={}", change.key, change.value)));
            ("sweep", vary.chain(set).chain([flag("repeats", repeats.to_string())]).collect())
        }
        Listed::Advice(advice) => {
            let targets = match advice.question {
                Goal::LargestK { max_loss, theta, .. } => {
                    format!(
                        " --key {} --max-loss {max_loss} --theta {theta}",
                        advice.question.key()
                    )
                }
                Goal::FewestAnswers { accuracy } => format!(" --target-accuracy {accuracy}"),
            };
            ("recommend", targets + &flag("repeats", advice.repeats.to_string()))
        }
    };
    format!("crowdveil {name} {}{flags}", quoted(scenario.origin().label()))
}

/// Each grid point's mean, and its paired difference from the baseline.
pub(super) fn points(pen: &mut Pen, area: Rect, sweep: &Sweep) {
    let (grid, measured) = (sweep.grid(), sweep.results().zip(sweep.column()));
    let metric = measured.map_or(String::new(), |(all, it)| format!(" · {}", all.metric_name(it)));
    let inside = pen.panel(area, &format!("Points{metric}")).inner(Margin::new(1, 0));
    let baseline = sweep.experiment.baseline_level();
    let mut columns = Vec::new();
    for axis in &grid.axes {
        let widest = axis.values.iter().map(|value| wording::value(value).width()).max();
        columns.push(Column::text(
            &axis.key,
            widest.unwrap_or(0).max(axis.key.width()).min(24) as u16 + 1,
        ));
    }
    columns.extend([
        Column::number("runs", 4),
        Column::number("mean", 8),
        Column::text("± 95%", 8),
    ]);
    if let Some((axis, level)) = baseline {
        let title =
            format!("Δ from {}", wording::settings(&grid, grid.moved(0, axis, level), &[axis]));
        let width = title.width().clamp(10, 30) as u16;
        columns.extend([Column::number(title, width), Column::text("± 95%", 8)]);
    }
    let decimals = decimals_for(measured.and_then(|(all, it)| all.estimate(it, 0)));
    let figures = |estimate: Option<Sample>| {
        let margin = estimate.and_then(|it| it.margin()).map(|it| format!("± {it:.decimals$}"));
        [estimate.map(|it| fixed(it.mean, decimals)), margin].map(Option::unwrap_or_default)
    };
    pen.table(inside, &columns, grid.points(), Some(&sweep.point), |point| {
        let mean = measured.and_then(|(results, column)| results.estimate(column, point));
        let from =
            baseline.map(|(axis, level)| grid.moved(point, axis, level)).filter(|&it| it != point);
        let difference =
            measured.zip(from).and_then(|((all, it), from)| all.difference(it, point, from));
        let values = (0..grid.axes.len()).map(|axis| wording::value(grid.value(point, axis)));
        let runs = mean.map_or(0, |mean| mean.runs).to_string();
        values
            .chain([runs])
            .chain(figures(mean))
            .chain(figures(difference))
            .map(Span::from)
            .collect()
    });
}

pub(super) fn trials(pen: &mut Pen, area: Rect, advice: &Advice) {
    let inside = pen.panel(area, "Values tried").inner(Margin::new(1, 0));
    if advice.trials.is_empty() {
        return pen.notice(inside, "Each value that is tried is listed here, with its intervals.");
    }
    let headers = advice.question.headers().into_iter().enumerate();
    let columns: Vec<_> = headers
        .map(|(at, title)| Column::number(title, if at == 0 || title == "fails" { 9 } else { 16 }))
        .collect();
    pen.table(inside, &columns, advice.trials.len(), Some(&advice.selection), |row| {
        advice.question.cells(&advice.trials[row]).into_iter().map(Span::from).collect()
    });
}

pub(super) fn prompt(pen: &mut Pen, setting: Setting, input: &Input) {
    let screen = pen.buffer.area;
    let help_rows = wrap(setting.help(), screen.width.min(72).saturating_sub(4)).len() as u16;
    let (_, mut inside) = pen.popup(screen, (72, help_rows + 4), setting.label());
    input.draw(pen, take_top(&mut inside, 1));
    take_top(&mut inside, 1);
    pen.paragraph(&mut inside, setting.help(), theme::MUTED);
}
