//! Random numbers that do not depend on the order in which they are asked for.

use serde::{Deserialize, Serialize};
use throng_sim::{Entity, World, glam::Vec2};

/// The resource that all of a battle's chance comes from.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Seed(pub(crate) u64);

/// A SplitMix64 stream. Each subject forks its own, so threads share no generator.
#[derive(Clone, Copy)]
pub(crate) struct Dice(u64);

impl Dice {
    /// This tick's dice for one purpose.
    pub(crate) fn of_tick(world: &World, purpose: &str) -> Self {
        let seed = world.resource::<Seed>().map_or(0, |seed| seed.0);
        Self(seed).fork(world.tick()).fork(throng_sim::Name::from_static(purpose).to_bits())
    }

    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn fork(mut self, subject: u64) -> Self {
        Self(Self(self.bits() ^ subject).bits())
    }

    pub(crate) fn of(self, entity: Entity) -> Self {
        self.fork(entity.to_bits())
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// A point in a square that reaches this far from its centre.
    pub(crate) fn scatter(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.between(-reach, reach), self.between(-reach, reach))
    }
}
