//! What lights do to a white wall.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Color, Light, Mesh, Model, NodeId,
    writer::{Row, SceneWriter},
};

use crate::harness::Harness;

/// The light is 2 m in front of the wall.
fn wall_with(light: Light) -> (Harness, NodeId) {
    let mut harness = Harness::new();
    harness
        .scene
        .spawn_look(Model::shape(Mesh::cube(20.0), Color::WHITE), Vec3::NEG_Z * 10.0)
        .unwrap();
    let node = harness.put(Vec3::Z * 2.0, light);
    (harness, node)
}

fn brightness(harness: &mut Harness, x: f32) -> f32 {
    let [red, green, blue] = harness.screenshot().at(x, 0.0);
    Color::from_bytes([red, green, blue, 255]).to_linear().x
}

#[test]
fn intensity_is_the_brightness_at_one_metre_and_goes_with_the_node() {
    let (mut harness, node) = wall_with(Light::point(Color::WHITE, 2.0, 100.0));
    assert!((brightness(&mut harness, 0.0) - 0.5).abs() < 0.04);
    let row = Row::of(&harness.scene, node).unwrap();
    SceneWriter::new(&mut harness.scene, 0.0).set_fade(row, 0.5);
    assert!((brightness(&mut harness, 0.0) - 0.25).abs() < 0.02);
    harness.scene.node_mut(node).unwrap().set_visible(false);
    assert_eq!(brightness(&mut harness, 0.0), 0.0);
}

#[test]
fn a_spot_light_shines_along_minus_z_within_its_cone() {
    let (mut harness, _) = wall_with(Light::spot(Color::WHITE, 2.0, 100.0, 0.3, 0.5));
    assert!(brightness(&mut harness, 0.5) > 0.4);
    assert_eq!(brightness(&mut harness, 1.2), 0.0);
}

#[test]
fn a_flicker_stays_within_its_share() {
    let (mut harness, _) = wall_with(Light::point(Color::WHITE, 2.0, 100.0).flicker(0.5));
    let levels = (0..12).map(|step| {
        harness.scene.advance_to(f64::from(step) * 0.1);
        brightness(&mut harness, 0.0)
    });
    let (least, most) =
        levels.fold((1.0, 0.0), |(least, most), level| (level.min(least), level.max(most)));
    assert!(least > 0.23 && most < 0.52 && most - least > 0.05, "{least} {most}");
}
