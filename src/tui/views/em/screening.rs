//! What each stage of screening bought or, for real answers, what became of each class.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::study::crowd::Labelling;
use crate::study::crowd::{Ablation, Prepared};
use crate::text::{counted, percent, signed, thousands};
use crate::tui::jobs::{Derived, Same};
use crate::tui::look::theme;
use crate::tui::views::waiting;
use crate::tui::widgets::{Column, Pen, bar, captioned};

pub(super) fn draw_ablation(
    pen: &mut Pen,
    area: Rect,
    ablation: &Derived<Same<Prepared>, Option<Ablation>>,
) {
    let measure = ablation.value().and_then(Option::as_ref).map_or("accuracy", Ablation::measure);
    let inside = pen.panel(area, &format!("Screening · final {measure}"));
    let Some(Some(measured)) = ablation.value() else {
        return waiting::for_value(pen, inside, ablation);
    };
    // Every step is a whole run, so the old figures can stand for a while.
    if ablation.status().is_some() {
        pen.footer(area, Span::styled("updating…", theme::WARNING));
    }
    let ablation = measured;
    let inside = captioned(pen, inside, &ablation.sentence());
    let bar_width = inside.width.saturating_sub(40);
    let mut columns = vec![
        Column::text("", 16),
        Column::number(if ablation.has_truth { "right" } else { "agree" }, 6),
        Column::number("change", 6),
    ];
    columns.extend([
        Column::number("answers", 8),
        Column::text(if ablation.has_truth { "errors" } else { "differ" }, bar_width.max(6)),
    ]);
    let most_errors = ablation
        .steps
        .iter()
        .filter_map(|step| step.accuracy)
        .fold(1e-9, |most, right| f64::max(most, 1.0 - right));
    // The last step is an ideal, which exists only where the spammers are known.
    let steps = ablation.steps.len()
        - usize::from(ablation.steps.last().is_some_and(|it| it.accuracy.is_none()));
    let spacing = if usize::from(inside.height) > 2 * steps { 2 } else { 1 };
    pen.table(inside, &columns, spacing * steps, None, |row| {
        let step = &ablation.steps[row / spacing];
        match step.accuracy {
            _ if row % spacing != spacing - 1 => Vec::new(),
            None => vec![Span::styled(step.name, theme::MUTED), Span::styled("off", theme::MUTED)],
            Some(accuracy) => vec![
                // Elsewhere, the vote is that on the answers which pass screening.
                if row < spacing { "unscreened vote" } else { step.name }.into(),
                Span::styled(percent(accuracy), theme::STRONG),
                step.gain.map_or(Span::default(), |gain| {
                    Span::styled(
                        signed(100.0 * gain, 1),
                        match gain {
                            // Agreeing with its own labels is no merit of a method.
                            _ if !ablation.has_truth || gain == 0.0 => theme::PLAIN,
                            ..0.0 => theme::BAD,
                            _ => theme::GOOD,
                        },
                    )
                }),
                thousands(step.answers).into(),
                Span::styled(
                    bar((1.0 - accuracy) / most_errors, bar_width.into()),
                    theme::REFERENCE,
                ),
            ],
        }
    });
}

pub(super) fn draw_classes(pen: &mut Pen, area: Rect, labelling: &Labelling) {
    let (classes, names) = (&labelling.check().classes, labelling.answers().classes());
    let overturned = counted(classes.iter().map(|class| class.overturned).sum(), "unanimous task");
    let inside = pen.panel(area, "Classes · tasks in each");
    let inside = captioned(pen, inside, &format!("The method overturns {overturned}."));
    let mut columns = vec![
        Column::text("class", 8).growing(),
        Column::number("labelled", 9),
        Column::number("by vote", 9),
    ];
    if labelling.truth().labels().is_some() {
        columns.extend([Column::number("precision", 9), Column::number("recall", 7)]);
    }
    pen.table(inside, &columns, classes.len(), None, |index| {
        let class = &classes[index];
        let scores = class.truth.into_iter().flat_map(|tally| [tally.precision(), tally.recall()]);
        let counts =
            [names.get(index).to_owned(), thousands(class.labelled), thousands(class.voted)];
        counts
            .into_iter()
            .chain(scores.map(|score| score.map_or(String::new(), percent)))
            .map(Span::from)
            .collect()
    });
}
