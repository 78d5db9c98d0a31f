//! Particle effects. A particle's position is a function of its birth and the clock, so none is simulated.

mod continuous;
pub(crate) mod emitter;
pub(crate) mod params;
pub(crate) mod pool;
mod presets;
