//! Measures how the cost of a battle's tick grows with its size.

use throng_battle::{Battle, RATE, Stats};

use crate::runner::{median, time_once};

/// Prints the median cost of a tick, from the tenth simulated second on.
pub fn run() {
    let warmed_up = |count| {
        let mut battle = Battle::new(count, 1);
        (0..10 * RATE).for_each(|_| battle.tick());
        (battle, Vec::new())
    };
    // The two that are compared take turns, a simulated second at a time.
    for (counts, seconds) in [(&[10_000, 100_000][..], 20), (&[1_000_000][..], 1)] {
        let mut battles: Vec<_> = counts.iter().copied().map(warmed_up).collect();
        for _ in 0..seconds {
            for (battle, times) in &mut battles {
                times.extend((0..RATE).map(|_| time_once(|| battle.tick())));
            }
        }
        for (battle, times) in battles {
            let Stats { alive, deaths, .. } = Stats::of(&battle.world);
            let ms = median(times).as_secs_f64() * 1e3;
            println!("{{\"count\":{alive},\"ms_per_tick\":{ms:.3},\"deaths\":{deaths}}}");
        }
    }
}
