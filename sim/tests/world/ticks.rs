//! These tests check what happens from tick to tick: schedules, events, cues, lent resources and
//! the fixed-step clock. They also check that names are stable.

use std::time::Duration;

use throng_sim::{
    Commands, Cue, CueCursor, FixedStep, Name, Phase, Schedule, Transform, World, glam::Vec3,
};

use crate::components::{Mass, Weather, panic_message};

#[test]
fn systems_run_by_phase_and_commands_apply_between_phases() {
    let spawn_and_log = |label: &'static str| {
        move |world: &mut World, commands: &mut Commands| {
            world.send((label, world.len()));
            commands.spawn(Mass(0));
        }
    };
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add(Phase::Late, spawn_and_log("late"));
    schedule.add(Phase::Simulation, spawn_and_log("a")).add(Phase::Simulation, spawn_and_log("b"));
    schedule.apply_commands(Phase::Simulation).add(Phase::Simulation, spawn_and_log("c"));
    schedule.add(Phase::Initialization, spawn_and_log("first"));
    schedule.run(&mut world);

    let expected = [("first", 0), ("a", 1), ("b", 1), ("c", 3), ("late", 4)];
    assert_eq!(world.previous_events::<(&str, usize)>(), expected);
    assert_eq!((world.len(), world.tick()), (5, 1));
}

#[test]
fn events_expire_after_two_ends_of_a_tick_read_or_not() {
    let mut world = World::new();
    world.send(1_u8);
    assert_eq!((world.events::<u8>(), world.previous_events::<u8>()), (&[1][..], &[][..]));
    world.advance();
    world.send(2_u8);
    assert_eq!((world.events::<u8>(), world.previous_events::<u8>()), (&[2][..], &[1][..]));
    world.advance();
    world.advance();
    assert!(world.events::<u8>().is_empty() && world.previous_events::<u8>().is_empty());
}

#[test]
fn a_watcher_that_reads_after_every_tick_sees_each_cue_once() {
    let (mut world, mut cursor) = (World::new(), CueCursor::default());
    let mut read = |world: &World| world.cues_since(&mut cursor).collect::<Vec<_>>();
    let entity = world.spawn(());
    world.cue(entity, "wave");
    world.teleport(entity, Transform::at(9.0, 0.0, 0.0));
    assert_eq!(world.get::<Transform>(entity).unwrap().translation.x, 9.0);
    world.despawn(entity);
    assert!(!world.cue(entity, "too late"));
    world.advance();
    assert_eq!(
        read(&world),
        [Cue::Entity { entity, name: "wave".into() }, Cue::Teleport { entity }]
    );

    let spark = Cue::At { position: Vec3::Y, name: "spark".into() };
    for interruption in [World::advance, World::clear] {
        world.cue_at(Vec3::X, "unread");
        interruption(&mut world);
        interruption(&mut world);
        world.cue_at(Vec3::Y, "spark");
        world.advance();
        assert_eq!((read(&world), read(&world)), (vec![spark], vec![]));
    }
}

#[test]
fn a_lent_resource_comes_back_even_after_a_panic() {
    let mut world = World::new();
    assert_eq!(world.with_resource(|_, _: &mut Weather| ()), None);
    world.insert_resource(Weather("sun".into()));
    panic_message(|| {
        world.with_resource(|world, weather: &mut Weather| {
            weather.0 = world.snapshot().unwrap_err().to_string();
            panic!("in the system")
        })
    });
    assert!(world.remove_resource::<Weather>().unwrap().0.contains("Weather` is lent out"));
    assert_eq!(world.resource::<Weather>(), None);
}

#[test]
fn the_clock_does_not_drift_caps_catching_up_and_obeys_pause_and_speed() {
    let mut clock = FixedStep::new(30);
    let hour: u32 = (0..450_000).map(|_| clock.advance(Duration::from_millis(8))).sum();
    assert_eq!((hour, clock.fraction()), (108_000, 0.0));
    assert_eq!((clock.advance(Duration::MAX), clock.fraction()), (7, 0.5));
    clock.set_paused(true);
    assert_eq!((clock.advance(Duration::from_secs(1)), clock.fraction()), (0, 0.5));
    clock.set_paused(false);
    clock.set_speed(4.0);
    assert_eq!(clock.advance(Duration::from_millis(100)), 12);
}

#[test]
fn names_are_the_same_everywhere_and_remember_their_text() {
    const ORC: Name = Name::from_static("orc");
    assert_eq!(ORC.to_bits(), 0xbb74_b14e_a241_33a2);
    assert_eq!((Name::new("orc"), ORC.to_string()), (ORC, "orc".into()));
    assert_eq!(Name::from_bits(255).to_string(), "0x00000000000000ff");
    assert_eq!(Name::new("a\x1b[2J").to_string(), "a\\u{1b}[2J");
    let names: Vec<Name> = (0..5000).map(|n| n.to_string().into()).collect();
    assert!(names.iter().enumerate().all(|(n, name)| name.text() == Some(&n.to_string())));
}
