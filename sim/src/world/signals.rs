//! Sending and reading events, which are for systems, and cues, which are for watchers.

use glam::Vec3;

use super::World;
use crate::{
    cue::{Cue, CueCursor},
    entity::Entity,
    name::Name,
    transform::Transform,
};

impl World {
    /// Sends an event. It is in [`events`](Self::events) until this tick ends, then in
    /// [`previous_events`](Self::previous_events) until the next one ends, read or not.
    #[inline]
    pub fn send<E: Send + Sync + 'static>(&mut self, event: E) {
        self.events.send(event);
    }

    /// The events sent since the last tick ended: what a system that runs after the sender reads.
    #[inline]
    pub fn events<E: Send + Sync + 'static>(&self) -> &[E] {
        self.events.get().map_or(&[], |channel| &channel.current)
    }

    /// The events of the last tick that ended: what a system that runs before the sender reads,
    /// and code between ticks.
    #[inline]
    pub fn previous_events<E: Send + Sync + 'static>(&self) -> &[E] {
        self.events.get().map_or(&[], |channel| &channel.previous)
    }

    /// Tells watchers that an entity did something, and says whether it is alive. If not, nothing
    /// is sent.
    #[inline]
    pub fn cue(&mut self, entity: Entity, name: impl Into<Name>) -> bool {
        let alive = self.contains(entity);
        if alive {
            self.cues.push(Cue::Entity { entity, name: name.into() });
        }
        alive
    }

    /// Tells watchers that something happened at a place.
    #[inline]
    pub fn cue_at(&mut self, position: Vec3, name: impl Into<Name>) {
        self.cues.push(Cue::At { position, name: name.into() });
    }

    /// Sets an entity's transform, tells watchers not to draw it on the way there, and says
    /// whether it is alive.
    pub fn teleport(&mut self, entity: Entity, transform: Transform) -> bool {
        let alive = self.store.insert(entity, transform);
        if alive {
            self.cues.push(Cue::Teleport { entity });
        }
        alive
    }

    /// The cues sent since the cursor's last call, in order. The cursor moves past all of them.
    ///
    /// A cue expires at the second end of a tick after it, so a watcher that reads after every
    /// tick sees each exactly once. A clear or a restore drops all cues and leaves cursors valid.
    pub fn cues_since<'w>(
        &'w self,
        cursor: &mut CueCursor,
    ) -> impl ExactSizeIterator<Item = Cue> + use<'w> {
        self.cues.since(cursor).iter().copied()
    }
}
