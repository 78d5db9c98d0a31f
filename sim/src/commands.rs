//! Defers changes to a world until nothing borrows it, by recording them in a command buffer.

use glam::Vec3;

use crate::component::Component;
use crate::entity::Entity;
use crate::name::Name;
use crate::raw::bundle::Bundle;
use crate::raw::closure_queue::ClosureQueue;
use crate::raw::fetch::Query;
use crate::raw::view::View;
use crate::template::Template;
use crate::transform::Transform;
use crate::unwind::{DeferredPanic, finally};
use crate::world::World;

/// `Commands` is a list of changes, applied in the order in which they were made.
///
/// A command for an entity that is dead by then does nothing. Entities get their ids when the
/// list is applied; [`run`](Self::run) is the way to use one at once. The list reuses its memory.
#[derive(Default)]
#[doc(alias = "CommandBuffer", alias = "EntityCommandBuffer", alias = "deferred")]
pub struct Commands {
    queue: ClosureQueue<World>,
    /// These empty lists are kept for the tasks of a parallel loop to reuse.
    tasks: Vec<Commands>,
}

impl Commands {
    /// Returns an empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns whether no command waits.
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Carries out the commands and empties the list. A panic in one goes on after the rest ran.
    pub fn apply(&mut self, world: &mut World) {
        let mut deferred = DeferredPanic::default();
        self.queue.drain(Some(world), &mut deferred);
        deferred.resume();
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

    /// Defers [`World::throw`].
    pub fn throw(&mut self, entity: Entity, velocity: Vec3) {
        self.run(move |world| _ = world.throw(entity, velocity));
    }

    /// Defers [`World::teleport`].
    pub fn teleport(&mut self, entity: Entity, transform: Transform) {
        self.run(move |world| _ = world.teleport(entity, transform));
    }
}

impl<'w, Q: Query> View<'w, Q> {
    /// Works like [`par_for_each`](Self::par_for_each), and also records commands. They end up in
    /// `commands` in the order that [`for_each`](Self::for_each) would give, whatever the number of
    /// threads.
    pub fn par_for_each_with(
        self,
        commands: &mut Commands,
        action: impl Fn(Q::Item<'w>, &mut Commands) + Sync,
    ) {
        let tasks = std::mem::take(&mut commands.tasks);
        finally(
            (commands, tasks),
            |(commands, tasks)| self.par_for_each_local(*commands, tasks, action),
            |(commands, tasks)| {
                tasks.iter_mut().for_each(|task| commands.queue.append(&mut task.queue));
                commands.tasks = std::mem::take(tasks);
            },
        );
    }
}

impl std::fmt::Debug for Commands {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Commands").finish_non_exhaustive()
    }
}
