//! These tests check how the two armies move, fight and die, and what a watcher sees of them.

use std::collections::{BTreeMap, BTreeSet};

use throng_battle::{Ai, Battle, Field, Health, RATE, Stats, Team, Velocity};
use throng_sim::{Cause, Cleanup, Cue, CueCursor, Entity, Transform, Visual, With, glam::Vec3};

use crate::run_for_seconds;

fn places(battle: &Battle) -> Vec<(Vec3, Team)> {
    let fighters = battle.world.query::<(&Transform, &Team)>();
    fighters.iter().map(|(at, &team)| (at.translation, team)).collect()
}

#[test]
fn the_first_deaths_come_within_five_seconds() {
    for (count, seed) in
        [2, 10, 50, 200, 1000].into_iter().flat_map(|n| (0..6).map(move |s| (n, s)))
    {
        let mut battle = Battle::new(count, seed);
        run_for_seconds(&mut battle, 5);
        assert!(Stats::of(&battle.world).deaths > 0, "{count} fighters, seed {seed}");
    }
}

#[test]
fn any_count_is_met_exactly_and_stays_on_the_field() {
    for count in [0, 1, 2, 3, 7, 33, 201, 999] {
        let mut battle = Battle::new(count, 1);
        let bounds = battle.world.resource::<Field>().unwrap().half_extent();
        for _ in 0..20 {
            let fighters = battle.world.query::<With<Health>>().count();
            assert_eq!((fighters, Stats::of(&battle.world).alive), (count.max(1), count.max(1)));
            let inside = |(at, _): &(Vec3, Team)| at.x.abs() <= bounds.x && at.z.abs() <= bounds.y;
            assert!(places(&battle).iter().all(inside));
            run_for_seconds(&mut battle, 1);
        }
    }
}

#[test]
fn the_armies_form_a_front_and_not_a_pile() {
    let mut battle = Battle::new(1000, 3);
    run_for_seconds(&mut battle, 40);
    let places = places(&battle);
    let crowded = |at: Vec3| places.iter().filter(|other| other.0.distance(at) < 0.6).count() > 1;
    assert!(places.iter().filter(|(at, _)| crowded(*at)).count() < 10);
    let beyond =
        |(at, team): &(Vec3, Team)| if *team == Team::Red { at.z > 12.0 } else { at.z < -12.0 };
    assert!(!places.iter().any(beyond));
}

#[test]
fn at_any_time_some_fight_some_run_some_walk_and_some_wait() {
    let mut battle = Battle::new(3000, 5);
    for _ in 0..4 {
        run_for_seconds(&mut battle, 7);
        let mut shares = [0; 4];
        battle.world.query::<(&Ai, &Velocity)>().for_each(|(ai, velocity)| {
            shares[match (ai, velocity.0.length()) {
                (Ai::Attack(_), _) => 0,
                (_, 3.0..) => 1,
                (_, 1.0..) => 2,
                _ => 3,
            }] += 1;
        });
        assert!(shares.iter().all(|&share| share > 90), "{shares:?}");
    }
}

#[test]
fn fighters_move_and_turn_smoothly() {
    let mut battle = Battle::new(200, 2);
    let mut before = BTreeMap::<Entity, Transform>::new();
    for _ in 0..20 * RATE {
        battle.tick();
        for (entity, now, ()) in battle.world.query::<(Entity, &Transform, With<Ai>)>() {
            let old = before.insert(entity, *now).filter(|_| entity != battle.hero).unwrap_or(*now);
            assert!(old.translation.distance(now.translation) < 6.0 / RATE as f32);
            assert!(old.rotation.angle_between(now.rotation) < 0.5 && now.rotation.is_normalized());
        }
    }
}

#[test]
fn a_fighter_lets_go_of_a_target_that_is_gone() {
    let mut battle = Battle::new(200, 4);
    run_for_seconds(&mut battle, 4);
    let targets = |battle: &Battle| -> Vec<Entity> {
        battle.world.query::<&Ai>().iter().filter_map(Ai::target).collect()
    };
    let gone = targets(&battle);
    assert!(gone.len() > 20);
    gone.iter().for_each(|&target| _ = battle.world.despawn(target));
    battle.tick();
    assert!(targets(&battle).iter().all(|target| !gone.contains(target)));
}

#[test]
fn a_watcher_sees_every_visual_cue_and_cause_and_changes_nothing() {
    struct Mark;
    impl Cleanup for Mark {}

    let (mut battle, mut twin) = (Battle::new(400, 6), Battle::new(400, 6));
    battle.world.keep_last::<Mark, Cause>();
    let (mut seen, mut cursor) = (BTreeSet::new(), CueCursor::default());
    for _ in 0..30 * RATE {
        battle.tick();
        twin.tick();
        battle.world.with_cleanups(|world, marks| {
            for (entity, visual) in world.query::<(Entity, &Visual)>() {
                if marks.insert(entity, Mark).is_none() {
                    seen.insert(visual.name().to_string());
                }
            }
        });
        battle.world.drain_remains::<Mark>(|remains| {
            seen.extend(remains.last::<Cause>().map(|cause| format!("by {}", cause.name())));
        });
        for cue in battle.world.cues_since(&mut cursor) {
            if let Cue::Entity { name, .. } | Cue::At { name, .. } = cue {
                seen.insert(name.to_string());
            }
        }
    }
    let expected = "arrow,attack,blue archer,blue soldier,by arrow,by sword,clash,hero,hit,loot,\
                    pickup,red archer,red soldier,shoot";
    assert_eq!(Vec::from_iter(seen).join(","), expected);
    assert_eq!(battle.state_hash(), twin.state_hash());
}
