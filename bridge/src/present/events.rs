//! What happened in the last frame: births, cues, deaths and warnings.

use std::collections::BTreeSet;

use glam::Vec3;
use throng_presentation::{NodeId, UnknownName};
use throng_sim::{Entity, Name};

use super::Bridge;
use crate::capture::recycle;

/// The most warnings of one frame that are logged.
const MOST_WARNINGS: usize = 32;

/// A companion appeared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Birth {
    /// Its entity's id.
    pub id: u64,
    /// The companion.
    pub node: NodeId,
}

/// A companion's entity is gone. Every [`Birth`] has one, unless the scene side destroyed the companion first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Death {
    /// The id that its entity had.
    pub id: u64,
    /// The body. It no longer resolves if it had no exit.
    pub node: NodeId,
    /// When, on the presentation clock.
    pub time: f64,
    /// The entity's [`Cause`](throng_sim::Cause), if it had one.
    pub cause: Option<Name>,
    /// False when it went with no exit: it left the area, changed its visual, or the world was cleared or restored.
    pub died: bool,
}

/// A cue took effect, on a companion or at a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cued {
    /// The cue.
    pub name: Name,
    /// When, on the presentation clock.
    pub time: f64,
    /// The id of the entity that it was sent to.
    pub id: Option<u64>,
    /// That entity's companion.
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

#[derive(Debug, Default)]
pub(super) struct Events {
    pub births: Vec<Birth>,
    pub deaths: Vec<Death>,
    pub cues: Vec<Cued>,
    warnings: Vec<String>,
    /// How many of `deaths` the last frame reported. Later ones came between frames.
    pub reported_deaths: usize,
    pub resynchronisations: u64,
    /// The last frame's births were a whole population, which the next frames' will not be.
    had_wave: bool,
    spellings_checked: BTreeSet<(&'static str, Name)>,
}

impl Events {
    pub fn begin_frame(&mut self) {
        if std::mem::take(&mut self.had_wave) {
            self.births = Vec::new();
        }
        recycle(&mut self.births);
        recycle(&mut self.cues);
        if self.reported_deaths == self.deaths.len() {
            recycle(&mut self.deaths);
        } else {
            self.deaths.drain(..self.reported_deaths);
        }
        self.warnings.clear();
    }

    pub fn expect_wave(&mut self, births: usize) {
        self.births.reserve(births);
        self.had_wave = true;
    }

    pub fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => tracing::warn!("{warning}"),
            MOST_WARNINGS => {
                tracing::warn!("further warnings of this frame are in Bridge::warnings")
            }
            _ => {}
        }
        self.warnings.push(warning);
    }

    pub fn resynchronise(&mut self, why: &str) {
        self.resynchronisations += 1;
        self.warn(format!("{why}, so the bridge caught up without their cues and exits"));
    }

    /// Warns once if `wanted`, which nothing answers to, is nearly one of `known`. A name that is
    /// like none of them may well be meant for the user's own code.
    pub fn check_spelling(
        &mut self,
        owner: &str,
        kind: &'static str,
        wanted: Name,
        known: impl Iterator<Item = Name> + Clone,
    ) {
        let Some(text) =
            self.spellings_checked.insert((kind, wanted)).then(|| wanted.text()).flatten()
        else {
            return;
        };
        let known = known.filter_map(Name::text);
        let distance =
            |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &text.to_lowercase());
        if known.clone().any(|known| distance(known) <= 1 + text.len() / 6) {
            self.warn(UnknownName::new(owner, kind, text, known).to_string());
        }
    }
}

/// How a message names an id. One from a world also shows as the world prints it.
pub(super) fn describe(id: u64) -> String {
    Entity::from_bits(id)
        .map_or_else(|| format!("entity {id}"), |entity| format!("entity {entity} (id {id})"))
}

impl Bridge {
    /// The companions that the last frame made, in order.
    pub fn births(&self) -> &[Birth] {
        &self.events.births
    }

    /// The companions whose entities the last frame saw go, in order.
    pub fn deaths(&self) -> &[Death] {
        &self.events.deaths[..self.events.reported_deaths]
    }

    /// The cues that took effect in the last frame, in order. Markers are in [`Scene::marker_events`](crate::Scene::marker_events).
    pub fn cues(&self) -> &[Cued] {
        &self.events.cues
    }

    /// What the last frame warned of. Warnings also go to `tracing`.
    pub fn warnings(&self) -> &[String] {
        &self.events.warnings
    }
}
