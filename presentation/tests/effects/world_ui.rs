//! These tests check how bars, rings, lines and labels are drawn.

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{
    Bar, Camera, Color, Emitter, Font, Label, Line, Look, Mesh, Model, Placement, Ring, Terrain,
};

use crate::harness::Harness;

#[test]
fn a_bar_fills_from_the_left_in_its_own_colours() {
    let mut harness = Harness::new();
    harness.renderer.settings_mut().samples = 4;
    let bar = Bar::new()
        .size(8.0, 0.5)
        .above(2.0)
        .color(Color::hex(0xff0000))
        .background(Color::hex(0x3060c0));
    let node = harness.put(Vec3::ZERO, bar.hidden_when_full());
    assert!(harness.screenshot().lit().is_empty());
    harness.scene.get_mut::<Bar>(node).unwrap().set_fill(0.25);
    let screenshot = harness.screenshot();
    let [least, most] = screenshot.bounds();
    assert!(
        least.abs_diff_eq(Vec2::new(-4.0, 1.75), 0.05)
            && most.abs_diff_eq(Vec2::new(4.0, 2.25), 0.05)
    );
    assert!(matches!(screenshot.at(-2.1, 2.0), [230..=255, 0, 0]));
    assert_eq!(screenshot.at(-1.9, 2.0), [0x30, 0x60, 0xc0]);
    harness.scene.node_mut(node).unwrap().set_visible(false);
    assert!(harness.screenshot().lit().is_empty());
}

#[test]
fn the_nearer_of_two_bars_is_on_top_and_tiny_ones_cost_no_draw() {
    let mut harness = Harness::new();
    harness.screenshot();
    let bare = harness.renderer.stats().draw_calls;
    harness.put(Vec3::ZERO, Bar::new().size(0.15, 0.05));
    harness.screenshot();
    assert_eq!(harness.renderer.stats().draw_calls, bare);
    for (z, color) in [(-1.0, 0xff0000), (1.0, 0x00ff00), (0.0, 0x0000ff)] {
        harness.put(Vec3::Z * z, Bar::new().size(4.0, 1.0).above(0.0).color(Color::hex(color)));
    }
    assert!(matches!(harness.screenshot().at(0.0, 0.0), [0, 230..=255, 0]));
    assert_eq!(harness.renderer.stats().draw_calls, bare + 1);
}

#[test]
fn a_ring_lies_level_around_its_node() {
    let mut harness = Harness::new();
    let camera = harness.scene.camera_mut();
    camera.eye = Vec3::Y * 10.0;
    camera.look_at(Vec3::ZERO);
    harness.put(Vec3::X, Ring::new(3.0, Color::WHITE).width(0.5));
    let lit = harness.screenshot().lit();
    assert!(lit.iter().all(|point| (2.45..3.05).contains(&point.distance(Vec2::X))));
    assert!((3400..3700).contains(&lit.len()), "{}", lit.len());
}

#[test]
fn a_line_joins_its_ends_and_may_pass_behind_the_camera() {
    let mut harness = Harness::new();
    let node =
        harness.put(Vec3::new(-3.0, -3.0, 0.0), Line::to(Vec3::new(2.0, 2.0, 0.0), Color::WHITE));
    let screenshot = harness.screenshot();
    assert!(screenshot.lit().iter().all(|point| (point.x - point.y).abs() < 0.11));
    assert!(screenshot.bounds()[0].x < -2.9 && (1.9..2.1).contains(&screenshot.bounds()[1].x));

    *harness.scene.camera_mut() = Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
    harness.scene.node_mut(node).unwrap().set_placement(Vec3::NEG_Y);
    harness.scene.get_mut::<Line>(node).unwrap().set_end(Vec3::new(0.0, -1.0, 50.0));
    let [least, most] = harness.screenshot().bounds();
    assert!(least.y < -4.9 && most.y < -1.0 && most.x < 0.3, "{least} {most}");
}

#[test]
fn a_label_is_centred_outlined_and_follows_its_text() {
    let mut harness = Harness::new();
    let label = Label::new("HH").size(2.0).above(1.0).outline(Color::hex(0xff0000));
    let node = harness.put(Vec3::ZERO, label);
    let screenshot = harness.screenshot();
    let [least, most] = screenshot.bounds();
    assert!((least.x + most.x).abs() < 0.15 && least.y > 1.0 && most.y < 3.0, "{least} {most}");
    assert!(screenshot.find(|color| color == [255; 3]).len() > 200);
    assert!(screenshot.find(|color| color == [255, 0, 0]).len() > 200);
    harness.scene.get_mut::<Label>(node).unwrap().set_text("HHHH\nH");
    let [_, larger] = harness.screenshot().bounds();
    assert!(larger.abs_diff_eq(Vec2::new(2.0 * most.x, most.y + 2.0), 0.15), "{larger} {most}");
}

#[test]
fn a_users_font_is_drawn_and_letters_survive_a_full_atlas() {
    let mut harness = Harness::new();
    let fixed_width = || Font::from_bytes("hack.ttf", epaint_default_fonts::HACK_REGULAR).unwrap();
    harness.put(Vec3::ZERO, Label::new("iiii").size(2.0).font(&fixed_width()));
    let first = harness.screenshot();
    assert!(first.bounds()[1].x > 1.8);
    // Each font that is read is a new one, whose letters take room of their own.
    for _ in 0..3 {
        let nodes: Vec<_> = (0..600)
            .map(|_| harness.put(Vec3::ZERO, Label::new("█").font(&fixed_width())))
            .collect();
        harness.screenshot();
        nodes.into_iter().for_each(|node| assert!(harness.scene.destroy(node)));
        harness.scene.advance_to(0.0);
    }
    let last = harness.screenshot();
    assert!(first.0.rgba().iter().zip(last.0.rgba()).all(|(one, other)| one.abs_diff(*other) < 8));
}

#[test]
fn bytes_that_are_no_font_are_refused_by_name() {
    let error =
        Font::from_bytes("title.ttf", &epaint_default_fonts::HACK_REGULAR[..100]).unwrap_err();
    assert!(error.to_string().starts_with("title.ttf is not a font"), "{error}");
}

#[test]
fn a_bar_and_a_label_clear_the_figure_unless_they_are_given_a_height() {
    // The post is 1 m tall, twice that by its look, and 3 m by its node's scale.
    let post = Model::shape(Mesh::cube(1.0).placed(Vec3::Y * 0.5), Color::BLACK);
    let bottom = |bar: Option<Bar>, label: Option<Label>| {
        let mut harness = Harness::new();
        let placement = Placement::IDENTITY.with_scale(1.5);
        let node =
            harness.scene.spawn_look(Look::new(post.clone()).height(2.0), placement).unwrap();
        bar.map(|bar| harness.scene.add(node, bar.size(2.0, 0.2)));
        label.map(|label| harness.scene.add(node, label.size(0.8)));
        harness.screenshot().bounds()[0].y
    };
    assert!((3.1..3.2).contains(&bottom(Some(Bar::new()), None)));
    assert!((3.9..4.0).contains(&bottom(Some(Bar::new().above(4.0)), None)));
    assert!((3.3..3.6).contains(&bottom(None, Some(Label::new("H")))));
    assert!((4.0..4.3).contains(&bottom(None, Some(Label::new("H").above(4.0)))));
}

#[test]
fn nothing_of_a_node_shows_at_opacity_zero() {
    let mut harness = Harness::new();
    let node = harness.put(Vec3::ZERO, Bar::new().size(2.0, 0.3));
    harness.scene.add(node, Label::new("name").size(1.0));
    harness.scene.add(node, Line::to(Vec3::X, Color::WHITE));
    harness.scene.add(node, Emitter::torch().warm());
    let child = harness.put(Vec3::NEG_Y, Ring::new(1.0, Color::WHITE));
    harness.scene.set_parent(child, Some(node)).unwrap();
    harness.scene.camera_mut().eye.y = 5.0;
    harness.scene.camera_mut().look_at(Vec3::ZERO);
    for opacity in [0.0, 1.0] {
        harness.scene.node_mut(node).unwrap().set_opacity(opacity);
        harness.scene.advance_to(harness.scene.time() + 0.5);
        assert_eq!(harness.screenshot().find(|color| color != [0; 3]).is_empty(), opacity == 0.0);
    }
}

#[test]
fn a_bar_high_above_its_node_is_as_legible_from_above_with_a_terrain_as_without() {
    let [flat, on_terrain] = [None, Terrain::from_fn("plain", [8.0, 8.0], 1.0, |_, _| 0.0).ok()]
        .map(|terrain| {
            let mut harness = Harness::new();
            terrain
                .into_iter()
                .for_each(|it| _ = harness.scene.set_terrain(it.without_mesh()).unwrap());
            *harness.scene.camera_mut() = Camera::looking_at(Vec3::new(0.0, 75.0, 1.0), Vec3::ZERO);
            harness.put(Vec3::ZERO, Bar::new().above(60.0));
            harness.screenshot().lit().len()
        });
    assert!(flat > 0 && on_terrain == flat, "{flat} {on_terrain}");
}
