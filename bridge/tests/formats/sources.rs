//! These tests check that a bridge can change its source, and says so when it has to stand still.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};

use throng::{
    Absent, Animator, Bridge, Color, Component, Encoder, Feed, Model, Placement, Play, Prefab,
    Schedule, Simulation, Transform, Visual, World, secs,
};

use crate::encoding::{encode, open, record};
use crate::sample_captures::churn_captures;
use crate::scene_state::live_ids;
use crate::viewer::viewer;

#[derive(Clone)]
struct Speed(f32);
impl Component for Speed {}

/// This holds a feed of one id, which sends its captures as values or as bytes.
struct Server(Feed, Option<Encoder>);

impl Server {
    fn new(id: u64, as_bytes: bool) -> Self {
        let mut feed = Feed::new(10, Absent::Unchanged);
        feed.set_on_ground(id, "orc", [0.0, 0.0], 0.0);
        Self(feed, as_bytes.then(Encoder::new))
    }

    /// Sends each of this many ticks to the bridge, and presents a frame after it.
    fn run(&mut self, bridge: &mut Bridge, ticks: u32) {
        for _ in 0..ticks {
            let capture = self.0.finish();
            match &mut self.1 {
                Some(encoder) => {
                    bridge.inbox().send_bytes(encoder.encode(&capture).unwrap()).unwrap()
                }
                None => bridge.receive(capture),
            }
            bridge.present(1.0);
        }
    }
}

#[test]
fn a_replaced_stream_that_keeps_sending_is_shown_again_only_once_the_new_one_stops() {
    for as_bytes in [false, true] {
        let ([mut old, mut new], bridge) =
            ([1, 2].map(|id| Server::new(id, as_bytes)), &mut viewer());
        old.run(bridge, 5);
        for tick in 0..50 {
            new.run(bridge, 1);
            if tick % 7 == 3 {
                old.0.request_full();
            }
            old.run(bridge, 1);
            assert_eq!((live_ids(bridge), bridge.warnings()), (vec![2], &[][..]));
        }
        old.run(bridge, 15);
        assert_eq!((live_ids(bridge), bridge.inbox().has_gap()), (vec![1], false));
    }
}

#[test]
fn a_server_that_did_not_tick_meanwhile_comes_back_with_its_full_bytes() {
    let ([mut first, mut second], bridge) = ([1, 2].map(|id| Server::new(id, true)), &mut viewer());
    first.run(bridge, 5);
    second.run(bridge, 5);
    bridge.inbox().send_bytes(first.1.as_mut().unwrap().full().unwrap()).unwrap();
    bridge.present(1.0);
    assert_eq!(live_ids(bridge), [1]);
}

#[test]
fn a_feed_whose_capture_was_dropped_is_asked_for_a_full_one() {
    let (mut server, bridge) = (Server::new(1, false), &mut viewer());
    server.run(bridge, 5);
    server.0.set_on_ground(2, "orc", [0.0, 0.0], 0.0);
    drop(server.0.finish());
    server.run(bridge, 17);
    assert_eq!((live_ids(bridge), bridge.inbox().has_gap()), (vec![1, 2], false));
}

#[test]
fn captures_that_keep_coming_and_cannot_be_shown_give_one_warning() {
    let packets = encode(&churn_captures(60, &[]));
    let (after_a_loss, from_the_start_again) = ((0..5).chain(6..60), (0..60).chain(0..40));
    for order in [after_a_loss, from_the_start_again] {
        let (mut bridge, mut warnings) = (viewer(), Vec::new());
        for index in order {
            bridge.inbox().send_bytes(&packets[index]).unwrap();
            bridge.present(1.0);
            warnings.extend_from_slice(bridge.warnings());
        }
        assert!(matches!(&warnings[..], [only] if only.contains("stands still")), "{warnings:?}");
    }
}

#[test]
fn after_a_kill_cam_of_its_own_stream_the_live_source_is_back_in_one_frame() {
    let captures = churn_captures(1500, &[]);
    for live_until in [101, 130, 1500] {
        let (mut bridge, mut replay) = (viewer(), open(&record(&captures[..100])).unwrap());
        captures[..100].iter().for_each(|capture| bridge.receive(capture.clone()));
        bridge.present(1.0);
        replay.seek(&mut bridge, 3.0).unwrap();
        for capture in &captures[100..live_until] {
            bridge.receive(capture.clone());
            replay.advance(&mut bridge, secs(0)).unwrap();
            assert_eq!(live_ids(&bridge), Vec::from_iter(11..=30));
        }
        bridge.present(1.0);
        assert_eq!(live_ids(&bridge), Vec::from_iter(live_until as u64 - 20..live_until as u64));
        assert!(bridge.cues().len() <= 6 && bridge.warnings().is_empty());
        replay.advance(&mut bridge, secs(0.1)).unwrap();
        assert_eq!(live_ids(&bridge), Vec::from_iter(12..=31));
    }
}

#[test]
fn a_replay_that_is_advanced_between_a_simulations_frames_is_not_restarted_by_each() {
    let (mut bridge, mut replay) = (viewer(), open(&record(&churn_captures(50, &[]))).unwrap());
    let mut simulation = Simulation::new(World::with_rate(10), Schedule::new());
    let nodes = [(); 6].map(|()| {
        simulation.advance(&mut bridge, secs(0.1));
        replay.advance(&mut bridge, secs(0.1)).unwrap();
        bridge.companion(0_u64).unwrap()
    });
    assert!(nodes[2..].iter().all(|&node| node == nodes[1]));
    (0..2).for_each(|_| simulation.advance(&mut bridge, secs(0.1)));
    assert!(live_ids(&bridge).is_empty());
}

#[test]
fn life_sync_never_despawns_an_entity_for_another_sources_companion() {
    let mut bridge = Bridge::new();
    bridge.prefab("orc", Prefab::empty().life_sync()).unwrap();
    let [mut world, mut other] = [(); 2].map(|()| World::with_rate(10));
    let [orc, _] =
        [&mut world, &mut other].map(|it| it.spawn((Transform::IDENTITY, Visual::new("orc"))));
    let first = bridge.capturer().capture(&mut world);
    let mut replay = open(&record(std::slice::from_ref(&first))).unwrap();
    bridge.receive(first);
    for source in 0..3 {
        match source {
            0 => replay.seek(&mut bridge, 0.0).unwrap(),
            1 => Server::new(orc.to_bits(), false).run(&mut bridge, 3),
            _ => bridge.after_tick(&mut other),
        }
        bridge.present(1.0);
        bridge.companion_mut(orc).unwrap().destroy();
        for _ in 0..2 {
            bridge.present(1.0);
            bridge.after_tick(&mut world);
        }
        bridge.present(1.0);
        assert!(world.contains(orc) && bridge.companion(orc).is_some(), "source {source}");
    }
}

#[test]
fn when_the_clock_goes_back_scenery_goes_on_from_where_it_was() {
    let mut bridge = viewer();
    let [gate, mill] = [(); 2]
        .map(|()| bridge.scene_mut().spawn_look(Model::soldier(), Placement::IDENTITY).unwrap());
    Server::new(1, false).run(&mut bridge, 200);
    bridge.scene_mut().node_mut(gate).unwrap().play(Play::new("Death").once()).unwrap();
    bridge.scene_mut().node_mut(mill).unwrap().play(Play::new("Walk")).unwrap();
    bridge.scene_mut().node_mut(gate).unwrap().flash(Color::WHITE, secs(0.5));
    let time_of =
        |bridge: &Bridge, node| bridge.scene().node(node).unwrap().playing().next().unwrap().time;
    let mut restarted = Server::new(1, false);
    restarted.run(&mut bridge, 4);
    assert!([gate, mill].iter().all(|&node| (time_of(&bridge, node) - 0.3).abs() < 1e-4));
    restarted.run(&mut bridge, 100);
    assert_eq!(bridge.scene().node(gate).unwrap().flash().to_bytes()[3], 0);

    let (end, mut replay) =
        (time_of(&bridge, gate), open(&record(&churn_captures(50, &[]))).unwrap());
    let times = [1.0, 4.3, 1.0].map(|position| {
        replay.seek(&mut bridge, position).unwrap();
        (time_of(&bridge, gate), time_of(&bridge, mill))
    });
    assert_eq!((times[0].0, times[2]), (end, times[0]));
}

#[test]
fn binding_again_replaces_the_binding_of_that_name_and_type() {
    let (mut bridge, mut world, calls) = (viewer(), World::new(), Arc::new(AtomicU32::new(0)));
    let orc = world.spawn((Speed(1.0), Visual::new("orc")));
    for factor in [1.0, 2.0, 3.0] {
        let calls = calls.clone();
        bridge.bind("speed", move |speed: &Speed| {
            calls.fetch_add(1, Ordering::Relaxed);
            speed.0 * factor
        });
        bridge.bind_transform(move |_: &Speed| Transform::at(factor, 0.0, 0.0));
    }
    bridge.after_tick(&mut world);
    bridge.present(1.0);
    let node = bridge.scene().node(bridge.companion(orc).unwrap()).unwrap();
    assert_eq!((node.parameter("speed"), node.placement().translation.x), (Some(3.0), 3.0));
    assert_eq!(calls.load(Ordering::Relaxed), 1);
}

#[test]
fn a_binding_made_after_a_simulation_has_moved_to_its_thread_reaches_it() {
    let (mut bridge, mut world) = (Bridge::new(), World::with_rate(10));
    let animator = Animator::blend("speed", [(0.0, "Idle"), (4.0, "Run")]);
    bridge.prefab("orc", Prefab::new(Model::soldier()).animator(animator)).unwrap();
    let orc = world.spawn((Transform::IDENTITY, Speed(4.0), Visual::new("orc")));
    let mut simulation = Simulation::new(world, Schedule::new()).on_own_thread();
    let (sender, captured) = mpsc::channel();
    simulation.on_capture(move |_| sender.send(()).unwrap());
    simulation.set_paused(true);
    simulation.advance(&mut bridge, secs(0));
    captured.recv().unwrap();
    bridge.bind("speed", |speed: &Speed| speed.0);
    simulation.advance(&mut bridge, secs(0));
    simulation.step();
    captured.recv().unwrap();
    drop(simulation);
    bridge.present(1.0);
    let node = bridge.scene().node(bridge.companion(orc).unwrap()).unwrap();
    assert_eq!(node.parameter("speed"), Some(4.0));
}

#[test]
fn paused_simulations_are_shown_in_turn_without_a_tick() {
    let mut bridge = viewer();
    let mut simulations = [1, 2].map(|count| {
        let mut world = World::with_rate(10);
        world.spawn_batch((0..count).map(|_| (Transform::IDENTITY, Visual::new("orc"))));
        let mut simulation = Simulation::new(world, Schedule::new());
        simulation.set_paused(true);
        simulation
    });
    for index in [0, 1, 0] {
        simulations[index].advance(&mut bridge, secs(0.1));
        assert_eq!(bridge.census().live, index + 1);
    }
}
