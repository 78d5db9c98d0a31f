//! This program seats knights on galloping horses. Each is a child entity of its horse, with its own
//! animator, cues and exit. Now and then a knight is struck from the saddle, or a horse falls with him.
//!
//! For another mount, give a model and the bone to sit on: `riders Fox.glb b_Spine01_02`.

mod horse;
mod knight;

use std::error::Error;

use throng::glam::{Quat, Vec3, Vec3Swizzles};
use throng::{
    Animator, App, Bridge, Component, Entity, Exit, Footing, Model, Parent, Phase, Prefab,
    Schedule, Terrain, Transform, Visual, With, World, secs,
};

const HORSES: usize = 400;
/// The horses go around the origin at this many metres a second.
const SPEED: f32 = 6.0;

struct Horse;
impl Component for Horse {}

fn spawn_pair(world: &mut World, index: usize) {
    let radius = 30.0 + 3.0 * (index % 10) as f32;
    let place =
        Quat::from_rotation_y(0.157 * (index / 10) as f32 + 0.61 * index as f32 % 0.1) * Vec3::X;
    let horse =
        world.spawn((Transform::from_translation(place * radius), Visual::new("horse"), Horse));
    // A rider's transform is relative to its seat.
    let knight = world.spawn((Transform::IDENTITY, Visual::new("knight")));
    world.set_parent(knight, Some(horse)).expect("both are alive");
}

fn gallop(world: &mut World) {
    let step = SPEED * world.delta_seconds();
    world.query_mut::<(&mut Transform, With<Horse>)>().for_each(|(transform, _)| {
        let from = transform.translation;
        let to = Quat::from_rotation_y(step / from.length()) * from;
        *transform = Transform::from_translation(to).facing(to - from);
    });
}

fn fight(world: &mut World) {
    let tick = world.tick();
    let riders = world.query::<(Entity, &Parent)>().into_iter();
    let pairs: Vec<_> = riders.map(|(knight, horse)| (knight, horse.entity())).collect();
    for (index, (knight, horse)) in (0..).zip(pairs) {
        let ahead = world.get::<Transform>(horse).map_or(Vec3::Z, |it| it.rotation * Vec3::Z);
        match (tick + 37 * index) % 1800 {
            0 => {
                world.throw(knight, 2.0 * Vec3::Y - ahead);
                world.despawn(knight);
            }
            // Despawning the horse ends its rider too, and its throw goes for both.
            900 => {
                world.throw(horse, SPEED * ahead + Vec3::Y);
                world.despawn(horse);
                spawn_pair(world, tick as usize);
            }
            turn if turn % 90 == 45 => _ = world.cue(knight, "swing"),
            _ => {}
        }
    }
}

/// Makes a mount of any model that has clips, with its seat on its back above `bone`.
fn load_mount(path: &str, bone: &str) -> Result<Prefab, Box<dyn Error>> {
    let model = Model::load(path)?.standing(2.0)?;
    let joint = model.bone_position(model.bone_index(bone)?, None, 0.0);
    let corners = model.triangles_at(None, 0.0).into_flattened().into_iter();
    let over_joint = corners.filter(|corner| corner.xz().distance(joint.xz()) < 0.3);
    let back = over_joint.map(|corner| corner.y - joint.y).fold(0.0, f32::max);
    let clips = model.clips().map(|clip| clip.name().to_owned());
    let gait = clips.max_by_key(|name| name.contains("Run") || name.contains("Gallop"));
    Ok(Prefab::new(model)
        .animator(Animator::clip(gait.ok_or("the mount has no clips")?))
        .seat("saddle", bone, Vec3::Y * (back - knight::SEAT_HEIGHT))
        .exit(Exit::new().fade(secs(0.5))))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::with_rate(30);
    (0..HORSES).for_each(|index| spawn_pair(&mut world, index));
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, gallop);
    schedule.add(Phase::Simulation, fight);

    let mount = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => Prefab::new(horse::model()?)
            .animator(Animator::clip("Gallop"))
            .seat("saddle", "back", Vec3::Y * (horse::SADDLE_HEIGHT - knight::SEAT_HEIGHT))
            .tint_parts(["coat"])
            .pick_tint(horse::coats())
            .exit(Exit::play("Death").hold(secs(20)).fade(secs(2))),
        [path, bone] => load_mount(path, bone)?,
        _ => return Err("give either no arguments, or a model and the bone to sit on".into()),
    };
    let mut bridge = Bridge::new();
    bridge.prefab("horse", mount.footing(Footing::Tilt))?;
    bridge.prefab("knight", knight::prefab()?.rides("saddle"))?;
    let downs =
        |x: f32, z: f32| 2.5 * (0.07 * x).sin() * (0.09 * z).cos() + (0.13 * z + 0.05 * x).sin();
    bridge.scene_mut().set_terrain(Terrain::from_fn("downs", [400.0, 400.0], 2.0, downs)?)?;

    let app = App::new(bridge)
        .high_quality()
        .simulate(world, schedule)
        .camera([64.0, 3.0, -7.0], [52.0, -0.5, 0.0]);
    app.run_or_screenshot("riders.png", secs(4))?;
    Ok(())
}
