//! Positions and their cloaks, as CSV and GeoJSON.

use std::io;

use super::output::Csv;
use crate::privacy::Release;

/// One row for each row of the input.
pub(crate) fn write_rows<'a>(
    csv: &mut Csv,
    release: &Release,
    id: impl Fn(usize) -> &'a str,
) -> io::Result<()> {
    csv.row(["id", "group", "min_x", "min_y", "max_x", "max_y"])?;
    for (row, &group) in release.cloak_of.iter().enumerate() {
        let bounds = release.cloak_of_row(row).map(|cloak| cloak.bounds);
        csv.text(id(row)).optional(group.map(|group| group + 1));
        for corner in [bounds.map(|bounds| bounds.min), bounds.map(|bounds| bounds.max)] {
            csv.optional(corner.map(|corner| corner.x)).optional(corner.map(|corner| corner.y));
        }
        csv.end_row()?;
    }
    Ok(())
}
