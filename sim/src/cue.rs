//! Carries cues, the one-shot signals from the simulation to whoever watches it, in a log that each
//! watcher reads with its own cursor.

use glam::Vec3;

use crate::entity::Entity;
use crate::name::Name;

/// A cue is something that happened once, for a watcher to show. Cues are outside snapshots and
/// hashes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "trigger", alias = "signal")]
pub enum Cue {
    /// An entity did something, such as starting a swing.
    Entity {
        /// This entity acted. It was alive when the cue was sent.
        entity: Entity,
        /// This names what the entity did.
        name: Name,
    },
    /// Something happened at a place, such as sparks flying.
    At {
        /// The position is in world space.
        position: Vec3,
        /// This names what happened.
        name: Name,
    },
    /// An entity jumped to its transform, and must not be drawn on the way.
    Teleport {
        /// This entity jumped. It was alive at the time.
        entity: Entity,
    },
    /// An entity's body is thrown, if the entity dies in this tick.
    Throw {
        /// This entity was struck. It was alive at the time.
        entity: Entity,
        /// The body starts at this many metres a second, on the world's axes.
        velocity: Vec3,
    },
}

/// A `CueCursor` remembers how far one watcher has read a world's cues.
#[derive(Clone, Debug, Default)]
pub struct CueCursor(u64);

/// Holds the cues of this tick and the one before.
#[derive(Default)]
pub(crate) struct CueLog {
    cues: Vec<Cue>,
    /// This many cues came before those in the list.
    expired: u64,
    /// This many of the list's cues were there when the last tick ended.
    old: usize,
}

impl CueLog {
    #[inline]
    pub(crate) fn push(&mut self, cue: Cue) {
        self.cues.push(cue);
    }

    pub(crate) fn since(&self, cursor: &mut CueCursor) -> &[Cue] {
        let len = self.cues.len() as u64;
        let read = cursor.0.saturating_sub(self.expired).min(len);
        cursor.0 = self.expired + len;
        &self.cues[read as usize..]
    }

    pub(crate) fn end_tick(&mut self) {
        self.cues.drain(..self.old);
        self.expired += self.old as u64;
        self.old = self.cues.len();
    }

    pub(crate) fn clear(&mut self) {
        self.old = self.cues.len();
        self.end_tick();
    }
}
