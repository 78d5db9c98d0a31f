//! What lights do to a white wall.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Color, Light, Mesh, Model, NodeId,
    writer::{Row, SceneWriter},
};

use crate::stage::Stage;

/// The light is 2 m in front of the wall.
fn wall_with(light: Light) -> (Stage, NodeId) {
    let mut stage = Stage::new();
    stage
        .scene
        .spawn_look(Model::shape(Mesh::cube(20.0), Color::WHITE), Vec3::NEG_Z * 10.0)
        .unwrap();
    let node = stage.put(Vec3::Z * 2.0, light);
    (stage, node)
}

fn brightness(stage: &mut Stage, x: f32) -> f32 {
    let [red, green, blue] = stage.shoot().at(x, 0.0);
    Color::from_bytes([red, green, blue, 255]).to_linear().x
}

#[test]
fn intensity_is_the_brightness_at_one_metre_and_goes_with_the_node() {
    let (mut stage, node) = wall_with(Light::point(Color::WHITE, 2.0, 100.0));
    assert!((brightness(&mut stage, 0.0) - 0.5).abs() < 0.04);
    let row = Row::of(&stage.scene, node).unwrap();
    SceneWriter::new(&mut stage.scene, 0.0).set_fade(row, 0.5);
    assert!((brightness(&mut stage, 0.0) - 0.25).abs() < 0.02);
    stage.scene.node_mut(node).unwrap().set_visible(false);
    assert_eq!(brightness(&mut stage, 0.0), 0.0);
}

#[test]
fn a_spot_light_shines_along_minus_z_within_its_cone() {
    let (mut stage, _) = wall_with(Light::spot(Color::WHITE, 2.0, 100.0, 0.3, 0.5));
    assert!(brightness(&mut stage, 0.5) > 0.4);
    assert_eq!(brightness(&mut stage, 1.2), 0.0);
}

#[test]
fn a_flicker_stays_within_its_share() {
    let (mut stage, _) = wall_with(Light::point(Color::WHITE, 2.0, 100.0).flicker(0.5));
    let levels = (0..12).map(|step| {
        stage.scene.advance_to(f64::from(step) * 0.1);
        brightness(&mut stage, 0.0)
    });
    let (least, most) =
        levels.fold((1.0, 0.0), |(least, most), level| (level.min(least), level.max(most)));
    assert!(least > 0.23 && most < 0.52 && most - least > 0.05, "{least} {most}");
}
