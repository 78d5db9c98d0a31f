//! This program bakes a level. In `gate.gltf`, nodes with the custom property `prefab` become
//! entities, its lights become light companions, and the rest is scenery.

use serde::{Deserialize, Serialize};
use throng::sim::Snapshot;
use throng::{
    Animator, App, Bar, Bridge, Component, Environment, Level, Model, Prefab, Schedule, World, secs,
};

#[derive(Clone, Serialize, Deserialize)]
struct Health(u32);
impl Component for Health {}

fn new_world() -> World {
    let mut world = World::with_rate(30);
    world.register::<Health>("Health");
    world
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // To read a file, use `Level::load("gate.gltf")?`.
    let level = Level::from_bytes("gate.gltf", include_bytes!("gate.gltf"))?;

    // Baking makes the entities. A property of the wrong type is an error that names its node.
    let mut baked = new_world();
    level.bake(&mut baked, |point, entity| Ok(entity.with(Health(point.require("health")?))))?;

    // A server needs only this snapshot and `throng-sim`. `Snapshot::save` puts it in a file.
    let bytes = baked.snapshot()?.as_bytes().to_vec();
    let mut world = new_world();
    world.restore(&Snapshot::from_bytes(&bytes)?)?;

    // Showing the level adds its scenery and lights to the scene.
    let mut bridge = Bridge::new();
    *bridge.scene_mut().environment_mut() = Environment::night();
    level.show(&mut bridge)?;
    bridge.prefab(
        "guard",
        Prefab::new(Model::soldier()).animator(Animator::clip("Idle")).bar("health", Bar::new()),
    )?;
    bridge.bind("health", |health: &Health| health.0 as f32 / 100.0);

    let app = App::new(bridge)
        .high_quality()
        .simulate(world, Schedule::new())
        .camera([2.0, 3.0, 8.5], [0.0, 1.3, -1.0]);
    app.run_or_screenshot("level.png", secs(0.5))?;
    Ok(())
}
