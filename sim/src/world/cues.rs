//! Adds the world's methods that send and read cues, which tell watchers what happened.

use glam::Vec3;

use super::World;
use crate::cue::{Cue, CueCursor};
use crate::entity::Entity;
use crate::name::Name;
use crate::transform::Transform;

impl World {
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

    /// Tells watchers to throw an entity's body at this velocity, should the entity die in this
    /// tick, and says whether it is alive. Call it before the despawn. Of several, the last counts.
    ///
    /// Like any cue, it is no part of the world's state.
    #[inline]
    #[doc(alias("knockback", "impulse", "ragdoll"))]
    pub fn throw(&mut self, entity: Entity, velocity: Vec3) -> bool {
        let alive = self.contains(entity);
        if alive {
            self.cues.push(Cue::Throw { entity, velocity });
        }
        alive
    }

    /// Returns the cues sent since the cursor's last call, in order. The cursor moves past all of
    /// them.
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
