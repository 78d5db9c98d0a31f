//! Changes to a world that wait until nothing borrows it.

use glam::Vec3;

use crate::{
    component::Component,
    entity::Entity,
    name::Name,
    raw::{Bundle, Query, Queue, View},
    template::Template,
    transform::Transform,
    unwind::{Unwind, finally},
    world::World,
};

/// A list of changes, applied in the order in which they were made.
///
/// A command for an entity that is dead by then does nothing. Entities get their ids when the
/// list is applied; [`run`](Self::run) is the way to use one at once. The list reuses its memory.
#[derive(Default)]
pub struct Commands {
    queue: Queue<World>,
    /// Empty lists for the pieces of a parallel loop.
    pieces: Vec<Commands>,
}

impl Commands {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether no command waits.
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Carries out the commands and empties the list. A panic in one goes on after the rest ran.
    pub fn apply(&mut self, world: &mut World) {
        let mut unwind = Unwind::default();
        self.queue.drain(Some(world), &mut unwind);
        unwind.resume();
    }

    /// Defers any change.
    #[inline]
    pub fn run(&mut self, change: impl FnOnce(&mut World) + Send + 'static) {
        self.queue.push(change);
    }

    /// Defers [`World::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle) {
        self.run(|world| _ = world.spawn(bundle));
    }

    /// Defers [`World::instantiate`].
    pub fn instantiate(&mut self, template: &Template) {
        let template = template.clone();
        self.run(move |world| _ = world.instantiate(&template));
    }

    /// Defers [`World::despawn`].
    pub fn despawn(&mut self, entity: Entity) {
        self.run(move |world| _ = world.despawn(entity));
    }

    /// Defers [`World::despawn_with_cause`].
    pub fn despawn_with_cause(&mut self, entity: Entity, cause: impl Into<Name>) {
        let cause = cause.into();
        self.run(move |world| _ = world.despawn_with_cause(entity, cause));
    }

    /// Defers [`World::insert`].
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.run(move |world| _ = world.insert(entity, bundle));
    }

    /// Defers [`World::remove`].
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.run(move |world| _ = world.remove::<T>(entity));
    }

    /// Defers [`World::send`].
    pub fn send<E: Send + Sync + 'static>(&mut self, event: E) {
        self.run(|world| world.send(event));
    }

    /// Defers [`World::cue`].
    pub fn cue(&mut self, entity: Entity, name: impl Into<Name>) {
        let name = name.into();
        self.run(move |world| _ = world.cue(entity, name));
    }

    /// Defers [`World::cue_at`].
    pub fn cue_at(&mut self, position: Vec3, name: impl Into<Name>) {
        let name = name.into();
        self.run(move |world| world.cue_at(position, name));
    }

    /// Defers [`World::teleport`].
    pub fn teleport(&mut self, entity: Entity, transform: Transform) {
        self.run(move |world| _ = world.teleport(entity, transform));
    }
}

impl<'w, Q: Query> View<'w, Q> {
    /// As [`par_for_each`](Self::par_for_each), with commands. They end up in `commands` in the
    /// order that [`for_each`](Self::for_each) would give, whatever the number of threads.
    pub fn par_for_each_with(
        self,
        commands: &mut Commands,
        action: impl Fn(Q::Item<'w>, &mut Commands) + Sync,
    ) {
        let pieces = std::mem::take(&mut commands.pieces);
        finally(
            (commands, pieces),
            |(commands, pieces)| self.par_for_each_local(*commands, pieces, action),
            |(commands, pieces)| {
                pieces.iter_mut().for_each(|piece| commands.queue.append(&mut piece.queue));
                commands.pieces = std::mem::take(pieces);
            },
        );
    }
}

impl std::fmt::Debug for Commands {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Commands").finish_non_exhaustive()
    }
}
