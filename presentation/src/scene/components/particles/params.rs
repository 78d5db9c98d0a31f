//! The data that an emitter holds: the parameters of each kind of particle, and the state of its stream.

use glam::Vec3;

use crate::color::Color;

/// A particle has at most this many keys of size or colour over its life.
pub(crate) const KEYS: usize = 8;
/// One emitter makes at most this many kinds of particle.
pub(crate) const LAYERS: usize = 4;

/// One kind of particle. Every number in it is finite. The builder methods of
/// [`Emitter`](super::emitter::Emitter) give the meaning and unit of each field.
#[derive(Clone, Debug)]
pub(crate) struct EmitterParams {
    pub rate: f32,
    pub count: u16,
    /// These are the shortest and the longest life, in seconds above 0.
    pub life: [f32; 2],
    pub speed: [f32; 2],
    pub direction: Vec3,
    pub cone: f32,
    pub offset: Vec3,
    pub radius: f32,
    pub gravity: Vec3,
    pub drag: f32,
    pub inherit: f32,
    pub stretch: f32,
    pub sizes: Vec<f32>,
    pub colors: Vec<Color>,
    /// A particle that glows gives its own light, and is not lit.
    pub glows: bool,
    /// An opaque particle hides this share of what is behind it.
    pub cover: f32,
    /// A prewarmed stream starts as if it had always been running.
    pub prewarm: bool,
}

/// What a stream remembers from the scene's last advance, if it took part in that.
#[derive(Debug, Default)]
pub(super) struct StreamState(pub Option<LastAdvance>);

/// A clone is a new stream, which must not continue from where the original was.
impl Clone for StreamState {
    fn clone(&self) -> Self {
        Self(None)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LastAdvance {
    pub epoch: u32,
    pub time: f64,
    /// There is no position while the stream is stopped, or after a teleport.
    pub position: Option<Vec3>,
    /// For each layer, this is the pool's index of the batch that it last added to.
    pub batches: [u32; LAYERS],
}
