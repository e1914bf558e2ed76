//! Dealing clips into batches and mosaics, so that neither holds two clips of one instance.

use rand::seq::{SliceRandom, index};

use crate::random::Random;

/// One window of one instance, by their numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Clip {
    pub instance: u32,
    pub window: u32,
}

/// What one worker may be shown: at most one clip of each instance, in random order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Batch(Vec<Clip>);

impl Batch {
    /// Its mosaics, each a list of at most `tiles` clips.
    pub fn mosaics(&self, tiles: usize) -> impl Iterator<Item = &[Clip]> {
        self.0.chunks(tiles)
    }
}

/// Deals every window of every instance into as few batches as the rule allows.
pub(crate) fn deal(window_counts: &[usize], random: &mut Random) -> Vec<Batch> {
    let mut batches = vec![Batch::default(); window_counts.iter().copied().max().unwrap_or(0)];
    for (instance, &count) in window_counts.iter().enumerate() {
        for (window, batch) in index::sample(random, batches.len(), count).iter().enumerate() {
            batches[batch].0.push(Clip { instance: instance as u32, window: window as u32 });
        }
    }
    for batch in &mut batches {
        batch.0.shuffle(random);
    }
    batches
}

/// The tiles along each side of a mosaic that is about `side` long.
pub(crate) fn tiles_across(side: usize, window: usize) -> usize {
    ((side + window / 2) / window).max(1)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::random::stream;

    proptest! {
        #[test]
        fn every_clip_is_dealt_once_and_never_beside_its_sibling(
            counts in prop::collection::vec(1..30_usize, 1..40), tiles in 1..12_usize, seed: u64,
        ) {
            let mut dealt = BTreeSet::new();
            for batch in deal(&counts, &mut stream(seed, "deal")) {
                let mut instances = BTreeSet::new();
                for mosaic in batch.mosaics(tiles) {
                    prop_assert!((1..=tiles).contains(&mosaic.len()));
                    for &clip in mosaic {
                        prop_assert!(instances.insert(clip.instance) && dealt.insert(clip));
                        prop_assert!((clip.window as usize) < counts[clip.instance as usize]);
                    }
                }
            }
            prop_assert_eq!(dealt.len(), counts.iter().sum::<usize>());
        }
    }

    #[test]
    fn neither_batch_nor_tile_tells_which_window_or_instance_it_is() {
        let batches = deal(&[9; 200], &mut stream(1, "deal"));
        let windows: BTreeSet<_> = batches[0].0.iter().map(|clip| clip.window).collect();
        let leaders: BTreeSet<_> = batches.iter().map(|batch| batch.0[0].instance).collect();
        assert!(windows.len() == 9 && leaders.len() > 6);
    }
}
