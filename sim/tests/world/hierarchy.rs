//! These tests check parents and children, and the transforms that they compose.

use std::f32::consts::FRAC_PI_2;

use throng_sim::{
    Error, Transform, World,
    glam::{Quat, Vec3},
};

#[test]
fn a_world_transform_composes_the_ancestors() {
    let mut world = World::new();
    let turned = Transform::at(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let [cart, bare] = [world.spawn(turned.with_scale(2.0)), world.spawn(())];
    let rider = world.spawn(Transform::at(0.0, 1.0, 3.0));
    world.set_parent(rider, Some(bare)).unwrap();
    world.set_parent(bare, Some(cart)).unwrap();

    let placed = world.world_transform(rider).unwrap();
    assert!(placed.translation.abs_diff_eq(Vec3::new(16.0, 2.0, 0.0), 1e-5));
    assert!(placed.forward().abs_diff_eq(Vec3::X, 1e-6) && placed.scale == Vec3::splat(2.0));
    assert_eq!(world.world_transform(bare), None);
    assert_eq!(
        world.set_parent(cart, Some(rider)),
        Err(Error::Cycle { child: cart, parent: rider })
    );
}

#[test]
fn children_keep_their_order_and_a_detached_one_is_spared() {
    let mut world = World::new();
    let [a, b, c, parent] = [(); 4].map(|()| world.spawn(()));
    [c, a, b].into_iter().for_each(|child| world.set_parent(child, Some(parent)).unwrap());
    world.restore(&world.snapshot().unwrap()).unwrap();
    assert!(world.children(parent).eq([c, a, b]));

    world.set_parent(a, None).unwrap();
    world.despawn(parent);
    assert_eq!([a, b, c].map(|entity| world.contains(entity)), [true, false, false]);
}

#[test]
fn a_very_deep_chain_needs_no_stack() {
    let mut world = World::new();
    let chain = world.spawn_batch((0..100_000).map(|_| Transform::at(1.0, 0.0, 0.0))).to_vec();
    chain.windows(2).for_each(|pair| world.set_parent(pair[1], Some(pair[0])).unwrap());
    assert_eq!(world.world_transform(chain[99_999]).unwrap().translation.x, 100_000.0);
    world.despawn(chain[0]);
    assert!(world.is_empty());
}

#[test]
fn facing_points_z_along_any_direction_without_roll() {
    for direction in [Vec3::X, Vec3::NEG_Z, Vec3::Y, Vec3::new(1.0, -2.0, 3.0)] {
        let transform = Transform::IDENTITY.facing(direction);
        assert!(transform.forward().abs_diff_eq(direction.normalize(), 1e-6));
        assert!((transform.rotation * Vec3::X).y.abs() < 1e-6);
    }
    assert_eq!(Transform::IDENTITY.facing(Vec3::ZERO), Transform::IDENTITY);
}
