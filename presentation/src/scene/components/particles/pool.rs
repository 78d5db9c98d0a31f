//! The scene's particles, kept as records of their births. Where each one is follows from its
//! record and the clock, so nothing is simulated.

use std::sync::Arc;

use glam::Vec3;

use super::emitter::{Emitter, Recipe};
use super::hash::scramble;
use crate::placement::Placement;
use crate::scene::Scene;

/// The most records at once. The renderer numbers them in 16 bits.
pub(crate) const MAX_SPRAYS: usize = 1 << 16;

impl Emitter {
    /// The most particles that a scene holds. From half of this on, new ones are left out, those
    /// far from the camera first.
    pub const MAX_PARTICLES: usize = 1 << 19;
}

/// Particles born at even intervals along a straight path: a burst, or a stretch of a stream.
#[derive(Clone, Debug)]
pub(crate) struct Spray {
    pub recipe: Arc<Recipe>,
    /// When the first particle is born, on the scene's clock.
    pub born: f64,
    /// Seconds from one birth to the next. It is 0 for a burst.
    pub interval: f32,
    pub count: u16,
    /// A particle's own seed is this plus its index.
    pub seed: u32,
    /// Where the first particle is born.
    pub origin: Vec3,
    /// The source's velocity.
    pub drift: Vec3,
    /// The middle of the cone: a unit vector.
    pub axis: Vec3,
    pub scale: f32,
    pub opacity: u8,
}

impl Spray {
    /// The indices of the particles that are born and have not passed the longest life.
    #[inline]
    pub fn living(&self, now: f64) -> std::ops::Range<u16> {
        let born_within = |age: f32| {
            if age < 0.0 {
                0
            } else if self.interval == 0.0 {
                self.count
            } else {
                ((age / self.interval + 1.0) as u16).min(self.count)
            }
        };
        let age = (now - self.born) as f32;
        born_within(age - self.recipe.life[1])..born_within(age)
    }
}

/// Every spray of a scene. A spray keeps its slot until its last particle ends.
#[derive(Debug, Default)]
pub(crate) struct Particles {
    pub slots: Vec<Option<Spray>>,
    free: Vec<u32>,
    /// Particles that have not ended, born or not.
    held: usize,
    /// Changes when all is cleared, so that streams know to start afresh.
    pub epoch: u32,
    /// The clock at the last advance.
    pub time: f64,
}

impl Particles {
    /// How many particles are alive or waiting for their time.
    pub fn count(&self) -> usize {
        self.held
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.free.clear();
        self.held = 0;
        self.epoch = self.epoch.wrapping_add(1);
    }

    /// Frees what has ended by `now`.
    pub(crate) fn expire(&mut self, now: f64) {
        if now < self.time {
            self.clear();
        }
        self.time = now;
        self.held = 0;
        self.free.clear();
        // Backwards, so that the lowest slots are taken first and the tail can be cut.
        for (index, slot) in self.slots.iter_mut().enumerate().rev() {
            let left = slot.as_ref().map_or(0, |spray| spray.count - spray.living(now).start);
            self.held += usize::from(left);
            if left == 0 {
                *slot = None;
                self.free.push(index as u32);
            }
        }
        let kept = self.slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.free.drain(..self.slots.len() - kept);
        self.slots.truncate(kept);
    }

    /// Whether there is room for `count` more particles at this offset from the eye.
    #[inline]
    pub(crate) fn admits(&self, count: u16, offset: Vec3) -> bool {
        let particles = (self.held + usize::from(count)) as f32 / Emitter::MAX_PARTICLES as f32;
        let sprays = (self.slots.len() - self.free.len() + 1) as f32 / MAX_SPRAYS as f32;
        let fullness = particles.max(sprays);
        // The reach shrinks from endless at half full, through 200 m, to nothing when full.
        fullness <= 0.5 || offset.length() * (fullness - 0.5) < 200.0 * (1.0 - fullness)
    }

    /// Returns the spray's slot.
    pub(crate) fn insert(&mut self, spray: Spray) -> u32 {
        self.held += usize::from(spray.count);
        if let Some(slot) = self.free.pop() {
            self.slots[slot as usize] = Some(spray);
            return slot;
        }
        if self.slots.len() == self.slots.capacity() {
            self.slots.reserve(4096);
            self.free.reserve(self.slots.capacity());
        }
        self.slots.push(Some(spray));
        self.slots.len() as u32 - 1
    }

    /// Adds `count` particles to the end of the spray in `slot`.
    pub(crate) fn lengthen(&mut self, slot: u32, count: u16) {
        if let Some(spray) = &mut self.slots[slot as usize] {
            spray.count += count;
            self.held += usize::from(count);
        }
    }
}

impl Scene {
    /// Makes all of an emitter's [`count`](Emitter::count) at once, at a point or a placement.
    ///
    /// `at_seconds` is on the scene's clock. A burst from the past shows at its true age, and one
    /// from the future waits. The cost does not depend on the count, and the same arguments always
    /// give the same particles.
    pub fn burst(&mut self, emitter: &Emitter, place: impl Into<Placement>, at_seconds: f64) {
        let place = place.into();
        if !(place.is_finite() && at_seconds.is_finite()) {
            return;
        }
        let (age, eye) = (self.time() - at_seconds, self.camera().eye);
        let [x, y, z] = place.translation.to_array().map(f32::to_bits);
        let mut seed = scramble(x ^ y.rotate_left(11) ^ z.rotate_left(22));
        seed ^= (at_seconds * 1000.0).round() as i64 as u32;
        for recipe in emitter.layers.iter() {
            seed = scramble(seed);
            let count = (f32::from(recipe.count) * emitter.flow + 0.5) as u16;
            if count > 0
                && age < f64::from(recipe.life[1])
                && self.particles.admits(count, place.translation - eye)
            {
                self.particles.insert(Spray {
                    recipe: Arc::clone(recipe),
                    born: at_seconds,
                    interval: 0.0,
                    count,
                    seed,
                    origin: place.transform_point(recipe.offset),
                    drift: Vec3::ZERO,
                    axis: place.rotation * recipe.direction,
                    scale: place.scale.abs().max_element(),
                    opacity: u8::MAX,
                });
            }
        }
    }
}
