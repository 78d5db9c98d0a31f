//! Creates a battle's world, and puts its systems in order.

use throng_sim::{Entity, Phase, Schedule, World};

use crate::{
    field::{Field, Post},
    fighter::{Ai, Health, Intent, Team, Velocity, Weapon},
    grid::{self, Grid},
    names,
    rng::{Rng, Seed},
    stats::Stats,
    systems::{ai, arrows, combat, damage, hero, loot, movement, respawn},
    tick_rate::RATE,
};

/// A `Battle` holds a battle's state and rules, which can be moved out and run apart.
#[non_exhaustive]
pub struct Battle {
    /// The world holds the state. Its resources are [`Stats`], [`Field`] and
    /// [`HeroInput`](crate::HeroInput), and all of its types are registered for snapshots.
    pub world: World,
    /// The schedule holds the rules.
    pub schedule: Schedule,
    /// This is the player's fighter, which starts near the origin and is never despawned.
    pub hero: Entity,
}

impl Battle {
    /// Returns a battle of `count` fighters, of whom the hero is one, so there is at least one.
    pub fn new(count: usize, seed: u64) -> Self {
        names::intern_all();
        let mut world = World::with_rate(RATE);
        register(&mut world);
        let field = Field::new(count.saturating_sub(1), Rng::new(seed));
        world.insert_resource(Seed(seed));
        world.insert_resource(hero::HeroInput::default());
        world.insert_resource(Stats { alive: count.max(1), deaths: 0 });
        world.insert_unsaved_resource(Grid::default());
        let hero = hero::spawn(&mut world);
        respawn::spawn_armies(&mut world, &field);
        world.insert_resource(field);
        Self { world, schedule: schedule(), hero }
    }

    /// Runs one tick.
    pub fn tick(&mut self) {
        self.schedule.run(&mut self.world);
    }

    /// Returns a hash of the entity ids and of every component and resource.
    ///
    /// # Panics
    /// Panics if a type was added to the world and not registered.
    pub fn state_hash(&self) -> u64 {
        self.world.state_hash().unwrap_or_else(|error| panic!("{error}"))
    }
}

fn schedule() -> Schedule {
    let mut schedule = Schedule::new();
    schedule
        .add(Phase::Initialization, grid::rebuild)
        .add(Phase::Simulation, ai::choose_targets)
        .add(Phase::Simulation, hero::apply_input)
        .add(Phase::Simulation, movement::move_fighters)
        .add(Phase::Simulation, arrows::move_arrows)
        .add(Phase::Simulation, combat::update_attacks)
        .apply_commands(Phase::Simulation)
        .add(Phase::Simulation, damage::apply)
        .add(Phase::Late, respawn::replace_dead)
        .add(Phase::Late, hero::recover)
        .add(Phase::Late, loot::spawn_drops)
        .add(Phase::Late, loot::pick_up);
    schedule
}

/// Registers every type for snapshots. The types' field and variant names are fingerprinted in
/// snapshots and state hashes, so renaming one makes stored snapshots unreadable.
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
        .register_event::<damage::DamageEvent>("battle.blow")
        .register_event::<damage::DeathEvent>("battle.fallen");
}
