//! The ids of tasks, workers or classes, numbered in sorted order.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use rayon::prelude::*;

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

    fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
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
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[index]]
    }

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
    sort_key(a).cmp(&sort_key(b)).then_with(|| a.cmp(b))
}

/// Whether a name is text, and then its value or its first bytes as an integer of the same order.
fn sort_key(name: &str) -> (bool, u64) {
    match name.parse::<f64>() {
        Ok(value) if value.is_finite() => {
            let bits = value.to_bits();
            (false, if value.is_sign_negative() { !bits } else { bits | 1 << 63 })
        }
        _ => (true, first_bytes(name).swap_bytes()),
    }
}

/// Up to eight bytes of `name`, the first in the lowest place.
#[inline(always)]
fn first_bytes(name: &str) -> u64 {
    let bytes = name.as_bytes();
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

/// Numbers names in the order in which they are first met.
///
/// A general hash map cannot start fetching a slot early, and with millions of names in no order,
/// waiting for memory is most of the time that reading takes.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    /// Not yet in order.
    names: Names,
    /// An open-addressed table. It stays empty while names arrive in rising order, as the tasks of
    /// most files do, since each is then either the latest again or surely new.
    slots: Vec<Slot>,
    latest: Slot,
    hasher: RandomState,
}

/// A name of up to eight bytes is all in its slot, so finding it touches no other memory.
#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    first_bytes: u64,
    /// One more than the name's length, so that 0 marks a free slot.
    size: u32,
    number: u32,
}

impl Slot {
    #[inline(always)]
    fn of(name: &str, number: usize) -> Self {
        Self { first_bytes: first_bytes(name), size: name.len() as u32 + 1, number: number as u32 }
    }
}

impl Interner {
    /// The number of `name`, which is added if it is new.
    #[inline(always)]
    pub fn intern(&mut self, name: &str) -> u32 {
        let wanted = Slot::of(name, self.len());
        if self.slots.is_empty() {
            let is_latest = self.holds(self.latest, wanted, name);
            return if is_latest { self.latest.number } else { self.add_if_rising(wanted, name) };
        }
        let mut place = self.home(wanted, name);
        while self.slots[place].size != 0 {
            if self.holds(self.slots[place], wanted, name) {
                return self.slots[place].number;
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
        self.add_at(place, wanted, name)
    }

    /// Brings the slots of `names` into the cache all at once, ahead of interning them one by one.
    pub fn expect<'a>(&self, names: impl Iterator<Item = &'a str>) {
        const CACHED_ANYWAY: usize = 1 << 14;
        if self.slots.len() > CACHED_ANYWAY {
            let homes: Vec<_> = names.map(|name| self.home(Slot::of(name, 0), name)).collect();
            std::hint::black_box(homes.iter().fold(0, |any, &home| any | self.slots[home].size));
        }
    }

    #[inline(always)]
    fn holds(&self, slot: Slot, wanted: Slot, name: &str) -> bool {
        (slot.first_bytes, slot.size) == (wanted.first_bytes, wanted.size)
            && (name.len() <= 8 || self.get(slot.number) == name)
    }

    #[inline(always)]
    fn home(&self, slot: Slot, name: &str) -> usize {
        let hash = match name.len() {
            0..=8 => self.hasher.hash_one(slot.first_bytes),
            _ => self.hasher.hash_one(name),
        };
        hash as usize & (self.slots.len() - 1)
    }

    fn add_if_rising(&mut self, slot: Slot, name: &str) -> u32 {
        let rank = |slot: Slot| (slot.size, slot.first_bytes.swap_bytes());
        let order = rank(slot).cmp(&rank(self.latest));
        if order.then_with(|| name.cmp(self.get(self.latest.number))).is_lt() {
            self.make_room();
            return self.intern(name);
        }
        self.names.push(name);
        self.latest = slot;
        slot.number
    }

    fn add_at(&mut self, place: usize, slot: Slot, name: &str) -> u32 {
        self.names.push(name);
        self.slots[place] = slot;
        if self.slots_wanted() > self.slots.len() {
            self.make_room();
        }
        slot.number
    }

    /// A small table is kept sparser, because there a collision costs more than the memory does.
    fn slots_wanted(&self) -> usize {
        (2 * self.len()).max((8 * self.len()).min(1 << 14))
    }

    fn make_room(&mut self) {
        let size = self.slots_wanted().next_power_of_two();
        self.slots = Vec::new();
        self.slots.resize(size, Slot::default());
        for number in 0..self.len() {
            let name = self.names.get(number);
            let slot = Slot::of(name, number);
            let mut place = self.home(slot, name);
            while self.slots[place].size != 0 {
                place = (place + 1) & (size - 1);
            }
            self.slots[place] = slot;
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn get(&self, number: u32) -> &str {
        self.names.get(number as usize)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter()
    }

    /// The names in order, and the place there of each number that was handed out.
    pub fn finish(self) -> (Names, Vec<u32>) {
        let Self { names, slots, .. } = self;
        drop(slots);
        let keyed = (0..names.len()).into_par_iter().with_min_len(1 << 14).map(|number| {
            let (is_text, key) = sort_key(names.get(number));
            (is_text, key, number as u32)
        });
        let mut order: Vec<(bool, u64, u32)> = keyed.collect();
        let name = |entry: &(bool, u64, u32)| names.get(entry.2 as usize);
        order.par_sort_unstable_by(|a, b| {
            (a.0, a.1).cmp(&(b.0, b.1)).then_with(|| name(a).cmp(name(b)))
        });
        let mut places = vec![0; order.len()];
        for (entry, place) in order.iter().zip(0..) {
            places[entry.2 as usize] = place;
        }
        if places.is_sorted() {
            return (names, places);
        }
        let mut sorted = Names::default();
        for entries in order.chunks(256) {
            // Looking several up before copying any lets the fetches from memory overlap.
            let found: Vec<_> = entries.iter().map(name).collect();
            found.into_iter().for_each(|name| sorted.push(name));
        }
        (sorted, places)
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

    proptest::proptest! {
        #[test]
        fn interning_agrees_with_a_plain_sort(
            names in proptest::collection::vec("-?[0-9]{1,3}|(aaaaaaa)?[ab\\x00é]{0,4}", 0..60),
        ) {
            let mut interner = Interner::default();
            let numbers: Vec<_> = names.iter().map(|name| interner.intern(name)).collect();
            let (sorted, places) = interner.finish();
            for (name, number) in names.iter().zip(numbers) {
                assert_eq!(sorted.get(places[number as usize] as usize), name);
            }
            let mut expected = names.clone();
            let value = |name: &str| name.parse().unwrap_or(f64::INFINITY);
            expected.sort_by(|a, b| value(a).total_cmp(&value(b)).then(a.cmp(b)));
            expected.dedup();
            assert!(sorted.iter().eq(&expected));
        }
    }

    #[test]
    fn numbered_names_can_be_found_again() {
        assert_eq!(Names::numbered("t", 120).find("t009"), Some(8));
    }
}
