//! These tests cover deep hierarchies, many bound values, and a program that keeps rayon busy.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, mpsc};

use throng::glam::Vec3;
use throng::{Absent, Bridge, Feed, Prefab, Transform, Visual, secs};

use crate::harness::{Harness, Route, assert_at, idle_prefab};

#[test]
fn a_chain_of_100_000_links_is_placed_teleported_and_despawned() {
    let harness = &mut Harness::new(Route::World, 10);
    harness.prefab("link", Prefab::empty());
    // Of every four links, one has no visual and one has no transform either.
    let link = |index: usize| match index % 4 {
        1 => harness.world.spawn(Transform::at(0.25, 0.0, 0.0)),
        2 => harness.world.spawn(()),
        _ => harness.world.spawn((Transform::at(0.25, 0.0, 0.0), Visual::new("link"))),
    };
    let links: Vec<_> = (0..100_000).map(link).collect();
    for pair in links.windows(2) {
        harness.world.set_parent(pair[1], Some(pair[0])).unwrap();
    }
    harness.run(2);
    let last = harness.companion(links[99_999]);
    assert_at(harness.position(last), [18_750.0, 0.0, 0.0]);

    for &link in links.iter().step_by(4) {
        harness.world.teleport(link, Transform::at(0.0, 0.0, 0.0));
    }
    harness.ticks(1);
    harness.frame_at(0.25);
    assert_at(harness.position(last), [18_750.0, 0.0, 0.0]);
    harness.frame();
    assert_at(harness.position(last), [12_500.0, 0.0, 0.0]);

    harness.world.despawn(links[0]);
    harness.run(1);
    assert_eq!(harness.log.deaths.len(), 50_000);
    harness.assert_nothing_left();
}

#[test]
fn a_chain_of_100_000_nodes_knows_its_companion_and_is_destroyed_from_either_end() {
    for from_the_top in [true, false] {
        let harness = &mut Harness::new(Route::World, 10);
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        let (mut parent, scene) = (harness.companion(orc), harness.bridge.scene_mut());
        let mut nodes: Vec<_> = (0..100_000).map(|_| scene.spawn(Vec3::ZERO)).collect();
        for &node in &nodes {
            scene.set_parent(node, Some(std::mem::replace(&mut parent, node))).unwrap();
        }
        assert_eq!(scene.nodes().count(), 0);
        assert!(nodes.iter().all(|&node| harness.bridge.entity(node) == Some(orc)));
        let scene = harness.bridge.scene_mut();
        scene.set_parent(nodes[50_000], None).unwrap();
        assert_eq!(scene.nodes().count(), 50_000);
        if !from_the_top {
            nodes.reverse();
        }
        nodes.iter().for_each(|&node| assert!(scene.destroy(node)));
        harness.run(1);
        assert_eq!(harness.bridge.scene().counts().nodes, 1);
    }
}

#[test]
fn each_of_many_bound_values_reaches_its_own_callback_once() {
    let (mut prefab, calls) = (Prefab::empty(), Arc::new(AtomicUsize::new(0)));
    let names: Vec<String> = (0..500).map(|index| format!("value {index}")).collect();
    for (name, index) in names.iter().zip(0_u16..) {
        let calls = Arc::clone(&calls);
        prefab = prefab.on_value(name.as_str(), move |_, value| {
            assert_eq!(value.abs(), f32::from(index) + 1.0);
            calls.fetch_add(1, Ordering::Relaxed);
        });
    }
    let (mut bridge, mut feed) = (Bridge::new(), Feed::new(10, Absent::Unchanged));
    bridge.prefab("dial", prefab).unwrap();
    feed.set(1, "dial", Transform::IDENTITY);
    for sign in [1.0, -1.0, -1.0] {
        for (index, name) in names.iter().enumerate().rev() {
            feed.set_value(1, name.as_str(), sign * (index as f32 + 1.0));
        }
        bridge.receive(feed.finish());
        bridge.present(1.0);
    }
    assert_eq!(calls.load(Ordering::Relaxed), 1000);
}

#[test]
fn a_large_crowd_is_presented_while_every_thread_of_the_global_pool_is_held() {
    let harness = &mut Harness::new(Route::World, 10);
    harness.prefab("orc", idle_prefab());
    // The ground's height is worked out in parallel in every frame.
    harness.bridge.set_ground(|x, _| x);
    harness.world.spawn_batch((0..30_000).map(|_| (Transform::IDENTITY, Visual::new("orc"))));
    let gate = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let held = Arc::clone(&gate);
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
    gate.wait();
    let (done, presented) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            harness.run(2);
            done.send(harness.bridge.census().live).ok();
        });
        // The limit only turns a deadlock into a failure.
        let live = presented.recv_timeout(secs(300));
        gate.wait();
        assert_eq!(live, Ok(30_000));
    });
}
