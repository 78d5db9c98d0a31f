//! What Throng shows: a scene graph, models, animation, a crowd renderer and a window.
//!
//! This crate knows nothing of the simulation. The scene, models and animation work with no GPU.
//! Most programs use it through the `throng` crate.

#![cfg_attr(
    not(feature = "render"),
    allow(dead_code, reason = "the scene keeps some data only for the renderer to read")
)]

mod animation;
mod camera;
mod color;
#[cfg(feature = "render")]
mod detail;
#[cfg_attr(
    not(feature = "render"),
    allow(dead_code, reason = "only the renderer reads much of it")
)]
mod environment;
mod error;
mod load;
mod look;
mod model;
mod names;
mod orbit;
mod placement;
mod ramp;
#[cfg(feature = "render")]
mod render;
mod rows;
mod scene;
mod shelf;
mod soldier;
#[cfg_attr(not(feature = "sound"), allow(dead_code, reason = "only the mixer reads some of it"))]
#[cfg(feature = "sound")]
mod sound;
mod time;
#[cfg(feature = "window")]
mod window;

pub use glam;
#[cfg(feature = "render")]
pub use wgpu;
#[cfg(feature = "window")]
pub use winit;

pub use animation::animator::{Animator, Motion, OneShot};
pub use animation::play::{Play, Playing};
pub use camera::{Camera, Projection, Ray};
pub use color::Color;
pub use environment::{Environment, Fog};
pub use error::SceneError;
pub use load::loader::ModelLoader;
pub use look::Look;
pub use look::attachment::Attachment;
pub use model::Model;
pub use model::build::{ClipBuilder, Keys, Mesh, ModelBuilder};
pub use model::clip::Clip;
pub use model::error::{ModelError, ModelErrorKind};
pub use model::inspect::BoneInfo;
pub use model::material::{Alpha, Material, Texture};
pub use names::UnknownName;
pub use orbit::Orbit;
pub use placement::Placement;
pub use ramp::ColorRamp;
#[cfg(feature = "render")]
pub use render::{
    CpuTimes, Gpu, GpuTimes, Offscreen, Picture, RenderError, Renderer, Settings, Stats,
};
#[doc(hidden)]
pub use scene::driver;
pub use scene::effects::bar::Bar;
pub use scene::effects::emitter::Emitter;
pub use scene::effects::label::Label;
#[cfg(feature = "render")]
pub use scene::effects::label::{Font, FontError};
pub use scene::effects::light::Light;
pub use scene::effects::marks::{Line, Ring};
pub use scene::effects::sound::Sound;
pub use scene::{Counts, LookId, MarkerEvent, Node, NodeId, NodeMut, Scene};
#[cfg(feature = "sound")]
pub use sound::mixer::Mixer;
#[cfg(feature = "sound-device")]
pub use sound::mixer::{Speakers, SpeakersError};
pub use time::secs;
#[cfg(feature = "window")]
pub use window::{Canvas, Frame, Host, Input, KeyCode, MouseButton, Overlay, Window, WindowError};

/// The file side of baking levels, for the `throng` crate. It is not part of the stable API.
#[doc(hidden)]
pub mod level_file {
    pub use crate::load::level::{LevelFile, LevelLight, LevelLightKind, LevelNode};
}
