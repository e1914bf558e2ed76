//! Seeded random streams.
//!
//! PCG is used because its output is fixed, whereas `StdRng` may change between releases and
//! would change the results of saved scenarios.

use rand::rngs::SysRng;
use rand::{SeedableRng, TryRng};

use crate::error::{Error, Result};

/// The seed of every command, scenario and library call that is given none.
pub(crate) const DEFAULT_SEED: u64 = 42;

pub(crate) type Random = rand_pcg::Pcg64;

/// The stream of one named stage. Stages never share a stream, so that changing one leaves the
/// draws of the others as they were.
pub(crate) fn stream(seed: u64, stage: &str) -> Random {
    Random::seed_from_u64(derive_seed(seed, stage, 0))
}

/// The stream of one numbered part of a stage, so that parts can run on any thread in any order.
pub(crate) fn substream(seed: u64, stage: &str, part: usize) -> Random {
    Random::seed_from_u64(derive_seed(seed, stage, part as u64 + 1))
}

/// A seed that is independent of `seed` and of every other `stage` and `part`.
pub(crate) fn derive_seed(seed: u64, stage: &str, part: u64) -> u64 {
    let named = stage.bytes().fold(mix(seed), |state, byte| mix(state ^ u64::from(byte)));
    mix(named ^ mix(part))
}

/// A stream that nobody can replay, for noise and shuffles that protect real data.
pub(crate) fn secret_stream() -> Result<Random> {
    let mut seed = [0; 32];
    SysRng.try_fill_bytes(&mut seed).map_err(|error| {
        Error::new(format!("the operating system gave no randomness: {error}"))
            .with_remedy("give a secret seed instead")
    })?;
    Ok(Random::from_seed(seed))
}

/// The SplitMix64 step.
fn mix(state: u64) -> u64 {
    let mut z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixing_matches_the_published_splitmix64_sequence() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn seeds_stages_and_parts_all_give_different_streams() {
        let mut seeds =
            vec![derive_seed(1, "a", 0), derive_seed(2, "a", 0), derive_seed(1, "b", 0)];
        seeds.extend([derive_seed(1, "a", 1), derive_seed(0, "a", 1), derive_seed(1, "aa", 0)]);
        seeds.sort_unstable();
        seeds.dedup();
        assert_eq!(seeds.len(), 6);
    }
}
