//! These tests cover living companions on a terrain, and all that goes where they go.

use throng::glam::{Quat, Vec3, vec3};
use throng::{Child, Effect, Follow, Footing, Prefab, Terrain, Transform, Visual, secs};

use crate::harness::{Harness, Route, assert_at, assert_near, each_route, idle_prefab};

/// Gives the scene ground that rises by half a metre for each metre along +X.
pub fn add_ramp(harness: &mut Harness) {
    let ramp = Terrain::from_fn("ramp", [200.0, 200.0], 10.0, |x, _| 0.5 * x).unwrap();
    harness.bridge.scene_mut().set_terrain(ramp.without_mesh()).unwrap();
}

#[test]
fn each_prefab_stands_tilts_or_flies_between_ticks_too() {
    each_route(|harness| {
        add_ramp(harness);
        harness.prefab("cart", idle_prefab().footing(Footing::Tilt));
        harness.prefab("bird", idle_prefab().footing(Footing::Fly));
        harness.prefab("mole", Prefab::empty().footing(Footing::Free));
        harness.prefab("lamp", Prefab::empty());
        let entities = ["orc", "lamp", "cart", "bird", "mole"]
            .map(|visual| harness.world.spawn((Transform::at(0.0, 3.0, 0.0), Visual::new(visual))));
        harness.run(1);
        entities.iter().for_each(|&entity| harness.set_x(entity, 16.0));
        harness.ticks(1);
        for (time, heights) in
            [(0.125, [5.0, 5.0, 5.0, 3.0, 3.0]), (0.15, [7.0, 7.0, 7.0, 4.0, 3.0])]
        {
            harness.frame_at(time);
            for (entity, y) in entities.into_iter().zip(heights) {
                assert_near(harness.node(harness.companion(entity)).placement().translation.y, y);
            }
        }
        let [orc, _, cart, ..] = entities.map(|entity| harness.companion(entity));
        assert_at(harness.bone(orc, "spine"), Vec3::Y);
        assert_at(harness.bone(cart, "spine"), vec3(-0.5, 1.0, 0.0).normalize());
    });
}

#[test]
fn children_effects_and_the_camera_are_lifted_once() {
    each_route(|harness| {
        add_ramp(harness);
        let mark = |name| Effect::new().show(Child::at(Vec3::ZERO).named(name), secs(1));
        harness.bridge.effect("blast", mark("crater")).unwrap();
        harness.prefab(
            "orc",
            idle_prefab().child(Child::at(Vec3::Y).named("hat")).on_cue("hit", mark("blood")),
        );
        let orc = harness.spawn("orc", 4.0);
        harness.bridge.follow(Follow::new(orc, vec3(10.0, 1.0, 0.0)));
        harness.run(1);
        harness.world.cue(orc, "hit");
        harness.world.cue_at(vec3(8.0, 1.0, 0.0), "blast");
        harness.run(1);
        let position = |name| harness.position(harness.bridge.scene().find(name).unwrap());
        assert_at(position("hat"), [4.0, 3.0, 0.0]);
        assert_at(position("blood"), [4.0, 2.0, 0.0]);
        assert_at(position("crater"), [8.0, 5.0, 0.0]);
        assert_at(harness.bridge.scene().camera().eye, [14.0, 7.6, 0.0]);
    });
}

#[test]
fn a_companion_that_is_stretched_teleported_or_back_from_nan_is_lifted_once() {
    each_route(|harness| {
        add_ramp(harness);
        let orc = harness.spawn("orc", f32::NAN);
        harness.run(2);
        harness.set_x(orc, 4.0);
        harness.run(3);
        assert_at(harness.position(harness.companion(orc)), [4.0, 2.0, 0.0]);
        let mut stretched = Transform::at(10.0, 0.0, 0.0);
        stretched.scale = vec3(1.0, 2.0, 1.0);
        harness.world.teleport(orc, stretched);
        harness.ticks(1);
        harness.frame_at(0.55);
        assert_at(harness.position(harness.companion(orc)), [4.0, 2.0, 0.0]);
        harness.run(2);
        assert_at(harness.position(harness.companion(orc)), [10.0, 5.0, 0.0]);
    });
}

#[test]
fn a_child_entity_goes_with_its_parent_and_stands_by_itself_under_a_pivot_or_once_free() {
    let harness = &mut Harness::new(Route::World, 10);
    add_ramp(harness);
    let (orc, child) = (harness.spawn("orc", 4.0), harness.spawn("orc", 2.0));
    let pivot = harness.world.spawn(Transform::at(10.0, 0.0, 0.0).with_rotation(Quat::IDENTITY));
    for (parent, at) in [
        (Some(orc), [6.0, 2.0, 0.0]),
        (Some(pivot), [12.0, 6.0, 0.0]),
        (Some(orc), [6.0, 2.0, 0.0]),
        (None, [2.0, 1.0, 0.0]),
    ] {
        harness.world.set_parent(child, parent).unwrap();
        harness.run(1);
        assert_at(harness.position(harness.companion(child)), at);
    }
}

#[test]
fn a_ground_function_adds_to_the_terrain() {
    each_route(|harness| {
        add_ramp(harness);
        harness.bridge.set_ground(|x, _| x);
        let orc = harness.spawn("orc", 4.0);
        harness.run(2);
        assert_at(harness.position(harness.companion(orc)), [4.0, 6.0, 0.0]);
    });
}

#[cfg(feature = "render")]
#[test]
fn a_crowd_that_walks_on_a_terrain_uploads_no_placement_between_ticks() {
    use throng::{Gpu, Offscreen, Renderer, Settings};

    let harness = &mut Harness::new(Route::World, 10);
    add_ramp(harness);
    let gpu = Gpu::noop().unwrap();
    let (mut renderer, target) =
        (Renderer::new(&gpu, Settings::default()).unwrap(), Offscreen::new(&gpu, 64, 64).unwrap());
    let orcs: Vec<_> = (0..2000).map(|_| harness.spawn("orc", 0.0)).collect();
    harness.run(1);
    orcs.iter().for_each(|&orc| harness.set_x(orc, 5.0));
    harness.ticks(1);
    let uploads = [0.11, 0.13, 0.15].map(|time| {
        harness.frame_at(time);
        renderer.render(harness.bridge.scene(), target.view()).unwrap();
        renderer.stats().bytes_uploaded
    });
    assert!(uploads[0] > 2000 * 48 && uploads[2] < 2000, "{uploads:?}");
}
