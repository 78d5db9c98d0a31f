//! Shows a headless simulation as a huge crowd of animated characters.
//!
//! The simulation is a [`World`] of plain data, or anything else behind a [`Feed`]. A [`Bridge`]
//! gives each entity a companion in a [`Scene`], made from a [`Prefab`]. It moves the companion
//! every frame, and runs its [`Exit`] after the entity has died.
//!
//! ```
//! use throng::{Animator, Bridge, Exit, Model, Prefab, Transform, Visual, World, secs};
//!
//! let mut bridge = Bridge::new();
//! let orc = Prefab::new(Model::soldier()).animator(Animator::clip("Idle"));
//! bridge.prefab("orc", orc.exit(Exit::play("Death").fade(secs(1))))?;
//!
//! let mut world = World::with_rate(30);
//! let orc = world.spawn((Transform::at(0.0, 0.0, 5.0), Visual::new("orc")));
//! world.advance();
//! bridge.after_tick(&mut world);
//! bridge.present(1.0);
//! assert!(bridge.companion(orc).is_some());
//! # Ok::<(), throng::SceneError>(())
//! ```
//!
//! `App` wraps that loop in a window, and `Renderer` draws a scene on any wgpu device. The rest of
//! the ECS is in [`sim`]. Without default features, there is no wgpu or winit in the tree.

#[cfg(feature = "window")]
mod app;
mod capture;
mod conversion;
mod ids;
mod inbox;
mod level;
mod prefab;
mod present;
mod recording;
mod recycle;
mod reorder;
mod simulation;
mod times;
mod wire;

pub use glam;
pub use throng_presentation as presentation;
pub use throng_presentation::{EnvironmentMap, SoundError};
pub use throng_sim as sim;

#[cfg(feature = "sound")]
pub use throng_presentation::Mixer;
pub use throng_presentation::{Aim, ClipEnd, Feet};
pub use throng_presentation::{
    Alpha, Animator, Attachment, Bar, BoneInfo, Camera, Clip, ClipBuilder, Color, ColorRamp,
    Counts, Emitter, Environment, Fog, Gear, Keys, Label, Light, Line, Look, LookId, MarkerEvent,
    Material, Mesh, Model, ModelBuilder, ModelError, ModelErrorKind, ModelLoader, Motion, Node,
    NodeId, NodeMut, OneShot, Orbit, Placement, Play, Playing, Projection, Ray, Ring, Scene,
    SceneError, Sound, Texture, UnknownName, secs,
};
#[cfg(feature = "render")]
pub use throng_presentation::{Anchor, Hud, Widget};
#[cfg(feature = "window")]
pub use throng_presentation::{
    Canvas, Frame, Host, Input, KeyCode, MouseButton, Overlay, Window, WindowError, winit,
};
pub use throng_presentation::{Civilian, Vehicle};
pub use throng_presentation::{ColorSlot, MainColor, Region, SurfaceShader};
#[cfg(feature = "render")]
pub use throng_presentation::{
    CpuTimes, Font, FontError, Gpu, GpuTimes, Offscreen, Picture, RenderError, Renderer, Settings,
    Stats, ToneMapping, wgpu,
};
pub use throng_presentation::{Footing, Terrain};
pub use throng_presentation::{Humanoid, RootMotion};
#[cfg(feature = "sound-device")]
pub use throng_presentation::{Speakers, SpeakersError};
pub use throng_sim::{
    Cause, Cleanup, Commands, Component, Entity, FixedStep, Name, Parent, Phase, Schedule,
    Snapshot, SnapshotError, Template, Transform, Visual, With, Without, World,
};

#[cfg(feature = "window")]
pub use app::{App, Turn};
pub use capture::Capture;
pub use capture::feed::{Absent, Feed, Removal};
pub use capture::pass::Link;
pub use capture::world::Capturer;
pub use conversion::{ToPlacement, ToTransform};
pub use inbox::Inbox;
pub use level::Level;
pub use level::error::LevelError;
pub use level::spawn_point::SpawnPoint;
pub use prefab::Prefab;
pub use prefab::child::Child;
pub use prefab::effect::Effect;
pub use prefab::exit::Exit;
pub use present::Bridge;
pub use present::companions::table::Census;
pub use present::events::{Birth, Cued, Death};
pub use present::follow::Follow;
pub use present::report::{Obstacle, Stuck};
pub use recording::recorder::Recorder;
pub use recording::replay::Replay;
pub use simulation::Simulation;
pub use times::StageTimes;
pub use wire::WireError;
pub use wire::encode::Encoder;

/// Compiles every snippet of the README and the manual.
#[cfg(all(doctest, feature = "window", feature = "sound"))]
mod manual {
    macro_rules! pages {
        ($($page:ident: $path:literal,)*) => {$(
            #[doc = include_str!(concat!("../../", $path))]
            mod $page {}
        )*};
    }

    pages! {
        readme: "README.md",
        aiming: "docs/aiming.md",
        animation: "docs/animation.md",
        bodies: "docs/bodies.md",
        companions: "docs/companions.md",
        effects: "docs/effects.md",
        integration: "docs/integration.md",
        materials: "docs/materials.md",
        lighting: "docs/lighting.md",
        models: "docs/models.md",
        playing: "docs/playing.md",
        rendering: "docs/rendering.md",
        retargeting: "docs/retargeting.md",
        terrain: "docs/terrain.md",
    }
}
