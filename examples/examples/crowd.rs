//! This program shows a crowd: 2,500 soldiers march in rings, each out of step with the next.

use throng::glam::{Quat, Vec3};
use throng::{
    Animator, App, Bridge, Color, Component, Model, Phase, Prefab, Schedule, Transform, Visual,
    World, secs,
};

/// A soldier goes around the origin at this many metres a second.
struct Speed(f32);
impl Component for Speed {}

fn march(world: &mut World) {
    let delta = world.delta_seconds();
    world.query_mut::<(&mut Transform, &Speed)>().par_for_each(|(transform, speed)| {
        let from = transform.translation;
        let to = Quat::from_rotation_y(speed.0 * delta / from.length()) * from;
        *transform = Transform::from_translation(to).facing(to - from);
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::with_rate(30);
    for index in 0..2500 {
        let radius = (9.0 + index as f32).sqrt();
        let place = Quat::from_rotation_y(2.4 * index as f32) * Vec3::X * radius;
        world.spawn((
            Transform::from_translation(place),
            Speed(0.1 * radius),
            Visual::new("soldier"),
        ));
    }
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, march);

    let mut bridge = Bridge::new();
    let gaits =
        Animator::blend("speed", [(0.0, "Idle"), (1.5, "Walk"), (4.0, "Run")]).match_speed();
    bridge.prefab("soldier", Prefab::new(Model::soldier()).animator(gaits))?;
    bridge.bind("speed", |speed: &Speed| speed.0);
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;

    let app = App::new(bridge)
        .high_quality()
        .simulate(world, schedule)
        .camera([0.0, 14.0, 62.0], [0.0, 0.0, 25.0]);
    app.run_or_screenshot("crowd.png", secs(1))?;
    Ok(())
}
