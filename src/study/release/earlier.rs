//! What earlier releases showed of each person.

use std::path::PathBuf;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::Positions;
use crate::error::{Error, Result};
use crate::files::points::{BoxRow, Identities, PointTable, read_boxes, twin_key};
use crate::files::table::ReadOptions;
use crate::privacy::{Past, place_key};
use crate::progress::Progress;
use crate::text::{shortened, thousands};

/// A past for each of `people`, from `files` that run from the oldest release to the latest.
/// With them come warnings where ids seem to have changed.
pub(super) fn read_pasts(
    files: &[PathBuf],
    positions: &Positions,
    people: usize,
    progress: &Progress,
) -> Result<(Vec<Option<Past>>, Vec<String>)> {
    let (identities, units) = (&positions.identities, positions.file.units);
    let mut pasts: Vec<Option<Past>> = vec![None; people];
    let mut warnings = Vec::new();
    for path in files {
        let rows = read_boxes(&PointTable::open(path, &ReadOptions::default(), progress)?, units)?;
        let by_person = by_person(&rows).map_err(|error| error.in_file(path))?;
        let (mut cohorts, mut anyone_known) = (HashMap::new(), false);
        let before = pasts.clone();
        for row in 0..identities.ids.len() {
            let person = positions.person_of(row);
            let shown = by_person.get(identities.person(row));
            anyone_known |= shown.is_some();
            let shown = shown.filter(|shown| shown.bounds.is_some() || !shown.mark.is_empty());
            if shown.is_some() || before[person].is_some() {
                let bounds = shown.and_then(|shown| shown.bounds);
                let earlier = before[person].map(|past| past.cohort);
                let next = cohorts.len() as u32;
                let sequence = (earlier, bounds.map(place_key), shown.map(|shown| &shown.mark));
                pasts[person] =
                    Some(Past { cohort: *cohorts.entry(sequence).or_insert(next), bounds });
            }
        }
        let missing = Missing::of(&by_person, identities);
        if !anyone_known {
            let twins = missing.twins().map_or(String::new(), |twins| format!(", though {twins}"));
            return Err(Error::new(format!("none of its people is among the points{twins}"))
                .with_remedy(
                    "give the same `cloak.id_column` and `cloak.person_column` as for that release",
                )
                .in_file(path));
        }
        let (gone, all) = (missing.count, by_person.len());
        let most = (2 * gone > all).then(|| {
            format!("{} of its {} people are not among the points", thousands(gone), thousands(all))
        });
        let signs: Vec<_> = most.into_iter().chain(missing.twins()).collect();
        warnings.extend((!signs.is_empty()).then(|| {
            format!(
                "{}: {}. Anyone whose id has changed is taken for a newcomer, and their two boxes together can single them out",
                path.display(),
                signs.join(", and ")
            )
        }));
    }
    Ok((pasts, warnings))
}

/// The people of an earlier release who are not among the points.
struct Missing<'a> {
    count: usize,
    /// The old and the new id of each whom a newcomer resembles.
    twins: Vec<[&'a str; 2]>,
}

impl<'a> Missing<'a> {
    fn of(earlier: &HashMap<&'a str, &BoxRow>, identities: &'a Identities) -> Self {
        let present: HashSet<_> =
            (0..identities.ids.len()).map(|row| identities.person(row)).collect();
        let newcomers = present.iter().filter(|&id| !earlier.contains_key(id));
        let newcomers: HashMap<_, _> = newcomers.map(|&id| (twin_key(id), id)).collect();
        let gone = || earlier.keys().copied().filter(|id| !present.contains(id));
        let mut twins: Vec<_> =
            gone().filter_map(|id| Some([id, *newcomers.get(&twin_key(id))?])).collect();
        twins.sort_unstable();
        Self { count: gone().count(), twins }
    }

    fn twins(&self) -> Option<String> {
        let [old, new] = self.twins.first()?.map(|id| shortened(id, 40));
        Some(format!(
            "{} nearly the same as a newcomer's, such as `{old}` and `{new}`",
            match self.twins.len() {
                1 => "1 missing id is".to_owned(),
                count => format!("{} missing ids are", thousands(count)),
            }
        ))
    }
}

pub(super) fn by_person(rows: &[BoxRow]) -> Result<HashMap<&str, &BoxRow>> {
    let mut found = HashMap::with_capacity(rows.len());
    for row in rows {
        if found.insert(row.person.as_str(), row).is_some_and(|other| other != row) {
            return Err(Error::new(format!(
                "`{}` has two different boxes",
                shortened(&row.person, 40)
            ))
            .with_remedy("give a release in which each person has one box"));
        }
    }
    Ok(found)
}
