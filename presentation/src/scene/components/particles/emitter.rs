//! The public builder that says what particles look like and how they move.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec3;

use super::params::{EmitterParams, KEYS, LAYERS, StreamState};
use crate::color::Color;

/// A source of particles: a stream when it is a node's component, or a one-off through
/// [`Scene::burst`](crate::Scene::burst).
///
/// Particles belong to the scene. They stay behind when their node moves, and live out their time
/// when it is hidden or destroyed. Building an emitter allocates; cloning one does not.
#[derive(Clone, Debug)]
#[doc(alias = "ParticleSystem")]
pub struct Emitter {
    /// There is at least one layer, and builder methods change the last.
    pub(crate) layers: Arc<Vec<Arc<EmitterParams>>>,
    pub(crate) flow: f32,
    pub(crate) on: bool,
    pub(super) stream: StreamState,
}

impl Emitter {
    /// White dots of 10 cm that fly every way at 1 m/s and fade in a second: 20 a second as a
    /// stream, or 20 in a burst.
    pub fn new() -> Self {
        let params = EmitterParams {
            rate: 20.0,
            count: 20,
            life: [1.0; 2],
            speed: [1.0; 2],
            direction: Vec3::Y,
            cone: PI,
            offset: Vec3::ZERO,
            radius: 0.0,
            gravity: Vec3::ZERO,
            drag: 0.0,
            inherit: 0.0,
            stretch: 0.0,
            sizes: vec![0.1],
            colors: vec![Color::WHITE, Color::WHITE.with_alpha(0.0)],
            glows: false,
            cover: 1.0,
            prewarm: false,
        };
        let layers = Arc::new(vec![Arc::new(params)]);
        Self { layers, flow: 1.0, on: true, stream: StreamState::default() }
    }

    fn edit(mut self, change: impl FnOnce(&mut EmitterParams)) -> Self {
        if let Some(last) = Arc::make_mut(&mut self.layers).last_mut() {
            change(Arc::make_mut(last));
        }
        self
    }

    /// How many particles a stream makes each second.
    #[must_use]
    pub fn rate(self, per_second: f32) -> Self {
        self.edit(|params| params.rate = clamp_or_least(per_second, 0.0, 1e6))
    }

    /// How many particles a burst makes.
    #[must_use]
    pub fn count(self, count: u16) -> Self {
        self.edit(|params| params.count = count)
    }

    /// Each particle lives for a time between these, in seconds up to 600.
    #[must_use]
    pub fn life(self, least: f32, most: f32) -> Self {
        self.edit(|params| params.life = ordered(least, most, 0.001, 600.0))
    }

    /// Each particle starts at a speed between these, in metres a second.
    #[must_use]
    pub fn speed(self, least: f32, most: f32) -> Self {
        self.edit(|params| params.speed = ordered(least, most, 0.0, 1e6))
    }

    /// Particles start within `angle` radians of `direction`, which is on the node's axes.
    #[must_use]
    pub fn cone(self, direction: Vec3, angle: f32) -> Self {
        self.edit(|params| {
            params.direction = direction.normalize_or(Vec3::Y);
            params.cone = clamp_or_least(angle, 0.0, PI);
        })
    }

    /// Particles start anywhere in a ball of this radius, in metres.
    #[must_use]
    pub fn radius(self, metres: f32) -> Self {
        self.edit(|params| params.radius = clamp_or_least(metres, 0.0, 1e6))
    }

    /// Moves the source from its node's origin, along the node's axes. Unlike the other builder
    /// methods it applies to every kind joined by [`and`](Self::and) so far, and adds up.
    #[must_use]
    pub fn offset(mut self, offset: Vec3) -> Self {
        for layer in Arc::make_mut(&mut self.layers) {
            Arc::make_mut(layer).offset += finite(offset);
        }
        self
    }

    /// A steady acceleration on the world's axes, in metres a second squared. Point it up for
    /// smoke, or sideways for wind.
    #[must_use]
    pub fn gravity(self, acceleration: Vec3) -> Self {
        self.edit(|params| params.gravity = finite(acceleration))
    }

    /// Air resistance: in `1 / drag` seconds a particle loses 63% of its speed.
    #[must_use]
    pub fn drag(self, drag: f32) -> Self {
        self.edit(|params| params.drag = clamp_or_least(drag, 0.0, 1e3))
    }

    /// Particles keep this share of the velocity that their node had at their birth, from 0 to 1.
    /// It shortens the trail behind a moving node.
    #[must_use]
    pub fn inherit(self, share: f32) -> Self {
        self.edit(|params| params.inherit = clamp_or_least(share, 0.0, 1.0))
    }

    /// Draws each particle as a streak, as long as the way it goes in this many seconds.
    #[must_use]
    pub fn stretch(self, seconds: f32) -> Self {
        self.edit(|params| params.stretch = clamp_or_least(seconds, 0.0, 10.0))
    }

    /// A particle's diameter in metres, at 1 to 8 even steps from its birth to its end.
    #[must_use]
    pub fn sizes<const N: usize>(self, metres: [f32; N]) -> Self {
        const { assert!(N >= 1 && N <= KEYS, "give 1 to 8 sizes") };
        self.edit(|params| params.sizes = metres.map(|size| clamp_or_least(size, 0.0, 1e6)).into())
    }

    /// A particle's colour and opacity, at 1 to 8 even steps from its birth to its end.
    #[must_use]
    pub fn colors<const N: usize>(self, colors: [Color; N]) -> Self {
        const { assert!(N >= 1 && N <= KEYS, "give 1 to 8 colours") };
        self.edit(|params| params.colors = colors.into())
    }

    /// Particles glow: they add their light to what is behind them. Otherwise they cover it, and
    /// are lit by the sun and the sky.
    #[must_use]
    pub fn additive(self) -> Self {
        self.glowing(0.0)
    }

    /// Like [`additive`](Self::additive), but particles also hide this share of what is behind
    /// them, from 0 to 1. That keeps fire orange against a bright sky.
    #[must_use]
    pub fn glowing(self, cover: f32) -> Self {
        self.edit(|params| (params.glows, params.cover) = (true, clamp_or_least(cover, 0.0, 1.0)))
    }

    /// Multiplies the colours of glowing particles, so that they can be brighter than white and
    /// bloom. It applies to every kind joined by [`and`](Self::and) so far.
    #[must_use]
    pub fn brightness(mut self, factor: f32) -> Self {
        let factor = clamp_or_least(factor, 0.0, 1e4);
        for layer in Arc::make_mut(&mut self.layers).iter_mut().filter(|layer| layer.glows) {
            for color in &mut Arc::make_mut(layer).colors {
                let [red, green, blue, alpha] = color.to_linear().to_array();
                *color =
                    Color::linear(factor * red, factor * green, factor * blue).with_alpha(alpha);
            }
        }
        self
    }

    /// A stream is in full flow from its first frame, as if it had always been running.
    #[must_use]
    pub fn warm(self) -> Self {
        self.edit(|params| params.prewarm = true)
    }

    /// Also makes `other`'s particles, such as smoke over a flame. Builder methods called after
    /// this change the kind that was added last.
    ///
    /// # Panics
    /// If that makes more than four kinds.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        let layers = Arc::make_mut(&mut self.layers);
        layers.extend(other.layers.iter().cloned());
        assert!(layers.len() <= LAYERS, "an emitter holds at most {LAYERS} kinds of particle");
        self
    }

    /// Whether the stream is running.
    pub fn is_on(&self) -> bool {
        self.on
    }

    /// Starts or stops the stream. Particles already made live on.
    pub fn set_on(&mut self, on: bool) {
        self.on = on;
    }

    /// The factor on its rate and its count.
    pub fn flow(&self) -> f32 {
        self.flow
    }

    /// Multiplies the rate and the count, with no allocation. It starts at 1.
    pub fn set_flow(&mut self, factor: f32) {
        self.flow = clamp_or_least(factor, 0.0, 1e3);
    }
}

impl Default for Emitter {
    fn default() -> Self {
        Self::new()
    }
}

/// Clamps, and takes NaN as the least.
fn clamp_or_least(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}

fn ordered(one: f32, other: f32, least: f32, most: f32) -> [f32; 2] {
    [one.min(other), one.max(other)].map(|value| clamp_or_least(value, least, most))
}

fn finite(vector: Vec3) -> Vec3 {
    if vector.is_finite() { vector } else { Vec3::ZERO }
}
