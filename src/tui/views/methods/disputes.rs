//! The tasks on which the methods differ.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::short_name;
use crate::aggregate::decisions::votes;
use crate::records::Answers;
use crate::study::crowd::Standings;
use crate::text::{counted, thousands};
use crate::tui::look::theme;
use crate::tui::widgets::{Column, Pen, Selection};

pub(super) fn draw(pen: &mut Pen, area: Rect, standings: &Standings, chosen: &Selection) {
    let (answers, disputed) = (standings.basis.answers(), &standings.disputed);
    let title = format!(
        "Where they differ · {} of {} · most evenly split first",
        thousands(disputed.len()),
        counted(answers.tasks().len(), "task")
    );
    let inside = pen.panel(area, &title).inner(Margin::new(1, 0));
    let Some(&task) = disputed.get(chosen.index).or(disputed.last()) else {
        let finished = "The methods agree on every task, so the choice does not matter here.";
        return pen
            .notice(inside, if standings.running().is_some() { "None so far." } else { finished });
    };
    let truth = standings.basis.truth().labels();
    let legend = if truth.is_some() { "✗ wrong" } else { "• unlike the vote" };
    let (name, given) = (answers.tasks().get(task), tally(answers, task));
    pen.footer(area, Span::styled(format!("{legend} · on task {name}, {given}"), theme::MUTED));

    let rivals: Vec<_> = standings.rivals().collect();
    let label_columns = (rivals.len() + usize::from(truth.is_some())) as u16;
    let longest = answers.classes().iter().map(|name| name.width() + 2).max().unwrap_or(0);
    let room = (inside.width.saturating_sub(6) / label_columns).saturating_sub(1);
    let width = (longest.min(12) as u16).min(room).max(6);
    let in_view = chosen.visible(disputed.len(), inside.height.saturating_sub(1));
    let ids = disputed[in_view].iter().map(|&task| answers.tasks().get(task).width());
    let id_room = inside.width.saturating_sub(label_columns * (width + 1)).clamp(4, 32);
    let mut columns =
        vec![Column::id("task", ids.max().unwrap_or(0).clamp(4, id_room.into()) as u16)];
    columns.extend(truth.map(|_| Column::text(" truth", width)));
    let heading = |&index: &usize| format!(" {}", short_name(standings.entries[index].0));
    columns.extend(rivals.iter().map(|index| Column::text(heading(index), width)));
    columns.push(Column::text(" answers", 20).growing());

    pen.table(inside, &columns, disputed.len(), Some(chosen), |row| {
        let task = disputed[row];
        let label_of = |index: usize| standings.trial(index).and_then(|trial| trial.labels[task]);
        let name =
            |class: Option<u16>| class.map_or("", |class| answers.classes().get(class.into()));
        let (reference, mark, style) = match truth {
            Some(truth) => (truth[task], '✗', theme::BAD),
            None => (label_of(rivals[0]), '•', theme::REFERENCE),
        };
        let mut cells = vec![Span::raw(answers.tasks().get(task).to_owned())];
        cells.extend(truth.map(|_| Span::styled(format!(" {}", name(reference)), theme::STRONG)));
        cells.extend(rivals.iter().map(|&index| label_of(index)).map(|label| {
            match label.zip(reference).is_some_and(|(label, reference)| label != reference) {
                true => Span::styled(format!("{mark}{}", name(label)), style),
                false => format!(" {}", name(label)).into(),
            }
        }));
        cells.push(Span::styled(format!(" {}", tally(answers, task)), theme::MUTED));
        cells
    });
}

/// A task's answers, such as `3 said yes, 2 said no`.
fn tally(answers: &Answers, task: usize) -> String {
    let show = |(class, count)| format!("{count} said {}", answers.classes().get(class));
    votes(answers, task).into_iter().map(show).collect::<Vec<_>>().join(", ")
}
