//! The ids of tasks, workers or classes, numbered in sorted order.

use std::cmp::Ordering;
use std::ops::Range;

use super::Interner;

/// Distinct names in [`name_order`], packed into one string.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    /// Packs names that are already distinct and in [`name_order`].
    pub fn from_sorted<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let mut packed = Self::default();
        for name in names {
            packed.push(name.as_ref());
        }
        packed
    }

    #[inline]
    pub(super) fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }

    /// The names with a few `numbers`, brought into the cache. Short loops that only fetch, first the
    /// bounds and then the text, let the fetches overlap.
    pub(super) fn fetch(&self, numbers: &[u32]) -> Vec<&str> {
        let spans: Vec<_> = numbers.iter().map(|&number| self.span(number as usize)).collect();
        spans.into_iter().map(|span| &self.text[span]).collect()
    }

    /// The names with these numbers, in their order.
    pub(super) fn select(&self, numbers: &[u32]) -> Self {
        Self::from_sorted(numbers.chunks(256).flat_map(|numbers| self.fetch(numbers)))
    }

    /// Sorts names and drops repeats.
    pub fn collect<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut interner = Interner::default();
        for name in names {
            interner.intern(name);
        }
        interner.finish().0
    }

    /// `t01`, `t02`, and so on, padded so that their order is their number.
    pub fn numbered(prefix: &str, count: usize) -> Self {
        let width = count.to_string().len();
        Self::from_sorted((1..=count).map(|number| format!("{prefix}{number:0width$}")))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.span(index)]
    }

    #[inline]
    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The names that hold `byte`, found without looking at each in turn.
    pub fn containing(&self, byte: u8) -> impl Iterator<Item = &str> {
        let mut last = None;
        memchr::memchr_iter(byte, self.text.as_bytes())
            .map(|offset| self.ends.partition_point(|&end| end <= offset))
            .filter(move |&index| last.replace(index) != Some(index))
            .map(|index| self.get(index))
    }

    /// The number of `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match name_order(self.get(middle), name) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }
}

/// Numbers by value, then other text by bytes. Names stay text: `007` sorts beside `7` but is not `7`.
pub(crate) fn name_order(a: &str, b: &str) -> Ordering {
    sort_key(a, 0).cmp(&sort_key(b, 0)).then_with(|| a.cmp(b))
}

/// Whether a name is text, and then its value or its first bytes as an integer of the same order.
/// The first `shared` bytes of a text are passed over.
pub(super) fn sort_key(name: &str, shared: usize) -> (bool, u64) {
    // Whole numbers are the commonest ids, and far quicker to parse as such.
    match name.parse::<u32>().map(f64::from).or_else(|_| name.parse::<f64>()) {
        Ok(value) if value.is_finite() => (false, crate::statistics::sort_key(value)),
        _ => (true, first_bytes(&name.as_bytes()[shared..]).swap_bytes()),
    }
}

/// Up to eight bytes of `bytes`, the first in the lowest place.
#[inline(always)]
pub(super) fn first_bytes(bytes: &[u8]) -> u64 {
    // Reads that overlap cover every length without a loop or a copy.
    match (bytes.first_chunk(), bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&eight), ..) => u64::from_le_bytes(eight),
        (_, Some(&head), Some(&tail)) => {
            let [head, tail] = [head, tail].map(|four| u64::from(u32::from_le_bytes(four)));
            head | tail << (8 * (bytes.len() - 4))
        }
        _ if bytes.is_empty() => 0,
        _ => {
            let placed = |at: usize| u64::from(bytes[at]) << (8 * at);
            placed(0) | placed(bytes.len() / 2) | placed(bytes.len() - 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_before_text() {
        let names = Names::collect(["b", "10", "7", "007", "NaN", "-1", "b"]);
        assert_eq!(names.iter().collect::<Vec<_>>(), ["-1", "007", "7", "10", "NaN", "b"]);
        assert_eq!(names.find("7"), Some(2));
        assert_eq!(names.find("07"), None);
    }

    #[test]
    fn numbered_names_can_be_found_again() {
        assert_eq!(Names::numbered("t", 120).find("t009"), Some(8));
    }
}
