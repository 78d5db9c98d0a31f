//! This property test interleaves every world operation, scene operation, tick and frame at random,
//! and compares the bridge with a reference model.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use throng::glam::Vec3;
use throng::sim::Snapshot;
use throng::{
    Animator, Bar, Child, Color, Effect, Emitter, Entity, Exit, Name, Prefab, Sound, Transform,
    Visual, World, secs,
};

use crate::harness::{Harness, ROUTES, Route, Speed};
use crate::reference_model::{ReferenceModel, TickRecord};
use crate::test_model::test_model;

/// The last of these visuals has no prefab at first.
const VISUALS: [&str; 3] = ["orc", "elf", "late"];

/// The first number chooses an operation, and the other two choose its target and its argument.
type Step = (u8, u8, u8);

fn prefab(name: &str, variant: u8) -> Prefab {
    let effect = Effect::new()
        .burst(Emitter::sparks())
        .sound(Sound::from_samples(100, [0.5; 150]).range(1000.0))
        .flash(Color::WHITE, secs(0.3))
        .show(Child::at(Vec3::Y).look(test_model()), secs(0.7));
    let animator = Animator::blend("speed", [(0.0, "Idle"), (2.0, "Walk")]).on_cue("hit", "Chop");
    let prefab = Prefab::new(test_model())
        .animator(animator.marker("Walk", secs(0.5), "step"))
        .with(Name::new(name))
        .bar("speed", Bar::new())
        .child(Child::on_bone("hand", Vec3::ZERO).with(Emitter::flame()).while_alive())
        .on_cue("hit", effect.clone());
    match variant % 4 {
        0 => prefab
            .exit(Exit::play("Death").hold(secs(0.5)).fade(secs(0.5)).effect(effect))
            .body_cap(2),
        1 => prefab.exit(Exit::by_hand(secs(1))).exit_for("fire", Exit::play("Burn")),
        2 => prefab.exit(Exit::new().sink(1.0, secs(1))).exit(Exit::play("Slump")),
        _ => prefab,
    }
}

fn choose<T>(items: impl IntoIterator<Item = T>, which: u8) -> Option<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    let index = usize::from(which).checked_rem(items.len())?;
    Some(items.swap_remove(index))
}

/// Applies one step to a world. It reads nothing but its arguments, so an unwatched twin gets the
/// same operations.
fn change_world(
    world: &mut World,
    saved: &mut Option<Snapshot>,
    tick: &mut TickRecord,
    (what, a, b): Step,
) {
    let (place, visual) =
        (Transform::at(b.into(), 0.0, 0.0), Visual::new(VISUALS[usize::from(b) % 3]));
    let entity = choose(world.query::<Entity>(), a).filter(|_| what >= 8);
    let Some(entity) = entity else {
        world.spawn((place, visual, Speed(f32::from(a % 3))));
        return;
    };
    match what {
        8..=10 => _ = world.despawn(entity),
        11 => _ = world.despawn_with_cause(entity, "fire"),
        12 => _ = world.clone_entity(entity).unwrap(),
        13 | 14 => world.insert(entity, (visual,)).unwrap(),
        15 => _ = world.remove::<Visual>(entity),
        16..=18 => world.insert(entity, (place, Speed(f32::from(b % 3)))).unwrap(),
        19 => {
            world.teleport(entity, place);
            tick.teleports.insert(entity);
        }
        20 | 21 => {
            let parent = choose(world.query::<Entity>(), b).filter(|_| b % 4 != 0);
            // A cycle is refused, and changes nothing.
            world.set_parent(entity, parent).ok();
        }
        22..=25 => {
            let name = Name::new(["hit", "wave"][usize::from(b % 2)]);
            world.cue(entity, name);
            tick.cues.push((entity, name));
        }
        26 => world.cue_at(place.translation, "blast"),
        _ => {
            match (b % 4, &saved) {
                (0, _) => world.clear(),
                (1, Some(snapshot)) => world.restore(snapshot).unwrap(),
                _ => return *saved = Some(world.snapshot().unwrap()),
            }
            *tick = TickRecord::default();
            tick.reset = true;
        }
    }
}

fn change_scene(harness: &mut Harness, reference: &mut ReferenceModel, (what, a, b): Step) {
    let nodes =
        harness.bridge.scene().all_nodes().map(|node| (node.id(), node.owner(), node.is_leaving()));
    match (what, choose(nodes, a)) {
        (0 | 1, Some((node, owner, leaving))) => {
            harness.bridge.scene_mut().destroy(node);
            owner
                .filter(|_| !leaving)
                .inspect(|&id| reference.detach(Entity::from_bits(id).unwrap()));
        }
        (2, Some((node, ..))) => {
            harness.bridge.scene_mut().node_mut(node).unwrap().set_visible(b % 2 == 0)
        }
        (3, Some((node, ..))) => {
            harness.bridge.scene_mut().node_mut(node).unwrap().set_placement(Vec3::splat(b.into()))
        }
        (4, Some((parent, ..))) => {
            let child = harness.bridge.scene_mut().spawn(Vec3::Y);
            harness.bridge.scene_mut().set_parent(child, Some(parent)).unwrap();
        }
        (5, _) => {
            let name = VISUALS[usize::from(a) % 3];
            harness.prefab(name, prefab(name, b));
            reference.register(Name::new(name));
        }
        (6, _) => {
            reference.budget = (a % 2 == 0).then_some(usize::from(b % 3));
            harness.bridge.set_spawn_budget(reference.budget);
        }
        _ => harness.request_full(),
    }
}

fn run(route: Route, steps: &[Step]) {
    let (harness, reference) = (&mut Harness::new(route, 10), &mut ReferenceModel::default());
    for (variant, name) in (0..2).zip(VISUALS) {
        harness.prefab(name, prefab(name, variant));
        reference.register(Name::new(name));
    }
    harness.bridge.effect("blast", Effect::new().show(Child::at(Vec3::Y), secs(1))).unwrap();
    let mut twin = World::with_rate(10);
    twin.register::<Speed>("speed");
    let mut saved = [None, None];
    let tick = |harness: &mut Harness, reference: &mut ReferenceModel, twin: &mut World| {
        harness.ticks(1);
        twin.advance();
        reference.end_tick(&harness.world);
        assert_eq!(harness.world.state_hash().unwrap(), twin.state_hash().unwrap());
    };
    for &(what, a, b) in steps {
        match what {
            0..28 => {
                change_world(&mut harness.world, &mut saved[0], &mut reference.next, (what, a, b));
                change_world(&mut twin, &mut saved[1], &mut TickRecord::default(), (what, a, b));
            }
            28..36 => change_scene(harness, reference, (what - 28, a, b)),
            36..48 => tick(harness, reference, &mut twin),
            _ => {
                harness.frame_at(harness.now() + 0.025 * f64::from(a % 16));
                reference.check_frame(&harness.bridge);
            }
        }
        reference.check_companions(&harness.bridge);
    }

    for world in [&mut harness.world, &mut twin] {
        let everyone: Vec<Entity> = world.query::<Entity>().into_iter().collect();
        everyone.into_iter().for_each(|entity| _ = world.despawn(entity));
    }
    for _ in 0..4 {
        (0..10).for_each(|_| tick(harness, reference, &mut twin));
        harness.frame();
        reference.check_frame(&harness.bridge);
    }
    harness.assert_nothing_left();
    assert_eq!(harness.bridge.resynchronisations(), 0);
    assert_eq!(harness.world.snapshot().unwrap(), twin.snapshot().unwrap());
}

/// `PROPTEST_CASES` sets how many runs there are.
#[test]
fn any_interleaving_keeps_the_rules_leaks_nothing_and_matches_an_unwatched_twin() {
    let config = Config { failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let steps = prop::collection::vec((0..58_u8, any::<u8>(), any::<u8>()), 0..400);
    let outcome = runner.run(&(0..ROUTES.len(), steps), |(route, steps)| {
        run(ROUTES[route], &steps);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
