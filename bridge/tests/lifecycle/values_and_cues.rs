//! These tests check how bound values, cues and ids reach companions, and how a wrong name is
//! reported.

use std::sync::{Arc, Mutex};

use throng::glam::Vec3;
use throng::{
    Absent, Animator, Bar, Child, Color, Effect, Exit, Feed, Prefab, Removal, SceneError,
    Transform, Visual, secs,
};

use crate::harness::{Harness, Route, Speed, assert_at, assert_near, each_route, idle_prefab};
use crate::test_model::test_model;

#[test]
fn a_watcher_runs_once_at_birth_and_once_for_each_change() {
    each_route(|harness| {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let prefab =
            idle_prefab().on_value("speed", move |_, value| log.lock().unwrap().push(value));
        harness.prefab("elf", prefab.bar("speed", Bar::new()));
        harness.run(1);
        let elf = harness.world.spawn((Transform::IDENTITY, Visual::new("elf"), Speed(1.0)));
        for speed in [1.0, 1.0, 0.5, 0.5, 0.25] {
            harness.world.get_mut::<Speed>(elf).unwrap().0 = speed;
            harness.run(1);
        }
        assert_eq!(*seen.lock().unwrap(), [1.0, 0.5, 0.25]);
        assert_eq!(harness.node(harness.companion(elf)).get::<Bar>().unwrap().fill(), 0.25);
    });
}

#[test]
fn cues_take_effect_at_their_true_age() {
    each_route(|harness| {
        let prefab = idle_prefab().animator(Animator::clip("Idle").on_cue("hit", "Burn"));
        harness.prefab("orc", prefab.on_cue("hit", Effect::new().flash(Color::WHITE, secs(1))));
        let mark = Effect::new().show(Child::at(Vec3::Y).named("mark"), secs(1));
        harness.bridge.effect("blast", mark).unwrap();
        let orc = harness.spawn("orc", 0.0);
        harness.world.cue(orc, "hit");
        harness.world.cue_at(Vec3::X, "blast");
        harness.ticks(7);
        harness.frame();
        let node = harness.companion(orc);
        assert_near(harness.bone(node, "root").y, 0.6);
        assert_eq!(harness.node(node).flash().to_bytes()[3], 102);
        assert_at(harness.position(harness.bridge.scene().find("mark").unwrap()), [1.0, 1.0, 0.0]);
        harness.run(4);
        assert_eq!((harness.bridge.scene().find("mark"), harness.log.cues.len()), (None, 2));
    });
}

#[test]
fn a_query_is_walked_with_its_companions_which_an_ordinary_listing_leaves_out() {
    each_route(|harness| {
        harness.prefab("orc", idle_prefab().child(Child::at(Vec3::Y).named("hat")));
        let orc = harness.world.spawn((Transform::IDENTITY, Visual::new("orc"), Speed(0.2)));
        harness.run(1);
        harness.world.spawn((Transform::IDENTITY, Visual::new("orc"), Speed(0.4)));
        harness
            .bridge
            .for_each::<&Speed>(&harness.world, |speed, mut node| node.set_opacity(speed.0));
        assert_eq!(harness.bridge.entity(harness.bridge.scene().find("hat").unwrap()), Some(orc));
        harness.run(3);
        assert_eq!(harness.node(harness.companion(orc)).opacity(), 0.2);
        let scene = harness.bridge.scene();
        assert_eq!((scene.nodes().count(), scene.all_nodes().count()), (0, 4));
    });
}

#[test]
fn a_prefab_with_a_wrong_name_lists_the_nearest_and_changes_nothing() {
    let harness = &mut Harness::new(Route::World, 10);
    let orc = harness.spawn("orc", 0.0);
    harness.run(1);
    let node = harness.companion(orc);
    for (prefab, nearest) in [
        (idle_prefab().exit(Exit::play("Deth")), "Death"),
        (idle_prefab().child(Child::on_bone("hnad", Vec3::ZERO)), "hand"),
        (idle_prefab().hide(["gloves"]), "glove"),
    ] {
        let Err(SceneError::Name(unknown)) = harness.bridge.prefab("orc", prefab) else { panic!() };
        assert_eq!(unknown.nearest()[0], nearest);
    }
    assert!(
        harness
            .bridge
            .prefab("orc", idle_prefab().exit(Exit::new().hold_until_replaced()))
            .is_err()
    );
    assert!(harness.bridge.prefab("orc", Prefab::empty().height(2.0)).is_err());
    harness.run(1);
    assert_eq!(harness.companion(orc), node);
}

#[test]
fn a_misspelt_binding_gives_one_warning() {
    each_route(|harness| {
        harness
            .prefab("elf", Prefab::new(test_model()).animator(Animator::states("sped", ["Idle"])));
        harness.world.spawn_batch([(Transform::IDENTITY, Visual::new("elf"), Speed(1.0)); 3]);
        harness.run(3);
        assert_eq!(harness.log.warnings.len(), 1);
    });
}

#[test]
fn in_a_feed_an_absent_id_is_unchanged_or_gone() {
    for (absent, census) in [
        (Absent::Unchanged, [0, 1, 0, 0]),
        (Absent::Gone(Removal::Died), [0, 0, 1, 0]),
        (Absent::Gone(Removal::Left), [0; 4]),
    ] {
        let (harness, mut feed) = (&mut Harness::new(Route::Feed, 10), Feed::new(10, absent));
        feed.set_on_ground(u64::MAX, "orc", [1.0, 2.0], std::f32::consts::FRAC_PI_2);
        harness.bridge.receive(feed.finish());
        harness.frame();
        assert_at(
            harness.node(harness.log.births[0].node).placement().transform_point(Vec3::Z),
            [2.0, 0.0, 2.0],
        );
        harness.bridge.receive(feed.finish());
        harness.frame();
        assert_eq!(harness.census(), census);
    }
}

#[test]
fn a_feeds_id_that_dies_and_returns_in_one_tick_leaves_a_body() {
    let (harness, mut feed) =
        (&mut Harness::new(Route::Feed, 10), Feed::new(10, Absent::Unchanged));
    // These ids share their low bits.
    let ids = [7, 7 + (1 << 40), 7 + (2 << 40)];
    for round in 0..4_u8 {
        for id in ids {
            feed.remove(id, Removal::Died);
            feed.set(id, "orc", Transform::at(round.into(), 0.0, 0.0));
        }
        harness.bridge.receive(feed.finish());
        harness.frame();
        assert_eq!(harness.census(), [0, 3, 3 * usize::from(round), 0]);
        assert_eq!(
            ids.map(|id| harness.position(harness.bridge.companion(id).unwrap()).x),
            [f32::from(round); 3]
        );
    }
}

#[test]
fn a_feed_with_uneven_steps_and_a_longer_delay_is_interpolated_by_its_stamps() {
    let (harness, mut feed) =
        (&mut Harness::new(Route::Feed, 10), Feed::new(10, Absent::Unchanged));
    harness.bridge.set_delay(secs(2));
    for (time, x) in [(1.0, 0.0), (1.5, 1.0), (5.5, 9.0)] {
        feed.set(0, "orc", Transform::at(x, 0.0, 0.0));
        harness.bridge.receive(feed.finish_at(time));
    }
    harness.bridge.present(0.0);
    assert_near(harness.position(harness.bridge.companion(0_u64).unwrap()).x, 5.0);
}

#[test]
fn a_misspelt_cue_effect_or_cause_gives_one_warning_each() {
    use throng::{Bridge, Effect, Exit, Prefab, Transform, Visual, World};

    let (mut world, mut bridge) = (World::new(), Bridge::new());
    bridge
        .prefab(
            "imp",
            Prefab::empty().on_cue("attack", Effect::new()).exit_for("fire", Exit::new()),
        )
        .unwrap();
    bridge.effect("blast", Effect::new()).unwrap();
    let imps = [(); 2].map(|()| world.spawn((Transform::IDENTITY, Visual::new("imp"))));
    bridge.after_tick(&mut world);
    for imp in imps {
        world.cue(imp, "atack");
        world.cue(imp, "for the user's own code");
        world.cue_at(Default::default(), "Blast");
        world.despawn_with_cause(imp, "fier");
    }
    bridge.after_tick(&mut world);
    bridge.present(1.0);
    assert_eq!(bridge.warnings().len(), 3);
    for (warning, meant) in bridge.warnings().iter().zip(["attack", "blast", "fire"]) {
        assert!(warning.contains(&format!("the nearest are {meant:?}")), "{warning}");
    }
}
