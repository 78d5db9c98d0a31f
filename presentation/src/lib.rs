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
mod environment;
mod error;
mod instances;
#[cfg(feature = "render")]
mod lod;
mod look;
mod model;
mod names;
mod noise;
mod orbit;
mod placement;
mod ramp;
#[cfg(feature = "render")]
mod render;
mod scene;
mod slab;
#[cfg(feature = "sound")]
mod sound;
mod terrain;
mod time;
#[cfg(feature = "window")]
mod window;
mod workers;

pub use glam;
#[cfg(feature = "render")]
pub use wgpu;
#[cfg(feature = "window")]
pub use winit;

pub use animation::aim::Aim;
pub use animation::animator::Animator;
pub use animation::feet::Feet;
pub use animation::motion::Motion;
pub use animation::one_shot::OneShot;
pub use animation::play::{Play, Playing};
pub use camera::{Camera, Projection, Ray};
pub use color::Color;
pub use environment::map::EnvironmentMap;
pub use environment::{Environment, Fog};
pub use error::SceneError;
pub use look::Look;
pub use look::attachment::Attachment;
pub use look::gear::Gear;
pub use look::registry::LookId;
pub use look::shader::SurfaceShader;
pub use model::Model;
pub use model::build::ModelBuilder;
pub use model::build::clip::{ClipBuilder, Keys};
pub use model::build::mesh::Mesh;
pub use model::builtin::civilian::Civilian;
pub use model::builtin::vehicle::Vehicle;
pub use model::clip::Clip;
pub use model::error::{ModelError, ModelErrorKind};
pub use model::humanoid::Humanoid;
pub use model::import::loader::ModelLoader;
pub use model::inspect::BoneInfo;
pub use model::material::{Alpha, Material, Texture};
pub use model::region::main_colors::MainColor;
pub use model::region::{ColorSlot, Region};
pub use model::root_motion::path::RootMotion;
pub use names::UnknownName;
pub use orbit::Orbit;
pub use placement::Placement;
pub use ramp::ColorRamp;
#[cfg(feature = "render")]
pub use render::device::gpu::Gpu;
#[cfg(feature = "render")]
pub use render::error::RenderError;
#[cfg(feature = "render")]
pub use render::offscreen::{Offscreen, Picture};
#[cfg(feature = "render")]
pub use render::renderer::Renderer;
#[cfg(feature = "render")]
pub use render::settings::{Settings, ToneMapping};
#[cfg(feature = "render")]
pub use render::stats::{CpuTimes, GpuTimes, Stats};
pub use scene::advance::{ClipEnd, MarkerEvent};
pub use scene::components::audio::file::SoundError;
pub use scene::components::audio::sound::Sound;
pub use scene::components::light::Light;
pub use scene::components::particles::emitter::Emitter;
pub use scene::components::ui::bar::Bar;
#[cfg(feature = "render")]
pub use scene::components::ui::font::{Font, FontError};
pub use scene::components::ui::label::Label;
pub use scene::components::ui::shapes::{Line, Ring};
pub use scene::graph::NodeId;
#[cfg(feature = "render")]
pub use scene::hud::{Hud, anchor::Anchor, widget::Widget};
pub use scene::node::{Node, NodeMut};
#[doc(hidden)]
pub use scene::writer;
pub use scene::{Counts, Scene};
#[cfg(feature = "sound")]
pub use sound::mixer::Mixer;
#[cfg(feature = "sound-device")]
pub use sound::mixer::{Speakers, SpeakersError};
pub use terrain::Terrain;
pub use terrain::footing::Footing;
pub use time::secs;
#[cfg(feature = "window")]
pub use window::error::WindowError;
#[cfg(feature = "window")]
pub use window::host::{Canvas, Frame, Host, Overlay};
#[cfg(feature = "window")]
pub use window::input::Input;
#[cfg(feature = "window")]
pub use window::runner::Window;
#[cfg(feature = "window")]
pub use winit::{event::MouseButton, keyboard::KeyCode};

/// The file side of baking levels, for the `throng` crate. It is not part of the stable API.
#[doc(hidden)]
pub mod level_file {
    pub use crate::model::gltf::level::{LevelFile, LevelLight, LevelLightKind, LevelNode};
}
