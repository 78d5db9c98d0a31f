//! Sets a battle up.

use throng_sim::{Entity, Phase, Schedule, World};

use crate::{
    RATE,
    dice::{Dice, Seed},
    field::{Field, Post},
    fighter::{Ai, Health, Intent, Team, Velocity, Weapon},
    grid::{self, Grid},
    names,
    stats::Stats,
    systems::{ai, arrows, combat, hero, loot, movement, respawn, wounds},
};

/// A battle's state and rules, which can be moved out and run apart.
#[non_exhaustive]
pub struct Battle {
    /// The state. Its resources are [`Stats`], [`Field`] and [`HeroInput`](crate::HeroInput), and
    /// all of its types are registered for snapshots.
    pub world: World,
    /// The rules.
    pub schedule: Schedule,
    /// The player's fighter, which starts near the origin and is never despawned.
    pub hero: Entity,
}

impl Battle {
    /// A battle of `count` fighters, of whom the hero is one, so there is at least one.
    pub fn new(count: usize, seed: u64) -> Self {
        names::remember();
        let mut world = World::with_rate(RATE);
        register(&mut world);
        let field = Field::new(count.saturating_sub(1), Dice::new(seed));
        world.insert_resource(Seed(seed));
        world.insert_resource(hero::HeroInput::default());
        world.insert_resource(Stats { alive: count.max(1), deaths: 0 });
        world.insert_unsaved_resource(Grid::default());
        let hero = hero::spawn(&mut world);
        respawn::muster(&mut world, &field);
        world.insert_resource(field);
        Self { world, schedule: schedule(), hero }
    }

    /// Runs one tick.
    pub fn tick(&mut self) {
        self.schedule.run(&mut self.world);
    }

    /// A hash of the entity ids and of every component and resource.
    ///
    /// # Panics
    /// If a type was added to the world and not registered.
    pub fn state_hash(&self) -> u64 {
        self.world.state_hash().unwrap_or_else(|error| panic!("{error}"))
    }
}

fn schedule() -> Schedule {
    let mut schedule = Schedule::new();
    schedule
        .add(Phase::Initialization, grid::index)
        .add(Phase::Simulation, ai::decide)
        .add(Phase::Simulation, hero::obey)
        .add(Phase::Simulation, movement::advance)
        .add(Phase::Simulation, arrows::fly)
        .add(Phase::Simulation, combat::wield)
        .apply_commands(Phase::Simulation)
        .add(Phase::Simulation, wounds::suffer)
        .add(Phase::Late, respawn::replace_fallen)
        .add(Phase::Late, hero::recover)
        .add(Phase::Late, loot::scatter)
        .add(Phase::Late, loot::gather);
    schedule
}

fn register(world: &mut World) {
    world
        .register::<Ai>("battle.ai")
        .register::<arrows::Arrow>("battle.arrow")
        .register::<Health>("battle.health")
        .register::<hero::Hero>("battle.hero")
        .register::<Intent>("battle.intent")
        .register::<loot::Inventory>("battle.inventory")
        .register::<loot::Loot>("battle.loot")
        .register::<Post>("battle.post")
        .register::<Team>("battle.team")
        .register::<Velocity>("battle.velocity")
        .register::<Weapon>("battle.weapon")
        .register_resource::<Field>("battle.field")
        .register_resource::<hero::HeroInput>("battle.hero_input")
        .register_resource::<Seed>("battle.seed")
        .register_resource::<Stats>("battle.stats")
        .register_event::<wounds::Blow>("battle.blow")
        .register_event::<wounds::Fallen>("battle.fallen");
}
