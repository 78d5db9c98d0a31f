//! These tests check that what happens to a figure happens to all that belongs to it.

use throng::glam::Vec3;
use throng::{Animator, Child, Color, ColorRamp, Entity, Look, Prefab, Transform, Visual, secs};

use crate::harness::{Harness, Route, Speed, assert_at, assert_near, each_route, idle_prefab};
use crate::test_model::test_model;

fn gaits() -> Animator {
    Animator::blend("speed", [(0.0, "Idle"), (1.0, "Walk"), (4.0, "Run")]).match_speed()
}

fn spawn_moving(harness: &mut Harness, visual: &str, speed: f32, scale: f32) -> Entity {
    harness.world.spawn((Transform::IDENTITY.with_scale(scale), Visual::new(visual), Speed(speed)))
}

/// Returns the name and the time of the one clip that a companion plays.
#[track_caller]
fn only_clip(harness: &Harness, entity: Entity) -> (&str, f32) {
    let clips: Vec<_> = harness.node(harness.companion(entity)).playing().collect();
    assert_eq!(clips.len(), 1, "{clips:?}");
    (clips[0].clip, clips[0].time)
}

fn set_look(harness: &mut Harness, entity: Entity, look: Look) {
    let look = harness.bridge.scene_mut().register(look).unwrap();
    harness.bridge.companion_mut(entity).unwrap().set_look(look).unwrap();
}

#[test]
fn a_stride_grows_with_the_entitys_scale_and_follows_a_change_of_it() {
    each_route(|harness| {
        harness.prefab("walker", Prefab::new(test_model()).animator(gaits().in_step()));
        let giant = spawn_moving(harness, "walker", 2.0, 2.0);
        let dwarf = spawn_moving(harness, "walker", 0.5, 0.5);
        harness.run(4);
        for walker in [giant, dwarf] {
            assert_eq!(only_clip(harness, walker).0, "Walk");
            assert_near(only_clip(harness, walker).1, 0.3);
        }
        assert_eq!(harness.node(harness.companion(giant)).parameter("speed"), Some(2.0));

        // The giant shrinks at phase 0.4, and then runs a quarter as far a step, twice a second.
        harness.world.get_mut::<Transform>(giant).unwrap().scale = Vec3::new(3.0, 3.0, -0.5);
        harness.run(3);
        assert_eq!(only_clip(harness, giant).0, "Run");
        assert_near(only_clip(harness, giant).1, 0.4);
    });
}

#[test]
fn a_new_look_runs_on_with_the_bound_tint_and_opacity() {
    each_route(|harness| {
        let red = Color::hex(0xff0000);
        let ramp = ColorRamp::new([(0.0, Color::WHITE), (4.0, red)]);
        let prefab = Prefab::new(test_model()).animator(gaits()).tint_by("speed", ramp);
        harness.prefab("runner", prefab.on_value("speed", |node, _| node.set_opacity(0.2)));
        let runner = spawn_moving(harness, "runner", 4.0, 1.0);
        harness.run(5);
        set_look(harness, runner, Look::new(test_model()).animator(gaits()));
        for _ in 0..3 {
            assert_eq!(only_clip(harness, runner).0, "Run");
            let tint = harness.node(harness.companion(runner)).tint();
            assert_eq!(tint.to_bytes(), [255, 0, 0, 51]);
            harness.run(1);
        }
    });
}

#[test]
fn a_new_look_gets_the_values_and_cues_that_no_prefab_reads() {
    each_route(|harness| {
        let orc = spawn_moving(harness, "orc", 4.0, 1.0);
        harness.run(5);
        set_look(harness, orc, Look::new(test_model()).animator(gaits().on_cue("swing", "Chop")));
        harness.frame();
        assert_eq!(only_clip(harness, orc).0, "Run");
        harness.world.get_mut::<Speed>(orc).unwrap().0 = 1.0;
        harness.run(4);
        assert_eq!(only_clip(harness, orc).0, "Walk");
        harness.world.cue(orc, "swing");
        harness.run(3);
        assert_eq!(only_clip(harness, orc).0, "Chop");
    });
}

#[test]
fn a_body_falls_at_its_exits_pace_whatever_the_living_figures_was() {
    for speed in [0.0, 0.1, 5.0] {
        each_route(|harness| {
            let orc = harness.spawn("orc", 0.0);
            harness.run(2);
            let body = harness.companion(orc);
            harness.bridge.companion_mut(orc).unwrap().set_speed(speed).unwrap();
            harness.world.despawn(orc);
            harness.run(6);
            assert_at(harness.bone(body, "root"), [0.0, -0.5, 0.0]);
        });
    }
}

#[test]
fn opacity_multiplies_down_through_children() {
    each_route(|harness| {
        let shield = Child::on_bone("hand", Vec3::ZERO).look(test_model());
        harness.prefab("ghost", idle_prefab().child(shield).opacity_by("speed"));
        let ghost = spawn_moving(harness, "ghost", 0.4, 1.0);
        harness.run(1);
        let shield = harness.node(harness.companion(ghost)).children().next().unwrap();
        let scene = harness.bridge.scene_mut();
        let boss = scene.spawn(Vec3::ZERO);
        scene.set_parent(boss, Some(shield)).unwrap();
        scene.node_mut(shield).unwrap().set_opacity(0.6);
        assert_near(harness.node(boss).opacity(), 0.24);
        harness.world.get_mut::<Speed>(ghost).unwrap().0 = 1.0;
        harness.run(1);
        assert_near(harness.node(boss).opacity(), 0.6);
    });
}

#[test]
fn cues_wait_for_a_pending_companion_and_keep_their_dates() {
    each_route(|harness| {
        let (late, doomed) = (harness.spawn("late", 0.0), harness.spawn("late", 1.0));
        harness.world.cue(late, "swing");
        harness.world.cue(doomed, "swing");
        harness.run(1);
        harness.world.despawn(doomed);
        harness.run(1);
        harness.spawn("late", 2.0);
        let animator = Animator::clip("Idle").marker("Idle", secs(0.05), "early").in_step();
        harness
            .prefab("late", Prefab::new(test_model()).animator(animator.on_cue("swing", "Chop")));
        harness.run(1);
        assert_eq!(only_clip(harness, late).0, "Chop");
        assert_near(only_clip(harness, late).1, 0.2);
        let [cue] = harness.log.cues[..] else { panic!("{:?}", harness.log.cues) };
        assert_eq!(cue.node, Some(harness.companion(late)));
        assert_near(cue.time, 0.1);
        assert_eq!(harness.log.markers, []);
    });
}

#[test]
fn a_visual_that_nothing_places_gives_one_warning() {
    let harness = &mut Harness::new(Route::World, 10);
    harness.bridge.capturer().bind_transform(|speed: &Speed| Transform::at(speed.0, 0.0, 0.0));
    harness.world.spawn((Visual::new("orc"), Speed(1.0)));
    harness.run(2);
    assert!(harness.log.warnings.is_empty());
    for _ in 0..3 {
        harness.world.spawn((Visual::new("orc"),));
        harness.run(2);
    }
    let [warning] = &harness.log.warnings[..] else { panic!("{:?}", harness.log.warnings) };
    assert!(warning.contains("(\"orc\") has a Visual but no Transform"), "{warning}");
}

#[cfg(feature = "render")]
#[test]
fn a_teleported_emitter_leaves_no_trail_across_the_gap() {
    use throng::{Camera, Emitter, Environment, Gpu, Offscreen, Renderer, Settings};

    let gpu = Gpu::new().unwrap();
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let target = Offscreen::new(&gpu, 64, 64).unwrap();
    for teleports in [false, true] {
        let harness = &mut Harness::new(Route::Bytes, 10);
        let scene = harness.bridge.scene_mut();
        *scene.environment_mut() = Environment::day().with_background(Color::BLACK);
        *scene.camera_mut() = Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
        let glow = Emitter::new().rate(400.0).speed(0.0, 0.0).sizes([0.5]).glowing(1.0);
        harness.prefab("lamp", idle_prefab().child(Child::at(Vec3::ZERO).with(glow)));
        let lamp = harness.spawn("lamp", -3.0);
        harness.run(3);
        harness.set_x(lamp, 3.0);
        if teleports {
            harness.world.teleport(lamp, Transform::at(3.0, 0.0, 0.0));
        }
        harness.run(2);
        renderer.render(harness.bridge.scene(), target.view()).unwrap();
        let middle = target.read().unwrap().rgba()[4 * (32 * 64 + 32)];
        assert_eq!(middle == 0, teleports, "the middle has a red of {middle}");
    }
}
