//! These tests check the prefabs that pick each entity's gear, size and colour by its id.

use throng::glam::{Vec2, Vec3};
use throng::{Camera, Color, Gear, Prefab};

use crate::harness::{Harness, Route, each_route, idle_prefab};

const TINTS: [u32; 3] = [0xff0000, 0x00ff00, 0x0000ff];

/// Returns each of 120 entities' tint, the height of its hand, and whether it wears the glove.
fn crowd(harness: &mut Harness) -> Vec<(Color, i32, bool)> {
    let prefab = idle_prefab()
        .pick_gear([Gear::from("glove"), Gear::none()])
        .pick_height([2.0, 3.0])
        .pick_tint(TINTS.map(Color::hex));
    harness.prefab("elf", prefab);
    let elves: Vec<_> = (0..120).map(|index| harness.spawn("elf", 20.0 * index as f32)).collect();
    harness.run(3);
    let describe = |&elf| {
        let node = harness.companion(elf);
        let hand = harness.position(node) + harness.bone(node, "hand");
        *harness.bridge.scene_mut().camera_mut() = Camera::looking_at(hand + 5.0 * Vec3::Z, hand);
        let has_glove = harness.bridge.scene().pick(Vec2::splat(500.0), [1000; 2]).is_some();
        (harness.node(node).tint(), hand.y.round() as i32, has_glove)
    };
    elves.iter().map(describe).collect()
}

#[test]
fn every_mix_occurs_and_an_entity_gets_the_same_one_by_every_route() {
    let first = crowd(&mut Harness::new(Route::World, 10));
    for tint in TINTS.map(Color::hex) {
        for (height, has_glove) in [(2, false), (2, true), (3, false), (3, true)] {
            let count = first.iter().filter(|&&elf| elf == (tint, height, has_glove)).count();
            assert!((3..=20).contains(&count), "{count} of {tint:?}, {height} m, {has_glove}");
        }
    }
    each_route(|harness| assert_eq!(crowd(harness), first));
}

#[test]
fn a_bad_list_is_refused_with_its_cause() {
    let bridge = &mut Harness::new(Route::World, 10).bridge;
    let heights = || (1..=40).map(|height| height as f32);
    let very_varied = idle_prefab().pick_height(heights()).pick_height(heights());
    for (prefab, cause) in [
        (idle_prefab().pick_height([]), "pick_height was given an empty list"),
        (idle_prefab().pick_tint([]), "pick_tint was given an empty list"),
        (idle_prefab().pick_gear(["glove", "gloves"]), "gloves"),
        (idle_prefab().pick_scale([Vec3::ONE, Vec3::X]), "above 0"),
        (very_varied.pick_scale([Vec3::ONE, Vec3::NAN]), "above 0"),
        (Prefab::empty().pick_tint([Color::WHITE]), "needs a model"),
    ] {
        let message = bridge.prefab("elf", prefab).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
