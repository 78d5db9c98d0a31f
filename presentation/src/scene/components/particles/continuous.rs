//! Turns the passing of time into births, for emitters that are components of nodes.
//!
//! A stream's births lie on a fixed grid of the clock, so they do not depend on the frame rate.
//! While a node stands or moves straight, its stream lengthens one batch.

use std::sync::Arc;

use glam::Vec3;

use super::emitter::Emitter;
use super::params::{EmitterParams, LAYERS, LastAdvance};
use super::pool::{ParticleBatch, Particles};
use crate::noise::{hash_to_unit, hash_word};
use crate::placement::Placement;
use crate::scene::Scene;

/// A node that moves faster than this many metres a second leaves no trail on the way, even if
/// nothing said that it was teleported.
const TELEPORT_SPEED: f32 = 300.0;
/// A birth may lie this many metres off its node's true path, for the sake of sharing a batch.
const PATH_TOLERANCE: f32 = 0.02;
/// A batch takes no more particles than this, which keeps its ages exact in 32 bits.
const MAX_BATCH_PARTICLES: u16 = 4096;

/// One emitter's move from the last advance to this one.
struct EmissionStep {
    /// This many seconds have passed since the last advance.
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
    /// Tells the emitters of a node and of its descendants that their next move is a jump.
    pub(crate) fn break_trails(&mut self, root: u32) {
        let mut next = Some(root);
        while let Some(row) = next {
            let emitter = self.components.get_mut::<Emitter>(row);
            if let Some(last) = emitter.and_then(|emitter| emitter.stream.0.as_mut()) {
                last.position = None;
            }
            next = self.graph.hierarchy.next_in_preorder(row, root);
        }
    }

    /// Ends old particles and makes the streams' new ones. Nodes must be in their places.
    pub(crate) fn advance_particles(&mut self) {
        let (now, eye, before) = (self.time(), self.camera().eye, self.particles.time);
        let mut particles = std::mem::take(&mut self.particles);
        particles.expire(now);
        let (rows, emitters, instances) = self.store_mut::<Emitter>();
        for (&row, emitter) in rows.iter().zip(emitters) {
            let (style, placement) = (instances.style(row), instances.placement(row));
            let running = emitter.on && style.is_visible() && style.opacity() > 0;
            let epoch = particles.epoch;
            let last = emitter.stream.0.filter(|last| last.epoch == epoch && last.time == before);
            let mut batches = last.map_or([u32::MAX; LAYERS], |last| last.batches);
            if running {
                let elapsed = if last.is_some() { now - before } else { 0.0 };
                let velocity = last
                    .and_then(|last| last.position)
                    .map(|from| (placement.translation - from) / elapsed as f32)
                    .filter(|velocity| velocity.length_squared() < TELEPORT_SPEED * TELEPORT_SPEED)
                    .unwrap_or(Vec3::ZERO);
                let (flow, opacity, is_first) = (emitter.flow, style.opacity(), last.is_none());
                let step = EmissionStep {
                    elapsed,
                    now,
                    eye,
                    placement,
                    velocity,
                    flow,
                    opacity,
                    is_first,
                };
                for (layer, (params, index)) in emitter.layers.iter().zip(&mut batches).enumerate()
                {
                    let seed = hash_word(row.wrapping_mul(LAYERS as u32) + layer as u32);
                    step.emit(&mut particles, params, seed, index);
                }
            }
            let position = running.then_some(placement.translation);
            emitter.stream.0 = Some(LastAdvance { epoch, time: now, position, batches });
        }
        self.particles = particles;
    }
}

impl EmissionStep {
    fn emit(
        &self,
        particles: &mut Particles,
        params: &Arc<EmitterParams>,
        seed: u32,
        index: &mut u32,
    ) {
        let life = f64::from(params.life[1]);
        let span = if self.is_first && params.prewarm { life } else { self.elapsed.min(life) };
        let (rate, phase) = (f64::from(params.rate * self.flow), f64::from(hash_to_unit(seed)));
        // Particle `n` is born when `time * rate + phase` reaches `n`.
        let latest = |time: f64| (time * rate + phase).floor() as i64;
        let last = latest(self.now);
        let count = last.saturating_sub(latest(self.now - span)).min(u16::MAX.into()) as u16;
        if count == 0 || !particles.has_room_for(count, self.placement.translation - self.eye) {
            return;
        }
        let first = last - i64::from(count - 1);
        let born = ((first as f64 - phase) / rate).min(self.now);
        let seed = seed.wrapping_add(first as u32);
        let interval = rate.recip() as f32;
        let source = self.placement.transform_point(params.offset);
        let axis = self.placement.transform_direction(params.direction);
        let scale = self.placement.scale.abs().max_element();

        let continues = |batch: &ParticleBatch| {
            let predicted = batch.origin + batch.source_velocity * (self.now - batch.born) as f32;
            batch.seed.wrapping_add(batch.count.into()) == seed
                && Arc::ptr_eq(&batch.params, params)
                && batch.interval == interval
                && batch.count.saturating_add(count) <= MAX_BATCH_PARTICLES
                && predicted.distance_squared(source) <= (PATH_TOLERANCE * scale).powi(2)
                && batch.axis.dot(axis) > 0.998
                && (batch.scale - scale).abs() <= 0.02 * scale
                && batch.opacity.abs_diff(self.opacity) < 16
        };
        if particles.batches.get(*index as usize).and_then(Option::as_ref).is_some_and(continues) {
            particles.extend_batch(*index, count);
        } else {
            *index = particles.insert(ParticleBatch {
                params: Arc::clone(params),
                born,
                interval,
                count,
                seed,
                origin: source - self.velocity * (self.now - born) as f32,
                source_velocity: self.velocity,
                axis,
                scale,
                opacity: self.opacity,
            });
        }
    }
}
