//! This program puts a crowd on hills that its simulation knows nothing of. Soldiers stand on the
//! ground, carts tilt with it, and kites fly over it. A shell lands every two seconds, and wherever
//! you click: the dead are thrown, drop what they carry, and come to rest on the slope.

use std::f32::consts::FRAC_PI_2;

use throng::glam::{Quat, Vec3};
use throng::{
    Animator, App, Attachment, Bridge, Color, Component, Effect, Emitter, Entity, Exit, Fog,
    Footing, Material, Mesh, Model, ModelBuilder, MouseButton, Phase, Placement, Prefab, Ring,
    Schedule, Simulation, Terrain, Transform, Visual, World, secs,
};

/// A shell kills within this many metres of where it lands.
const BLAST_RADIUS: f32 = 4.0;

/// An entity goes around the origin at this many metres a second.
struct Speed(f32);
impl Component for Speed {}

fn height(x: f32, z: f32) -> f32 {
    let hills = 5.0 * (0.06 * x + 0.5).sin() * (0.07 * z).cos()
        + 9.0 * (0.021 * x).cos() * (0.017 * z + 2.0).sin();
    hills + 0.8 * (0.19 * x - 0.11 * z).sin() + 0.3 * (0.23 * x + 0.37 * z).sin()
}

fn march(world: &mut World) {
    let delta = world.delta_seconds();
    world.query_mut::<(&mut Transform, &Speed)>().par_for_each(|(transform, speed)| {
        let from = transform.translation;
        let to = Quat::from_rotation_y(speed.0 * delta / from.with_y(0.0).length()) * from;
        *transform = Transform::from_translation(to).facing(to - from);
    });
    if world.tick() % 60 == 10 {
        shell(
            world,
            Quat::from_rotation_y(0.01 * world.tick() as f32 % 0.8 - 0.3) * Vec3::Z * 42.0,
        );
    }
}

/// Kills whatever is near a point, or over it, and throws it outwards.
fn shell(world: &mut World, at: Vec3) {
    let entities = world.query::<(Entity, &Transform)>().into_iter();
    let offsets = entities.map(|(entity, place)| (entity, (place.translation - at).with_y(0.0)));
    for (entity, offset) in offsets.filter(|it| it.1.length() < BLAST_RADIUS).collect::<Vec<_>>() {
        let force = 7.0 - offset.length();
        world.throw(entity, (0.7 * offset.normalize_or_zero() + Vec3::Y) * force);
        world.despawn(entity);
    }
    world.cue_at(at.with_y(0.2), "shell");
}

fn cart() -> Result<Model, Box<dyn std::error::Error>> {
    let mut cart = ModelBuilder::new("cart");
    let root = cart.bone("root", None, Vec3::ZERO);
    let on_axis = |at: Vec3, turn| Placement::from(at).with_rotation(turn);
    let bed = Mesh::cuboid(Vec3::new(1.4, 0.45, 2.8)).placed(Vec3::Y * 0.8);
    let hood = on_axis(Vec3::Y * 1.2, Quat::from_rotation_x(FRAC_PI_2));
    cart.part("bed", root, bed, Color::hex(0x8a5a30));
    cart.part("hood", root, Mesh::cylinder(0.66, 2.3).placed(hood), Color::hex(0xeadfc2));
    for (x, z) in [(-0.8, -0.9), (-0.8, 0.9), (0.8, -0.9), (0.8, 0.9)] {
        let axle = on_axis(Vec3::new(x, 0.5, z), Quat::from_rotation_z(FRAC_PI_2));
        cart.part("wheel", root, Mesh::cylinder(0.5, 0.12).placed(axle), Color::hex(0x4a3020));
    }
    Ok(cart.build()?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::with_rate(30);
    let mut spawn = |visual, index: u16, radius: f32, y, speed| {
        let place = Quat::from_rotation_y(2.4 * f32::from(index)) * Vec3::new(radius, y, 0.0);
        world.spawn((Transform::from_translation(place), Speed(speed), Visual::new(visual)));
    };
    // A soldier's and a cart's y is their height above the ground, and a kite's its height in the world.
    (0..1500).for_each(|index| {
        spawn("soldier", index, (400.0 + 1.2 * f32::from(index)).sqrt(), 0.0, 1.5)
    });
    (0..13).for_each(|index| spawn("cart", index, 51.0, 0.0, 4.0));
    (0..60).for_each(|index| spawn("kite", index, 20.0 + 0.4 * f32::from(index), 15.0, 5.0));
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, march);
    let mut simulation = Simulation::new(world, schedule);
    let shells = simulation.input(shell);

    let lie = |exit: Exit| exit.hold(secs(30)).fade(secs(2));
    let death = |clip| lie(Exit::play(clip).drop_attachments(["hand.r", "hand.l"]));
    let soldier = Prefab::new(Model::soldier())
        .animator(Animator::clip("Walk"))
        .attach(Attachment::new(Model::sword(), "hand.r"))
        .attach(Attachment::new(Model::shield(), "hand.l").tint_parts(["cloth"]))
        .tint_parts(["cloth"])
        .tint(Color::hex(0xc9302c));
    let wings = [[0.0, 0.1, 0.7], [0.9, 0.25, -0.3], [0.0, 0.0, -0.2], [-0.9, 0.25, -0.3]];
    let cloth = Material::new(Color::hex(0xf2b92c)).double_sided();
    let kite = Model::shape(Mesh::new(wings, [0, 1, 2, 0, 2, 3]), cloth);
    let cart = Prefab::new(cart()?).footing(Footing::Tilt);
    let mut bridge = Bridge::new();
    bridge.prefab("soldier", soldier.exit(death("Death")).exit(death("Death2")))?;
    bridge.prefab("cart", cart.exit(lie(Exit::new())))?;
    bridge.prefab("kite", Prefab::new(kite).footing(Footing::Fly).exit(lie(Exit::new())))?;
    bridge.effect("shell", Effect::new().burst(Emitter::sparks().count(300).speed(4.0, 12.0)))?;

    let scene = bridge.scene_mut();
    scene.set_terrain(Terrain::from_fn("hills", [400.0, 400.0], 1.5, height)?)?;
    scene.environment_mut().fog = Some(Fog::between(60.0, 220.0));
    let target = Vec3::new(0.0, height(0.0, 42.0), 42.0);
    let cursor = scene.spawn(target);
    scene.add(cursor, Ring::new(BLAST_RADIUS, Color::WHITE).width(0.12));

    App::new(bridge)
        .high_quality()
        .simulation(simulation)
        .camera(target + Vec3::new(-6.0, 5.0, 17.0), target + Vec3::Y)
        .after_present(move |turn| {
            let scene = turn.bridge.scene_mut();
            let pixel = turn.input.cursor();
            let Some(point) = pixel.and_then(|it| scene.pick_ground(it, turn.size)) else { return };
            scene.node_mut(cursor).into_iter().for_each(|mut cursor| cursor.set_placement(point));
            if turn.input.click(MouseButton::Left).is_some() {
                _ = shells.send(point);
            }
        })
        .run_or_screenshot("hills.png", secs(4.8))?;
    Ok(())
}
