//! These tests check that figures which differ in parts, attachments and size are drawn together,
//! and that each still shows exactly its own.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Attachment, Color, Gear, Look, Mesh, Model, ModelBuilder, Placement, Play, Settings,
};

use crate::harness::{Harness, noop_renderer};
use crate::test_models::{BLUE, GREEN, RED, quad, unlit, walker};

const BADGES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

fn badge_at(index: usize) -> Vec3 {
    Vec3::new(0.3 * index as f32 - 0.75, 0.8, 0.0)
}

/// Returns a red ball with a row of blue badges above it, each a part.
fn ball_with_badges() -> Model {
    let mut model = ModelBuilder::new("ball");
    let root = model.bone("root", None, Placement::IDENTITY);
    model.part("ball", root, Mesh::sphere(0.5), unlit(RED));
    for (index, name) in BADGES.into_iter().enumerate() {
        model.part(name, root, quad(0.2).placed(badge_at(index)), unlit(BLUE));
    }
    model.build().unwrap()
}

fn flag() -> Attachment {
    let flag = Model::shape(quad(0.3), unlit(GREEN));
    Attachment::new(flag, "root").offset(Placement::at(0.0, -0.8, 0.0))
}

/// The low six bits of `mix` show badges, the next adds the flag, and the last makes it smaller.
fn mixed_look(model: &Model, flag: &Attachment, mix: usize) -> Look {
    let shown = (0..6).filter(|bit| mix >> bit & 1 == 1).map(|bit| BADGES[bit]);
    let look = Look::new(model.clone()).show_only(shown.chain(["ball"]));
    let look = look.wear(Gear::from((mix & 64 != 0).then(|| flag.clone())));
    look.scale(Vec3::splat(if mix & 128 == 0 { 1.0 } else { 0.75 }))
}

#[test]
fn mixes_of_gear_and_size_add_no_batch_and_no_draw() {
    let (model, flag) = (ball_with_badges(), flag());
    let [one, many] = [127..128, 0..256].map(|mixes| {
        let (mut renderer, target) = noop_renderer(Settings::default().with_shadows(true));
        let mut scene = throng_presentation::Scene::new();
        for mix in mixes {
            scene.spawn_look(mixed_look(&model, &flag, mix), Vec3::ZERO).unwrap();
        }
        renderer.render(&scene, target.view()).unwrap();
        renderer.stats()
    });
    assert_eq!((one.outfits, many.outfits), (1, 1));
    assert!(many.draw_calls <= 2 * one.draw_calls, "{one:?} {many:?}");
}

#[test]
fn each_figure_of_a_batch_shows_its_own_parts_attachment_and_size() {
    let (model, flag) = (ball_with_badges(), flag());
    let mut harness = Harness::orthographic(4.0);
    let mixes: Vec<usize> = (0..16).map(|index| index * 37 % 256).collect();
    let place = |index: usize| Vec3::new((index % 4) as f32, (index / 4) as f32, 1.5) * 2.0 - 3.0;
    for (index, &mix) in mixes.iter().enumerate() {
        harness.show(mixed_look(&model, &flag, mix), place(index));
    }
    harness.renderer.settings_mut().detail = 0.0;
    let screenshot = harness.screenshot();
    assert_eq!((harness.renderer.stats().outfits, harness.renderer.stats().poses), (1, 1));
    for (index, &mix) in mixes.iter().enumerate() {
        let size = if mix & 128 == 0 { 1.0 } else { 0.75 };
        let seen = |at: Vec3| screenshot.at(place(index) + size * at);
        let or_clear = |bit: usize, color| if mix >> bit & 1 == 1 { color } else { Color::CLEAR };
        for badge in 0..6 {
            assert_eq!(seen(badge_at(badge)), or_clear(badge, BLUE).to_bytes(), "mix {mix}");
        }
        assert_eq!(seen(Vec3::NEG_Y * 0.8), or_clear(6, GREEN).to_bytes(), "mix {mix}");
        assert_eq!([0.43, 0.57].map(|x| seen(Vec3::X * x)[3]), [255, 0], "mix {mix}");
    }
}

#[test]
fn a_height_and_an_offset_act_within_a_node_that_is_turned_and_stretched() {
    let offset = Placement::at(0.5, 0.2, 0.0).with_rotation(Quat::from_rotation_z(0.4));
    let node = Placement { scale: Vec3::new(1.5, 0.7, 1.0), ..Placement::IDENTITY };
    let node = node.with_rotation(Quat::from_rotation_z(-0.3));
    let mut harness = Harness::orthographic(3.0);
    let look = Look::new(Model::shape(quad(1.0), unlit(RED))).height(2.0).offset(offset);
    harness.show(look.scale([0.5, 1.25, 1.0]), node);
    let screenshot = harness.screenshot();
    let within = |at: Vec3| offset.to_affine().transform_point3(at) * Vec3::new(0.5, 1.25, 1.0);
    for corner in [[1.0, 1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, -1.0, 0.0]] {
        let seen =
            |reach: f32| node.to_affine().transform_point3(within(reach * Vec3::from(corner)));
        assert_eq!([0.92, 1.08].map(|reach| screenshot.at(seen(reach))[3]), [255, 0]);
    }
}

#[test]
fn a_part_that_is_hidden_in_play_uncovers_what_was_under_it_at_every_size() {
    let mut model = ModelBuilder::new("nut");
    let root = model.bone("root", None, Placement::IDENTITY);
    model.part("kernel", root, Mesh::sphere(0.42), unlit(RED));
    model.part("shell", root, Mesh::sphere(0.5), unlit(BLUE));
    let mut harness = Harness::orthographic(2.56);
    let look = harness.scene.register(model.build().unwrap()).unwrap();
    let [bare, whole] = [-1.25, 1.25].map(|x| harness.scene.spawn_figure(look, Vec3::X * x));
    harness.screenshot();
    harness.node(bare).show_only(["kernel"]).unwrap();
    for pixels in [100.0, 60.0, 30.0, 15.0] {
        for (node, x) in [(bare, -1.25), (whole, 1.25)] {
            harness.node(node).set_placement(Placement::at(x, 0.0, 0.0).with_scale(pixels / 50.0));
        }
        let screenshot = harness.screenshot();
        let seen = [-1.25, 1.25].map(|x| screenshot.at(Vec3::X * x));
        assert!(seen[0][0] > 200 && seen[0][2] < 60, "{seen:?} at {pixels} pixels");
        assert_eq!(seen[1], BLUE.to_bytes(), "at {pixels} pixels");
    }
}

#[test]
fn gear_that_one_figure_takes_up_adds_no_triangles_to_its_crowd() {
    let mut harness = Harness::orthographic(4.0);
    harness.renderer.settings_mut().detail = 0.0;
    let look = harness.scene.register(walker()).unwrap();
    let nodes: Vec<_> = (0..10).map(|_| harness.scene.spawn_figure(look, Vec3::ZERO)).collect();
    harness.screenshot();
    let bare = harness.renderer.stats().triangles;
    harness.node(nodes[3]).attach(&flag()).unwrap();
    harness.screenshot();
    assert_eq!(harness.renderer.stats().triangles, bare + 2);
}

#[test]
fn more_optional_parts_than_a_mask_has_bits_are_still_each_figures_own() {
    let at = |index: usize| Vec3::new((index % 10) as f32 - 4.5, (index / 10) as f32 - 2.0, 0.0);
    let mut model = ModelBuilder::new("board");
    let root = model.bone("root", None, Placement::IDENTITY);
    model.part("ball", root, Mesh::sphere(0.5).placed(Vec3::Y * 4.0), unlit(RED));
    for index in 0..50 {
        model.part(&format!("{index}"), root, quad(0.5).placed(at(index)), unlit(BLUE));
    }
    let (model, mut harness) = (model.build().unwrap(), Harness::orthographic(5.0));
    let look = |index| Look::new(model.clone()).show_only(["ball".to_owned(), format!("{index}")]);
    let looks: Vec<_> = (0..50).map(|index| harness.scene.register(look(index)).unwrap()).collect();
    looks.iter().step_by(3).for_each(|&look| _ = harness.scene.spawn_figure(look, Vec3::ZERO));
    let screenshot = harness.screenshot();
    assert!((0..50).all(|index| screenshot.covers(at(index).x, at(index).y) == (index % 3 == 0)));
    assert_eq!(harness.renderer.stats().outfits, 2);
}

#[test]
fn a_faded_figure_leaves_the_solid_ones_of_its_batch_solid() {
    let mut harness = Harness::orthographic(2.0);
    let look = harness.scene.register(walker()).unwrap();
    let mirrored = Placement { scale: Vec3::new(-1.0, 1.0, 1.0), ..Placement::at(1.0, 0.0, 0.0) };
    let places = [Placement::at(-1.0, 0.0, 0.0), mirrored];
    let nodes = places.map(|place| harness.scene.spawn_figure(look, place));
    nodes.iter().for_each(|&node| harness.node(node).play(Play::new("walk")).unwrap());
    let areas = |harness: &mut Harness| {
        let screenshot = harness.screenshot();
        let left = screenshot.points().filter(|point| point.x < 0.0).count();
        [left, screenshot.area() - left]
    };
    let solid = areas(&mut harness);
    for faded in 0..2 {
        harness.node(nodes[faded]).set_opacity(0.5);
        harness.node(nodes[1 - faded]).set_opacity(1.0);
        let areas = areas(&mut harness);
        assert_eq!(areas[1 - faded], solid[1 - faded]);
        assert!((0.45..0.55).contains(&(areas[faded] as f32 / solid[faded] as f32)));
    }
}
