//! This program delays a death in two ways. The simulation forgets each soldier at once. The front
//! row's exit is declared; the back row's is run by hand, and lifts its bodies into the sky.

use throng::glam::{Quat, Vec3};
use throng::{
    Animator, App, Bridge, Color, Entity, Exit, Model, NodeId, Phase, Play, Prefab, Scene,
    Schedule, Transform, Visual, World, secs,
};

/// This scene-side component marks the companions whose exit is ours to run.
#[derive(Clone)]
struct ManualExit;

/// This scene-side component is on a body that is on its way up.
struct Ascending {
    since: f64,
    from: Vec3,
}

/// Every third of a second a pair dies. Once all have, the rows are filled again.
fn spawn_and_despawn(world: &mut World) {
    if world.is_empty() && world.tick().is_multiple_of(180) {
        for x in (0..6).map(|file| 1.8 * file as f32 - 4.5) {
            world.spawn((Transform::at(x, 0.0, 1.5), Visual::new("declared")));
            world.spawn((Transform::at(x, 0.0, -2.5), Visual::new("by hand")));
        }
    } else if world.tick().is_multiple_of(10) {
        let mut living: Vec<(Entity, f32)> = world
            .query::<(Entity, &Transform)>()
            .into_iter()
            .map(|(entity, at)| (entity, at.translation.x))
            .collect();
        living.sort_by(|a, b| a.1.total_cmp(&b.1));
        for &(entity, _) in living.iter().take(2) {
            world.despawn_with_cause(entity, "old age");
        }
    }
}

fn start_ascents(bridge: &mut Bridge) {
    for death in bridge.deaths().to_vec() {
        let Some(mut body) = bridge.scene_mut().node_mut(death.node) else { continue };
        let from = body.read().placement().translation;
        if body.read().get::<ManualExit>().is_some()
            && body.play(Play::new("Jump").once().speed(0.4)).is_ok()
        {
            body.add(Ascending { since: death.time, from });
        }
    }
}

fn ascend(scene: &mut Scene) {
    let now = scene.time();
    let rising: Vec<(NodeId, f32, Vec3)> = scene
        .iter::<Ascending>()
        .map(|(node, up)| (node, (now - up.since) as f32, up.from))
        .collect();
    for (node, age, from) in rising {
        let Some(mut body) = scene.node_mut(node) else { continue };
        body.set_placement(
            throng::Placement::from(from + Vec3::Y * age * age)
                .with_rotation(Quat::from_rotation_y(3.0 * age)),
        );
        body.set_opacity(2.0 - age);
        if age > 2.0 {
            body.destroy();
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, spawn_and_despawn);

    let soldier = Prefab::new(Model::soldier()).animator(Animator::clip("Idle"));
    let mut bridge = Bridge::new();
    bridge.prefab(
        "declared",
        soldier.clone().exit(Exit::play("Death").hold(secs(1)).fade(secs(1))),
    )?;
    // If the code above ever forgot a body, the bridge would remove it after five seconds.
    bridge.prefab("by hand", soldier.with(ManualExit).exit(Exit::by_hand(secs(5))))?;
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;

    App::new(bridge)
        .high_quality()
        .simulate(World::with_rate(30), schedule)
        .camera([1.0, 4.0, 11.0], [0.0, 1.2, 0.0])
        .after_present(|turn| {
            start_ascents(turn.bridge);
            ascend(turn.bridge.scene_mut());
        })
        .run_or_screenshot("delayed_death.png", secs(1.8))?;
    Ok(())
}
