//! This module defines plain components for each storage, and builds a world that uses every
//! feature.

use serde::{Deserialize, Serialize};
use throng_sim::{Cleanup, Component, Entity, Storage, Transform, Visual, World};

macro_rules! component {
    ($name:ident($field:ty), $storage:ident) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name(pub $field);

        impl Component for $name {
            const STORAGE: Storage = Storage::$storage;
        }
    };
}

component!(Mass(u32), Table);
component!(Title(String), Table);
component!(Burning(u32), Sparse);
component!(Wet(u32), Sparse);
component!(Score(u32), Slots);

#[derive(Debug, PartialEq)]
pub struct Link(pub u32);

impl Cleanup for Link {}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Weather(pub String);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Shout(pub Entity);

pub fn registered_world() -> World {
    let mut world = World::with_rate(20);
    world.register::<Mass>("mass").register::<Title>("title").register::<Score>("score");
    world.register::<Burning>("burning").register::<Wet>("wet").group::<(Burning, Wet)>();
    world.register_resource::<Weather>("weather").register_event::<Shout>("shout");
    world
}

/// Returns a world that uses every feature. The stored fixture is a snapshot of it, so it must not
/// change.
pub fn fixture_world() -> World {
    let mut world = registered_world();
    let horse = world.spawn((Transform::at(1.0, 0.0, 2.0), Visual::new("horse"), Mass(500)));
    let rider = world.spawn((Transform::at(0.0, 1.5, 0.0), Title("Ada".into()), Score(12)));
    world.set_parent(rider, Some(horse)).unwrap();
    let logs = world.spawn_batch((0..4).map(|n| (Mass(n), Burning(n)))).to_vec();
    world.insert(logs[3], Wet(1)).unwrap();
    world.despawn(logs[1]);
    world.insert_resource(Weather("rain".into()));
    world.send(Shout(rider));
    world.advance();
    world.send(Shout(horse));
    world
}

/// Returns the message of the panic that `action` ends in.
pub fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(action)).err().unwrap();
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap().to_owned()
}
