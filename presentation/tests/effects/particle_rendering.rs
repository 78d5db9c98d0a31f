//! These tests check where particles are drawn, and with what size and colour.

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{Color, Emitter, Fog, Mesh, Model, Renderer};

use crate::harness::Harness;

fn dots() -> Emitter {
    Emitter::new()
        .count(1)
        .life(4.0, 4.0)
        .speed(0.0, 0.0)
        .sizes([0.4])
        .colors([Color::WHITE])
        .additive()
}

#[test]
fn a_particle_follows_gravity_and_drag_from_its_true_age() {
    let thrown = dots().cone(Vec3::X, 0.0).speed(3.0, 3.0).gravity(Vec3::NEG_Y * 4.0);
    let coast = 1.0 - (-1.0_f32).exp();
    let mut harness = Harness::new();
    harness.scene.advance_to(43_200.0);
    for (drag, expected) in
        [(0.0, Vec2::new(3.0, -2.0)), (1.0, Vec2::new(3.0 * coast, -4.0 * (1.0 - coast)))]
    {
        harness.scene.clear_effects();
        harness.scene.burst(&thrown.clone().drag(drag), Vec3::ZERO, 43_199.0);
        let [least, most] = harness.screenshot().bounds();
        assert!(least.midpoint(most).abs_diff_eq(expected, 0.05), "{least} {most}");
    }
}

#[test]
fn size_and_colour_change_over_a_life() {
    let mut harness = Harness::new();
    let colors = [Color::hex(0xff0000), Color::hex(0x00ff00), Color::hex(0x0000ff)];
    harness.scene.burst(&dots().sizes([2.0, 6.0]).colors(colors), Vec3::ZERO, 0.0);
    let young = harness.screenshot();
    harness.scene.advance_to(2.0);
    let older = harness.screenshot();
    assert!(matches!(
        (young.at(0.0, 0.0), older.at(0.0, 0.0)),
        ([250..=255, 0, 0], [0, 250..=255, 0])
    ));
    assert!((older.bounds()[1].x / young.bounds()[1].x - 2.0).abs() < 0.1);
}

#[test]
fn a_moving_stream_leaves_the_same_trail_at_any_frame_rate() {
    let screenshots = [3, 144].map(|frames| {
        let mut harness = Harness::new();
        let node = harness.put(Vec3::ZERO, dots().rate(10.0).speed(0.2, 0.5));
        for frame in 0..=frames {
            let seconds = frame as f32 / frames as f32;
            harness.scene.node_mut(node).unwrap().set_placement(Vec3::X * (8.0 * seconds - 4.0));
            harness.scene.advance_to(seconds.into());
        }
        harness.screenshot()
    });
    let [least, most] = screenshots[0].bounds();
    assert!(least.x < -2.5 && most.x > 3.0, "{least} {most}");
    assert!(
        screenshots[0]
            .0
            .rgba()
            .iter()
            .zip(screenshots[1].0.rgba())
            .all(|(one, other)| one.abs_diff(*other) < 8)
    );
}

#[test]
fn a_teleport_leaves_nothing_on_the_way() {
    let mut harness = Harness::new();
    let node = harness.put(Vec3::X * -4.0, dots().rate(1000.0));
    harness.scene.advance_to(0.0);
    harness.scene.advance_to(0.01);
    harness.scene.node_mut(node).unwrap().set_placement(Vec3::X * 4.0);
    harness.scene.advance_to(0.02);
    let lit = harness.screenshot().lit();
    assert!(lit.iter().all(|point| point.x.abs() > 3.7));
    assert!(lit.iter().any(|point| point.x < 0.0) && lit.iter().any(|point| point.x > 0.0));
}

#[test]
fn geometry_and_fog_hide_particles() {
    let mut harness = Harness::new();
    harness.scene.spawn_look(Model::shape(Mesh::cube(2.0), Color::BLACK), Vec3::ZERO).unwrap();
    harness.scene.environment_mut().fog = Some(Fog::between(20.0, 30.0));
    for place in [Vec3::new(-0.5, 0.0, 3.0), Vec3::new(0.5, 0.0, -3.0), Vec3::new(3.0, 0.0, -19.9)]
    {
        harness.scene.burst(&dots(), place, 0.0);
    }
    let [least, most] = harness.screenshot().bounds();
    assert!(least.x > -0.8 && most.x < -0.2, "{least} {most}");
}

#[test]
fn every_emitter_shares_one_draw_call_and_a_new_renderer_draws_the_same() {
    let mut harness = Harness::new();
    harness.screenshot();
    let bare = harness.renderer.stats().draw_calls;
    for index in 0..300 {
        let place = Vec3::X * (index as f32 / 40.0 - 4.0);
        harness.put(place, Emitter::torch());
        harness.scene.burst(&Emitter::sparks(), place, -0.1);
    }
    harness.scene.advance_to(0.0);
    let first = harness.screenshot();
    assert_eq!(harness.renderer.stats().draw_calls, bare + 1);
    harness.renderer = Renderer::new(harness.renderer.gpu(), *harness.renderer.settings()).unwrap();
    assert!(first.lit().len() > 1000 && first.0.rgba() == harness.screenshot().0.rgba());
}
