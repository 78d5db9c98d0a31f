//! Placing the descendants of an entity that `bind_transform` places.
//!
//! Such an entity is an *anchor*: its transform is in world space, so its descendants are placed
//! relative to it whatever lies above. The world knows nothing of that, so its own
//! `world_transform` is wrong for them, alive or dead.

use std::collections::HashMap;

use throng_geometry::Chain;
use throng_presentation::Placement;
use throng_sim::{AncestorCache, Entity, Inherited, Transform, World};

use super::bindings::Bindings;
use crate::conversion::{ToPlacement, ToTransform};

/// An entity that a capture placed by an anchor, which may be the entity itself.
struct Anchored {
    entity: Entity,
    anchor: Entity,
    anchor_transform: Transform,
    /// The product of the transforms below the anchor, down to the entity's own.
    local: Chain,
}

#[derive(Default)]
pub(super) struct Anchors {
    ancestors: AncestorCache,
    /// The entities that this capture has placed by an anchor.
    living: Vec<Anchored>,
    /// Those of the last capture that have died since.
    dead: HashMap<Entity, Anchored>,
    /// The final transforms of the anchors that have died since, if any of `dead` may need them.
    dead_anchors: HashMap<Entity, Transform>,
}

impl Anchors {
    /// Starts a capture by finding which of the last one's entities have died.
    pub fn begin(&mut self, world: &World, bindings: &Bindings) {
        self.ancestors.clear();
        self.dead.clear();
        self.dead_anchors.clear();
        for mut dead in self.living.drain(..).filter(|it| !world.contains(it.entity)) {
            let now = bindings.transform(world, dead.anchor);
            dead.anchor_transform = now.unwrap_or(dead.anchor_transform);
            self.dead.insert(dead.entity, dead);
        }
    }

    /// Forgets the last capture, as a reset must.
    pub fn clear(&mut self) {
        self.living.clear();
    }

    /// Returns where a living entity is in the world.
    #[inline]
    pub fn world_transform(
        &mut self,
        world: &World,
        bindings: &Bindings,
        entity: Entity,
    ) -> Option<Transform> {
        let anchored = match bindings.transform(world, entity) {
            Some(anchor_transform) => {
                let local = chain_of(&Transform::IDENTITY);
                Anchored { entity, anchor: entity, anchor_transform, local }
            }
            None => {
                let (own, above) = (world.get(entity)?, self.inherited(world, bindings, entity));
                let Some(anchor) = above.anchor else { return Some(above.place(own)) };
                let local = above.space.map_or(chain_of(own), |space| space.then(&chain_of(own)));
                Anchored {
                    entity,
                    anchor,
                    anchor_transform: bindings.transform(world, anchor)?,
                    local,
                }
            }
        };
        let transform = anchored.placed_by(&anchored.anchor_transform);
        self.living.push(anchored);
        Some(transform)
    }

    /// Returns what a living entity inherits. A capture works that out once for each parent.
    #[inline]
    pub fn inherited(&mut self, world: &World, bindings: &Bindings, entity: Entity) -> Inherited {
        self.ancestors.inherited(world, entity, |above| bindings.transform(world, above).is_some())
    }

    /// Gives back the memory that holds nothing.
    pub fn shrink(&mut self) {
        self.living.shrink_to_fit();
        *self = Self { living: std::mem::take(&mut self.living), ..Self::default() };
    }

    /// Notes where a dead anchor ended.
    pub fn note_dead_anchor(&mut self, anchor: Entity, last: Transform) {
        if !self.dead.is_empty() {
            self.dead_anchors.insert(anchor, last);
        }
    }

    /// Returns where a dead entity ended, if it was placed by an anchor. It makes its last move with
    /// the anchor, and stands relative to it as at the last capture.
    #[inline]
    pub fn last_transform(&self, entity: Entity) -> Option<Transform> {
        let dead = self.dead.get(&entity)?;
        Some(dead.placed_by(self.dead_anchors.get(&dead.anchor).unwrap_or(&dead.anchor_transform)))
    }
}

impl Anchored {
    fn placed_by(&self, anchor: &Transform) -> Transform {
        Placement::from_trs(chain_of(anchor).then(&self.local).trs).to_transform()
    }
}

fn chain_of(transform: &Transform) -> Chain {
    transform.to_placement().to_trs().into()
}
