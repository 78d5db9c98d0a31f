//! This program plugs in animations: a blend by speed, a strike on the upper body, a weapon and
//! footsteps.

use throng::glam::Vec3;
use throng::{
    Animator, App, Attachment, Bridge, Color, Component, Emitter, Entity, Model, OneShot, Phase,
    Prefab, Schedule, Transform, Visual, World, secs,
};

/// A runner's speed is in metres a second.
struct Speed(f32);
impl Component for Speed {}

/// Moves each runner along its lane, and teleports it back to the start at the end.
fn run_lanes(world: &mut World) {
    let delta = world.delta_seconds();
    let mut finished: Vec<(Entity, Transform)> = Vec::new();
    for (entity, transform, speed) in world.query_mut::<(Entity, &mut Transform, &Speed)>() {
        transform.translation.z += speed.0 * delta;
        if transform.translation.z > 6.0 {
            finished.push((entity, Transform::at(transform.translation.x, 0.0, -6.0)));
        }
    }
    for (entity, start) in finished {
        world.teleport(entity, start);
    }
}

fn strike_every_two_seconds(world: &mut World) {
    if world.tick() % 60 == 35 {
        let everyone: Vec<Entity> = world.query::<Entity>().into_iter().collect();
        for entity in everyone {
            world.cue(entity, "strike");
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::with_rate(30);
    for lane in 0..6 {
        let speed = lane as f32;
        world.spawn((
            Transform::at(1.6 * speed - 4.0, 0.0, -1.5 * speed),
            Speed(speed),
            Visual::new("runner"),
        ));
    }
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, run_lanes).add(Phase::Simulation, strike_every_two_seconds);

    // For your own character, use `Model::load("knight.glb")?`. `throng inspect` lists its names.
    let animator = Animator::blend("speed", [(0.0, "Idle"), (1.5, "Walk"), (4.0, "Run")])
        .match_speed()
        .layer("spine")
        .on_cue("strike", OneShot::new("Attack").layered())
        .marker("Run", secs(0), "left foot");
    let runner = Prefab::new(Model::soldier())
        .animator(animator)
        .attach(Attachment::new(Model::sword(), "hand.r"))
        .tint(Color::hex(0x2f8f5b))
        .tint_parts(["cloth"]);
    let mut bridge = Bridge::new();
    bridge.prefab("runner", runner)?;
    bridge.bind("speed", |speed: &Speed| speed.0);
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0xb5a47c)), Vec3::ZERO)?;

    let pale = Color::hex(0xe8dcc0);
    let dust = Emitter::new()
        .count(6)
        .life(0.4, 0.7)
        .speed(0.2, 0.6)
        .sizes([0.15, 0.45])
        .colors([pale.with_alpha(0.6), pale.with_alpha(0.0)]);
    App::new(bridge)
        .high_quality()
        .simulate(world, schedule)
        .camera([4.0, 2.5, 8.0], [0.0, 0.9, 0.0])
        .after_present(move |turn| {
            let scene = turn.bridge.scene_mut();
            for step in scene.marker_events().to_vec() {
                if let Some(runner) = scene.node(step.node) {
                    scene.burst(&dust, runner.world_placement(), step.time);
                }
            }
        })
        .run_or_screenshot("animations.png", secs(1.5))?;
    Ok(())
}
