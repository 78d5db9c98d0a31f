//! These tests check that a change of LOD cannot be seen when LODs are cross-faded.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{Alpha, Color, Look, Material, Mesh, Model, Placement, Settings};

use crate::harness::{Harness, SIDE, Screenshot};
use crate::test_models::{BLUE, RED, quad, sample, unlit, walker};

/// A figure shrinks by this factor in each frame, as one 40 m away does when it recedes at 12 m/s.
const STEP: f32 = 0.995;
/// This many frames to each side of a change of LOD hold its whole cross-fade.
const WINDOW: usize = 97;

/// The triangles of each figure in one frame, and how much each differs from the frame before.
struct Step {
    triangles: u64,
    change: f32,
}

/// Shrinks a model from 120 pixels to under 3. One figure of a few pixels changes by fits and starts at
/// any LOD, so the picture is filled with as many as fit, each turned its own way.
fn recede(model: &Model, settings: Settings) -> Vec<Step> {
    let mut harness = Harness::orthographic(1.0);
    *harness.renderer.settings_mut() = settings;
    let (min, max) = model.bounds();
    let look = Look::new(model.clone()).offset(Placement::from(-min.midpoint(max)));
    let look = harness.scene.register(look).unwrap();
    let (mut pixels, mut nodes, mut steps) = (120.0, Vec::new(), Vec::new());
    for (side, smallest) in [(2, 60.0), (4, 30.0), (8, 15.0), (16, 7.5), (32, 2.7)] {
        nodes.resize_with(side * side, || harness.scene.spawn_figure(look, Vec3::ZERO));
        let mut draw = |pixels: f32| {
            for (index, &node) in nodes.iter().enumerate() {
                let cell = Vec3::new((index % side) as f32, (index / side) as f32, 0.0);
                let at = (cell + 0.5) * 1.97 / side as f32 - 0.99;
                let turn = Quat::from_rotation_x(0.3) * Quat::from_rotation_y(1.3 * index as f32);
                let scale = 2.0 * pixels / SIDE as f32 / (max - min).max_element();
                let placement = Placement::from(at).with_rotation(turn).with_scale(scale);
                harness.node(node).set_placement(placement);
            }
            (harness.screenshot().picture, harness.renderer.stats().triangles)
        };
        let mut before = draw(pixels).0;
        while pixels > smallest {
            pixels *= STEP;
            let (after, triangles) = draw(pixels);
            let bytes = before.rgba().iter().zip(after.rgba());
            let change = bytes.map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>() as f32;
            let count = nodes.len();
            steps.push(Step { triangles: triangles / count as u64, change: change / count as f32 });
            before = after;
        }
    }
    steps
}

/// For each change of LOD, this returns the largest change of the picture around it, without and
/// with the cross-fade. Each is a multiple of the usual change of a figure that keeps its LOD, at
/// the same size.
fn jumps(model: &Model) -> Vec<[f32; 2]> {
    let settings = Settings::default().with_samples(4);
    let [plain, faded] = [false, true].map(|is_on| recede(model, settings.with_lod_fade(is_on)));
    let switches = |&at: &usize| plain[at].triangles != plain[at - 1].triangles;
    let around =
        |at: usize, reach| at.saturating_sub(reach).max(1)..(at + reach + 1).min(plain.len());
    let usual = |at: usize| {
        let calm = around(at, 8).filter(|at| !switches(at)).map(|at| plain[at].change);
        calm.clone().sum::<f32>() / calm.count() as f32
    };
    let boundaries = (1..plain.len()).filter(switches).map(|at| {
        let through = around(at, WINDOW).map(|at| faded[at].change / usual(at));
        [plain[at].change / usual(at), through.fold(0.0, f32::max)]
    });
    boundaries.collect()
}

#[track_caller]
fn assert_only_the_cross_fade_hides_changes(model: &Model) {
    let jumps = jumps(model);
    println!("{}: {jumps:.1?}", model.name());
    assert!(jumps.len() >= 4, "{jumps:?}");
    assert!(jumps.iter().all(|&[plain, faded]| plain > 2.0 && faded <= 2.0), "{jumps:.1?}");
}

#[test]
fn a_soldier_changes_at_most_twice_as_fast_across_a_boundary_but_only_with_the_cross_fade() {
    assert_only_the_cross_fade_hides_changes(&Model::soldier());
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_knight_changes_at_most_twice_as_fast_across_a_boundary_but_only_with_the_cross_fade() {
    assert_only_the_cross_fade_hides_changes(&sample("characters/kaykit-adventurers/Knight.glb"));
}

#[test]
fn a_users_own_lods_are_mixed_with_no_holes_at_any_number_of_samples_and_when_mirrored() {
    let near = Model::shape(quad(1.0), unlit(RED));
    let look = Look::new(near).detail_level(Model::shape(quad(1.0), unlit(BLUE)), 100.0);
    for (samples, mirror) in [(1, 1.0), (4, 1.0), (4, -1.0)] {
        let mut harness = Harness::orthographic(1.28);
        *harness.renderer.settings_mut() =
            Settings::default().with_samples(samples).with_lod_fade(true);
        let node = harness.show(look.clone(), Placement::IDENTITY);
        let blue_shares = [1.2, 1.05, 1.0, 0.95, 0.8].map(|size| {
            let scale = size * Vec3::new(mirror, 1.0, 1.0);
            harness.node(node).set_placement(Placement { scale, ..Placement::IDENTITY });
            let screenshot = harness.screenshot();
            assert_eq!(harness.renderer.stats().visible_figures, 1);
            let inside = (-30..30).flat_map(|x| (-30..30).map(move |y| [x as f32, y as f32, 0.0]));
            let colors =
                inside.map(|at| Color::from_bytes(screenshot.at((Vec3::from(at) + 0.5) / 100.0)));
            let mean = colors
                .map(|color| color.to_linear() / 3600.0)
                .sum::<throng_presentation::glam::Vec4>();
            assert!((mean.x + mean.z - 1.0).abs() < 0.01 && mean.w > 0.999, "{mean}");
            mean.z
        });
        assert!(blue_shares[0] == 0.0 && blue_shares[4] > 0.999, "{blue_shares:?}");
        assert!(blue_shares.is_sorted() && (blue_shares[2] - 0.5).abs() < 0.02, "{blue_shares:?}");
    }
}

#[test]
fn glass_is_as_clear_in_the_middle_of_a_cross_fade_as_outside_it() {
    let glass = || {
        Model::shape(Mesh::cube(1.0), Material::new(RED.with_alpha(0.5)).with_alpha(Alpha::Blend))
    };
    let mut harness = Harness::orthographic(1.28);
    harness.show(Look::new(glass()).detail_level(glass(), 100.0), Placement::IDENTITY);
    let plain = harness.screenshot();
    harness.renderer.settings_mut().lod_fade = true;
    assert_eq!(harness.screenshot().differences(&plain, 2), 0);
    assert_eq!(harness.renderer.stats().triangles, 24);
}

#[test]
fn every_figure_of_a_mixed_crowd_is_drawn_once_with_the_cross_fade_and_with_shadows() {
    let mut harness = Harness::orthographic(16.0);
    let looks = [walker(), Model::soldier()].map(|model| harness.scene.register(model).unwrap());
    for index in 0..900 {
        let at = Placement::at((index % 30) as f32 - 14.5, (index / 30) as f32 - 15.0, 0.0);
        harness.scene.spawn_figure(looks[index % 2], at.with_scale(0.1 + index as f32 / 1800.0));
    }
    *harness.renderer.settings_mut() = Settings::default().with_samples(4).with_shadows(true);
    let coverage = |shot: &Screenshot| shot.pixels().iter().map(|it| f32::from(it[3])).sum::<f32>();
    let (plain, triangles) = (harness.screenshot(), harness.renderer.stats().triangles);
    harness.renderer.settings_mut().lod_fade = true;
    let faded = harness.screenshot();
    assert_eq!(harness.renderer.stats().visible_figures, 900);
    assert!(harness.renderer.stats().triangles > triangles);
    assert!((coverage(&faded) / coverage(&plain) - 1.0).abs() < 0.02);
    harness.renderer.settings_mut().lod_fade = false;
    assert_eq!(harness.screenshot().differences(&plain, 0), 0);
}
