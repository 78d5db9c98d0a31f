//! Culls and depth-sorts batches of particles, and thins out the particles that are too small to
//! tell apart.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::view::CameraView;
use crate::scene::Scene;
use crate::scene::components::particles::params::{EmitterParams, KEYS};
use crate::scene::components::particles::pool::ParticleBatch;

/// Particles that are under this many pixels across at their largest are not drawn.
const MIN_PIXELS: f32 = 0.08;
/// Under this many pixels across, ever fewer of a batch's particles stand for all of them.
const THINNING_PIXELS: f32 = 2.0;
const MAX_STRIDE: u32 = 8;
const RECENT_ENTRIES: usize = 31;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuParticleBatch {
    pub offset: Vec3,
    pub age: f32,
    pub source_velocity: Vec3,
    pub interval: f32,
    pub axis: Vec3,
    pub scale: f32,
    pub seed: u32,
    pub params: u32,
    pub opacity: f32,
    pub stride: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuEmitterParams {
    pub gravity: Vec3,
    pub drag: f32,
    pub life: Vec2,
    pub speed: Vec2,
    pub cone_cosine: f32,
    pub radius: f32,
    pub stretch: f32,
    pub glows: u32,
    pub last_size: u32,
    pub last_color: u32,
    pub coverage: f32,
    pub inherit: f32,
    pub sizes: [f32; KEYS],
    pub colors: [[f32; 4]; KEYS],
}

impl From<&EmitterParams> for GpuEmitterParams {
    fn from(params: &EmitterParams) -> Self {
        let (last_size, last_color) = (params.sizes.len() - 1, params.colors.len() - 1);
        Self {
            gravity: params.gravity,
            drag: params.drag,
            life: params.life.into(),
            speed: params.speed.into(),
            cone_cosine: params.cone.cos(),
            radius: params.radius,
            stretch: params.stretch,
            glows: params.glows.into(),
            last_size: last_size as u32,
            last_color: last_color as u32,
            coverage: params.cover,
            inherit: params.inherit,
            sizes: std::array::from_fn(|key| params.sizes[key.min(last_size)]),
            colors: std::array::from_fn(|key| {
                params.colors[key.min(last_color)].to_linear().into()
            }),
        }
    }
}

/// The values that are worked out once a frame for each emitter's parameters.
#[derive(Clone, Copy, Default)]
struct CachedParams {
    address: usize,
    index: u32,
    largest: f32,
    /// Nothing of a particle is ever farther than this from where it was born.
    max_distance: f32,
}

/// The particles of one batch that are drawn.
struct VisibleBatch {
    depth: f32,
    batch: u32,
    particles: Range<u32>,
    stride: u32,
}

#[derive(Default)]
pub(super) struct ParticleLists {
    /// Each element has a batch's index in its high half, and a particle's index in its low half.
    pub particles: Vec<u32>,
    pub batches: Vec<GpuParticleBatch>,
    pub gpu_params: Vec<GpuEmitterParams>,
    cached: HashMap<usize, CachedParams>,
    /// A few emitters make nearly all batches, so this direct-mapped cache spares most look-ups in
    /// `cached`.
    recent: [CachedParams; RECENT_ENTRIES],
    blended: Vec<VisibleBatch>,
    additive: Vec<VisibleBatch>,
}

impl ParticleLists {
    pub fn gather(&mut self, scene: &Scene, view: &CameraView) {
        self.particles.clear();
        self.batches.clear();
        self.gpu_params.clear();
        self.cached.clear();
        self.recent = Default::default();
        for batch in scene.particles.batches.iter().flatten() {
            self.cull_batch(batch, scene.time(), view);
        }
        // Additive particles hardly depend on their order, so they are not sorted, and go over the
        // rest.
        self.blended.sort_unstable_by(|one, other| {
            other.depth.total_cmp(&one.depth).then(one.batch.cmp(&other.batch))
        });
        for visible in self.blended.drain(..).chain(self.additive.drain(..)) {
            let particles = visible.particles.step_by(visible.stride as usize);
            self.particles.extend(particles.map(|particle| visible.batch << 16 | particle));
        }
    }

    fn cull_batch(&mut self, batch: &ParticleBatch, now: f64, view: &CameraView) {
        let cached = self.cache_params(&batch.params);
        let living = batch.living(now);
        let (first, count) = (f32::from(living.start), living.len() as u32);
        let offset = batch.origin - view.eye + batch.source_velocity * (first * batch.interval);
        let half_seconds = 0.5 * count as f32 * batch.interval;
        let carried = batch.params.inherit * batch.params.life[1];
        let radius = batch.source_velocity.length() * (half_seconds + carried)
            + cached.max_distance * batch.scale;
        let Some(seen) = view.cull_sphere(offset + batch.source_velocity * half_seconds, radius)
        else {
            return;
        };
        let pixels = cached.largest * batch.scale / view.pixel_size_at(seen.depth - radius);
        // Thinning goes by seed, so that the same particles are kept as a stream moves on.
        let stride = ((THINNING_PIXELS / pixels) as u32).clamp(1, MAX_STRIDE).next_power_of_two();
        let seed = batch.seed.wrapping_add(living.start.into());
        let particles = seed.wrapping_neg() % stride..count;
        if pixels < MIN_PIXELS || particles.is_empty() {
            return;
        }
        let list = if batch.params.glows { &mut self.additive } else { &mut self.blended };
        list.push(VisibleBatch {
            depth: seen.depth,
            batch: self.batches.len() as u32,
            particles,
            stride,
        });
        self.batches.push(GpuParticleBatch {
            offset,
            age: (now - batch.born) as f32 - first * batch.interval,
            source_velocity: batch.source_velocity,
            interval: batch.interval,
            axis: batch.axis,
            scale: batch.scale,
            seed,
            params: cached.index,
            opacity: f32::from(batch.opacity) / 255.0,
            stride: stride as f32,
        });
    }

    fn cache_params(&mut self, params: &Arc<EmitterParams>) -> CachedParams {
        let address = Arc::as_ptr(params).addr();
        let recent = &mut self.recent[(address / 16) % RECENT_ENTRIES];
        if recent.address != address {
            *recent = *self.cached.entry(address).or_insert_with(|| {
                let largest = params.sizes.iter().copied().fold(0.0, f32::max);
                let life = params.life[1];
                let velocity_time = life.min(params.drag.recip());
                let gravity_time = life * velocity_time.min(0.5 * life);
                let travel =
                    params.speed[1] * velocity_time + params.gravity.length() * gravity_time;
                self.gpu_params.push(GpuEmitterParams::from(&**params));
                let index = self.gpu_params.len() as u32 - 1;
                CachedParams {
                    address,
                    index,
                    largest,
                    max_distance: travel + params.radius + largest,
                }
            });
        }
        *recent
    }
}
