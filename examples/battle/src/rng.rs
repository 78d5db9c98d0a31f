//! Generates random numbers with SplitMix64. Streams are split by key, so a result does not depend
//! on the order in which entities are visited.

use serde::{Deserialize, Serialize};
use throng_sim::{Entity, World, glam::Vec2};

/// This resource seeds all of a battle's random numbers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Seed(pub(crate) u64);

/// Holds a SplitMix64 stream. Each entity forks its own, so threads share no generator.
#[derive(Clone, Copy)]
pub(crate) struct Rng(u64);

impl Rng {
    /// Returns this tick's generator for one purpose.
    pub(crate) fn for_tick(world: &World, purpose: &str) -> Self {
        let seed = world.resource::<Seed>().map_or(0, |seed| seed.0);
        Self(seed).fork(world.tick()).fork(throng_sim::Name::from_static(purpose).to_bits())
    }

    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn fork(mut self, key: u64) -> Self {
        Self(Self(self.next_u64() ^ key).next_u64())
    }

    pub(crate) fn for_entity(self, entity: Entity) -> Self {
        self.fork(entity.to_bits())
    }

    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub(crate) fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.next_u64() >> 40) as f32 / (1 << 24) as f32)
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.range(0.0, 1.0) < probability
    }

    /// Returns a random point in a square that reaches this far from its centre.
    pub(crate) fn in_square(&mut self, half_extent: f32) -> Vec2 {
        Vec2::new(self.range(-half_extent, half_extent), self.range(-half_extent, half_extent))
    }
}
