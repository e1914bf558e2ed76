//! Scores boxes that another tool made, by the measures that ours get.

use std::collections::BTreeMap;
use std::path::Path;

use super::earlier::by_person;
use super::{Positions, cloak_metrics};
use crate::error::{Error, Result};
use crate::files::points::{PointTable, read_boxes};
use crate::files::table::ReadOptions;
use crate::metrics::{Metrics, Name};
use crate::privacy::{Assessment, Cloak, place_key};
use crate::progress::Progress;
use crate::scenario::PointSource;

/// The attacker takes the method to be deterministic: a box may be anyone's who was given it.
///
/// Beside the usual names, `withheld` counts the people with no box, and `outside_box` those whose
/// box misses them.
pub(crate) fn score_boxes(
    points: &Path,
    boxes: &Path,
    options: &ReadOptions,
    progress: &Progress,
) -> Result<Metrics> {
    let source = PointSource { path: points.to_owned(), ..PointSource::default() };
    let Positions { file, identities } = Positions::read(&source, progress)?;
    let rows = read_boxes(&PointTable::open(boxes, options, progress)?, file.units)?;
    let by_person = by_person(&rows).map_err(|error| error.in_file(boxes))?;
    let (mut sharers, mut withheld, mut outside) = (BTreeMap::new(), 0_usize, 0_usize);
    for (row, &point) in file.points.iter().enumerate() {
        match by_person.get(identities.person(row)).and_then(|given| given.bounds) {
            Some(bounds) => {
                sharers.entry(place_key(bounds)).or_insert((bounds, 0)).1 += 1;
                outside += usize::from(!file.units.holds(bounds, point));
            }
            None => withheld += 1,
        }
    }
    if sharers.is_empty() {
        return Err(Error::new(format!(
            "it has a box for none of the ids in {}",
            file.name().display()
        ))
        .with_remedy("copy each point's id beside its box")
        .in_file(boxes));
    }
    let cloak = |(bounds, people)| Cloak {
        bounds,
        people,
        weight: people,
        identification: Some(1.0 / people as f64),
    };
    let cloaks: Vec<_> = sharers.into_values().map(cloak).collect();
    let mut metrics = cloak_metrics(&Assessment::of_boxes(file.units, &cloaks));
    metrics.set(Name::Withheld, withheld);
    metrics.set(Name::OutsideBox, outside);
    Ok(metrics)
}
