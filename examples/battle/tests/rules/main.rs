//! The battle, run with no graphics.

mod armies;
mod hero;
mod repeatability;
mod steadiness;

use throng_battle::{Battle, RATE};

fn run(battle: &mut Battle, seconds: u32) {
    (0..seconds * RATE).for_each(|_| battle.tick());
}
