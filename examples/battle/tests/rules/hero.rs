//! These tests check how the hero follows input, picks up loot and recovers from defeat.

use throng_battle::{Battle, Health, HeroInput, Inventory, Loot};
use throng_sim::{Cue, CueCursor, Entity, Transform, glam::Vec2};

use crate::run_for_seconds;

fn hero_transform(battle: &Battle) -> Transform {
    *battle.world.get(battle.hero).unwrap()
}

#[test]
fn the_hero_runs_where_the_input_says_and_ignores_nonsense() {
    let mut battle = Battle::new(1, 0);
    battle.world.insert_resource(HeroInput::new(Vec2::new(50.0, 0.0), false));
    run_for_seconds(&mut battle, 1);
    let transform = hero_transform(&battle);
    assert!((3.4..4.0).contains(&transform.translation.x) && transform.forward().x > 0.99);

    battle.world.insert_resource(HeroInput::new(Vec2::NAN, false));
    run_for_seconds(&mut battle, 1);
    assert!(hero_transform(&battle).translation.is_finite());
}

#[test]
fn the_hero_swings_when_told_even_at_nobody() {
    let mut battle = Battle::new(1, 0);
    battle.world.insert_resource(HeroInput::new(Vec2::X, true));
    battle.tick();
    let cues: Vec<Cue> = battle.world.cues_since(&mut CueCursor::default()).collect();
    assert_eq!(cues, [Cue::Entity { entity: battle.hero, name: "attack".into() }]);
}

#[test]
fn loot_that_the_hero_reaches_goes_into_the_inventory() {
    let mut battle = Battle::new(400, 1);
    run_for_seconds(&mut battle, 8);
    let purses = battle.world.query::<(Entity, &Transform, &Loot)>();
    let (purse, &place, &loot) = purses.iter().last().unwrap();
    let before: Inventory = *battle.world.get(battle.hero).unwrap();
    battle.world.teleport(battle.hero, place);
    battle.tick();

    let after: &Inventory = battle.world.get(battle.hero).unwrap();
    assert!(!battle.world.contains(purse));
    assert!(after.purses > before.purses && after.coins >= before.coins + u64::from(loot.coins));
}

#[test]
fn a_beaten_hero_is_carried_to_the_rear() {
    let mut battle = Battle::new(200, 1);
    battle.world.get_mut::<Health>(battle.hero).unwrap().current = 0;
    battle.tick();
    assert_eq!(battle.world.get::<Health>(battle.hero).unwrap().fraction(), 1.0);
    assert!(hero_transform(&battle).translation.z < -8.0);
    let teleport = Cue::Teleport { entity: battle.hero };
    assert!(battle.world.cues_since(&mut CueCursor::default()).any(|cue| cue == teleport));
}
