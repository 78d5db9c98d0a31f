//! These tests cover saved bodies, the bodies that a seek shows, and captures that hold throws.

use throng::glam::{Quat, Vec3, vec3};
use throng::{
    Absent, Attachment, Bridge, Capture, Color, Exit, Feed, Footing, Model, Prefab, Removal,
    Terrain, Transform, Visual, World, secs,
};

use crate::encoding::{encode, open, record};

/// Returns a bridge with hills. A knight's body lasts 5.2 s, and the last four horses lie for good.
fn field() -> Bridge {
    let mut bridge = Bridge::new();
    let hills = Terrain::from_fn("hills", [90.0, 90.0], 1.5, |x, z| (0.3 * x).sin() + 0.1 * z);
    bridge.scene_mut().set_terrain(hills.unwrap().without_mesh()).unwrap();
    let knight = Prefab::new(Model::soldier())
        .pick_gear([Some(Attachment::new(Model::sword(), "hand.r")), None])
        .on_value("color", |node, rgb| node.set_tint(Color::hex(rgb as u32)))
        .rides("back")
        .exit(Exit::play("Death").drop_attachments(["hand.r"]).hold(secs(3)).fade(secs(1)));
    let horse = Prefab::new(Model::soldier())
        .footing(Footing::Tilt)
        .seat("back", "chest", Vec3::Y)
        .exit(Exit::play("Death2").hold_until_replaced().sink(1.0, secs(2)))
        .body_cap(4);
    bridge.prefab("knight", knight).unwrap();
    bridge.prefab("horse", horse).unwrap();
    bridge
}

/// Returns ticks at 10 a second in which riders and horses keep dying. The field is cleared at 300.
fn skirmish(ticks: u64) -> Vec<Capture> {
    skirmish_in(&mut Feed::new(10, Absent::Unchanged), ticks)
}

fn skirmish_in(feed: &mut Feed, ticks: u64) -> Vec<Capture> {
    let capture = |tick: u64| {
        if tick == 300 {
            feed.clear();
        }
        if tick == 130 {
            feed.request_full();
        }
        let (horse, old) = (2 * tick, (2 * tick).saturating_sub(6));
        feed.set_on_ground(
            horse,
            "horse",
            [(tick % 40) as f32 - 20.0, (tick / 40) as f32],
            tick as f32,
        );
        feed.set(horse + 1, "knight", Transform::IDENTITY);
        feed.set_parent(horse + 1, Some(horse)).unwrap();
        feed.set_value(horse + 1, "color", (tick * 0x01_0305 % 0xff_ffff) as f32);
        if tick.is_multiple_of(4) && tick > 0 {
            feed.throw(old + 1, vec3(2.0, 3.0, -1.0));
            feed.remove(old + 1, Removal::Died);
        }
        if tick > 2 {
            feed.remove(old, if tick.is_multiple_of(13) { Removal::Died } else { Removal::Left });
        }
        feed.finish()
    };
    (0..ticks).map(capture).collect()
}

/// Describes each body and dropped thing by its owner, tint, opacity and the place of a point on it.
fn remains(bridge: &Bridge) -> Vec<(Option<u64>, Color, f32, Vec3)> {
    let leaving = bridge.scene().all_nodes().filter(|node| node.is_leaving());
    let mut remains: Vec<_> = (leaving.map(|node| {
        let point = node.bone("hips").unwrap_or(node.placement()).transform_point(Vec3::ONE);
        (node.owner(), node.tint(), node.opacity(), point)
    }))
    .collect();
    remains.sort_by_key(|it| (it.0, it.1.to_bytes()));
    assert_eq!(remains.iter().filter(|it| it.0.is_some()).count(), bridge.census().leaving);
    remains
}

#[track_caller]
fn assert_same_remains(found: &Bridge, wanted: &Bridge) {
    let (found, wanted) = (remains(found), remains(wanted));
    assert_eq!(found.len(), wanted.len(), "{found:?} {wanted:?}");
    for (found, wanted) in found.into_iter().zip(wanted) {
        let is_near = (found.2 - wanted.2).abs() < 0.01 && found.3.distance(wanted.3) < 2e-3;
        assert!(
            (found.0, found.1) == (wanted.0, wanted.1) && is_near,
            "{found:?} is not {wanted:?}"
        );
    }
}

/// Returns a bridge that has been shown these captures, with its clock at the last.
fn after(captures: &[Capture]) -> Bridge {
    let mut bridge = field();
    captures.iter().for_each(|capture| bridge.receive(capture.clone()));
    bridge.present(1.0);
    bridge
}

#[test]
fn a_seek_shows_the_bodies_that_playing_from_the_start_does() {
    let bytes = record(&skirmish(400));
    let (mut seeker, mut sought) = (open(&bytes).unwrap().with_bodies(), field());
    // Each is at least a crossfade after any death.
    for position in [25.15, 5.95, 6.15, 13.15, 29.55, 30.35, 39.55, 33.15, 0.15, 18.35] {
        let (mut player, mut played) = (open(&bytes).unwrap(), field());
        player.play_to(&mut played, 0.0).unwrap();
        player.play_to(&mut played, position).unwrap();
        seeker.seek(&mut sought, position).unwrap();
        assert_same_remains(&sought, &played);
        assert!(remains(&sought).len() > 10 || position % 30.0 < 5.0);
        assert!(sought.scene().marker_events().is_empty() && sought.warnings().is_empty());
        seeker.play_to(&mut sought, position + 1.7).unwrap();
        player.play_to(&mut played, position + 1.7).unwrap();
        assert_same_remains(&sought, &played);
    }
}

#[test]
fn the_live_bodies_come_back_after_a_kill_cam() {
    let captures = skirmish(100);
    let mut bridge = after(&captures[..90]);
    open(&record(&captures)).unwrap().with_bodies().seek(&mut bridge, 2.0).unwrap();
    captures[90..].iter().for_each(|capture| bridge.receive(capture.clone()));
    bridge.present(1.0);
    assert_same_remains(&bridge, &after(&captures));
}

#[test]
fn loaded_bodies_go_on_as_the_saved_ones_do_and_then_are_freed() {
    let mut source = Feed::new(10, Absent::Unchanged);
    let captures = skirmish_in(&mut source, 95);
    let mut saved = after(&captures);
    let (mut loaded, mut feed) = (field(), Feed::new(10, Absent::Unchanged));
    loaded.load_bodies(&saved.save_bodies()).unwrap();
    for _ in 0..80 {
        loaded.receive(feed.finish());
        loaded.present(1.0);
        assert_same_remains(&loaded, &saved);
        saved.receive(source.finish());
        saved.present(1.0);
    }
    assert_eq!(remains(&loaded).len(), 4);
    feed.clear();
    loaded.receive(feed.finish());
    loaded.present(1.0);
    assert_eq!(loaded.scene().counts().figures, 0);
}

#[test]
fn bodies_outlast_the_restore_that_they_are_loaded_with_and_the_last_ticks_dead_are_saved() {
    for frames_between in [0, 3] {
        let (mut world, mut bridge) = (World::with_rate(10), field());
        let at = Transform::IDENTITY.with_rotation(Quat::from_rotation_y(1.0));
        let [first, second, third] = [(); 3].map(|()| world.spawn((at, Visual::new("horse"))));
        for horse in [first, second] {
            run_and_count(&mut world, &mut bridge, 5);
            world.despawn(horse);
        }
        assert_eq!(run_and_count(&mut world, &mut bridge, 1), 1);
        let (snapshot, bodies) = (world.snapshot().unwrap(), bridge.save_bodies());
        world.despawn(third);
        assert_eq!(run_and_count(&mut world, &mut bridge, 30), 3);

        bridge.load_bodies(&bodies).unwrap();
        run_and_count(&mut world, &mut bridge, frames_between);
        world.restore(&snapshot).unwrap();
        assert_eq!((run_and_count(&mut world, &mut bridge, 3), bridge.census().live), (2, 1));
        world.clear();
        assert_eq!(run_and_count(&mut world, &mut bridge, 3), 0);
    }
}

#[test]
fn the_bodies_of_a_missing_prefab_are_left_out_with_a_warning() {
    let mut bridge = field();
    bridge.remove_prefab("knight");
    bridge.load_bodies(&after(&skirmish(95)).save_bodies()).unwrap();
    bridge.present(1.0);
    assert!(matches!(bridge.warnings(), [only] if only.contains("\"knight\"")));
    assert!(remains(&bridge).iter().all(|body| body.0.is_some_and(|id| id % 2 == 0)));
    assert!(bridge.census().leaving >= 4);
}

#[test]
fn damaged_bodies_are_refused_or_show_something_finite() {
    let (bytes, mut bridge) = (after(&skirmish(15)).save_bodies(), field());
    assert!((0..bytes.len()).all(|length| bridge.load_bodies(&bytes[..length]).is_err()));
    for (at, flip) in (0..bytes.len()).flat_map(|at| [0x01, 0x40, 0x7f, 0xff].map(|it| (at, it))) {
        let mut damaged = bytes.clone();
        damaged[at] ^= flip;
        assert!(bridge.load_bodies(&damaged).is_err());
        let checksum = crc32fast::hash(&[&damaged[..6], &damaged[10..]].concat());
        damaged[6..10].copy_from_slice(&checksum.to_le_bytes());
        _ = bridge.load_bodies(&damaged);
        bridge.present(1.0);
        assert!(bridge.scene().all_nodes().all(|node| node.world_placement().is_finite()));
        assert!(remains(&bridge).len() < 12);
    }
    let newer = bridge.load_bodies(&[b"THRB\x02\0", &bytes[6..]].concat()).unwrap_err();
    assert!(newer.to_string().contains("version 2, and this program reads up to 1"));
}

/// The fixture is `after(&skirmish(40)).save_bodies()`.
#[test]
fn bodies_of_version_1_load() {
    let mut bridge = field();
    bridge.load_bodies(include_bytes!("fixtures/bodies-v1.bin")).unwrap();
    bridge.present(1.0);
    assert_same_remains(&bridge, &after(&skirmish(40)));
}

/// The fixture is `encode(&skirmish(10))`, back to back.
#[test]
fn captures_of_version_3_open_and_only_those_with_throws_have_that_version() {
    let versions: Vec<_> = encode(&skirmish(10)).iter().map(|packet| packet[4]).collect();
    assert_eq!(versions, [1, 1, 1, 1, 3, 1, 1, 1, 3, 1]);
    let mut bridge = field();
    bridge.inbox().read_from(&include_bytes!("fixtures/captures-v3.bin")[..]).unwrap();
    bridge.present(1.0);
    let thrown = bridge.deaths().iter().filter_map(|death| Some((death.id, death.throw?)));
    assert_eq!(thrown.collect::<Vec<_>>(), [3, 11].map(|id| (id, vec3(2.0, 3.0, -1.0))));
}

#[test]
fn the_dead_of_captures_that_are_not_shown_yet_are_saved_during_a_replay_too() {
    let captures = skirmish(45);
    let owners = |bytes: &[u8]| {
        let mut bridge = field();
        bridge.load_bodies(bytes).unwrap();
        assert_eq!(bridge.save_bodies(), bytes);
        bridge.present(1.0);
        remains(&bridge).into_iter().filter_map(|body| body.0).collect::<Vec<_>>()
    };
    let mut behind = after(&captures[..20]);
    captures[20..].iter().for_each(|capture| behind.receive(capture.clone()));
    let wanted = owners(&after(&captures).save_bodies());
    assert!(wanted.len() > 10);
    assert_eq!(owners(&behind.save_bodies()), wanted);
    open(&record(&captures)).unwrap().seek(&mut behind, 0.5).unwrap();
    assert_eq!(owners(&behind.save_bodies()), wanted);
}

/// Runs ticks with a frame after each, and counts the bodies.
fn run_and_count(world: &mut World, bridge: &mut Bridge, ticks: u32) -> usize {
    for _ in 0..ticks {
        world.advance();
        bridge.after_tick(world);
        bridge.present(0.5);
    }
    bridge.census().leaving
}

#[test]
fn loaded_bodies_outlast_an_earlier_clear_at_any_rate_and_delay() {
    for (rate, delay) in [(30, 0.0), (30, 0.2), (10, 1.5), (1, 1.0)] {
        for ticks_after_clear in 0..4 {
            let (mut world, mut bridge) = (World::with_rate(rate), field());
            bridge.set_delay(secs(delay));
            let horse = world.spawn((Transform::IDENTITY, Visual::new("horse")));
            run_and_count(&mut world, &mut bridge, 3);
            world.despawn(horse);
            assert_eq!(run_and_count(&mut world, &mut bridge, 40), 1);
            let (snapshot, bodies) = (world.snapshot().unwrap(), bridge.save_bodies());
            world.clear();
            run_and_count(&mut world, &mut bridge, ticks_after_clear);
            world.restore(&snapshot).unwrap();
            bridge.load_bodies(&bodies).unwrap();
            assert_eq!(run_and_count(&mut world, &mut bridge, 40), 1, "{rate} {ticks_after_clear}");
            world.clear();
            assert_eq!(run_and_count(&mut world, &mut bridge, 40), 0);
        }
    }
}

#[test]
fn a_save_before_the_first_frame_after_a_load_has_the_loaded_bodies_and_the_later_dead() {
    let (mut world, mut bridge) = (World::with_rate(10), field());
    let [first, second] =
        [(); 2].map(|()| world.spawn((Transform::IDENTITY, Visual::new("horse"))));
    run_and_count(&mut world, &mut bridge, 3);
    world.despawn(first);
    run_and_count(&mut world, &mut bridge, 3);
    let (snapshot, bodies) = (world.snapshot().unwrap(), bridge.save_bodies());
    let count_saved = |bridge: &Bridge| {
        let mut other = field();
        other.load_bodies(&bridge.save_bodies()).unwrap();
        run_and_count(&mut World::new(), &mut other, 3)
    };
    let tick = |world: &mut World, bridge: &mut Bridge| {
        world.advance();
        bridge.after_tick(world);
    };
    world.despawn(second);
    tick(&mut world, &mut bridge);
    world.restore(&snapshot).unwrap();
    bridge.load_bodies(&bodies).unwrap();
    assert_eq!(count_saved(&bridge), 1);
    tick(&mut world, &mut bridge);
    world.despawn(second);
    tick(&mut world, &mut bridge);
    assert_eq!(count_saved(&bridge), 2);
    world.clear();
    tick(&mut world, &mut bridge);
    assert_eq!((count_saved(&bridge), run_and_count(&mut world, &mut bridge, 2)), (0, 0));
}
