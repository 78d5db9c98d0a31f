//! These tests run the battle's rules with no graphics.

mod armies;
mod determinism;
mod hero;
mod steady_state;

use throng_battle::{Battle, RATE};

fn run_for_seconds(battle: &mut Battle, seconds: u32) {
    (0..seconds * RATE).for_each(|_| battle.tick());
}
