//! Every place in a table where values are found, and what its name and its values suggest.

use std::collections::{BTreeSet, HashMap};

use super::discovery;
use super::exports::{is_flag, is_true};
use super::pattern::Pattern;
use super::sources::Source;
use super::vocabulary::{self, words};
use crate::files::table::{Row, Table, is_missing_value, parse_number, shape};

const MOST_COLUMNS: usize = 300;
const VALUES_SAMPLED: usize = 5_000;

/// A column, or all that a pattern reaches.
#[derive(Debug)]
pub(super) struct Field {
    /// What a flag calls it.
    pub name: String,
    pub source: Source,
    /// The words of the last part of its name that has any, and of the whole.
    pub words: Vec<String>,
    pub all_words: Vec<String>,
    /// For each wildcard, what it matched. Fields that match alike belong to the same things.
    pub places: Vec<BTreeSet<String>>,
    /// For each wildcard, whether it runs through a list, so that what it matches is no name.
    pub in_list: Vec<bool>,
    pub values: HashMap<String, usize>,
    /// Whether one row holds the same value twice, as votes do and ticks do not.
    pub repeats_in_row: bool,
    /// Whether it is one of several columns such as `rater1` and `rater2`, so that it names no row.
    is_numbered: bool,
    /// Each value with the row and the place that it has.
    cells: Vec<(usize, Vec<String>, String)>,
}

impl Field {
    fn new(name: String, source: Source, table: &Table, rows: &[Row]) -> Option<Self> {
        let title = source.column().map_or(name.as_str(), |at| &table.headers()[at]);
        let depth = source.pattern().map_or(0, |pattern| pattern.roles.len());
        let (mut places, mut values) = (vec![BTreeSet::new(); depth], HashMap::new());
        let (mut repeats_in_row, mut count) = (false, 0);
        let mut cells = Vec::new();
        for (number, row) in rows.iter().enumerate() {
            let mut in_row = BTreeSet::new();
            for leaf in source.leaves(row, 0).ok()?.into_iter().take(VALUES_SAMPLED) {
                count += 1;
                cells.push((number, leaf.place.clone(), leaf.text.clone()));
                places.iter_mut().zip(leaf.place).for_each(|(seen, place)| _ = seen.insert(place));
                if !is_missing_value(&leaf.text) || leaf.text.eq_ignore_ascii_case("none") {
                    repeats_in_row |= !in_row.insert(leaf.text.clone());
                    *values.entry(leaf.text).or_default() += 1;
                }
            }
            if count > VALUES_SAMPLED {
                break;
            }
        }
        let in_header = source.pattern().map_or(0, Pattern::wildcards_in_header);
        let is_counted = |seen: &BTreeSet<String>| {
            (1..=seen.len()).all(|number| seen.contains(&number.to_string()))
        };
        let in_list = places
            .iter()
            .enumerate()
            .map(|(at, seen)| at >= in_header && is_counted(seen))
            .collect();
        // The name of a list says nothing of what its first or second item is.
        let last = title.rsplit('.').map(words).find(|words| !words.is_empty());
        let (words, all_words) = (last.unwrap_or_default(), words(title));
        let is_twin = |other: &String| other != title && shape(other) == shape(title);
        let is_numbered = depth == 0 && table.headers().iter().any(is_twin);
        (!values.is_empty()).then_some(Self {
            name,
            source,
            words,
            all_words,
            places,
            in_list,
            values,
            repeats_in_row,
            is_numbered,
            cells,
        })
    }

    pub fn depth(&self) -> usize {
        self.places.len()
    }

    pub fn count(&self) -> usize {
        self.values.values().sum()
    }

    /// Whether each of `label`'s values has one of these to go with it.
    pub fn goes_with(&self, label: &Self) -> bool {
        let is_covered = |(own, theirs): (&BTreeSet<_>, &BTreeSet<_>)| {
            2 * own.intersection(theirs).count() > theirs.len()
        };
        let is_within = |inner: &Self, outer: &Self| {
            inner.name.strip_prefix(&outer.name).is_some_and(|rest| rest.starts_with('.'))
        };
        let looks_inside = self.source.pattern().is_some_and(|own| !own.is_in_header());
        let theirs = label.source.columns();
        // A pattern that begins with a wildcard gives way to a column that has another role.
        let is_apart = self.source.columns().iter().all(|at| !theirs.contains(at))
            || self.depth() == 0 && label.name.starts_with('*');
        self.name != label.name
            && !is_within(self, label)
            && !is_within(label, self)
            && self.depth() <= label.depth()
            && self.places.iter().zip(&label.places).all(is_covered)
            && (looks_inside || is_apart)
            && self.is_in_step_with(label)
    }

    /// Two lists match up by position if one holds plain labels or workers' names. Otherwise a
    /// record in a list goes with nothing in another list.
    fn is_in_step_with(&self, label: &Self) -> bool {
        let Some(last) = self.in_list.iter().rposition(|&in_list| in_list) else { return true };
        let parts = |name: &'_ str| {
            let end = name.match_indices('*').nth(last).map_or(0, |star| star.0 + 1);
            (name[..end].to_owned(), end == name.len())
        };
        let (own, theirs) = (parts(&self.name), parts(&label.name));
        own.0 == theirs.0 || theirs.1 || own.1 && vocabulary::is_worker(&self.words)
    }

    /// Whether the wildcard with this number stands for a worker's, as in `rater*_tone`.
    pub fn numbers_workers(&self, wildcard: usize) -> bool {
        let before = self.name.split('*').nth(wildcard).filter(|before| !before.ends_with('.'));
        before.is_some_and(|before| vocabulary::ends_in_worker(&words(before)))
    }

    /// Whether it has a different value on nearly every row.
    pub fn is_unique(&self) -> bool {
        10 * self.values.len() > 9 * self.count()
    }

    /// Whether it plainly never differs where `owner` is the same, and so is a fact about that task or worker.
    pub fn is_settled_by(&self, owner: &Self) -> bool {
        let owners: HashMap<_, _> =
            owner.cells.iter().map(|(row, place, text)| ((*row, &place[..]), text)).collect();
        let (mut first, mut confirmed) = (HashMap::new(), 0);
        for (row, place, text) in &self.cells {
            let Some(name) =
                place.get(..owner.depth()).and_then(|place| owners.get(&(*row, place)))
            else {
                continue;
            };
            match first.insert(name, text) {
                Some(earlier) if earlier != text => return false,
                earlier => confirmed += usize::from(earlier.is_some()),
            }
        }
        confirmed >= 10
    }

    pub fn is_numeric(&self) -> bool {
        self.values.keys().all(|value| parse_number(value).is_some())
    }

    /// Whether it holds numbers that are not all whole, as measurements are and ids are not.
    pub fn is_measured(&self) -> bool {
        let mut numbers = self.values.keys().filter_map(|value| parse_number(value));
        self.is_numeric() && numbers.any(|number| number.fract() != 0.0)
    }

    /// Whether a row holds several answers. Ticks never repeat, while measurements need not.
    pub fn has_votes(&self) -> bool {
        self.repeats_in_row || self.depth() > 0 && self.is_measured()
    }

    /// Whether the two take the same few values, as the questions of one form do.
    pub fn has_scale_of(&self, other: &Self) -> bool {
        let shared = self.values.keys().filter(|value| other.values.contains_key(*value)).count();
        (3..=11).contains(&shared) && shared + 1 >= self.values.len()
    }

    /// Whether most of its values are also found at another place in the row. Columns that answer
    /// different questions on different scales are no family.
    pub fn is_of_one_scale(&self) -> bool {
        let mut places = HashMap::<_, BTreeSet<_>>::new();
        for (_, place, text) in &self.cells {
            places.entry(text).or_default().insert(place);
        }
        let shared = self.cells.iter().filter(|cell| places[&cell.2].len() > 1).count();
        self.is_numeric() || 4 * shared > 3 * self.cells.len()
    }

    pub fn mean_length(&self) -> usize {
        self.values.keys().map(String::len).sum::<usize>() / self.values.len()
    }

    fn has_lists(&self) -> bool {
        self.values.keys().all(|value| value.starts_with('['))
    }

    /// Whether its columns are ticks, and each row has just one.
    pub fn is_one_hot(&self) -> bool {
        let has_one = |row: &[(_, _, String)]| row.iter().filter(|c| is_true(&c.2)).count() == 1;
        self.source.pattern().is_some_and(Pattern::is_in_header)
            && self.values.keys().all(|value| is_flag(value))
            && self.cells.len() >= 24
            && self.cells.chunk_by(|a, b| a.0 == b.0).all(has_one)
    }

    fn has_objects(&self) -> bool {
        self.values
            .keys()
            .any(|value| value.starts_with('{') && value.len() > 2 || value.starts_with("[{"))
    }

    /// How much it looks like answers, from 0 to 4. `None` if it cannot be.
    pub fn as_label(&self) -> Option<f64> {
        let named = vocabulary::as_label(&self.words, &self.all_words)?;
        let is_few =
            self.values.len() <= 6.max(self.count() / 4) && self.values.len() < self.count();
        let is_apt = is_few
            || named > 0.0
                && (self.is_numeric() || 2 * self.values.len() < self.count() || self.has_lists());
        (is_apt
            && self.mean_length() <= 80
            && !self.has_objects()
            && (self.values.len() > 1 || named > 0.0))
            .then_some(if self.values.len() > 1 { named } else { named - 2.0 })
    }

    pub fn as_worker(&self) -> Option<f64> {
        let named = vocabulary::as_worker(&self.words, &self.all_words)?;
        let named = if self.is_numbered { named.min(0.0) } else { named };
        // Columns side by side that repeat a value hold what workers said, whatever they are called.
        // So does a field of a list, unless its name says otherwise.
        let is_said = self.repeats_in_row
            && self.values.len() <= 12
            && self.cells.last().is_some_and(|last| last.0 > 0)
            && (self.source.pattern().is_some_and(Pattern::is_in_header)
                || named == 0.0 && self.in_list == [true]);
        let is_apt = self.mean_length() <= 80 && !self.has_objects() && !self.has_lists();
        (is_apt && !is_said).then_some(if named == 0.0 && 2 * self.values.len() > self.count() {
            -1.0
        } else {
            named
        })
    }

    pub fn as_task(&self) -> Option<f64> {
        let named = vocabulary::as_task(&self.words, &self.all_words)?;
        let is_text = self.mean_length() > 25 && self.values.len() > 1 && !self.has_lists();
        let fit = if is_text {
            named.clamp(2.0, 3.0)
        } else if self.values.len() == 1 && self.count() > 8 || named < 2.0 && self.is_measured() {
            named - 2.0
        } else {
            named
        };
        // The answers on a row with no task would be lost.
        let fit =
            fit - 2.0 * f64::from(self.depth() == 0 && 10 * self.count() < 9 * self.cells.len());
        (!self.has_objects()).then_some(if self.is_numbered { fit.min(2.0) } else { fit })
    }
}

/// What a flag must say for `column`: its name if that is enough, and else its number.
pub(super) fn reference(headers: &[String], column: usize) -> String {
    let name = &headers[column];
    let is_unique = headers.iter().filter(|other| *other == name).count() == 1;
    let is_typable =
        name.len() <= 60 && !name.contains(|c: char| c.is_control() || "+,#".contains(c));
    if is_unique && is_typable && !name.is_empty() {
        name.clone()
    } else {
        (column + 1).to_string()
    }
}

/// Some columns for a flag, with a range for each long run of them.
pub(super) fn listing(headers: &[String], columns: &[usize]) -> Vec<String> {
    let name = |at: &usize| reference(headers, *at);
    let run = |run: &[usize]| match run {
        [first, _, _, _, .., last] => vec![format!("{}..{}", name(first), name(last))],
        short => short.iter().map(name).collect(),
    };
    columns.chunk_by(|a, b| a + 1 == *b).flat_map(run).collect()
}

/// The `count` that score highest, in order.
pub(super) fn best<T>(scored: impl IntoIterator<Item = (T, f64)>, count: usize) -> Vec<(T, f64)> {
    let mut scored: Vec<_> = scored.into_iter().collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.truncate(count);
    scored
}

pub(super) fn fields(table: &Table) -> Vec<Field> {
    let (rows, headers) = (table.cross_section(), table.headers());
    let columns = || (0..headers.len()).take(MOST_COLUMNS);
    let named = columns().filter(|&at| reference(headers, at) == headers[at]);
    let patterns = discovery::patterns(headers, &rows, named);
    let flat = columns().map(|at| (reference(headers, at), Source::Column(at)));
    let deep = patterns
        .into_iter()
        .filter_map(|text| Some((text.clone(), Source::Pattern(Pattern::new(table, &text)?))));
    flat.chain(deep).filter_map(|(name, source)| Field::new(name, source, table, &rows)).collect()
}
