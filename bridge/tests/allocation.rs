//! These tests check that capturing, presenting and animating allocate nothing while the population
//! is steady and entities keep being born and dying.

mod test_model;

use std::collections::VecDeque;

use counting_allocator::{allocation_count, usage_of};
use throng::glam::Vec3;
use throng::{
    Absent, Animator, Attachment, Bar, Bridge, Child, Color, ColorRamp, Component, Effect, Emitter,
    Encoder, Entity, Exit, Feed, Follow, Label, Light, Motion, Name, OneShot, Prefab, Removal,
    Sound, Terrain, Transform, Visual, World, secs,
};

/// The crowd is small enough that one thread does all the work, so that thread's count sees it all.
const CROWD: u64 = 300;
const DEATHS_A_TICK: u64 = 10;
const RATE: u32 = 10;

fn bridge() -> Bridge {
    let legs = Motion::blend("speed", [(0.0, "Idle"), (1.0, "Walk"), (3.0, "Run")]).match_speed();
    let animator = Animator::states("health", [Motion::clip("Reach"), legs])
        .layer("spine")
        .on_cue("hit", OneShot::new("Chop").layered())
        .marker("Walk", secs(0.5), "step")
        .marker("Run", secs(0.25), "step");
    let hit = Effect::new()
        .burst(Emitter::sparks())
        .sound(Sound::from_samples(100, [0.5; 50]).range(1000.0))
        .flash(Color::WHITE, secs(0.3))
        .show(
            Child::at(Vec3::Y).named("glint").with(Light::point(Color::WHITE, 1.0, 2.0)),
            secs(0.2),
        );
    let torch = Child::on_bone("hand", Vec3::ZERO).named("torch").with(Emitter::flame());
    let fall = Exit::play("Death").hold(secs(1)).fade(secs(0.5)).sink(1.0, secs(0.5));
    let prefab = Prefab::new(test_model::test_model())
        .animator(animator)
        .attach(Attachment::new(test_model::test_model(), "hand"))
        .bar("health", Bar::new())
        .tint_by("health", ColorRamp::new([(0.0, Color::hex(0xff0000)), (1.0, Color::WHITE)]))
        .with(Label::new("orc"))
        .child(torch.while_alive())
        .on_cue("hit", hit.clone())
        .exit(fall.effect(hit.clone()))
        .body_cap(150);
    let mut bridge = Bridge::new();
    bridge.prefab("orc", prefab).unwrap();
    bridge.effect("blast", hit).unwrap();
    bridge.set_ground(|x, _| 0.1 * x);
    bridge
}

/// Checks that the bridge stops allocating once it has warmed up. `tick` captures one tick, and
/// returns the number of allocations that the bridge made for it.
fn assert_steady(bridge: &mut Bridge, mut tick: impl FnMut(&mut Bridge, u64) -> usize) {
    let (mut allocations, mut markers, mut deaths, mut voices) = (Vec::new(), 0, 0, 0);
    for index in 0..900 {
        let captured = tick(bridge, index);
        let before = allocation_count();
        // The number of frames in a tick cycles from none to three.
        for frame in 0..index % 4 {
            bridge.present((frame + 1) as f64 / 3.0);
            markers += bridge.scene().marker_events().len();
            voices += bridge.scene().counts().voices;
            deaths += bridge.deaths().len();
        }
        let presented = allocation_count() - before;
        if index >= 300 && captured + presented > 0 {
            allocations.push((index, captured, presented));
        }
    }
    let (counts, census) = (bridge.scene().counts(), bridge.census());
    assert!(
        markers > 1000 && deaths > 8000 && census.leaving > 100,
        "{markers} {deaths} {census:?}"
    );
    assert!(counts.particles > 100 && voices > 1000 && census.live == CROWD as usize, "{counts:?}");
    assert_eq!(allocations, [], "tick, capturing, presenting");
}

fn speed(id: u64, tick: u64) -> f32 {
    ((id + tick) % 7) as f32 * 0.5
}

fn health(id: u64, tick: u64) -> f32 {
    ((id + tick) % 10) as f32 / 9.0
}

fn transform(id: u64, tick: u64) -> Transform {
    Transform::at((id % 20) as f32, 0.0, (tick % 10) as f32)
}

#[test]
fn a_world_with_churn_is_shown_with_no_allocation() {
    struct Stats(f32, f32);
    impl Component for Stats {}

    let (mut world, mut bridge) = (World::with_rate(RATE), bridge());
    bridge.bind("speed", |stats: &Stats| stats.0);
    bridge.bind("health", |stats: &Stats| stats.1);
    let mut crowd = VecDeque::new();
    assert_steady(&mut bridge, |bridge, tick| {
        for orc in crowd.drain(..crowd.len().min(DEATHS_A_TICK as usize)) {
            world.despawn_with_cause(orc, "age");
        }
        while crowd.len() < CROWD as usize {
            let orc = world.spawn((Transform::IDENTITY, Visual::new("orc"), Stats(0.0, 1.0)));
            world.set_parent(orc, crowd.back().copied().filter(|_| crowd.len() % 10 == 1)).unwrap();
            crowd.push_back(orc);
        }
        for (id, &orc) in (tick * DEATHS_A_TICK..).zip(&crowd) {
            world
                .insert(orc, (transform(id, tick), Stats(speed(id, tick), health(id, tick))))
                .unwrap();
            if (id + tick) % 5 == 0 {
                world.cue(orc, "hit");
            }
        }
        world.teleport(crowd[50], Transform::IDENTITY);
        world.cue_at(Vec3::X, "blast");
        world.advance();
        let before = allocation_count();
        bridge.follow(Follow::new(crowd[100], Vec3::ONE));
        bridge.after_tick(&mut world);
        allocation_count() - before
    });
}

#[test]
fn a_feed_whose_ids_only_rise_is_shown_with_no_allocation() {
    let mut feed = Feed::new(RATE, Absent::Gone(Removal::Died));
    let [orc, hit] = ["orc", "hit"].map(Name::new);
    assert_steady(&mut bridge(), |bridge, tick| {
        let (before, first) = (allocation_count(), tick * DEATHS_A_TICK);
        for id in first..first + CROWD {
            feed.set(id, orc, transform(id, tick));
            feed.set_value(id, "speed", speed(id, tick));
            feed.set_value(id, "health", health(id, tick));
            if (id + tick) % 5 == 0 {
                feed.cue(id, hit);
            }
        }
        feed.teleport(first + 50, Transform::IDENTITY);
        feed.cue_at(Vec3::X, "blast");
        bridge.receive(feed.finish());
        allocation_count() - before
    });
}

/// Runs frames of `ticks` ticks each, and counts what the last `measured` of `frames` allocate.
/// `rules` runs before each tick, and what it allocates does not count.
fn allocations_in_frames(
    world: &mut World,
    (frames, measured, ticks): (usize, usize, usize),
    mut rules: impl FnMut(&mut World) + Send,
) -> usize {
    let mut bridge = Bridge::new();
    bridge.prefab("orc", Prefab::empty()).unwrap();
    // With one thread, this thread's count sees all the work.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let frame = |_| {
        let mut count = 0;
        for _ in 0..ticks {
            rules(world);
            world.advance();
            count += usage_of(|| bridge.after_tick(world)).allocations;
        }
        // The second frame has no tick of its own.
        let present = || [0.5, 1.0].into_iter().for_each(|fraction| bridge.present(fraction));
        count + usage_of(present).allocations
    };
    let counts: Vec<usize> = pool.install(|| (0..frames).map(frame).collect());
    assert_eq!(bridge.resynchronisations(), 0);
    counts[frames - measured..].iter().sum()
}

fn crowd(world: &mut World, count: usize) -> Vec<Entity> {
    world.spawn_batch((0..count).map(|_| (Transform::IDENTITY, Visual::new("orc")))).to_vec()
}

#[test]
fn hundreds_of_ticks_to_a_frame_allocate_nothing() {
    let mut world = World::with_rate(RATE);
    let orcs = crowd(&mut world, 10);
    let rules = |world: &mut World| _ = world.cue(orcs[0], "hit");
    assert_eq!(allocations_in_frames(&mut world, (16, 8, 700), rules), 0);
}

#[test]
fn ticks_that_fill_the_inbox_with_transforms_allocate_nothing() {
    let mut world = World::with_rate(RATE);
    // A frame's transforms take 96 MB, so the oldest captures are thinned.
    let orcs = crowd(&mut world, 20_000);
    let rules = |world: &mut World| _ = world.cue(orcs[0], "hit");
    assert_eq!(allocations_in_frames(&mut world, (6, 3, 200), rules), 0);
}

#[test]
fn a_great_many_events_in_every_other_frame_allocate_nothing() {
    let mut world = World::with_rate(RATE);
    let orcs = crowd(&mut world, 40_000);
    let rules = |world: &mut World| orcs.iter().for_each(|&orc| _ = world.cue(orc, "hit"));
    assert_eq!(allocations_in_frames(&mut world, (12, 4, 1), rules), 0);
}

#[test]
fn riders_on_hills_that_are_thrown_and_drop_things_allocate_nothing() {
    let (mut bridge, mut feed) = (Bridge::new(), Feed::new(RATE, Absent::Gone(Removal::Died)));
    let hills = Terrain::from_fn("hills", [99.0, 99.0], 1.0, |x, z| (0.3 * x).sin() + 0.1 * z);
    bridge.scene_mut().set_terrain(hills.unwrap()).unwrap();
    let death = Exit::play("Death").drop_attachments(["hand"]).drop_parts(["glove"]);
    let orc = Prefab::new(test_model::test_model())
        .animator(Animator::clip("Idle"))
        .attach(Attachment::new(test_model::test_model(), "hand"))
        .exit(death.hold(secs(1)).sink(1.0, secs(0.5)));
    bridge.prefab("orc", orc.seat("back", "hand", Vec3::Y).rides("back")).unwrap();
    let mut run = |tick: u64| {
        for id in (tick * DEATHS_A_TICK..).take(CROWD as usize) {
            feed.set(id, "orc", Transform::at((id % 2 * 3 + id % 40) as f32, 0.0, 0.0));
            feed.set_parent(id, (id % 2 == 1).then(|| id - 1)).unwrap();
        }
        feed.throw((tick * DEATHS_A_TICK).saturating_sub(2), Vec3::ONE);
        bridge.receive(feed.finish());
        [0.5, 1.0].into_iter().for_each(|fraction| bridge.present(fraction));
    };
    (0..600).for_each(&mut run);
    assert_eq!(usage_of(|| (600..900).for_each(run)).allocations, 0);
    assert!(bridge.census().leaving > 200 && bridge.scene().counts().figures > 900);
}

#[test]
fn pivots_that_come_and_go_allocate_nothing() {
    let (mut world, mut squads) = (World::with_rate(RATE), VecDeque::new());
    let rules = |world: &mut World| {
        let (squad, orc) = (world.spawn(Transform::IDENTITY), crowd(world, 1)[0]);
        world.set_parent(orc, Some(squad)).unwrap();
        squads.push_back(squad);
        if squads.len() > 40 {
            world.despawn(squads.pop_front().unwrap());
        }
    };
    assert_eq!(allocations_in_frames(&mut world, (1500, 300, 1), rules), 0);
}

#[test]
fn captures_are_cloned_encoded_and_decoded_with_no_allocation() {
    let (mut feed, mut encoder) = (Feed::new(RATE, Absent::Gone(Removal::Died)), Encoder::new());
    assert_steady(&mut bridge(), |bridge, tick| {
        for id in (tick * DEATHS_A_TICK..).take(CROWD as usize) {
            feed.set(id, "orc", transform(id, tick));
            feed.set_value(id, "speed", speed(id, tick));
            feed.set_value(id, "health", health(id, tick));
            if (id + tick) % 5 == 0 {
                feed.cue(id, "hit");
            }
        }
        let capture = feed.finish();
        let send = || bridge.inbox().send_bytes(encoder.encode(&capture.clone()).unwrap()).unwrap();
        usage_of(send).allocations
    });
}
