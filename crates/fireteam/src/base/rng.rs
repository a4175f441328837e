//! Random numbers from the seed, the actor and a counter, so that no agent's draws depend on another's.

use serde::{Deserialize, Serialize};

use crate::base::id::ActorId;

/// A SplitMix64 stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rng(u64);

fn scramble(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

impl Rng {
    pub(crate) fn new(seed: u64, actor: ActorId) -> Self {
        Self(scramble(scramble(seed) ^ actor.to_bits()))
    }

    pub(crate) fn seeded(seed: u64) -> Self {
        Self(scramble(seed))
    }

    /// How far the stream has got, for a save.
    pub(crate) fn state(&self) -> u64 {
        self.0
    }

    pub(crate) fn from_state(state: u64) -> Self {
        Self(state)
    }

    /// From 0 up to but not including 1.
    pub(crate) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        (scramble(self.0) >> 40) as f32 / (1 << 24) as f32
    }
}

#[cfg(test)]
impl Rng {
    /// A stream for a property test, seeded by `FIRETEAM_SEED`, or else by 1.
    pub(crate) fn for_test() -> Self {
        let seed = std::env::var("FIRETEAM_SEED").map(|seed| seed.parse().expect("FIRETEAM_SEED is a whole number"));
        Self::seeded(seed.unwrap_or(1))
    }
}
