//! These tests check that a figure's own colours replace those of its model's regions, near and far.

use throng_presentation::glam::{Quat, Vec2, Vec3, Vec4};
use throng_presentation::{
    Attachment, Color, ColorSlot, Look, Material, Mesh, Model, ModelBuilder, Placement, Region,
    Settings, Texture,
};

use crate::harness::{Harness, Screenshot, assert_color, max_channel_difference};
use crate::test_models::{BLUE, GREEN, RED, quad, sample, stripes, unlit};

const DARK_RED: u32 = 0x701418;
const SKIN: u32 = 0xeab48c;
const SLOTS: [ColorSlot; 4] = [ColorSlot::Team, ColorSlot::Cloth, ColorSlot::Skin, ColorSlot::Hair];

/// Returns an atlas of two swatches, dark red and skin, which both darken downwards.
fn atlas() -> Texture {
    let texels = (0..128 * 128).flat_map(|index| {
        let color = Color::hex(if index % 128 < 64 { DARK_RED } else { SKIN });
        Color::BLACK.mix(color, 1.2 - 0.7 * (index / 128) as f32 / 128.0).to_bytes()
    });
    Texture::from_rgba(128, 128, texels.collect()).unwrap()
}

/// Returns a round cape around the origin, a head above it and a plume of the cape's red beside
/// that, all painted from the atlas.
fn caped() -> Model {
    let mut model = ModelBuilder::new("caped");
    let bone = model.bone("root", None, Placement::IDENTITY);
    let material = unlit(Color::WHITE).with_name("atlas").with_base_color_map(atlas());
    for (name, radius, at, u) in [
        ("cape", 0.5, Vec3::ZERO, 0.25),
        ("head", 0.3, Vec3::Y * 0.8, 0.75),
        ("plume", 0.25, Vec3::new(0.6, 0.8, 0.0), 0.25),
    ] {
        let mesh = Mesh::sphere(radius);
        let uvs: Vec<_> =
            mesh.positions().iter().map(|at| Vec2::new(u, 0.5 - 0.45 * at.y / radius)).collect();
        model.part(name, bone, mesh.with_uvs(uvs).placed(at), &material);
    }
    model.build().unwrap()
}

fn linear(pixel: [u8; 4]) -> Vec4 {
    Color::from_bytes(pixel).to_linear()
}

fn mean_color(screenshot: &Screenshot) -> Vec3 {
    let sum: Vec4 = screenshot.pixels().iter().map(|&pixel| linear(pixel) * linear(pixel).w).sum();
    sum.truncate() / sum.w
}

/// Returns four squares in a row, centred on x = -1.5 to 1.5, as the parts "a" to "d".
fn squares(material: impl Fn(usize) -> Material) -> Model {
    let mut model = ModelBuilder::new("squares");
    let bone = model.bone("root", None, Placement::IDENTITY);
    for (index, name) in ["a", "b", "c", "d"].into_iter().enumerate() {
        model.part(name, bone, quad(1.0).placed(Vec3::X * (index as f32 - 1.5)), material(index));
    }
    model.build().unwrap()
}

#[test]
fn a_dark_red_cape_turns_bright_blue_green_or_white_and_the_face_stays_near_and_far() {
    let cape = Region::color(Color::hex(DARK_RED)).and(Region::part("cape"));
    let model = caped().with_region(ColorSlot::Team, cape).unwrap();
    let mut triangles = u64::MAX;
    // The figure is 170 pixels tall, and these draw it as if it were 170, 42 and 21.
    for detail in [0.0, 4.0, 8.0] {
        let mut harness = Harness::orthographic(1.2);
        harness.renderer.settings_mut().detail = detail;
        let node = harness.show(model.clone(), Placement::IDENTITY);
        let (before, draws) = (harness.screenshot(), harness.renderer.stats().draw_calls);
        assert!(std::mem::replace(&mut triangles, harness.renderer.stats().triangles) > triangles);
        for color in [BLUE, GREEN, Color::WHITE] {
            harness.node(node).set_color(ColorSlot::Team, color);
            let after = harness.screenshot();
            let [top, middle, bottom] = [0.3, 0.0, -0.35].map(|y| linear(after.at([0.02, y, 0.0])));
            assert!(middle.abs_diff_eq(color.to_linear(), 0.15), "{middle} at detail {detail}");
            assert!(bottom.element_sum() < top.element_sum() - 0.15, "the shading is lost");
            for unchanged in [[0.0, 0.85, 0.0], [0.65, 0.85, 0.0]] {
                // A far LOD's face that spans two parts takes a little from each.
                let steps = max_channel_difference(after.at(unchanged), before.at(unchanged));
                assert!(steps <= if detail == 0.0 { 0 } else { 6 }, "{steps} at detail {detail}");
            }
            assert_eq!(harness.renderer.stats().draw_calls, draws);
        }
        harness.node(node).set_color(ColorSlot::Team, None);
        assert_eq!(harness.screenshot().differences(&before, 0), 0);
    }
}

#[test]
fn the_last_lod_has_the_mean_colour_of_the_recoloured_model() {
    let model = caped().with_region(ColorSlot::Team, Region::color(Color::hex(DARK_RED))).unwrap();
    let mut harness = Harness::orthographic(1.5);
    harness.show(Look::new(model).color(ColorSlot::Team, GREEN), Placement::IDENTITY);
    let near = mean_color(&harness.screenshot());
    harness.renderer.settings_mut().detail = 60.0;
    let far = mean_color(&harness.screenshot());
    assert_eq!(harness.renderer.stats().triangles, 8);
    assert!(far.abs_diff_eq(near, 0.1) && far.y > 0.7, "{far} against {near}");
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_knights_red_cape_turns_blue_and_his_face_stays_near_and_far() {
    let knight = sample("characters/kaykit-adventurers/Knight.glb");
    let on_cape =
        |color: &&throng_presentation::MainColor| color.parts().next().unwrap().0 == "Knight_Cape";
    let red = knight.main_colors().iter().find(on_cape).unwrap().color();
    let knight = knight.with_region(ColorSlot::Team, Region::color(red)).unwrap();
    let look = Look::new(knight).hide(["Knight_Helmet"]).offset(Placement::at(0.0, -1.2, 0.0));
    for detail in [0.0, 4.0, 8.0] {
        let mut harness = Harness::orthographic(2.0);
        harness.renderer.settings_mut().detail = detail;
        let back = Placement::at(1.0, 0.0, -3.0).with_rotation(Quat::from_rotation_y(3.1));
        let nodes = [Placement::at(-1.0, 0.0, 0.0), back].map(|at| harness.show(look.clone(), at));
        let before = harness.screenshot();
        nodes.into_iter().for_each(|node| harness.node(node).set_color(ColorSlot::Team, BLUE));
        let (after, cape, face) = (harness.screenshot(), [1.0, -0.55, 0.0], [-1.1, 0.25, 0.0]);
        let ([red, _, _, _], [now_red, now_green, now_blue, _]) = (before.at(cape), after.at(cape));
        assert!(red > 120 && now_blue > 170 && now_red.max(now_green) < 70, "{:?}", after.at(cape));
        assert!(before.at(face)[0] > before.at(face)[2] + 20, "that is no face");
        assert!(max_channel_difference(after.at(face), before.at(face)) <= 1, "at detail {detail}");
    }
}

#[test]
fn four_regions_by_part_material_vertex_colour_and_mask_take_four_colours_in_one_draw() {
    let grey = Color::linear(0.2, 0.2, 0.2);
    let model = squares(|index| {
        unlit(if index == 2 { RED } else { grey }).with_name(["x", "wool", "y", "z"][index])
    });
    let mut harness = Harness::orthographic(2.0);
    let node = harness.show(model.clone(), Placement::IDENTITY);
    let (plain, draws) = (harness.screenshot(), harness.renderer.stats().draw_calls);

    let right_half = Region::mask(stripes(&[[0, 0, 0, 255], [255; 4]])).and(Region::part("d"));
    let regions = [Region::part("a"), Region::material("wool"), Region::color(RED), right_half];
    let add = |model: Model, (slot, region)| model.with_region(slot, region).unwrap();
    let look = harness.scene.register(SLOTS.into_iter().zip(regions).fold(model, add)).unwrap();
    harness.node(node).set_look(look).unwrap();
    assert_eq!(harness.screenshot().differences(&plain, 0), 0);

    let colors = [0x2060ff, 0x30c040, 0xffd020, 0xa020c0].map(Color::hex);
    SLOTS
        .into_iter()
        .zip(colors)
        .for_each(|(slot, color)| harness.node(node).set_color(slot, color));
    let screenshot = harness.screenshot();
    for (x, color) in [-1.5, -0.5, 0.5, 1.75].into_iter().zip(colors) {
        assert_color(screenshot.at([x, 0.0, 0.0]), color);
    }
    assert_color(screenshot.at([1.25, 0.0, 0.0]), grey);
    assert_eq!(harness.renderer.stats().draw_calls, draws);
}

#[test]
fn the_later_of_two_regions_wins_and_black_half_colours_and_tints_all_work() {
    let model = squares(|_| unlit(Color::BLACK));
    let model =
        model.with_region(ColorSlot::Skin, Region::all().except(Region::part("d"))).unwrap();
    let model =
        model.with_region(ColorSlot::Team, Region::part("a").or(Region::part("b"))).unwrap();
    let look = Look::new(model).color(ColorSlot::Team, Color::WHITE).tint_parts(["b"]).tint(GREEN);
    let mut harness = Harness::orthographic(2.0);
    harness.show(look.color(ColorSlot::Skin, RED.with_alpha(0.5)), Placement::IDENTITY);
    let screenshot = harness.screenshot();
    let expected = [Color::WHITE, GREEN, Color::linear(0.5, 0.0, 0.0), Color::BLACK];
    for (x, color) in [-1.5, -0.5, 0.5, 1.5].into_iter().zip(expected) {
        assert_color(screenshot.at([x, 0.0, 0.0]), color);
    }
}

#[test]
fn a_glowing_attachment_takes_its_carriers_colour_near_and_far() {
    let ember = Material::new(Color::BLACK).with_emissive(RED, 1.0);
    let orb =
        Model::shape(Mesh::sphere(0.5), ember).with_region(ColorSlot::Team, Region::color(RED));
    let orb = Attachment::new(orb.unwrap(), "root").offset(Placement::at(-1.2, 0.0, 0.0));
    let mut harness = Harness::orthographic(2.0);
    let environment = harness.scene.environment_mut();
    (environment.sun, environment.sky_light) = (Color::BLACK, Color::BLACK);
    environment.ground_light = Color::BLACK;
    harness.show(Look::new(caped()).attach(orb).color(ColorSlot::Team, GREEN), Placement::IDENTITY);
    for detail in [0.0, 5.0] {
        harness.renderer.settings_mut().detail = detail;
        let screenshot = harness.screenshot();
        assert_color(screenshot.at([-1.2, 0.0, 0.0]), GREEN);
        assert!(screenshot.at([0.0, 0.0, 0.0])[1] < 40);
    }
}

#[test]
fn each_of_thousands_of_figures_keeps_its_own_colour_and_a_new_one_inherits_none() {
    let model = Model::shape(quad(0.9), unlit(RED)).with_region(ColorSlot::Hair, Region::all());
    let mut harness = Harness::orthographic(32.0);
    *harness.renderer.settings_mut() = Settings::default();
    let look = harness.scene.register(model.unwrap()).unwrap();
    let place =
        |index: usize| Vec3::new((index % 64) as f32 - 31.5, (index / 64) as f32 - 31.5, 0.0);
    let nodes: Vec<_> =
        (0..4096).map(|index| harness.scene.spawn_figure(look, place(index))).collect();
    let mut expected = vec![RED; nodes.len()];
    for changed in [0..10, 700..1500, 5..6, 3000..4096] {
        for index in changed.clone() {
            expected[index] = Color::hex((index * 4001 + changed.start) as u32 & 0xff_ffff);
            harness.node(nodes[index]).set_color(ColorSlot::Hair, expected[index]);
        }
        let screenshot = harness.screenshot();
        (0..nodes.len())
            .for_each(|index| assert_color(screenshot.at(place(index)), expected[index]));
    }
    harness.screenshot();
    assert_eq!(harness.renderer.stats().bytes_uploaded, 0);

    harness.scene.destroy(nodes[800]);
    harness.screenshot_at(1.0);
    harness.scene.spawn_figure(look, place(800));
    assert_color(harness.screenshot().at(place(800)), RED);
}

#[test]
fn a_replaced_material_or_texture_is_drawn_near_and_far_and_the_first_model_keeps_its_own() {
    let model = caped();
    let retextured = model.with_texture("atlas", &stripes(&[[0, 0, 255, 255]])).unwrap();
    let repainted = model.with_material("atlas", unlit(GREEN)).unwrap();
    let bald = model.with_part_material("head", unlit(BLUE)).unwrap();
    for detail in [0.0, 4.0] {
        let [own, retextured, repainted, bald] =
            [&model, &retextured, &repainted, &bald].map(|model| {
                let mut harness = Harness::orthographic(1.2);
                harness.renderer.settings_mut().detail = detail;
                harness.show(model.clone(), Placement::IDENTITY);
                let screenshot = harness.screenshot();
                [0.0, 0.85].map(|y| screenshot.at([0.02, y, 0.0]))
            });
        assert_eq!(retextured, [BLUE.to_bytes(); 2]);
        assert_eq!(repainted, [GREEN.to_bytes(); 2]);
        assert!(bald[1] == BLUE.to_bytes() && max_channel_difference(bald[0], own[0]) < 12);
    }
}
