//! This program runs the simulation on a thread of its own, with a typed channel each way. Click
//! the ground to call the crowd there.

use throng::glam::{Quat, Vec3};
use throng::{
    Animator, App, Bridge, Color, Component, Label, Model, MouseButton, Phase, Prefab, Schedule,
    Simulation, Transform, Visual, World, secs,
};

/// This resource holds the point that the crowd gathers around.
#[derive(Clone, Copy)]
struct RallyPoint(Vec3);

struct Follower {
    /// This is the follower's place in the formation.
    offset: Vec3,
    speed: f32,
}
impl Component for Follower {}

fn rally(world: &mut World) {
    let (delta, point) =
        (world.delta_seconds(), world.resource::<RallyPoint>().map_or(Vec3::ZERO, |point| point.0));
    world.query_mut::<(&mut Transform, &mut Follower)>().par_for_each(|(transform, follower)| {
        let step = (point + follower.offset - transform.translation).clamp_length_max(4.0 * delta);
        follower.speed = step.length() / delta;
        transform.translation += step;
        if follower.speed > 0.1 {
            *transform = transform.facing(step);
        }
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::with_rate(30);
    for index in 0..300 {
        let offset =
            Quat::from_rotation_y(2.4 * index as f32) * Vec3::X * 0.6 * (index as f32).sqrt();
        world.spawn((
            Transform::from_translation(offset * 2.5),
            Follower { offset, speed: 0.0 },
            Visual::new("follower"),
        ));
    }
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, rally);

    let mut bridge = Bridge::new();
    let gaits =
        Animator::blend("speed", [(0.0, "Idle"), (1.5, "Walk"), (4.0, "Run")]).match_speed();
    bridge.prefab("follower", Prefab::new(Model::soldier()).animator(gaits))?;
    bridge.bind("speed", |follower: &Follower| follower.speed);
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;
    let sign = bridge.scene_mut().spawn(Vec3::Y * 4.0);

    // Without `on_own_thread`, everything else here works just the same.
    let mut simulation = Simulation::new(world, schedule).on_own_thread();
    let orders = simulation.input(|world, point: RallyPoint| _ = world.insert_resource(point));
    let arrivals = simulation.output(|world| {
        Some(world.query::<&Follower>().into_iter().filter(|follower| follower.speed < 0.1).count())
    });

    App::new(bridge)
        .high_quality()
        .simulation(simulation)
        .camera([0.0, 14.0, 30.0], Vec3::ZERO)
        .before_present(move |turn| {
            let ray = turn
                .input
                .click(MouseButton::Left)
                .map(|pixel| turn.bridge.scene().camera().ray(pixel, turn.size));
            if let Some(point) = ray.and_then(|ray| ray.on_ground(0.0)) {
                orders.send(RallyPoint(point)).ok();
            }
            if let Some(arrived) = arrivals.try_iter().last() {
                turn.bridge
                    .scene_mut()
                    .add(sign, Label::new(format!("{arrived} in place")).pixels(28.0));
            }
        })
        .run_or_screenshot("sim_thread.png", secs(1.5))?;
    Ok(())
}
