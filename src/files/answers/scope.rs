//! Answers that are not read in any layout, and what to do with them instead.

use super::labels::{Content, content, drawings_are_not_read};
use crate::error::Error;
use crate::files::table::{Table, parse_number};

fn pair(table: &Table, names: [&str; 2]) -> Option<[usize; 2]> {
    Some([table.find(names[0])?, table.find(names[1])?])
}

/// The refusal of spans and shapes, if `table` has some in its columns or its cells.
pub(super) fn drawings(table: &Table) -> Option<Error> {
    let rows = table.preview(200);
    let corners = [
        ["start", "end"],
        ["start_offset", "end_offset"],
        ["xmin", "ymin"],
        ["x1", "y1"],
        ["left", "top"],
    ];
    let is_position = |at: usize| {
        rows.iter().all(|row| parse_number(row.get(at)).is_some_and(|number| number < 1e8))
    };
    let in_columns = corners
        .into_iter()
        .filter_map(|names| pair(table, names))
        .any(|both| both.into_iter().all(is_position));
    let in_cells = || {
        rows.iter()
            .flat_map(|row| row.cells())
            .any(|cell| matches!(content(cell), Ok(Content::Drawing)))
    };
    (!rows.is_empty() && (in_columns || in_cells()))
        .then(|| drawings_are_not_read().in_file(table.name()))
}

/// The refusal of comparisons whose answer is the item that won, if `table` holds such.
pub(super) fn comparisons(table: &Table) -> Option<Error> {
    let rows = table.preview(200);
    let has_winner = |sides: &[usize; 2]| {
        let names_winner = |at: usize| {
            rows.iter().all(|row| sides.iter().any(|&side| row.get(side) == row.get(at)))
        };
        (0..table.headers().len()).any(|at| !sides.contains(&at) && names_winner(at))
    };
    pair(table, ["left", "right"]).filter(has_winner).or(pair(table, ["winner", "loser"]))?;
    let error = Error::new("it compares items in pairs, and a ranking from pairs is not made").with_remedy(
        "fit a Bradley-Terry model elsewhere; to settle each pair alone, write which side won and give `answers.task_column` left+right",
    );
    Some(error.in_file(table.name()))
}
