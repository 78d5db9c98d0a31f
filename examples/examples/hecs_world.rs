//! This program shows a simulation that lives in hecs, through a `Feed`. Click a unit to kill it.

use throng::glam::{Vec2, Vec3};
use throng::{
    Absent, Animator, App, Bridge, Color, Exit, Feed, FixedStep, Model, MouseButton, Name, Prefab,
    Removal, secs,
};

const RATE: u32 = 20;

struct Unit {
    position: Vec2,
    heading: f32,
    speed: f32,
    ticks_left: u32,
}

fn unit(number: u32) -> (Unit,) {
    let heading = 2.4 * number as f32;
    let position = Vec2::new(heading.sin(), heading.cos()) * (number % 200) as f32 * 0.07;
    (Unit {
        position,
        heading,
        speed: 0.8 + (number % 7) as f32 * 0.5,
        ticks_left: 20 + number * 37 % 200,
    },)
}

/// Runs the game's own tick, which knows nothing of Throng.
fn tick(world: &mut hecs::World, spawned: &mut u32) {
    let mut dead: Vec<hecs::Entity> = Vec::new();
    for (entity, unit) in world.query_mut::<(hecs::Entity, &mut Unit)>() {
        unit.heading += 0.02;
        unit.position +=
            Vec2::new(unit.heading.sin(), unit.heading.cos()) * unit.speed / RATE as f32;
        unit.ticks_left -= 1;
        dead.extend((unit.ticks_left == 0).then_some(entity));
    }
    for entity in dead {
        world.despawn(entity).ok();
    }
    while world.len() < 200 {
        world.spawn(unit(*spawned));
        *spawned += 1;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bridge = Bridge::new();
    let gaits =
        Animator::blend("speed", [(0.0, "Idle"), (1.5, "Walk"), (4.0, "Run")]).match_speed();
    let exit = Exit::play("Death").hold(secs(1)).sink(0.5, secs(1));
    bridge.prefab("unit", Prefab::new(Model::soldier()).animator(gaits).exit(exit))?;
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;

    let (mut world, mut spawned) = (hecs::World::new(), 0);
    // Whoever a tick does not mention has died, so no despawn needs reporting.
    let mut feed = Feed::new(RATE, Absent::Gone(Removal::Died));
    let mut clock = FixedStep::new(RATE);
    let (visual, speed) = (Name::new("unit"), Name::new("speed"));

    App::new(bridge)
        .high_quality()
        .camera([0.0, 12.0, 28.0], Vec3::ZERO)
        .before_present(move |turn| {
            // Picking gives back the ids that the feed was given.
            let picked = turn
                .input
                .click(MouseButton::Left)
                .and_then(|pixel| turn.bridge.pick(pixel, turn.size));
            if let Some(entity) = picked.and_then(hecs::Entity::from_bits) {
                world.despawn(entity).ok();
            }
            for _ in 0..clock.advance(turn.elapsed) {
                tick(&mut world, &mut spawned);
                for (entity, unit) in world.query_mut::<(hecs::Entity, &Unit)>() {
                    let id = entity.to_bits().get();
                    feed.set_on_ground(id, visual, unit.position, unit.heading);
                    feed.set_value(id, speed, unit.speed);
                }
                turn.bridge.receive(feed.finish());
            }
        })
        .run_or_screenshot("hecs_world.png", secs(3))?;
    Ok(())
}
