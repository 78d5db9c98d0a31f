//! These tests cover the HUD: where widgets land, their exact colours, and their order.

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{Anchor, Bar, Color, ColorRamp, Fog, Widget};

use crate::harness::{Harness, SIDE, Screenshot};

fn show(widgets: impl IntoIterator<Item = Widget>) -> Screenshot {
    let mut harness = Harness::new();
    harness.scene.hud_mut().set("test", widgets);
    harness.screenshot()
}

fn pixel(picture: &Screenshot, x: usize, y: usize) -> [u8; 3] {
    std::array::from_fn(|channel| picture.0.rgba()[4 * (y * SIDE as usize + x) + channel])
}

/// Returns the corners of the box around the lit pixels, counted from the top left.
fn lit_box(picture: &Screenshot) -> [Vec2; 2] {
    let [low, high] = picture.bounds().map(|metres| (20.0 * metres + 99.5).round());
    [Vec2::new(low.x, 199.0 - high.y), Vec2::new(high.x + 1.0, 200.0 - low.y)]
}

#[test]
fn a_rectangle_covers_exactly_its_pixels_at_each_anchor() {
    for (anchor, offset, corner) in [
        (Anchor::TopLeft, [5.0, 7.0], [5.0, 7.0]),
        (Anchor::Top, [0.0, 7.0], [85.0, 7.0]),
        (Anchor::Center, [0.0, 0.0], [85.0, 95.0]),
        (Anchor::Right, [-5.0, 0.0], [165.0, 95.0]),
        (Anchor::BottomRight, [-5.0, -7.0], [165.0, 183.0]),
    ] {
        let widget = Widget::rectangle([30.0, 10.0]).at(anchor, offset);
        let expected = [Vec2::from(corner), Vec2::from(corner) + Vec2::new(30.0, 10.0)];
        assert_eq!(widget.bounds([200.0; 2]), expected);
        assert_eq!(lit_box(&show([widget])), expected, "{anchor:?}");
    }
}

#[test]
fn a_selection_box_has_an_outline_and_a_clear_inside() {
    let dragged = Widget::between([60.0, 20.0], [20.0, 50.0]);
    let picture = show([dragged.color(Color::CLEAR).outline(Color::WHITE, 2.0)]);
    assert_eq!(lit_box(&picture), [Vec2::new(20.0, 20.0), Vec2::new(60.0, 50.0)]);
    assert_eq!(picture.lit().len(), 40 * 30 - 36 * 26);
}

#[test]
fn the_hud_covers_the_scene_and_keeps_its_exact_colours_in_fog() {
    let mut harness = Harness::new();
    harness.put(Vec3::Z * 9.5, Bar::new().above(0.0));
    harness.scene.environment_mut().fog = Some(Fog::between(1.0, 2.0));
    let cover = Widget::rectangle([200.0; 2]).color(Color::hex(0xc86432));
    harness.scene.hud_mut().set("cover", [cover]);
    assert!(harness.screenshot().find(|color| color != [200, 100, 50]).is_empty());
}

#[test]
fn groups_keep_their_order_when_they_are_replaced_and_go_when_they_are_removed() {
    let square = |rgb| [Widget::rectangle([10.0; 2]).color(Color::hex(rgb))];
    let mut harness = Harness::new();
    harness.scene.hud_mut().set("back", square(0xff0000));
    harness.scene.hud_mut().set("front", square(0x00ff00));
    harness.scene.hud_mut().set("back", square(0x0000ff));
    assert_eq!(pixel(&harness.screenshot(), 5, 5), [0, 255, 0]);
    harness.scene.hud_mut().remove("front");
    assert_eq!(pixel(&harness.screenshot(), 5, 5), [0, 0, 255]);
    harness.scene.hud_mut().clear();
    assert!(harness.screenshot().lit().is_empty());
}

#[test]
fn text_and_ticks_fill_the_bounds_that_they_report() {
    let ramp = ColorRamp::new([(0.0, Color::WHITE)]);
    let bar = |size| {
        let ticks = [(0.0, "0.0"), (2.0, "2.0"), (9.0, "This is out of range")];
        Widget::color_bar(ramp.clone(), 0.0..=2.0, size).ticks(ticks)
    };
    for widget in [Widget::text("Hg\nlonger (y)"), bar([10.0, 100.0]), bar([100.0, 10.0])] {
        let widget = widget.at(Anchor::BottomRight, [-20.0, -20.0]);
        let [min, max] = widget.bounds([200.0; 2]);
        let [lit_min, lit_max] = lit_box(&show([widget]));
        for margin in [lit_min - min, max - lit_max] {
            assert!(margin.min_element() > -1.5 && margin.max_element() < 6.0, "{margin}");
        }
    }
}

#[test]
fn a_colour_bar_shows_its_ramp_upwards_or_to_the_right() {
    let ramp = ColorRamp::new([(0.0, Color::hex(0x204080)), (200.0, Color::hex(0xffe010))]);
    let upright = show([Widget::color_bar(ramp.clone(), 0.0..=100.0, [10.0, 100.0])]);
    let level = show([Widget::color_bar(ramp.clone(), 0.0..=100.0, [100.0, 10.0])]);
    for step in [0, 37, 99] {
        let [red, green, blue, _] = ramp.at(step as f32 + 0.5).to_bytes();
        assert_eq!(pixel(&upright, 5, 99 - step), [red, green, blue]);
        assert_eq!(pixel(&level, step, 5), [red, green, blue]);
    }
}

#[test]
fn widgets_with_no_size_or_no_place_draw_nothing() {
    let picture = show([
        Widget::text(""),
        Widget::text("a").pixels(0.0),
        Widget::text("a").at(Anchor::Center, [f32::NAN, 0.0]),
        Widget::rectangle([0.0, 10.0]).outline(Color::WHITE, 1.0),
        Widget::rectangle([f32::INFINITY, 10.0]),
        Widget::color_bar(ColorRamp::new([]), 0.0..=1.0, [f32::NAN, 10.0]),
    ]);
    assert!(picture.lit().is_empty());
}
