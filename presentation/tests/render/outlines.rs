//! These tests check the width and the colour of outlines.

use throng_presentation::glam::Vec3;
use throng_presentation::{Attachment, Color, Look, Model, Placement, Settings};

use crate::harness::{Harness, SIDE, Screenshot};
use crate::test_models::{BLUE, GREEN, quad, unlit, walker};

const GOLD: u32 = 0xd9a13b;

fn count(screenshot: &Screenshot, color: Color) -> usize {
    screenshot.pixels().iter().filter(|&&pixel| pixel == color.to_bytes()).count()
}

#[test]
fn an_outline_has_its_exact_colour_and_its_width_in_pixels_at_any_size_and_quality() {
    let gold = Color::hex(GOLD);
    for settings in
        [Settings::default(), Settings::high_quality().with_exposure(2.0).with_bloom(0.0)]
    {
        let mut harness = Harness::orthographic(1.28);
        let node = harness.show(Model::shape(quad(1.0), Color::WHITE), Vec3::ZERO);
        harness.node(node).set_outline(gold);
        for (pixels, width) in [(200, 2), (10, 2), (60, 5)] {
            *harness.renderer.settings_mut() = settings.with_outline_width(width as f32);
            harness.node(node).set_placement(Placement::IDENTITY.with_scale(pixels as f32 / 100.0));
            let screenshot = harness.screenshot();
            let row = &screenshot.pixels()[(SIDE * SIDE / 2) as usize..][..SIDE as usize];
            let outlined: Vec<usize> =
                (0..row.len()).filter(|&x| row[x] == gold.to_bytes()).collect();
            let (left, right) = (128 - pixels / 2, 128 + pixels / 2);
            assert_eq!(
                outlined,
                (left - width..left).chain(right..right + width).collect::<Vec<_>>()
            );
            assert_eq!(row.iter().filter(|pixel| pixel[3] > 0).count(), pixels + 2 * width);
        }
    }
}

#[test]
fn only_the_chosen_figures_of_a_crowd_are_outlined_each_in_its_colour_and_at_the_last_lod() {
    let mut harness = Harness::orthographic(32.0);
    *harness.renderer.settings_mut() = Settings::default().with_detail(3.0).with_shadows(true);
    let look = harness.scene.register(walker()).unwrap();
    let place = |index: usize| {
        Vec3::new((index % 32) as f32 * 2.0 - 31.0, (index / 32) as f32 * 2.0 - 32.0, 0.0)
    };
    let nodes: Vec<_> =
        (0..1024).map(|index| harness.scene.spawn_figure(look, place(index))).collect();
    let (plain, draws) = (harness.screenshot(), harness.renderer.stats().draw_calls);
    let chosen = [(100, BLUE), (900, GREEN)];
    chosen.into_iter().for_each(|(index, color)| harness.node(nodes[index]).set_outline(color));
    let outlined = harness.screenshot();
    assert_eq!(harness.renderer.stats().visible_figures, 1024);
    for (index, color) in chosen {
        let around =
            (-8..8).flat_map(|x| (-4..12).map(move |y| Vec3::new(x as f32, y as f32, 0.0)));
        let near =
            around.filter(|&at| outlined.at(place(index) + (at + 0.5) / 4.0) == color.to_bytes());
        assert!(count(&outlined, color) > 15 && near.count() == count(&outlined, color));
    }
    chosen.into_iter().for_each(|(index, _)| harness.node(nodes[index]).set_outline(None));
    assert_eq!(harness.screenshot().differences(&plain, 0), 0);
    assert_eq!(harness.renderer.stats().draw_calls, draws);
}

#[test]
fn an_outline_shows_through_a_wall_takes_in_attachments_and_goes_with_a_hidden_figure() {
    let square = Model::shape(quad(0.5), unlit(BLUE));
    let bone = square.bones().next().unwrap().name().to_owned();
    let carried = Attachment::new(square.clone(), bone).offset(Placement::at(1.0, 0.0, 0.0));
    let mut harness = Harness::orthographic(1.28);
    harness.show(Model::shape(quad(3.0), unlit(Color::WHITE)), Vec3::Z);
    let node = harness.show(Look::new(square).attach(carried), Vec3::X * -0.5);
    harness.node(node).set_outline(GREEN);
    let screenshot = harness.screenshot();
    assert_eq!([-0.5, 0.5].map(|x| screenshot.at([x, 0.255, 0.0])), [GREEN.to_bytes(); 2]);
    assert_eq!(count(&screenshot, BLUE), 0);
    for width in [f32::NAN, -1.0, 0.0] {
        harness.renderer.settings_mut().outline_width = width;
        assert_eq!(count(&harness.screenshot(), GREEN), 0);
    }
    harness.renderer.settings_mut().outline_width = f32::INFINITY;
    assert!(count(&harness.screenshot(), GREEN) > 5 * count(&screenshot, GREEN));
    harness.node(node).set_visible(false);
    assert_eq!(count(&harness.screenshot(), GREEN), 0);
}
