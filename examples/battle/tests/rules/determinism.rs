//! These tests check that a battle depends only on its seed, at any thread count and across a
//! snapshot.

use throng_battle::Battle;
use throng_sim::Snapshot;

use crate::run_for_seconds;

#[test]
fn the_state_depends_on_the_seed_and_not_on_the_threads() {
    let hash = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut battle = Battle::new(10_000, seed);
        pool.install(|| run_for_seconds(&mut battle, 4));
        battle.state_hash()
    };
    let alone = hash(1, 1);
    assert_eq!([hash(1, 2), hash(1, 5)], [alone; 2]);
    assert_ne!(hash(2, 1), alone);
}

#[test]
fn a_restored_battle_continues_like_the_original() {
    let (mut original, mut other) = (Battle::new(500, 1), Battle::new(30, 2));
    run_for_seconds(&mut original, 6);
    run_for_seconds(&mut other, 1);
    let saved = original.world.snapshot().unwrap();
    other.world.restore(&Snapshot::from_bytes(saved.as_bytes()).unwrap()).unwrap();
    run_for_seconds(&mut original, 10);
    run_for_seconds(&mut other, 10);
    assert_eq!(original.world.snapshot().unwrap(), other.world.snapshot().unwrap());
}
