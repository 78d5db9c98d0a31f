//! Shows a headless simulation as a huge crowd of animated characters.

#[cfg(feature = "window")]
mod app;
mod capture;
mod ids;
mod inbox;
mod level;
mod order;
mod prefab;
mod present;
mod recording;
mod simulation;
mod times;
mod wire;

pub use glam;
pub use throng_presentation as presentation;
pub use throng_sim as sim;

pub use throng_presentation::*;
pub use throng_sim::{
    Cause, Commands, Component, Entity, FixedStep, Name, Parent, Phase, Schedule, Template,
    Transform, Visual, World,
};

#[cfg(feature = "window")]
pub use app::{App, Turn};
pub use capture::Capture;
pub use capture::feed::{Absent, Feed, Removal};
pub use capture::world::{Capturer, Link};
pub use inbox::Inbox;
pub use level::Level;
pub use level::error::LevelError;
pub use level::spawn_point::SpawnPoint;
pub use prefab::Prefab;
pub use prefab::child::Child;
pub use prefab::effect::Effect;
pub use prefab::exit::Exit;
pub use present::Bridge;
pub use present::events::{Birth, Cued, Death};
pub use present::follow::Follow;
pub use present::report::{Census, Obstacle, Stuck};
pub use recording::recorder::Recorder;
pub use recording::replay::Replay;
pub use simulation::Simulation;
pub use times::StageTimes;
pub use wire::WireError;
pub use wire::encode::Encoder;
