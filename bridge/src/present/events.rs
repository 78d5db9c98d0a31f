//! What happened in the last frame: its births, cues and deaths.

use glam::Vec3;
use throng_presentation::NodeId;
use throng_sim::{Entity, Name};

use super::warnings::Warnings;
use crate::recycle::IdleUses;

/// A companion appeared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "spawned")]
pub struct Birth {
    /// This is the id of the companion's entity.
    pub id: u64,
    /// The node that was made for it.
    pub node: NodeId,
}

/// A companion's entity is gone. Every [`Birth`] has one, unless the scene side destroyed the companion first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "despawned")]
pub struct Death {
    /// The id that its entity had.
    pub id: u64,
    /// The body. It no longer resolves if it had no exit.
    pub node: NodeId,
    /// When it happened, on the presentation clock.
    pub time: f64,
    /// The entity's [`Cause`](throng_sim::Cause), if it had one.
    pub cause: Option<Name>,
    /// The velocity at which it was [thrown](throng_sim::World::throw), by itself or with an ancestor.
    pub throw: Option<Vec3>,
    /// It is false when the companion went with no exit: the entity left the area or changed its visual, or the world was cleared or restored.
    pub died: bool,
}

/// A cue took effect, on a companion or at a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "event", alias = "trigger")]
pub struct Cued {
    /// The name of the cue.
    pub name: Name,
    /// When it happened, on the presentation clock.
    pub time: f64,
    /// The id of the entity that it was sent to.
    pub id: Option<u64>,
    /// This is the companion of the cue's entity, if it has one.
    pub node: Option<NodeId>,
    /// The position that it was sent to, if not to an entity.
    pub position: Option<Vec3>,
}

impl Birth {
    /// The id as a [`World`](throng_sim::World)'s entity, which may have died since.
    pub fn entity(&self) -> Option<Entity> {
        Entity::from_bits(self.id)
    }
}

impl Cued {
    /// The id as a [`World`](throng_sim::World)'s entity, which may have died since.
    pub fn entity(&self) -> Option<Entity> {
        Entity::from_bits(self.id?)
    }
}

impl Death {
    /// The id as a [`World`](throng_sim::World)'s entity.
    pub fn entity(&self) -> Option<Entity> {
        Entity::from_bits(self.id)
    }
}

/// The lists that the user reads after a frame. They keep their memory from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct Events {
    births: Vec<Birth>,
    deaths: Vec<Death>,
    cues: Vec<Cued>,
    pub warnings: Warnings,
    /// How many of `deaths` the last frame reported. The rest came after it, and the next frame reports them.
    reported_deaths: usize,
    /// Whether `births` was sized for a whole population, which later frames will not need.
    births_oversized: bool,
    /// There is one of these for each of the three lists.
    idle_uses: [IdleUses; 3],
}

impl Events {
    /// Forgets what the last frame reported.
    pub fn begin_frame(&mut self) {
        if std::mem::take(&mut self.births_oversized) {
            self.births = Vec::new();
        }
        self.idle_uses[0].recycle(&mut self.births);
        self.idle_uses[1].recycle(&mut self.cues);
        if self.reported_deaths == self.deaths.len() {
            self.idle_uses[2].recycle(&mut self.deaths);
        } else {
            self.deaths.drain(..self.reported_deaths);
        }
        self.warnings.begin_frame();
    }

    pub fn end_frame(&mut self) {
        self.reported_deaths = self.deaths.len();
    }

    /// Makes room for the births of a whole population, for this frame only.
    pub fn reserve_population(&mut self, births: usize) {
        self.births.reserve(births);
        self.births_oversized = true;
    }

    pub fn push_birth(&mut self, birth: Birth) {
        self.births.push(birth);
    }

    pub fn push_death(&mut self, death: Death) {
        self.deaths.push(death);
    }

    pub fn push_cue(&mut self, cue: Cued) {
        self.cues.push(cue);
    }

    pub fn births(&self) -> &[Birth] {
        &self.births
    }

    pub fn deaths(&self) -> &[Death] {
        &self.deaths[..self.reported_deaths]
    }

    pub fn cues(&self) -> &[Cued] {
        &self.cues
    }
}
