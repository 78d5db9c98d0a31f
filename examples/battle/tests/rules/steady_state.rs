//! This test checks that a long battle settles to a steady death rate, size and use of memory.

use counting_allocator::allocation_count;
use throng_battle::{Battle, Stats};

use crate::run_for_seconds;

#[test]
fn a_long_battle_keeps_its_death_rate_its_size_and_its_memory() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut battle = Battle::new(500, 1);
        run_for_seconds(&mut battle, 120);
        let (early, allocations) = (Stats::of(&battle.world).deaths, allocation_count());
        run_for_seconds(&mut battle, 120);
        let late = Stats::of(&battle.world).deaths - early;

        // In 3,600 ticks, a list or a table's few columns may grow for the busiest tick yet.
        let allocations = allocation_count() - allocations;
        assert!(allocations <= 10, "{allocations} allocations");
        assert!(late > early * 8 / 10 && late < early * 12 / 10, "{early} then {late}");
        assert!(battle.world.len() < 650);
    });
}
