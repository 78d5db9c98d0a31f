//! These tests check that transforms compose as their matrices do: alone, in a world, in a scene, on
//! bones and through the bridge.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::{
    ClipBuilder, Color, Keys, Mesh, ModelBuilder, Placement, Play, Scene, ToPlacement, ToTransform,
    Visual, World,
};

use crate::harness::{Harness, Route, assert_at};

/// Most rotations and scales are from short lists, so that a chain's shears often cancel.
fn any_placement() -> impl Strategy<Value = Placement> {
    let axis = prop::sample::select(Vec3::AXES.to_vec());
    let angle = prop::sample::select(vec![0.0, FRAC_PI_4, -FRAC_PI_4, FRAC_PI_2, -FRAC_PI_2]);
    let vector = || prop::array::uniform3(-3.0..3.0_f32).prop_map(Vec3::from);
    let rotation = prop_oneof![
        3 => (axis, angle).prop_map(|(axis, angle)| Quat::from_axis_angle(axis, angle)),
        1 => vector().prop_map(Quat::from_scaled_axis),
    ];
    let sizes = [[1.0; 3], [1.5; 3], [2.0, 1.0, 1.0], [0.5, 1.0, 1.0], [0.5, 1.0, 2.0]];
    let signs = prop::array::uniform3(prop::sample::select(vec![1.0, 1.0, -1.0_f32]));
    (vector(), rotation, prop::sample::select(sizes.to_vec()), signs).prop_map(
        |(translation, rotation, size, signs)| Placement {
            translation,
            rotation,
            scale: Vec3::from(size) * Vec3::from(signs),
        },
    )
}

/// Runs a test on seeded chains of placements, each with its root first.
fn each_chain(cases: u32, lengths: std::ops::Range<usize>, test: impl Fn(&[Placement])) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let chains = prop::collection::vec(any_placement(), lengths);
    let outcome = TestRunner::new_with_rng(config, rng).run(&chains, |chain| {
        test(&chain);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Checks the position always, and the axes if the product has no shear. It returns whether it had none.
#[track_caller]
fn assert_is_product(found: Placement, chain: &[Placement], tolerance: f32) -> bool {
    let wanted = chain.iter().fold(Affine3A::IDENTITY, |above, next| above * next.to_affine());
    assert!(
        found.translation.distance(wanted.translation.into()) < tolerance,
        "{found:?} {wanted}"
    );
    let [x, y, z] = [0, 1, 2].map(|axis| wanted.matrix3.col(axis).normalize());
    let has_no_shear = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < 1e-5);
    assert!(
        !has_no_shear || found.to_affine().abs_diff_eq(wanted, tolerance),
        "{found:?} {wanted}"
    );
    has_no_shear
}

#[test]
fn then_is_the_product_of_two_matrices_and_relative_to_reverses_it() {
    each_chain(2000, 2..3, |chain| {
        let (parent, child) = (chain[0], chain[1]);
        let placed = parent.then(&child);
        assert_is_product(placed, chain, 1e-4);
        assert!(placed.relative_to(&parent).to_affine().abs_diff_eq(child.to_affine(), 1e-4));
        let transform = parent.to_transform().then(&child.to_transform());
        assert_eq!(transform.to_placement(), placed);
        let local = transform.relative_to(&parent.to_transform());
        assert_eq!(local.to_placement(), placed.relative_to(&parent));
    });
}

#[test]
fn a_world_and_a_scene_place_a_descendant_as_the_product_of_its_chain() {
    let without_shear = std::cell::Cell::new(0);
    each_chain(4000, 1..6, |chain| {
        let (mut world, mut scene) = (World::new(), Scene::new());
        let (mut entity, mut node) = (None, None);
        for &local in chain {
            let (child, child_node) = (world.spawn(local.to_transform()), scene.spawn(local));
            world.set_parent(child, entity.replace(child)).unwrap();
            scene.set_parent(child_node, node.replace(child_node)).unwrap();
        }
        let in_world = world.world_transform(entity.unwrap()).unwrap().to_placement();
        let in_scene = scene.node(node.unwrap()).unwrap().world_placement();
        assert_is_product(in_scene, chain, 1e-3);
        assert!(in_scene.to_affine().abs_diff_eq(in_world.to_affine(), 1e-3));
        without_shear.update(|count| count + u32::from(assert_is_product(in_world, chain, 1e-3)));
    });
    assert!((1500..3500).contains(&without_shear.get()), "{without_shear:?}");
}

#[test]
fn a_companion_is_the_product_of_its_chain_whichever_ancestors_are_shown() {
    each_chain(150, 2..5, |chain| {
        for route in [Route::World, Route::Bytes] {
            let (mut harness, mut last) = (Harness::new(route, 10), None);
            for (level, local) in chain.iter().enumerate() {
                let entity = harness.world.spawn(local.to_transform());
                harness.world.set_parent(entity, last.replace(entity)).unwrap();
                if local.translation.x > 0.0 || level + 1 == chain.len() {
                    harness.world.insert(entity, Visual::new("orc")).unwrap();
                }
            }
            harness.run(1);
            harness.ticks(1);
            harness.frame_at(0.15);
            let found = harness.node(harness.companion(last.unwrap())).world_placement();
            assert_is_product(found, chain, 0.02);
        }
    });
}

/// Returns a figure whose turned bone "arm" has this scale, and a node 1 m along that bone's x and z.
fn node_on_bone(figure: Placement, bone_scale: Vec3) -> (Placement, [Placement; 3]) {
    let arm = Placement::at(1.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.7));
    let mut model = ModelBuilder::new("arm");
    let bone = model.bone("arm", None, arm);
    model.part("arm", bone, Mesh::cube(1.0), Color::WHITE);
    model.clip(ClipBuilder::new("Scale").scale(bone, Keys::step([(0.0, bone_scale)])));
    let (mut scene, local) = (Scene::new(), Placement::at(1.0, 0.0, 1.0));
    let carrier = scene.spawn_look(model.build().unwrap(), figure).unwrap();
    scene.node_mut(carrier).unwrap().play(Play::new("Scale")).unwrap();
    let node = scene.spawn(local);
    scene.set_parent_bone(node, carrier, "arm").unwrap();
    scene.advance_to(1.0);
    let unscaled = Placement { scale: bone_scale.signum(), ..arm };
    (scene.node(node).unwrap().world_placement(), [figure, unscaled, local])
}

#[test]
fn a_node_on_a_bone_keeps_the_bones_rotation_and_mirroring_at_any_scale() {
    let scales =
        [[1.0; 3], [0.0; 3], [1e-30; 3], [1.0, 0.0, 0.0], [2.0, 1.0, -3.0], [-1.0, 0.0, 1.0]];
    each_chain(30, 1..2, |figure| {
        for scale in scales {
            let (found, chain) = node_on_bone(figure[0], scale.into());
            assert_is_product(found, &chain, 1e-3);
        }
    });
}

#[test]
fn a_direction_is_mirrored_and_stretched_and_survives_a_scale_of_zero() {
    let scaled = |scale: [f32; 3]| Placement { scale: scale.into(), ..Placement::IDENTITY };
    assert_at(scaled([1.0, 1.0, -2.0]).transform_direction(Vec3::Z), Vec3::NEG_Z);
    assert_at(scaled([3.0, 4.0, 1.0]).transform_direction(Vec3::X + Vec3::Y), [0.6, 0.8, 0.0]);
    assert_at(scaled([0.0; 3]).transform_direction(2.0 * Vec3::Y), Vec3::Y);
}
