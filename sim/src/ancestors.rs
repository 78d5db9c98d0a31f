//! Remembers what each parent inherits from its ancestors, so that placing every entity of a deep
//! hierarchy visits each of them once.

use throng_geometry::Chain;

use crate::appearance::Visual;
use crate::entity::Entity;
use crate::hierarchy::Parent;
use crate::raw::store::Store;
use crate::transform::Transform;
use crate::world::World;

/// What an entity and its ancestors give to its children.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inherited {
    /// The nearest of them that something other than its transform places in the world.
    pub anchor: Option<Entity>,
    /// The product of the transforms of those below any anchor, if any of them has one.
    pub space: Option<Chain>,
    /// How many they are.
    pub depth: u32,
    /// The nearest of them that is an anchor, or has a transform or a visual.
    pub nearest_placed: Option<Entity>,
}

impl Inherited {
    #[inline]
    fn through(self, store: &Store, entity: Entity, is_anchor: bool) -> Self {
        let depth = self.depth + 1;
        if is_anchor {
            return Self { anchor: Some(entity), space: None, depth, nearest_placed: Some(entity) };
        }
        let own = store.get::<Transform>(entity).map(|own| Chain::from(own.to_trs()));
        let is_placed = own.is_some() || store.get::<Visual>(entity).is_some();
        Self {
            space: match (self.space, own) {
                (Some(above), Some(own)) => Some(above.then(&own)),
                (above, own) => above.or(own),
            },
            anchor: self.anchor,
            depth,
            nearest_placed: if is_placed { Some(entity) } else { self.nearest_placed },
        }
    }

    /// Returns a child's transform in the anchor's space, or with no anchor in the world.
    #[inline]
    pub fn place(&self, child: &Transform) -> Transform {
        self.space.map_or(*child, |space| Transform::from_trs(space.place(&child.to_trs())))
    }
}

/// A memo of walks to the root, for the `throng` crate. It is not part of the stable API.
///
/// It must be [cleared](Self::clear) whenever the world or its anchors may have changed.
#[derive(Debug, Default)]
pub struct AncestorCache {
    /// This is a sparse set by entity index. A position counts only if its entry names the entity.
    positions: Vec<u32>,
    entries: Vec<(Entity, Inherited)>,
    /// This scratch list holds the ancestors that are yet to be worked out, the highest last.
    unknown: Vec<Entity>,
}

impl AncestorCache {
    /// Forgets everything, and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Returns what an entity inherits from its ancestors.
    #[inline]
    pub fn inherited(
        &mut self,
        world: &World,
        entity: Entity,
        is_anchor: impl Fn(Entity) -> bool,
    ) -> Inherited {
        self.inherited_by(&world.store, entity, is_anchor)
    }

    /// Returns what [`World::world_transform`] does, but for rounding.
    #[inline]
    pub(crate) fn place(&mut self, store: &Store, entity: Entity) -> Option<Transform> {
        let own = store.get::<Transform>(entity)?;
        Some(self.inherited_by(store, entity, |_| false).place(own))
    }

    #[inline]
    fn inherited_by(
        &mut self,
        store: &Store,
        entity: Entity,
        is_anchor: impl Fn(Entity) -> bool,
    ) -> Inherited {
        let Some(&Parent(parent)) = store.get(entity) else { return Inherited::default() };
        // Most parents are roots, which are quicker to read again than to remember.
        match store.get::<Parent>(parent) {
            None => Inherited::default().through(store, parent, is_anchor(parent)),
            Some(_) => self.given_by(store, parent, is_anchor),
        }
    }

    fn given_by(
        &mut self,
        store: &Store,
        parent: Entity,
        is_anchor: impl Fn(Entity) -> bool,
    ) -> Inherited {
        let (mut inherited, mut next) = (Inherited::default(), Some(parent));
        while let Some(ancestor) = next {
            if let Some(known) = self.get(ancestor) {
                inherited = known;
                break;
            }
            self.unknown.push(ancestor);
            next = store.get::<Parent>(ancestor).map(Parent::entity);
        }
        while let Some(ancestor) = self.unknown.pop() {
            inherited = inherited.through(store, ancestor, is_anchor(ancestor));
            let index = ancestor.index as usize;
            self.positions.resize(self.positions.len().max(index + 1), 0);
            self.positions[index] = self.entries.len() as u32;
            self.entries.push((ancestor, inherited));
        }
        inherited
    }

    fn get(&self, entity: Entity) -> Option<Inherited> {
        let position = *self.positions.get(entity.index as usize)?;
        self.entries.get(position as usize).filter(|entry| entry.0 == entity).map(|entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    /// Returns a chain, root first, in which every third link has no transform.
    fn chain(world: &mut World, links: usize, scale: impl Fn(usize) -> Vec3) -> Vec<Entity> {
        let mut chain: Vec<Entity> = Vec::new();
        for index in 0..links {
            let link = world.spawn(());
            if index % 3 != 1 {
                let turned = Transform::at(0.0, 0.0, 1.0).with_rotation(Quat::from_rotation_y(0.3));
                world.insert(link, Transform { scale: scale(index), ..turned }).unwrap();
            }
            world.set_parent(link, chain.last().copied()).unwrap();
            chain.push(link);
        }
        chain
    }

    #[test]
    fn each_link_of_a_chain_is_worked_out_once_in_either_order() {
        let (mut world, mut cache) = (World::new(), AncestorCache::default());
        let mut links = chain(&mut world, 1000, |_| Vec3::ONE);
        assert_eq!(cache.inherited(&world, links[999], |_| false).depth, 999);
        assert_eq!(cache.inherited(&world, links[5], |_| false).nearest_placed, Some(links[3]));
        for _ in 0..2 {
            cache.clear();
            links.iter().for_each(|&link| _ = cache.place(&world.store, link));
            assert_eq!(cache.entries.len(), 999);
            links.reverse();
        }
    }

    #[test]
    fn it_agrees_with_a_walk_to_the_root_under_shear_and_mirrors() {
        let scales = [Vec3::ONE, Vec3::new(1.0, 1.2, 0.8), Vec3::new(-1.0, 1.0, 1.0), Vec3::ONE];
        let (mut world, mut cache) = (World::new(), AncestorCache::default());
        for link in chain(&mut world, 12, |index| scales[index % 4]) {
            let (found, wanted) = (cache.place(&world.store, link), world.world_transform(link));
            assert_eq!(found.is_some(), wanted.is_some());
            for point in Vec3::AXES {
                let at = |it: Option<Transform>| it.unwrap_or_default().transform_point(point);
                assert!(at(found).abs_diff_eq(at(wanted), 1e-4), "{found:?} is not {wanted:?}");
            }
        }
    }
}
