//! Turns the passing of time into births, for emitters that are components of nodes.
//!
//! A stream's births lie on a fixed grid of the clock, so they do not depend on the frame rate.
//! While a node stands or moves straight, its stream lengthens one record.

use std::sync::Arc;

use glam::Vec3;

use super::emitter::{Emitter, LAYERS, Recipe};
use super::hash::{scramble, unit};
use super::pool::{Particles, Spray};
use crate::placement::Placement;
use crate::scene::Scene;

/// Metres a second. A node that moves faster has been teleported, and leaves no trail on the way.
const TELEPORT_SPEED: f32 = 300.0;
/// Metres that a birth may lie off its node's true path, for the sake of sharing a record.
const PATH_TOLERANCE: f32 = 0.02;
/// A record takes no more particles than this, which keeps its ages exact in 32 bits.
const LONGEST_SPRAY: u16 = 4096;

/// What a stream remembers from the last advance.
#[derive(Debug, Default)]
pub(crate) struct Trail(Option<Last>);

/// A clone is a new stream, which must not continue the original's trail.
impl Clone for Trail {
    fn clone(&self) -> Self {
        Self(None)
    }
}

#[derive(Clone, Copy, Debug)]
struct Last {
    epoch: u32,
    time: f64,
    /// `None` while the stream is stopped.
    position: Option<Vec3>,
    /// For each layer, the slot that it last wrote.
    slots: [u32; LAYERS],
}

/// One emitter's move from the last advance to this one.
struct Step {
    /// Seconds since the last advance.
    elapsed: f64,
    now: f64,
    eye: Vec3,
    placement: Placement,
    velocity: Vec3,
    flow: f32,
    opacity: u8,
    is_first: bool,
}

impl Scene {
    /// Ends old particles and makes the streams' new ones. Nodes must be in their places.
    pub(crate) fn advance_particles(&mut self) {
        let (now, eye, before) = (self.time(), self.camera().eye, self.particles.time);
        let mut particles = std::mem::take(&mut self.particles);
        particles.expire(now);
        let (owners, emitters, rows) = self.store_mut::<Emitter>();
        for (&row, emitter) in owners.iter().zip(emitters) {
            let (style, placement) = (rows.style(row), rows.placement(row));
            let running = emitter.on && style.is_visible() && style.fade > 0;
            let epoch = particles.epoch;
            let last = emitter.trail.0.filter(|last| last.epoch == epoch && last.time == before);
            let mut slots = last.map_or([u32::MAX; LAYERS], |last| last.slots);
            if running {
                let elapsed = if last.is_some() { now - before } else { 0.0 };
                let velocity = last
                    .and_then(|last| last.position)
                    .map(|from| (placement.translation - from) / elapsed as f32)
                    .filter(|velocity| velocity.length_squared() < TELEPORT_SPEED * TELEPORT_SPEED)
                    .unwrap_or(Vec3::ZERO);
                let (flow, opacity, is_first) = (emitter.flow, style.fade, last.is_none());
                let step = Step { elapsed, now, eye, placement, velocity, flow, opacity, is_first };
                for (layer, (recipe, slot)) in emitter.layers.iter().zip(&mut slots).enumerate() {
                    let seed = scramble(row.wrapping_mul(LAYERS as u32) + layer as u32);
                    step.emit(&mut particles, recipe, seed, slot);
                }
            }
            let position = running.then_some(placement.translation);
            emitter.trail.0 = Some(Last { epoch, time: now, position, slots });
        }
        self.particles = particles;
    }
}

impl Step {
    fn emit(&self, particles: &mut Particles, recipe: &Arc<Recipe>, seed: u32, slot: &mut u32) {
        let life = f64::from(recipe.life[1]);
        let span = if self.is_first && recipe.warm { life } else { self.elapsed.min(life) };
        let (rate, phase) = (f64::from(recipe.rate * self.flow), f64::from(unit(seed)));
        // Particle `n` is born when `time * rate + phase` reaches `n`.
        let latest = |time: f64| (time * rate + phase).floor() as i64;
        let last = latest(self.now);
        let count = last.saturating_sub(latest(self.now - span)).min(u16::MAX.into()) as u16;
        if count == 0 || !particles.admits(count, self.placement.translation - self.eye) {
            return;
        }
        let first = last - i64::from(count - 1);
        let born = ((first as f64 - phase) / rate).min(self.now);
        let seed = seed.wrapping_add(first as u32);
        let interval = rate.recip() as f32;
        let source = self.placement.transform_point(recipe.offset);
        let axis = self.placement.rotation * recipe.direction;
        let scale = self.placement.scale.abs().max_element();

        let continues = |spray: &Spray| {
            let foreseen = spray.origin + spray.drift * (self.now - spray.born) as f32;
            spray.seed.wrapping_add(spray.count.into()) == seed
                && Arc::ptr_eq(&spray.recipe, recipe)
                && spray.interval == interval
                && spray.count.saturating_add(count) <= LONGEST_SPRAY
                && foreseen.distance_squared(source) <= (PATH_TOLERANCE * scale).powi(2)
                && spray.axis.dot(axis) > 0.998
                && (spray.scale - scale).abs() <= 0.02 * scale
                && spray.opacity.abs_diff(self.opacity) < 16
        };
        if particles.slots.get(*slot as usize).and_then(Option::as_ref).is_some_and(continues) {
            particles.lengthen(*slot, count);
        } else {
            *slot = particles.insert(Spray {
                recipe: Arc::clone(recipe),
                born,
                interval,
                count,
                seed,
                origin: source - self.velocity * (self.now - born) as f32,
                drift: self.velocity,
                axis,
                scale,
                opacity: self.opacity,
            });
        }
    }
}
