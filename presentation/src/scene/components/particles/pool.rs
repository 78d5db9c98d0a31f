//! The scene's particles, kept as batches of births. Where each one is follows from its
//! batch and the clock, so nothing is simulated.

use std::sync::Arc;

use glam::Vec3;

use super::emitter::Emitter;
use super::params::EmitterParams;
use crate::noise::hash_word;
use crate::placement::Placement;
use crate::scene::Scene;

/// A scene holds at most this many batches. The renderer numbers them in 16 bits.
pub(crate) const MAX_BATCHES: usize = 1 << 16;

impl Emitter {
    /// The most particles that a scene holds. From half of this on, new ones are left out, those
    /// far from the camera first.
    pub const MAX_PARTICLES: usize = 1 << 19;
}

/// Particles born at even intervals along a straight path: a burst, or a stretch of a stream.
#[derive(Clone, Debug)]
pub(crate) struct ParticleBatch {
    pub params: Arc<EmitterParams>,
    /// The first particle is born at this time, on the scene's clock.
    pub born: f64,
    /// This many seconds pass from one birth to the next. It is 0 for a burst.
    pub interval: f32,
    pub count: u16,
    /// A particle's own seed is this plus its index.
    pub seed: u32,
    /// The first particle is born at this point.
    pub origin: Vec3,
    /// The source moves at this velocity from one birth to the next.
    pub source_velocity: Vec3,
    /// This unit vector is the middle of the cone.
    pub axis: Vec3,
    pub scale: f32,
    pub opacity: u8,
}

impl ParticleBatch {
    /// Gives the indices of the particles that are born and have not passed the longest life.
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
        born_within(age - self.params.life[1])..born_within(age)
    }
}

/// Every batch of a scene. A batch keeps its index until its last particle ends.
#[derive(Debug, Default)]
pub(crate) struct Particles {
    pub batches: Vec<Option<ParticleBatch>>,
    free: Vec<u32>,
    /// This counts the particles that have not ended, born or not.
    held: usize,
    /// This changes when all is cleared, so that streams know to start afresh.
    pub epoch: u32,
    /// This was the clock at the last advance.
    pub time: f64,
}

impl Particles {
    /// Counts the particles that are alive or waiting for their time.
    pub fn count(&self) -> usize {
        self.held
    }

    pub fn clear(&mut self) {
        self.batches.clear();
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
        // The walk goes backwards, so that the lowest indices are taken first and the tail can be cut.
        for (index, entry) in self.batches.iter_mut().enumerate().rev() {
            let left = entry.as_ref().map_or(0, |batch| batch.count - batch.living(now).start);
            self.held += usize::from(left);
            if left == 0 {
                *entry = None;
                self.free.push(index as u32);
            }
        }
        let kept = self.batches.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.free.drain(..self.batches.len() - kept);
        self.batches.truncate(kept);
    }

    /// Says whether there is room for `count` more particles at this offset from the eye.
    #[inline]
    pub(crate) fn has_room_for(&self, count: u16, offset: Vec3) -> bool {
        let particles = (self.held + usize::from(count)) as f32 / Emitter::MAX_PARTICLES as f32;
        let batches = (self.batches.len() - self.free.len() + 1) as f32 / MAX_BATCHES as f32;
        let fullness = particles.max(batches);
        // The reach shrinks from endless at half full, through 200 m, to nothing when full.
        fullness <= 0.5 || offset.length() * (fullness - 0.5) < 200.0 * (1.0 - fullness)
    }

    /// Adds a batch, and returns its index in the pool.
    pub(crate) fn insert(&mut self, batch: ParticleBatch) -> u32 {
        self.held += usize::from(batch.count);
        if let Some(index) = self.free.pop() {
            self.batches[index as usize] = Some(batch);
            return index;
        }
        if self.batches.len() == self.batches.capacity() {
            self.batches.reserve(4096);
            self.free.reserve(self.batches.capacity());
        }
        self.batches.push(Some(batch));
        self.batches.len() as u32 - 1
    }

    /// Adds `count` particles to the end of the batch at `index`.
    pub(crate) fn extend_batch(&mut self, index: u32, count: u16) {
        if let Some(batch) = &mut self.batches[index as usize] {
            batch.count += count;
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
        let mut seed = hash_word(x ^ y.rotate_left(11) ^ z.rotate_left(22));
        seed ^= (at_seconds * 1000.0).round() as i64 as u32;
        for params in emitter.layers.iter() {
            seed = hash_word(seed);
            let count = (f32::from(params.count) * emitter.flow + 0.5) as u16;
            if count > 0
                && age < f64::from(params.life[1])
                && self.particles.has_room_for(count, place.translation - eye)
            {
                self.particles.insert(ParticleBatch {
                    params: Arc::clone(params),
                    born: at_seconds,
                    interval: 0.0,
                    count,
                    seed,
                    origin: place.transform_point(params.offset),
                    source_velocity: Vec3::ZERO,
                    axis: place.transform_direction(params.direction),
                    scale: place.scale.abs().max_element(),
                    opacity: u8::MAX,
                });
            }
        }
    }
}
