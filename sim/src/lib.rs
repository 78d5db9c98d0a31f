//! This crate is Throng's simulation: a deterministic entity component system with cleanup
//! components.
//!
//! It links no graphics, and never learns whether it is watched. On one build, the same operations
//! give the same entity ids, iteration order and state, at any thread count.
//!
//! ```
//! use throng_sim::{Component, Phase, Schedule, Transform, World, glam::Vec3};
//!
//! struct Velocity(Vec3);
//! impl Component for Velocity {}
//!
//! fn movement(world: &mut World) {
//!     let delta = world.delta_seconds();
//!     world.query_mut::<(&mut Transform, &Velocity)>().for_each(|(transform, velocity)| {
//!         transform.translation += velocity.0 * delta;
//!     });
//! }
//!
//! let mut world = World::with_rate(4);
//! let orc = world.spawn((Transform::IDENTITY, Velocity(Vec3::X)));
//! let mut schedule = Schedule::new();
//! schedule.add(Phase::Simulation, movement);
//! schedule.run(&mut world);
//! assert_eq!(world.get::<Transform>(orc).unwrap().translation.x, 0.25);
//! ```

mod ancestors;
mod appearance;
mod cleanup;
mod cloning;
mod commands;
mod component;
mod cue;
mod entity;
mod error;
mod events;
mod fixed_step;
mod hierarchy;
mod name;
mod raw;
mod remains;
mod resources;
mod schedule;
mod snapshot;
mod template;
mod transform;
mod type_map;
mod unwind;
mod world;

#[doc(hidden)]
pub use ancestors::{AncestorCache, Inherited};
pub use appearance::{Cause, Visual};
pub use cleanup::{Cleanup, Cleanups};
pub use commands::Commands;
pub use component::{Component, Storage};
pub use cue::{Cue, CueCursor};
pub use entity::Entity;
pub use error::Error;
pub use fixed_step::FixedStep;
pub use glam;
pub use hierarchy::Parent;
pub use name::Name;
pub use raw::bundle::Bundle;
pub use raw::fetch::{Query, ReadOnlyQuery, With, Without};
pub use raw::iter::QueryIter;
pub use raw::slices::TableQuery;
pub use raw::view::View;
pub use remains::{Reason, Remains};
pub use schedule::{Phase, Schedule, System};
pub use serde;
pub use snapshot::error::SnapshotError;
pub use snapshot::file::Snapshot;
pub use template::Template;
pub use transform::Transform;
pub use world::World;

/// Compiles and runs the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../../docs/simulation.md")]
#[doc = include_str!("../../docs/storage.md")]
struct Manual;
