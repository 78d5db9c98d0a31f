//! These tests check users' components on nodes, and their destroy hooks.

use std::sync::mpsc::{self, Receiver};

use throng_presentation::glam::Vec3;
use throng_presentation::{Counts, NodeId, Scene};

use crate::graph::chain;

#[derive(Debug, PartialEq)]
struct Tag(usize);

/// Tags each node with its index in `nodes`. The receiver gets each tag as it is destroyed, before
/// `hook` runs.
fn record_destroyed(
    scene: &mut Scene,
    nodes: &[NodeId],
    hook: impl Fn(&mut Scene, usize) + Send + Sync + 'static,
) -> Receiver<usize> {
    nodes.iter().enumerate().for_each(|(tag, &node)| _ = scene.add(node, Tag(tag)));
    let (sender, receiver) = mpsc::channel();
    scene.on_destroy(move |scene, node, Tag(tag)| {
        assert!(scene.contains(node));
        sender.send(tag).unwrap();
        hook(scene, tag);
    });
    receiver
}

#[test]
fn components_are_added_changed_walked_with_their_owners_and_removed() {
    let mut scene = Scene::new();
    let [a, b, c] = chain(&mut scene);
    for (node, tag) in [(a, 0), (b, 1), (c, 2), (a, 3)] {
        scene.add(node, Tag(tag));
    }
    scene.add(b, "another type");
    scene.iter_mut::<Tag>().for_each(|(_, tag)| tag.0 *= 10);
    scene.get_mut::<Tag>(b).unwrap().0 += 1;
    assert_eq!((scene.remove(a), scene.remove::<Tag>(a)), (Some(Tag(30)), None));
    let mut tags: Vec<_> = scene.iter::<Tag>().map(|(node, tag)| (node, tag.0)).collect();
    tags.sort();
    assert_eq!((tags, scene.counts().components), (vec![(b, 11), (c, 20)], 3));
    assert_eq!(scene.iter::<f32>().count(), 0);
}

#[test]
fn a_hook_runs_once_at_the_next_step_with_children_first() {
    for order in [[0, 1, 2, 0], [2, 0, 1, 2], [1, 1, 0, 0]] {
        let mut scene = Scene::new();
        let nodes = chain::<4>(&mut scene);
        let destroyed = record_destroyed(&mut scene, &nodes, |_, _| {});
        order.iter().for_each(|&index| _ = scene.destroy(nodes[index]));
        assert_eq!(destroyed.try_iter().count(), 0);
        scene.advance_to(1.0);
        scene.advance_to(2.0);
        assert_eq!(destroyed.try_iter().collect::<Vec<_>>(), [3, 2, 1, 0]);
    }
}

#[test]
fn no_hook_runs_for_a_component_that_was_removed_or_a_scene_that_is_dropped() {
    let mut scene = Scene::new();
    let nodes = chain::<2>(&mut scene);
    let destroyed = record_destroyed(&mut scene, &nodes, |_, _| {});
    scene.remove::<Tag>(nodes[1]);
    scene.destroy(nodes[1]);
    scene.advance_to(1.0);
    drop(scene);
    assert_eq!(destroyed.iter().count(), 0);
}

#[test]
fn a_hook_may_destroy_spawn_and_step_the_scene() {
    let mut scene = Scene::new();
    let ([top, bottom], other) = (chain(&mut scene), scene.spawn(Vec3::ZERO));
    let destroyed = record_destroyed(&mut scene, &[top, bottom, other], move |scene, tag| {
        if tag == 1 {
            let late = scene.spawn(Vec3::ZERO);
            scene.add(late, Tag(3));
            scene.set_parent(late, Some(top)).unwrap();
        }
        scene.destroy(top);
        scene.destroy(other);
        scene.advance_to(1.0);
    });
    scene.destroy(top);
    scene.advance_to(1.0);
    assert_eq!(destroyed.try_iter().collect::<Vec<_>>(), [1, 3, 0, 2]);
    assert_eq!(scene.counts(), Counts::default());
}

#[test]
fn a_hook_may_rescue_a_node_by_taking_it_from_its_parent() {
    let mut scene = Scene::new();
    let nodes = chain::<3>(&mut scene);
    let destroyed = record_destroyed(&mut scene, &nodes, move |scene, _| {
        scene.set_parent(nodes[1], None).unwrap()
    });
    scene.destroy(nodes[0]);
    scene.advance_to(1.0);
    assert_eq!(destroyed.try_iter().collect::<Vec<_>>(), [2, 0]);
    assert!(scene.node(nodes[1]).unwrap().is_visible());
}
