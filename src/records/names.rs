//! The ids of tasks, workers or classes, numbered in sorted order.

use std::cmp::Ordering;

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
            packed.text.push_str(name.as_ref());
            packed.ends.push(packed.text.len());
        }
        packed
    }

    /// Sorts names and drops repeats.
    pub fn collect<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable();
        names.dedup();
        names.sort_by(|a, b| name_order(a, b));
        Self::from_sorted(names)
    }

    /// `t01`, `t02`, and so on, padded so that their order is their number.
    pub fn numbered(prefix: &str, count: usize) -> Self {
        let width = count.to_string().len();
        Self::from_sorted((1..=count).map(|number| format!("{prefix}{number:0width$}")))
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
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
    let number = |name: &str| name.parse::<f64>().ok().filter(|value| value.is_finite());
    match (number(a), number(b)) {
        (Some(x), Some(y)) => x.total_cmp(&y).then_with(|| a.cmp(b)),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) => a.cmp(b),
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
