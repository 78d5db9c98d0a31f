//! This crate holds the rules of Throng's battle, with no graphics: two armies, a hero, arrows and
//! loot.
//!
//! ```
//! use throng_battle::{Battle, Stats};
//!
//! let mut battle = Battle::new(200, 7);
//! for _ in 0..5 * throng_battle::RATE {
//!     battle.tick();
//! }
//! let stats = Stats::of(&battle.world);
//! assert!(stats.alive == 200 && stats.deaths > 0);
//! ```
//!
//! A watcher can show these names:
//!
//! | Sort | Names |
//! |---|---|
//! | Visuals | `red soldier`, `blue soldier`, `red archer`, `blue archer`, `hero`, `arrow`, `loot` |
//! | Entity cues | `attack` and `shoot`, 0.37 s before the blow lands or the arrow leaves; `hit` |
//! | Position cues | `clash`, `pickup` |
//! | Causes of death | `sword`, `arrow` |

mod battle;
mod field;
mod fighter;
mod grid;
mod names;
mod rng;
mod stats;
mod systems;
mod tick_rate;

pub use battle::Battle;
pub use field::Field;
pub use fighter::{Ai, Health, Team, Velocity, Weapon, WeaponKind};
pub use stats::Stats;
pub use systems::{
    arrows::Arrow,
    hero::{Hero, HeroInput},
    loot::{Inventory, Loot},
};
pub use tick_rate::RATE;
