//! This program shows a score, a legend and a selection box, all fixed to the screen. Drag to select
//! soldiers, who are coloured by their morale.

use throng::glam::{Vec2, Vec3};
use throng::{
    Anchor, App, Bridge, Camera, Color, ColorRamp, Model, MouseButton, NodeId, Ring, Scene, Turn,
    Widget, secs,
};

const SELECTED: u32 = 0xffe14d;

/// Gives a ring to each soldier who is seen inside the box, and shows how many they are.
fn select(scene: &mut Scene, soldiers: &[NodeId], [one, other]: [Vec2; 2], size: [u32; 2]) {
    let mut count = 0;
    for &soldier in soldiers {
        let chest = scene.node(soldier).map(|node| node.placement().translation + Vec3::Y);
        let pixel = chest.and_then(|chest| scene.camera().project(chest, size));
        if pixel.is_some_and(|pixel| pixel.clamp(one.min(other), one.max(other)) == pixel) {
            scene.add(soldier, Ring::new(0.6, Color::hex(SELECTED)));
            count += 1;
        } else {
            scene.remove::<Ring>(soldier);
        }
    }
    show_score(scene, count);
}

fn show_score(scene: &mut Scene, selected: usize) {
    let score =
        Widget::text(format!("{selected} selected")).pixels(32.0).outline(Color::BLACK, 2.0);
    scene.hud_mut().set("score", [score.at(Anchor::Top, [0.0, 16.0])]);
}

fn follow_the_mouse(turn: &mut Turn<'_>, soldiers: &[NodeId]) {
    // The mouse selects here, so it must not also move the camera.
    *turn.orbit = None;
    let (scene, color) = (turn.bridge.scene_mut(), Color::hex(SELECTED));
    let dragging = turn.input.dragging(MouseButton::Left);
    let outline = dragging.map(|[start, now]| Widget::between(start, now).outline(color, 2.0));
    scene.hud_mut().set("selection", outline.map(|it| it.color(color.with_alpha(0.1))));
    if let Some(corners) = turn.input.dragged(MouseButton::Left) {
        select(scene, soldiers, corners, turn.size);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bridge = Bridge::new();
    let scene = bridge.scene_mut();
    *scene.camera_mut() = Camera::looking_at(Vec3::new(0.0, 9.0, 13.0), Vec3::ZERO);
    scene.spawn_look(Model::ground(200.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;

    let morale = ColorRamp::new([(0.0, Color::hex(0xd03020)), (1.0, Color::hex(0x2060e0))]);
    let look = scene.register(throng::Look::new(Model::soldier()).tint_parts(["cloth"]))?;
    let mut soldiers = Vec::new();
    for index in 0..24 {
        let place = Vec3::new((index % 6) as f32 * 2.0 - 5.0, 0.0, (index / 6) as f32 * 2.0 - 3.0);
        let soldier = scene.spawn_figure(look, place);
        if let Some(mut node) = scene.node_mut(soldier) {
            node.set_tint(morale.at(index as f32 / 23.0));
            node.play("Idle")?;
        }
        soldiers.push(soldier);
    }

    let legend = Widget::color_bar(morale, 0.0..=1.0, [16.0, 160.0]);
    let legend = legend.ticks([(0.0, "broken"), (1.0, "steady")]).outline(Color::BLACK, 1.0);
    scene.hud_mut().set("legend", [legend.at(Anchor::Left, [16.0, 0.0])]);
    show_score(scene, 0);

    App::new(bridge)
        .high_quality()
        .size(800, 500)
        .before_present(move |turn| follow_the_mouse(turn, &soldiers))
        .run_or_screenshot("hud.png", secs(0.1))?;
    Ok(())
}
