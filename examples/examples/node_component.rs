//! This program puts a component of your own on nodes: a prefab hands it out, your code iterates
//! it, and a hook runs when its node is destroyed.

use throng::glam::{Quat, Vec3};
use throng::{
    App, Bridge, Child, Color, Emitter, Entity, Mesh, Model, NodeId, Phase, Placement, Prefab,
    Scene, Schedule, Transform, Visual, World, secs,
};

/// Any type will do. This one makes its node circle over its parent.
#[derive(Clone)]
struct Halo {
    turns_per_second: f32,
}

fn circle(scene: &mut Scene) {
    let time = scene.time() as f32;
    let halos: Vec<(NodeId, f32)> =
        scene.iter::<Halo>().map(|(node, halo)| (node, halo.turns_per_second)).collect();
    for (node, turns) in halos {
        let turn = Quat::from_rotation_y(std::f32::consts::TAU * turns * time);
        if let Some(mut node) = scene.node_mut(node) {
            node.set_placement(
                Placement::from(turn * Vec3::new(0.4, 2.15, 0.0)).with_rotation(turn),
            );
        }
    }
}

/// Each half second, the soldier who has stood longest is relieved by another.
fn change_guard(world: &mut World) {
    let x = 1.5 * (world.tick() / 15 % 5) as f32 - 3.0;
    if world.tick().is_multiple_of(15) {
        let posted =
            world.query::<(Entity, &Transform)>().into_iter().find(|(_, at)| at.translation.x == x);
        if let Some((guard, _)) = posted {
            world.despawn(guard);
        }
        world.spawn((Transform::at(x, 0.0, 0.0), Visual::new("guard")));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, change_guard);

    let gem = Child::at(Vec3::Y * 2.15)
        .look(Model::shape(Mesh::cube(0.18), Color::hex(0xffc933)))
        .with(Halo { turns_per_second: 0.7 });
    let mut bridge = Bridge::new();
    bridge.prefab(
        "guard",
        Prefab::new(Model::soldier()).animator(throng::Animator::clip("Idle")).child(gem),
    )?;
    let scene = bridge.scene_mut();
    scene.spawn_look(Model::ground(500.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;
    // It runs exactly once for each halo, however its node came to be destroyed.
    let sparks = Emitter::sparks();
    scene.on_destroy(move |scene, node, _: Halo| {
        if let Some(place) = scene.node(node).map(|node| node.world_placement()) {
            scene.burst(&sparks, place, scene.time());
        }
    });

    App::new(bridge)
        .high_quality()
        .simulate(World::with_rate(30), schedule)
        .camera([0.0, 2.5, 7.0], [0.0, 1.2, 0.0])
        .after_present(|turn| circle(turn.bridge.scene_mut()))
        .run_or_screenshot("node_component.png", secs(3.2))?;
    Ok(())
}
