//! Defines systems, and the order in which a tick runs them.

use crate::commands::Commands;
use crate::world::World;

/// A phase is one of the groups of systems that make a tick. Phases run in the order listed, and
/// commands are applied after each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[doc(alias = "stage", alias = "SystemGroup")]
pub enum Phase {
    /// These systems prepare the tick: they take input and rebuild indices.
    Initialization,
    /// These systems apply the game's rules.
    Simulation,
    /// These systems see the rules' outcome: they respawn, keep scores and drain remains.
    Late,
}

/// A system is a function or closure that takes `&mut World`, and optionally `&mut Commands` after
/// it. This trait is sealed.
pub trait System<Arguments>: sealed::Run<Arguments> {}

impl<Arguments, S: sealed::Run<Arguments>> System<Arguments> for S {}

mod sealed {
    use crate::commands::Commands;
    use crate::world::World;

    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a system",
        note = "a system is `FnMut(&mut World)` or `FnMut(&mut World, &mut Commands)`, and `Send`; \
                a closure needs the types of its arguments spelled out"
    )]
    pub trait Run<Arguments>: Send + 'static {
        fn run(&mut self, world: &mut World, commands: &mut Commands);
    }

    impl<F: FnMut(&mut World) + Send + 'static> Run<(World,)> for F {
        fn run(&mut self, world: &mut World, _: &mut Commands) {
            self(world);
        }
    }

    impl<F: FnMut(&mut World, &mut Commands) + Send + 'static> Run<(World, Commands)> for F {
        fn run(&mut self, world: &mut World, commands: &mut Commands) {
            self(world, commands);
        }
    }
}

type BoxedSystem = Box<dyn FnMut(&mut World, &mut Commands) + Send>;

/// A `Schedule` holds the systems of a simulation. They run one at a time, by phase and then in the
/// order of adding; a system uses more threads through
/// [`View::par_for_each`](crate::View::par_for_each).
///
/// Snapshots do not cover what a closure captures, so state belongs in resources.
#[derive(Default)]
pub struct Schedule {
    systems: Vec<(Phase, BoxedSystem)>,
    commands: Commands,
}

impl Schedule {
    /// Returns a schedule with no systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system at the end of a phase.
    pub fn add<A>(&mut self, phase: Phase, mut system: impl System<A>) -> &mut Self {
        let at = self.systems.partition_point(|&(other, _)| other <= phase);
        self.systems.insert(at, (phase, Box::new(move |world, list| system.run(world, list))));
        self
    }

    /// Adds a point inside a phase at which the commands so far are applied.
    pub fn apply_commands(&mut self, phase: Phase) -> &mut Self {
        self.add(phase, |world: &mut World, commands: &mut Commands| commands.apply(world))
    }

    /// Runs one tick: each phase and then its commands, and at last [`World::advance`].
    pub fn run(&mut self, world: &mut World) {
        for phase in self.systems.chunk_by_mut(|a, b| a.0 == b.0) {
            phase.iter_mut().for_each(|(_, system)| system(world, &mut self.commands));
            self.commands.apply(world);
        }
        world.advance();
    }
}

impl std::fmt::Debug for Schedule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Schedule").finish_non_exhaustive()
    }
}
