//! Values, cues and ids: what the numbered cases leave out.

use std::sync::{Arc, Mutex};

use throng::glam::Vec3;
use throng::{
    Absent, Animator, Bar, Child, Color, Effect, Exit, Feed, Prefab, Removal, SceneError,
    Transform, Visual, secs,
};

use crate::rig::{Rig, Route, Speed, assert_at, assert_near, each_route, idler};
use crate::soldier::soldier;

#[test]
fn a_watcher_runs_once_at_birth_and_once_for_each_change() {
    each_route(|rig| {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let prefab = idler().on_value("speed", move |_, value| log.lock().unwrap().push(value));
        rig.prefab("elf", prefab.bar("speed", Bar::new()));
        rig.run(1);
        let elf = rig.world.spawn((Transform::IDENTITY, Visual::new("elf"), Speed(1.0)));
        for speed in [1.0, 1.0, 0.5, 0.5, 0.25] {
            rig.world.get_mut::<Speed>(elf).unwrap().0 = speed;
            rig.run(1);
        }
        assert_eq!(*seen.lock().unwrap(), [1.0, 0.5, 0.25]);
        assert_eq!(rig.node(rig.companion(elf)).get::<Bar>().unwrap().fill(), 0.25);
    });
}

#[test]
fn cues_take_effect_at_their_true_age() {
    each_route(|rig| {
        let prefab = idler().animator(Animator::clip("Idle").on_cue("hit", "Burn"));
        rig.prefab("orc", prefab.on_cue("hit", Effect::new().flash(Color::WHITE, secs(1))));
        let mark = Effect::new().show(Child::at(Vec3::Y).named("mark"), secs(1));
        rig.bridge.effect("blast", mark).unwrap();
        let orc = rig.spawn("orc", 0.0);
        rig.world.cue(orc, "hit");
        rig.world.cue_at(Vec3::X, "blast");
        rig.ticks(7);
        rig.frame();
        let node = rig.companion(orc);
        assert_near(rig.bone(node, "root").y, 0.6);
        assert_eq!(rig.node(node).flash().to_bytes()[3], 102);
        assert_at(rig.position(rig.bridge.scene().find("mark").unwrap()), [1.0, 1.0, 0.0]);
        rig.run(4);
        assert_eq!((rig.bridge.scene().find("mark"), rig.log.cues.len()), (None, 2));
    });
}

#[test]
fn a_query_is_walked_with_its_companions_which_an_ordinary_listing_leaves_out() {
    each_route(|rig| {
        rig.prefab("orc", idler().child(Child::at(Vec3::Y).named("hat")));
        let orc = rig.world.spawn((Transform::IDENTITY, Visual::new("orc"), Speed(0.2)));
        rig.run(1);
        rig.world.spawn((Transform::IDENTITY, Visual::new("orc"), Speed(0.4)));
        rig.bridge.for_each::<&Speed>(&rig.world, |speed, mut node| node.set_opacity(speed.0));
        assert_eq!(rig.bridge.entity(rig.bridge.scene().find("hat").unwrap()), Some(orc));
        rig.run(3);
        assert_eq!(rig.node(rig.companion(orc)).opacity(), 0.2);
        let scene = rig.bridge.scene();
        assert_eq!((scene.nodes().count(), scene.all_nodes().count()), (0, 4));
    });
}

#[test]
fn a_prefab_with_a_wrong_name_lists_the_nearest_and_changes_nothing() {
    let rig = &mut Rig::new(Route::World, 10);
    let orc = rig.spawn("orc", 0.0);
    rig.run(1);
    let node = rig.companion(orc);
    for (prefab, nearest) in [
        (idler().exit(Exit::play("Deth")), "Death"),
        (idler().child(Child::on_bone("hnad", Vec3::ZERO)), "hand"),
        (idler().hide(["gloves"]), "glove"),
    ] {
        let Err(SceneError::Name(unknown)) = rig.bridge.prefab("orc", prefab) else { panic!() };
        assert_eq!(unknown.nearest()[0], nearest);
    }
    assert!(rig.bridge.prefab("orc", idler().exit(Exit::new().hold_until_replaced())).is_err());
    assert!(rig.bridge.prefab("orc", Prefab::empty().height(2.0)).is_err());
    rig.run(1);
    assert_eq!(rig.companion(orc), node);
}

#[test]
fn a_misspelt_binding_gives_one_warning() {
    each_route(|rig| {
        rig.prefab("elf", Prefab::new(soldier()).animator(Animator::states("sped", ["Idle"])));
        rig.world.spawn_batch([(Transform::IDENTITY, Visual::new("elf"), Speed(1.0)); 3]);
        rig.run(3);
        assert_eq!(rig.log.warnings.len(), 1);
    });
}

#[test]
fn in_a_feed_an_absent_id_is_unchanged_or_gone() {
    for (absent, census) in [
        (Absent::Unchanged, [0, 1, 0, 0]),
        (Absent::Gone(Removal::Died), [0, 0, 1, 0]),
        (Absent::Gone(Removal::Left), [0; 4]),
    ] {
        let (rig, mut feed) = (&mut Rig::new(Route::Feed, 10), Feed::new(10, absent));
        feed.set_on_ground(u64::MAX, "orc", [1.0, 2.0], std::f32::consts::FRAC_PI_2);
        rig.bridge.receive(feed.finish());
        rig.frame();
        assert_at(
            rig.node(rig.log.births[0].node).placement().transform_point(Vec3::Z),
            [2.0, 0.0, 2.0],
        );
        rig.bridge.receive(feed.finish());
        rig.frame();
        assert_eq!(rig.census(), census);
    }
}

#[test]
fn a_feeds_id_that_dies_and_returns_in_one_tick_leaves_a_body() {
    let (rig, mut feed) = (&mut Rig::new(Route::Feed, 10), Feed::new(10, Absent::Unchanged));
    // These share their low bits.
    let ids = [7, 7 + (1 << 40), 7 + (2 << 40)];
    for round in 0..4_u8 {
        for id in ids {
            feed.remove(id, Removal::Died);
            feed.set(id, "orc", Transform::at(round.into(), 0.0, 0.0));
        }
        rig.bridge.receive(feed.finish());
        rig.frame();
        assert_eq!(rig.census(), [0, 3, 3 * usize::from(round), 0]);
        assert_eq!(
            ids.map(|id| rig.position(rig.bridge.companion(id).unwrap()).x),
            [f32::from(round); 3]
        );
    }
}

#[test]
fn a_feed_with_uneven_steps_and_a_longer_delay_is_interpolated_by_its_stamps() {
    let (rig, mut feed) = (&mut Rig::new(Route::Feed, 10), Feed::new(10, Absent::Unchanged));
    rig.bridge.set_delay(secs(2));
    for (time, x) in [(1.0, 0.0), (1.5, 1.0), (5.5, 9.0)] {
        feed.set(0, "orc", Transform::at(x, 0.0, 0.0));
        rig.bridge.receive(feed.finish_at(time));
    }
    rig.bridge.present(0.0);
    assert_near(rig.position(rig.bridge.companion(0_u64).unwrap()).x, 5.0);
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
