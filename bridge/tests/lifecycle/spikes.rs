//! These tests check that nothing is seen to happen when slots and rows are renumbered after a spike, and
//! that memory comes back.

use counting_allocator::live_bytes;
use throng::glam::{Quat, Vec3};
use throng::{Animator, Child, Entity, Exit, Label, Prefab, Transform, Visual, World, secs};

use crate::harness::{Harness, Route, Speed, assert_at, each_route, idle_prefab};
use crate::test_model::test_model;

fn spike(harness: &mut Harness, count: usize) -> Vec<Entity> {
    harness.prefab("ant", Prefab::empty());
    let ants = (0..count).map(|_| (Transform::IDENTITY, Visual::new("ant")));
    let ants = harness.world.spawn_batch(ants).to_vec();
    harness.run(1);
    ants
}

fn despawn_all(world: &mut World, entities: &[Entity]) {
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
}

/// Describes every half tick of a few entities that are born after `before` others, which then die.
fn history(route: Route, before: usize) -> Vec<(Vec3, Vec3, Vec3, Option<f32>)> {
    let harness = &mut Harness::new(route, 10);
    let legs = Animator::blend("speed", [(0.0, "Idle"), (3.0, "Run")]).in_step();
    harness.prefab("orc", Prefab::new(test_model()).animator(legs));
    let low = harness.spawn("orc", 0.0);
    let ants = spike(harness, before);
    let [mount, rider, tall, carried] = [1.0, 2.0, 3.0, 4.0].map(|x| harness.spawn("orc", x));
    let pivot = harness.world.spawn(Transform::IDENTITY);
    for (child, parent) in [(rider, mount), (low, rider), (carried, pivot)] {
        harness.world.set_parent(child, Some(parent)).unwrap();
    }
    harness.world.get_mut::<Transform>(tall).unwrap().scale = Vec3::new(1.0, 2.0, 1.0);
    harness.run(1);
    despawn_all(&mut harness.world, &ants);
    let nodes = [low, mount, rider, tall, carried].map(|entity| harness.companion(entity));
    let mut history = Vec::new();
    for tick in 0..40_u8 {
        for entity in [mount, tall, pivot] {
            let transform = harness.world.get_mut::<Transform>(entity).unwrap();
            transform.translation.z += 1.0;
            transform.rotation = Quat::from_rotation_y(0.5 * f32::from(tick));
            harness.world.insert(entity, Speed(0.05 * f32::from(tick))).unwrap();
        }
        if tick % 2 == 1 {
            harness.request_full();
        }
        harness.ticks(1);
        // The clock stops at every other tick before the next capture has come.
        for fraction in [0.0, 0.5, 1.0].into_iter().take(2 + usize::from(tick % 2)) {
            harness.present(|bridge| bridge.present(fraction));
            history.extend(nodes.map(|node| {
                let (hand, node) = (harness.bone(node, "hand"), harness.node(node));
                let placement = node.world_placement();
                (placement.translation, placement.scale, hand, node.parameter("speed"))
            }));
        }
    }
    assert_eq!((harness.log.births.len(), harness.log.deaths.len()), (before + 5, before));
    assert_eq!(harness.log.warnings, [""; 0]);
    history
}

#[test]
fn the_survivors_of_a_spike_move_and_animate_as_if_there_had_been_none() {
    each_route(|harness| {
        let (calm, after) = (history(harness.route, 0), history(harness.route, 10_000));
        for (wanted, found) in calm.into_iter().zip(after) {
            assert_at(found.0, wanted.0);
            assert_at(found.2, wanted.2);
            assert_eq!((found.1, found.3), (wanted.1, wanted.3));
        }
    });
}

#[test]
fn an_entity_that_is_cued_or_dies_around_a_renumbering_does_so_once_and_in_its_place() {
    each_route(|harness| {
        let ants = spike(harness, 1000);
        let orcs: Vec<Entity> = (0..30_u8).map(|x| harness.spawn("orc", x.into())).collect();
        harness.run(1);
        despawn_all(&mut harness.world, &ants);
        harness.run(1);
        for (&orc, x) in orcs.iter().zip(0_u8..) {
            let node = harness.companion(orc);
            harness.world.cue(orc, "hit");
            harness.world.despawn(orc);
            harness.log = Default::default();
            harness.run(1);
            assert_eq!((harness.log.cues.len(), harness.log.deaths.len()), (1, 1));
            assert_eq!((harness.log.cues[0].node, harness.log.deaths[0].node), (Some(node), node));
            assert_at(harness.position(node), [x.into(), 0.0, 0.0]);
        }
        harness.run(20);
        harness.assert_nothing_left();
    });
}

#[test]
fn pending_and_detached_entities_keep_their_stages_and_cues() {
    each_route(|harness| {
        let ants = spike(harness, 1000);
        let detached = harness.spawn("orc", 0.0);
        harness.run(1);
        let node = harness.companion(detached);
        harness.bridge.scene_mut().destroy(node);
        harness.bridge.set_spawn_budget(0);
        let [queued, unknown] = ["orc", "elf"].map(|visual| harness.spawn(visual, 7.0));
        harness.world.cue(queued, "hit");
        harness.run(1);
        despawn_all(&mut harness.world, &ants);
        harness.run(40);
        assert_eq!(harness.census(), [2, 0, 0, 1]);

        harness.bridge.set_spawn_budget(None);
        harness.prefab("elf", idle_prefab());
        harness.run(1);
        assert_eq!((harness.census(), harness.log.cues.len()), ([0, 2, 0, 1], 1));
        for entity in [queued, unknown] {
            assert_at(harness.position(harness.companion(entity)), [7.0, 0.0, 0.0]);
        }
    });
}

#[test]
fn companions_survive_renumberings_that_pass_with_no_frame() {
    each_route(|harness| {
        let ants = spike(harness, 1000);
        let orcs: Vec<Entity> = (0..200_u8).map(|x| harness.spawn("orc", x.into())).collect();
        harness.run(1);
        let node = harness.companion(orcs[0]);
        harness.ticks_with(1200, |world, tick| match tick {
            0 => despawn_all(world, &ants),
            30 => despawn_all(world, &orcs[1..]),
            60 => {
                _ = world.spawn_batch(
                    (0..1500).map(|_| (Transform::at(-1.0, 0.0, 0.0), Visual::new("ant"))),
                )
            }
            _ => {}
        });
        harness.frame();
        assert_eq!((harness.census(), harness.companion(orcs[0])), ([0, 1501, 0, 0], node));
        harness.set_x(orcs[0], 5.0);
        harness.run(1);
        assert_at(harness.position(node), [5.0, 0.0, 0.0]);
    });
}

#[test]
fn most_of_the_memory_of_a_spike_comes_back_whichever_entities_survive() {
    const PEAK: usize = 100_000;
    // Another thread's memory is not counted, so the route through one is left out.
    for route in [Route::World, Route::Feed, Route::Bytes] {
        let (harness, start) = (&mut Harness::new(route, 10), live_bytes());
        let mut ants = spike(harness, PEAK);
        harness.run(2);
        let peak = live_bytes() - start;
        ants.retain(|ant| ant.index() % 1000 != 999);
        despawn_all(&mut harness.world, &ants);
        drop(ants);
        harness.run(600);
        harness.log = Default::default();
        let kept = (live_bytes() - start) / PEAK as isize;
        assert_eq!(harness.census(), [0, 100, 0, 0]);
        assert!(kept < 64, "{kept} of {} bytes an entity by {route:?}", peak / PEAK as isize);
    }
}

#[test]
fn a_spike_that_leaves_bodies_keeps_no_more_memory_than_one_that_leaves_none() {
    const PEAK: usize = 50_000;
    let bytes_kept = |prefab: Prefab| {
        let (harness, start) = (&mut Harness::new(Route::World, 10), live_bytes());
        let ants = spike(harness, PEAK);
        harness.prefab("ant", prefab);
        harness.run(2);
        despawn_all(&mut harness.world, &ants[100..]);
        drop(ants);
        harness.run(600);
        harness.log = Default::default();
        assert_eq!(harness.census(), [0, 100, 0, 0]);
        (live_bytes() - start) / PEAK as isize
    };
    let exit = Exit::new().hold(secs(3)).fade(secs(1));
    let [without, with] = [Prefab::empty(), Prefab::empty().exit(exit)].map(bytes_kept);
    assert!(with <= without + 2, "{with} bytes an entity with bodies, and {without} without");
}

#[test]
fn a_survivor_keeps_its_children_components_crossfades_and_markers_in_its_new_row() {
    let outcome = |before: usize| {
        let harness = &mut Harness::new(Route::World, 10);
        let animator = Animator::clip("Walk").in_step().on_cue("hit", "Chop");
        let prefab = Prefab::new(test_model())
            .animator(animator.marker("Walk", secs(0.25), "step"))
            .with(Label::new("orc"))
            .child(Child::on_bone("hand", Vec3::X).named("torch"))
            .child(Child::at(Vec3::Y).named("halo"));
        harness.prefab("orc", prefab);
        let ants = spike(harness, before);
        let orc = harness.spawn("orc", 2.0);
        harness.run(1);
        despawn_all(&mut harness.world, &ants);
        let node = harness.companion(orc);
        let children = ["torch", "halo"].map(|name| harness.bridge.scene().find(name).unwrap());
        let mut places = Vec::new();
        for tick in 0..60 {
            if tick % 13 == 0 {
                harness.world.cue(orc, "hit");
            }
            harness.run(1);
            assert!(harness.bridge.scene().get::<Label>(node).is_some());
            assert_eq!(children.map(|child| harness.bridge.entity(child)), [Some(orc); 2]);
            places.push(children.map(|child| harness.position(child)));
        }
        harness.world.despawn(orc);
        harness.run(1);
        harness.assert_nothing_left();
        (places, harness.log.markers.iter().map(|marker| marker.time).collect::<Vec<_>>())
    };
    let calm = outcome(0);
    assert!(!calm.1.is_empty());
    assert_eq!(outcome(10_000), calm);
}

#[cfg(feature = "render")]
#[test]
fn the_survivors_of_a_spike_are_drawn_as_if_there_had_been_none_and_from_as_few_rows() {
    use throng::{Camera, Gpu, Offscreen, Renderer, Settings};

    let gpu = Gpu::new().unwrap();
    let target = Offscreen::new(&gpu, 96, 96).unwrap();
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let mut film = |before: usize| {
        let harness = &mut Harness::new(Route::World, 10);
        let legs = Animator::blend("speed", [(0.0, "Idle"), (3.0, "Run")]).in_step();
        harness.prefab("orc", Prefab::new(throng::Model::soldier()).animator(legs));
        *harness.bridge.scene_mut().camera_mut() = Camera::looking_at(Vec3::splat(3.0), Vec3::Y);
        let ants = spike(harness, before);
        let orc = harness.world.spawn((Transform::IDENTITY, Visual::new("orc"), Speed(2.0)));
        harness.run(1);
        despawn_all(&mut harness.world, &ants);
        let picture = |tick: u8| {
            harness.set_x(orc, 0.05 * f32::from(tick));
            harness.ticks(1);
            harness.present(|bridge| bridge.present(0.5));
            renderer.render(harness.bridge.scene(), target.view()).unwrap();
            target.read().unwrap().rgba().to_vec()
        };
        ((0..24).map(picture).collect::<Vec<_>>(), renderer.stats().slots)
    };
    let (calm, after) = (film(0), film(10_000));
    assert!(calm.0.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(calm.0.iter().zip(&after.0).position(|(wanted, found)| wanted != found), None);
    assert_eq!(calm.1, after.1);
}
