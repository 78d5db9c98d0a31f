//! Adds the world's methods that set and follow parents and children.

use super::World;
use crate::entity::Entity;
use crate::error::Error;
use crate::hierarchy::{self, Parent};
use crate::transform::Transform;

impl World {
    /// Gives an entity a parent, or with `None` takes its parent away.
    ///
    /// The child's [`Transform`] keeps its value, and is from then on relative to the new parent.
    /// A child is despawned with its parent; to spare it, take its parent away first.
    ///
    /// # Errors
    /// Fails if either is dead, or the parent is the child or one of its descendants.
    pub fn set_parent(&mut self, child: Entity, parent: Option<Entity>) -> Result<(), Error> {
        if let Some(dead) = [child].into_iter().chain(parent).find(|&one| !self.contains(one)) {
            return Err(Error::Dead(dead));
        }
        let parent_of = |entity: &Entity| self.store.get::<Parent>(*entity).map(Parent::entity);
        let old = parent_of(&child);
        if old == parent {
            return Ok(());
        }
        // A cycle is no longer than the child's subtree, so the walk up ends when that one does.
        let steps = self.hierarchy.descendants(child.index, &mut self.subtree).chain([child.index]);
        let is_cycle =
            std::iter::successors(parent, parent_of).zip(steps).any(|(up, _)| up == child);
        if let Some(parent) = parent.filter(|_| is_cycle) {
            return Err(Error::Cycle { child, parent });
        }
        if let Some(old) = old {
            self.hierarchy.remove_child(child.index, old.index);
        }
        if let Some(parent) = parent {
            self.hierarchy.add_child(child.index, parent.index);
            self.store.insert(child, Parent(parent));
        } else {
            self.store.remove::<Parent>(child);
        }
        Ok(())
    }

    /// Returns the entity's children, in the order in which it got them. A dead entity has none.
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let indices = self.contains(entity).then(|| self.hierarchy.children(entity.index));
        indices.into_iter().flatten().filter_map(|index| self.store.entity_at(index))
    }

    /// Returns the entity's transform in world space, or `None` if it holds no [`Transform`]. It
    /// costs two look-ups for each ancestor. An ancestor with no transform counts as the identity.
    #[inline]
    #[doc(alias = "GlobalTransform", alias = "LocalToWorld")]
    pub fn world_transform(&self, entity: Entity) -> Option<Transform> {
        hierarchy::world_transform(&self.store, entity)
    }
}
