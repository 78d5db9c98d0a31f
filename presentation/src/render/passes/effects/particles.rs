//! Lists the particles that are in view, and thins those too small to tell apart.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::view::View;
use crate::scene::Scene;
use crate::scene::components::particles::params::{EmitterParams, KEYS};
use crate::scene::components::particles::pool::ParticleBatch;

/// Particles that are under this many pixels across at their largest are not drawn.
const LEAST_PIXELS: f32 = 0.08;
/// Under this many pixels across, ever fewer of a spray's particles stand for all of them.
const THINNING_PIXELS: f32 = 2.0;
const MOST_STRIDE: u32 = 8;
const RECENT: usize = 31;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SprayRecord {
    pub offset: Vec3,
    pub age: f32,
    pub drift: Vec3,
    pub interval: f32,
    pub axis: Vec3,
    pub scale: f32,
    pub seed: u32,
    pub recipe: u32,
    pub opacity: f32,
    pub stride: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RecipeRecord {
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
    pub cover: f32,
    pub inherit: f32,
    pub sizes: [f32; KEYS],
    pub colors: [[f32; 4]; KEYS],
}

impl From<&EmitterParams> for RecipeRecord {
    fn from(recipe: &EmitterParams) -> Self {
        let (last_size, last_color) = (recipe.sizes.len() - 1, recipe.colors.len() - 1);
        Self {
            gravity: recipe.gravity,
            drag: recipe.drag,
            life: recipe.life.into(),
            speed: recipe.speed.into(),
            cone_cosine: recipe.cone.cos(),
            radius: recipe.radius,
            stretch: recipe.stretch,
            glows: recipe.glows.into(),
            last_size: last_size as u32,
            last_color: last_color as u32,
            cover: recipe.cover,
            inherit: recipe.inherit,
            sizes: std::array::from_fn(|key| recipe.sizes[key.min(last_size)]),
            colors: std::array::from_fn(|key| {
                recipe.colors[key.min(last_color)].to_linear().into()
            }),
        }
    }
}

/// What is worked out once a frame for each recipe.
#[derive(Clone, Copy, Default)]
struct Known {
    address: usize,
    index: u32,
    largest: f32,
    /// Nothing of a particle is ever farther than this from where it was born.
    reach: f32,
}

/// The particles of one spray that are drawn.
struct Run {
    depth: f32,
    spray: u32,
    particles: Range<u32>,
    stride: u32,
}

#[derive(Default)]
pub(super) struct Lists {
    /// A spray's index in the high half, and a particle's in the low.
    pub particles: Vec<u32>,
    pub sprays: Vec<SprayRecord>,
    pub recipes: Vec<RecipeRecord>,
    known: HashMap<usize, Known>,
    /// A few recipes make nearly all sprays, so this spares most look-ups in `known`.
    recent: [Known; RECENT],
    blended: Vec<Run>,
    glowing: Vec<Run>,
}

impl Lists {
    pub fn gather(&mut self, scene: &Scene, view: &View) {
        self.particles.clear();
        self.sprays.clear();
        self.recipes.clear();
        self.known.clear();
        self.recent = Default::default();
        for spray in scene.particles.batches.iter().flatten() {
            self.consider(spray, scene.time(), view);
        }
        // What glows hardly depends on its order, and goes over the rest.
        self.blended.sort_unstable_by(|one, other| other.depth.total_cmp(&one.depth));
        for run in self.blended.drain(..).chain(self.glowing.drain(..)) {
            let particles = run.particles.step_by(run.stride as usize);
            self.particles.extend(particles.map(|particle| run.spray << 16 | particle));
        }
    }

    fn consider(&mut self, spray: &ParticleBatch, now: f64, view: &View) {
        let known = self.know(&spray.params);
        let living = spray.living(now);
        let (first, count) = (f32::from(living.start), living.len() as u32);
        let offset = spray.origin - view.eye + spray.source_velocity * (first * spray.interval);
        let half_seconds = 0.5 * count as f32 * spray.interval;
        let carried = spray.params.inherit * spray.params.life[1];
        let radius =
            spray.source_velocity.length() * (half_seconds + carried) + known.reach * spray.scale;
        let Some(seen) = view.sight(offset + spray.source_velocity * half_seconds, radius) else {
            return;
        };
        let pixels = known.largest * spray.scale / view.pixel_at(seen.depth - radius);
        // Thinning goes by seed, so that the same particles are kept as a stream moves on.
        let stride = ((THINNING_PIXELS / pixels) as u32).clamp(1, MOST_STRIDE).next_power_of_two();
        let seed = spray.seed.wrapping_add(living.start.into());
        let particles = seed.wrapping_neg() % stride..count;
        if pixels < LEAST_PIXELS || particles.is_empty() {
            return;
        }
        let runs = if spray.params.glows { &mut self.glowing } else { &mut self.blended };
        runs.push(Run { depth: seen.depth, spray: self.sprays.len() as u32, particles, stride });
        self.sprays.push(SprayRecord {
            offset,
            age: (now - spray.born) as f32 - first * spray.interval,
            drift: spray.source_velocity,
            interval: spray.interval,
            axis: spray.axis,
            scale: spray.scale,
            seed,
            recipe: known.index,
            opacity: f32::from(spray.opacity) / 255.0,
            stride: stride as f32,
        });
    }

    fn know(&mut self, recipe: &Arc<EmitterParams>) -> Known {
        let address = Arc::as_ptr(recipe).addr();
        let recent = &mut self.recent[(address / 16) % RECENT];
        if recent.address != address {
            *recent = *self.known.entry(address).or_insert_with(|| {
                let largest = recipe.sizes.iter().copied().fold(0.0, f32::max);
                let life = recipe.life[1];
                let coast = life.min(recipe.drag.recip());
                let fall = life * coast.min(0.5 * life);
                let way = recipe.speed[1] * coast + recipe.gravity.length() * fall;
                self.recipes.push(RecipeRecord::from(&**recipe));
                let index = self.recipes.len() as u32 - 1;
                Known { address, index, largest, reach: way + recipe.radius + largest }
            });
        }
        *recent
    }
}
