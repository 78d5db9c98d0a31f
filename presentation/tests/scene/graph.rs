//! These tests check the scene graph's handles, parents, visibility and lists of nodes.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{Counts, NodeId, Placement, Scene, SceneError};

use crate::harness::assert_at;
use crate::test_model::test_model;

/// Spawns a chain of nodes. Each is the child of the one before it, and 1 m along x from it.
pub fn chain<const N: usize>(scene: &mut Scene) -> [NodeId; N] {
    let nodes = [(); N].map(|()| scene.spawn(Vec3::X));
    nodes.windows(2).for_each(|pair| scene.set_parent(pair[1], Some(pair[0])).unwrap());
    nodes
}

fn position(scene: &Scene, node: NodeId) -> Vec3 {
    scene.node(node).unwrap().world_placement().translation
}

#[test]
fn a_handle_works_until_the_next_step_and_is_then_stale_for_good() {
    let mut scene = Scene::new();
    let old = scene.spawn_look(test_model(), Vec3::ZERO).unwrap();
    scene.node_mut(old).unwrap().set_name("old");
    assert!(scene.add(old, 1_u8) && scene.destroy(old) && scene.destroy(old));
    assert!(!scene.node(old).unwrap().is_visible() && scene.get::<u8>(old).is_some());
    scene.advance_to(0.0);
    assert_eq!(scene.counts(), Counts::default());

    let successor = scene.spawn(Vec3::ZERO);
    assert!(
        scene.node(old).is_none() && scene.node_mut(old).is_none() && scene.find("old").is_none()
    );
    assert!(!scene.add(old, 2_u8) && !scene.destroy(old) && scene.remove::<u8>(old).is_none());
    assert_eq!(scene.set_parent(old, Some(successor)), Err(SceneError::Gone));
    assert_eq!(scene.set_parent(successor, Some(old)), Err(SceneError::Gone));
    let successor = scene.node(successor).unwrap();
    assert!(
        successor.is_visible()
            && successor.name().is_none()
            && successor.model().is_none()
            && successor.get::<u8>().is_none()
    );
}

#[test]
fn a_cycle_is_an_error_that_names_the_node_and_changes_nothing() {
    let mut scene = Scene::new();
    let [top, middle, bottom] = chain(&mut scene);
    scene.node_mut(middle).unwrap().set_name("middle");
    for parent in [middle, bottom] {
        let error = scene.set_parent(middle, Some(parent)).unwrap_err();
        assert!(matches!(error, SceneError::Cycle(_)) && error.to_string().contains("\"middle\""));
    }
    assert!(scene.set_parent(bottom, Some(bottom)).is_err());
    assert_eq!(
        (scene.node(middle).unwrap().parent(), position(&scene, bottom).x),
        (Some(top), 3.0)
    );
}

#[test]
fn children_follow_their_parent_and_keep_their_own_placement_when_reparented() {
    let mut scene = Scene::new();
    let [top, middle, bottom] = chain(&mut scene);
    let quarter = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    scene
        .node_mut(top)
        .unwrap()
        .set_placement(Placement::IDENTITY.with_rotation(quarter).with_scale(2.0));
    assert_at(position(&scene, bottom), [0.0, 4.0, 0.0]);

    let other = scene.spawn(10.0 * Vec3::Z);
    scene.set_parent(middle, Some(other)).unwrap();
    assert_at(position(&scene, bottom), [2.0, 0.0, 10.0]);
    scene.destroy(top);
    scene.advance_to(0.0);
    scene.set_parent(middle, None).unwrap();
    assert_at(position(&scene, bottom), [2.0, 0.0, 0.0]);
    assert_eq!(scene.node(other).unwrap().children().count(), 0);
}

#[test]
fn siblings_stay_listed_whichever_of_them_leaves() {
    for leaver in 0..3 {
        let mut scene = Scene::new();
        let [parent, children @ ..] = [(); 4].map(|()| scene.spawn(Vec3::ZERO));
        children.iter().rev().for_each(|&child| scene.set_parent(child, Some(parent)).unwrap());
        let mut children = children.to_vec();
        scene.destroy(children.remove(leaver));
        scene.advance_to(0.0);
        assert_eq!(scene.node(parent).unwrap().children().collect::<Vec<_>>(), children);
        assert_eq!(scene.nodes().count(), 3);
    }
}

#[test]
fn children_inherit_being_hidden_and_keep_their_own_setting() {
    let mut scene = Scene::new();
    let nodes @ [top, middle, bottom] = chain(&mut scene);
    let seen = |scene: &Scene| nodes.map(|node| scene.node(node).unwrap().is_visible());
    scene.node_mut(bottom).unwrap().set_visible(false);
    scene.node_mut(top).unwrap().set_visible(false);
    assert_eq!(seen(&scene), [false; 3]);
    scene.node_mut(top).unwrap().set_visible(true);
    assert_eq!(seen(&scene), [true, true, false]);
    scene.node_mut(bottom).unwrap().set_visible(true);
    scene.node_mut(top).unwrap().set_placement(Vec3::NAN);
    assert_eq!(seen(&scene), [false; 3]);
    scene.set_parent(middle, None).unwrap();
    assert_eq!(seen(&scene), [false, true, true]);
}

#[test]
fn a_chain_of_20_000_with_components_is_placed_and_destroyed_without_recursion() {
    let mut scene = Scene::new();
    let nodes = chain::<20_000>(&mut scene);
    nodes.iter().for_each(|&node| _ = scene.add(node, 0_u8));
    scene.advance_to(1.0);
    assert_eq!(position(&scene, nodes[19_999]).x, 20_000.0);
    scene.destroy(nodes[0]);
    scene.advance_to(2.0);
    assert_eq!(scene.counts(), Counts::default());
}
