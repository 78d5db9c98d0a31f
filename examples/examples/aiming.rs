//! This program has archers strafe over a hill while they keep their bows on a flying target.

use throng::glam::{Quat, Vec3, vec3};
use throng::{
    Aim, Animator, App, Attachment, Bridge, Color, Component, Entity, Feet, Footing, Material,
    Mesh, Model, Motion, OneShot, Phase, Prefab, Schedule, Terrain, Transform, Visual, World, secs,
};

/// An archer circles his post. The simulation knows only where he goes and what he aims at.
struct Archer {
    post: Vec3,
    velocity: Vec3,
    target: Vec3,
}
impl Component for Archer {}

struct Balloon;
impl Component for Balloon {}

fn circle_and_aim(world: &mut World) {
    let (tick, delta) = (world.tick(), world.delta_seconds());
    let time = tick as f32 * delta;
    let target = vec3(6.0 * (0.5 * time).sin(), 3.5 + 1.5 * (0.8 * time).sin(), 6.0);
    for (transform, _) in world.query_mut::<(&mut Transform, &Balloon)>() {
        transform.translation = target;
    }
    let mut loosing = Vec::new();
    let archers = world.query_mut::<(Entity, &mut Transform, &mut Archer)>();
    for (index, (entity, transform, archer)) in (0..).zip(archers) {
        let turn = Quat::from_rotation_y(time + 1.3 * index as f32);
        transform.translation = archer.post + turn * vec3(1.4, 0.0, 0.0);
        (archer.velocity, archer.target) = (turn * vec3(0.0, 0.0, -1.4), target);
        loosing.extend(((tick + 17 * index) % 75 == 0).then_some(entity));
    }
    loosing.into_iter().for_each(|archer| _ = world.cue(archer, "loose"));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::with_rate(30);
    for place in 0..6 {
        let post = vec3(3.6 * (place % 3 - 1) as f32, 0.0, -3.6 * (place / 3) as f32);
        let archer = Archer { post, velocity: Vec3::ZERO, target: Vec3::NAN };
        world.spawn((Transform::from_translation(post), archer, Visual::new("archer")));
    }
    world.spawn((Transform::IDENTITY, Balloon, Visual::new("balloon")));
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, circle_and_aim);

    // The legs follow the velocity, and the upper body holds the bow however the hips turn.
    let gaits = ["Idle", "Walk", "WalkLeft", "WalkRight", "WalkBack"];
    let animator = Animator::new(Motion::directional_gaits("velocity", gaits))
        .layer_weight("spine", 0.5)
        .layer("chest")
        .layer_in_model_space()
        .layer_states("stance", [Some(Motion::clip("Aim"))])
        .aim(Aim::point("target", ["spine", "chest"]).pointer("hand.l", Vec3::Z))
        .aim(Aim::point("target", ["head"]))
        .plant_feet(Feet::humanoid())
        .on_cue("loose", OneShot::new("Loose").additive(1.0).fade(secs(0.02)));
    let archer = Prefab::new(Model::archer())
        .animator(animator)
        .attach(Attachment::new(Model::bow(), "hand.l"))
        .tint(Color::hex(0x2f62d0))
        .tint_parts(["cloth"]);
    let red = Material::new(Color::hex(0xd8352c)).with_roughness(0.4);
    let mut bridge = Bridge::new();
    bridge.prefab("archer", archer)?;
    bridge.prefab(
        "balloon",
        Prefab::new(Model::shape(Mesh::sphere(0.35), red)).footing(Footing::Fly),
    )?;
    bridge.bind_vector("velocity", |archer: &Archer| archer.velocity);
    bridge.bind_vector("target", |archer: &Archer| archer.target);
    // Without this, the bows would trail the balloon by their smoothing time.
    bridge.interpolate_value("target");
    let hills = |x: f32, z: f32| 0.9 * (0.4 * x).cos() * (0.3 * z + 0.8).cos();
    bridge.scene_mut().set_terrain(Terrain::from_fn("hills", [200.0, 200.0], 0.5, hills)?)?;

    App::new(bridge)
        .simulate(world, schedule)
        .high_quality()
        .camera([-8.0, 3.6, 6.5], [0.6, 2.2, 0.6])
        .run_or_screenshot("aiming.png", secs(1.5))?;
    Ok(())
}
