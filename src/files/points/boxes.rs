//! Reads boxes as `cloak` writes them: an earlier release, or another tool's.

use super::PointTable;
use crate::error::{Error, Result};
use crate::files::table::{is_missing_value, parse_number};
use crate::geo::{Crs, Point, Rect, System};
use crate::privacy::POINTS;
use crate::text::shortened;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct BoxRow {
    /// The `person` column if there is one, or else the id.
    pub person: String,
    /// `None` for someone who was withheld.
    pub bounds: Option<Rect>,
    /// What tells apart people with equal boxes and different pasts: the group, or for someone who
    /// was withheld the `history`.
    pub mark: String,
}

/// The boxes must make sense in `system`.
pub(crate) fn read_boxes(sheet: &PointTable, system: System) -> Result<Vec<BoxRow>> {
    let table = &sheet.table;
    let needed = |name: &str| {
        table.find(name).ok_or_else(|| {
            let remedy =
                "give a table of id,min_x,min_y,max_x,max_y, as in the private rows of `crowdveil cloak`";
            sheet.explain(
                table.header_error(
                    format!("there is no `{name}` column; {}", table.found()),
                    remedy,
                ),
            )
        })
    };
    if let Some(theirs) = sheet.crs_name.as_deref().and_then(Crs::named).map(System::from)
        && theirs.beside(system).is_none()
    {
        let cause = format!("it is in {}, and the points are in {}", theirs.name(), system.name());
        return Err(Error::new(cause).with_remedy("give both in one system").in_file(table.name()));
    }
    let person = table.find("person").map_or_else(|| needed("id"), Ok)?;
    let edges = [needed("min_x")?, needed("min_y")?, needed("max_x")?, needed("max_y")?];
    let (group, history) = (table.find("group"), table.find("history"));
    let mut rows = Vec::new();
    sheet.for_each_row(|row| {
        POINTS.check(rows.len() + 1, "split the file by district")?;
        let cells = edges.map(|column| row.get(column));
        let bounds = if cells.iter().all(|cell| is_missing_value(cell)) {
            None
        } else {
            Some(parse_box(cells, system)?)
        };
        let mark = if bounds.is_some() { group } else { history };
        let mark = mark.map_or("", |column| row.get(column)).to_owned();
        rows.push(BoxRow { person: row.get(person).to_owned(), bounds, mark });
        Ok(())
    })?;
    Ok(rows)
}

fn parse_box(cells: [&str; 4], system: System) -> Result<Rect> {
    let [west, south, east, north] = cells.map(|cell| {
        parse_number(cell).ok_or_else(|| {
            Error::new(format!("the edge `{}` is not a number", shortened(cell, 40)))
                .with_remedy("give all four edges, or leave all four empty")
        })
    });
    let bounds = Rect { min: Point::new(west?, south?), max: Point::new(east?, north?) };
    if !(system.is_in_range(bounds.min) && system.is_in_range(bounds.max)) {
        return Err(Error::new(format!("this box is out of range for {}", system.name()))
            .with_remedy("give the boxes in the same units as the points"));
    }
    if bounds.height() < 0.0 || bounds.width() < 0.0 && !system.is_degrees() {
        return Err(Error::new("this box has a minimum above its maximum")
            .with_remedy("check that the columns are min_x,min_y,max_x,max_y"));
    }
    Ok(bounds)
}
