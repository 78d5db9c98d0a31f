//! This program is a side-on platformer. The arrow keys run and Space jumps; until one is pressed,
//! it plays itself.

mod rules;

use rules::{Body, Buttons, PLATFORMS, State};
use throng::glam::Vec3;
use throng::{
    Animator, App, Bridge, Color, Follow, KeyCode, Mesh, Model, Motion, Prefab, Simulation,
    Transform, secs,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (world, schedule, player) = rules::new_game();

    let mut bridge = Bridge::new();
    // There is one motion for each `State`, in the enum's order.
    let motions =
        [Motion::clip("Idle"), Motion::clip("Run"), Motion::clip("Run"), Motion::once("Jump")];
    let look = Prefab::new(Model::soldier()).tint(Color::hex(0xc9302c)).tint_parts(["cloth"]);
    bridge.prefab("player", look.animator(Animator::states("state", motions).fade(secs(0.1))))?;
    bridge.bind("state", |state: &State| f32::from(*state as u8));
    bridge.bind_transform(|body: &Body| {
        Transform::from_translation(body.position.extend(0.0)).facing(Vec3::X * body.facing)
    });
    bridge.follow(Follow::new(player, Vec3::new(0.0, 2.5, 10.0)));
    for [left, right, top] in PLATFORMS {
        let slab =
            Model::shape(Mesh::cuboid(Vec3::new(right - left, 0.3, 2.0)), Color::hex(0x7d9c52));
        bridge.scene_mut().spawn_look(slab, Vec3::new(left.midpoint(right), top - 0.15, 0.0))?;
    }

    let mut simulation = Simulation::new(world, schedule);
    let buttons = simulation.input(|world, buttons: Buttons| _ = world.insert_resource(buttons));
    let mut played = false;
    App::new(bridge)
        .high_quality()
        .simulation(simulation)
        .before_present(move |turn| {
            let [left, right, jump] = [KeyCode::ArrowLeft, KeyCode::ArrowRight, KeyCode::Space]
                .map(|key| turn.input.is_held(key));
            played |= left || right || jump;
            let time = turn.bridge.scene().time();
            let demo = Buttons { left: false, right: time < 1.8, jump: (0.2..1.2).contains(&time) };
            buttons.send(if played { Buttons { left, right, jump } } else { demo }).ok();
        })
        .run_or_screenshot("platformer.png", secs(1.3))?;
    Ok(())
}
