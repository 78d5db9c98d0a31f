//! These tests check the fixed-step loop, both on the caller's thread and on its own. They wait for
//! messages and never for a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use throng::{Bridge, Entity, Phase, Prefab, Schedule, Simulation, Transform, Visual, World, secs};

use crate::scene_state::describe_scene;
use crate::viewer::viewer;

/// Returns a simulation at 10 ticks a second, and its one orc, which moves 1 m in each tick.
fn one_moving_orc() -> (Simulation, Entity) {
    let (mut world, mut schedule) = (World::with_rate(10), Schedule::new());
    let orc = world.spawn((Transform::IDENTITY, Visual::new("orc")));
    schedule.add(Phase::Simulation, |world: &mut World| {
        world.query_mut::<&mut Transform>().for_each(|transform| transform.translation.x += 1.0);
    });
    (Simulation::new(world, schedule), orc)
}

fn x(bridge: &Bridge, orc: Entity) -> f32 {
    bridge.scene().node(bridge.companion(orc).unwrap()).unwrap().placement().translation.x
}

#[test]
fn pause_step_and_speed_govern_ticks_and_animation() {
    let ((mut simulation, orc), mut bridge) = (one_moving_orc(), viewer());
    simulation.advance(&mut bridge, secs(0.25));
    assert_eq!(x(&bridge, orc), 1.5);
    let held = describe_scene(&bridge);
    simulation.set_paused(true);
    simulation.advance(&mut bridge, secs(0.25));
    assert_eq!(describe_scene(&bridge), held);
    simulation.step();
    simulation.advance(&mut bridge, secs(0.25));
    assert_eq!(x(&bridge, orc), 2.5);
    simulation.set_paused(false);
    simulation.set_speed(4.0);
    simulation.advance(&mut bridge, secs(0.125));
    assert_eq!((x(&bridge, orc), simulation.into_world().tick()), (7.5, 8));
}

#[test]
fn channels_captures_and_life_sync_work_on_either_thread() {
    for own_thread in [false, true] {
        let ((mut simulation, orc), mut bridge) = (one_moving_orc(), Bridge::new());
        bridge.prefab("orc", Prefab::empty().life_sync()).unwrap();
        if own_thread {
            simulation = simulation.on_own_thread();
        }
        simulation.set_paused(true);
        simulation.advance(&mut bridge, secs(0));
        assert_eq!(simulation.world().is_none(), own_thread);
        let orders =
            simulation.input(move |world, x| _ = world.teleport(orc, Transform::at(x, 0.0, 0.0)));
        let reports = simulation
            .output(move |world| Some(world.get::<Transform>(orc).map(|at| at.translation.x)));
        let step = |simulation: &mut Simulation, bridge: &mut Bridge| {
            simulation.step();
            simulation.advance(bridge, secs(0));
            let report = reports.recv().unwrap();
            // A `with_world` closure runs between ticks, so it answers after the capture has been
            // sent.
            let (done, wait) = mpsc::channel();
            simulation.with_world(move |_| done.send(()).unwrap());
            wait.recv().unwrap();
            simulation.advance(bridge, secs(0));
            report
        };
        orders.send(50.0).unwrap();
        assert_eq!(step(&mut simulation, &mut bridge), Some(51.0));
        let (sender, fulls) = mpsc::channel();
        simulation.on_capture(move |capture| sender.send(capture.is_full()).unwrap());
        assert_eq!([(); 2].map(|()| step(&mut simulation, &mut bridge)), [Some(52.0), Some(53.0)]);
        assert_eq!((x(&bridge, orc), fulls.try_iter().collect()), (52.0, vec![true, false]));

        bridge.companion_mut(orc).unwrap().destroy();
        simulation.advance(&mut bridge, secs(0));
        assert_eq!(step(&mut simulation, &mut bridge), None);
        assert_eq!(simulation.into_world().tick(), 4);
    }
}

#[test]
fn on_its_own_thread_it_ticks_with_no_frames_and_frames_go_on_while_it_is_busy() {
    let ((simulation, orc), mut bridge) = (one_moving_orc(), viewer());
    let mut simulation = simulation.on_own_thread();
    let ticks = simulation.output(|world| Some(world.tick()));
    simulation.set_speed(100.0);
    simulation.advance(&mut bridge, secs(0));
    assert_eq!(ticks.iter().take(20).collect::<Vec<_>>(), Vec::from_iter(1..=20));
    let (release, blocked) = mpsc::channel();
    simulation.with_world(move |_| blocked.recv().unwrap());
    simulation.advance(&mut bridge, secs(1));
    simulation.advance(&mut bridge, secs(1));
    release.send(()).unwrap();
    assert!(x(&bridge, orc) >= 19.0);
}

#[test]
fn a_panic_on_its_own_thread_is_passed_on() {
    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, |_: &mut World| panic!("the rules broke"));
    let (mut simulation, mut bridge) =
        (Simulation::new(World::new(), schedule).on_own_thread(), Bridge::new());
    let panic = catch_unwind(AssertUnwindSafe(|| {
        loop {
            simulation.advance(&mut bridge, secs(0));
            std::thread::yield_now();
        }
    }));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"the rules broke"));
}

#[test]
fn a_simulation_that_starts_paused_shows_its_world_without_ticking() {
    let ((mut simulation, orc), mut bridge) = (one_moving_orc(), viewer());
    simulation.set_paused(true);
    simulation.advance(&mut bridge, secs(1));
    assert_eq!((x(&bridge, orc), simulation.into_world().tick()), (0.0, 0));
}
