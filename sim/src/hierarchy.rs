//! Keeps the parent and child relations of entities. Each parent's children form an intrusive
//! doubly linked list.

use serde::{Deserialize, Serialize};
use throng_geometry::Chain;

use crate::component::Component;
use crate::entity::Entity;
use crate::raw::store::Store;
use crate::transform::Transform;

/// A `Parent` names the entity that this one moves with, and is despawned with.
///
/// It is read-only: only [`World::set_parent`](crate::World::set_parent) changes it, and code
/// that inserts, removes or mutably borrows it does not build.
///
/// ```compile_fail,E0080
/// # use throng_sim::*;
/// World::new().query_mut::<&mut Parent>().for_each(|_| {});
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "ChildOf", alias = "hierarchy")]
pub struct Parent(pub(crate) Entity);

impl Component for Parent {
    const MANAGED: bool = true;
}

impl Parent {
    /// Returns the parent, which is alive.
    #[inline]
    pub const fn entity(&self) -> Entity {
        self.0
    }
}

const NONE: u32 = u32::MAX;

/// Holds an entity's first and last child and its neighbouring siblings, as entity indices.
#[derive(Clone, Copy)]
struct Relations {
    first: u32,
    last: u32,
    previous: u32,
    next: u32,
}

const NO_RELATIONS: Relations = Relations { first: NONE, last: NONE, previous: NONE, next: NONE };

/// Indexes the `Parent` components in reverse, from parent to children. It takes no memory in a
/// world that has none.
#[derive(Default)]
pub(crate) struct Hierarchy {
    relations: Vec<Relations>,
}

impl Hierarchy {
    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        self.relations.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.relations.clear();
    }

    pub(crate) fn add_child(&mut self, child: u32, parent: u32) {
        self.relations
            .resize(self.relations.len().max(child.max(parent) as usize + 1), NO_RELATIONS);
        let previous = std::mem::replace(&mut self.relations[parent as usize].last, child);
        match previous {
            NONE => self.relations[parent as usize].first = child,
            _ => self.relations[previous as usize].next = child,
        }
        self.relations[child as usize].previous = previous;
    }

    pub(crate) fn remove_child(&mut self, child: u32, parent: u32) {
        let Relations { previous, next, .. } = self.relations[child as usize];
        match previous {
            NONE => self.relations[parent as usize].first = next,
            _ => self.relations[previous as usize].next = next,
        }
        match next {
            NONE => self.relations[parent as usize].last = previous,
            _ => self.relations[next as usize].previous = previous,
        }
        let relations = &mut self.relations[child as usize];
        (relations.previous, relations.next) = (NONE, NONE);
    }

    pub(crate) fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        let mut next =
            self.relations.get(parent as usize).map_or(NONE, |relations| relations.first);
        std::iter::from_fn(move || {
            let after = self.relations.get(next as usize)?.next;
            Some(std::mem::replace(&mut next, after))
        })
    }

    /// Adds all descendants of the list's entities to it, each after its parent.
    pub(crate) fn add_descendants(&self, list: &mut Vec<u32>) {
        let mut at = 0;
        while let Some(&parent) = list.get(at) {
            list.extend(self.children(parent));
            at += 1;
        }
    }

    /// Lists an entity's descendants one at a time, with `stack` as scratch space.
    pub(crate) fn descendants(&self, root: u32, stack: &mut Vec<u32>) -> impl Iterator<Item = u32> {
        stack.clear();
        stack.extend(self.children(root).next());
        std::iter::from_fn(move || {
            let index = stack.pop()?;
            let Relations { first, next, .. } = self.relations[index as usize];
            stack.extend([next, first].into_iter().filter(|&other| other != NONE));
            Some(index)
        })
    }

    /// Returns every child, with siblings in their order.
    pub(crate) fn all_children(&self) -> impl Iterator<Item = u32> {
        (0..self.relations.len() as u32).flat_map(|parent| self.children(parent))
    }

    /// Returns the hierarchy whose `all_children` these are, if the store's parents agree and form
    /// no cycle.
    pub(crate) fn rebuild(store: &Store, children: &[u32]) -> Option<Self> {
        let mut hierarchy = Self::default();
        let mut seen = vec![false; store.generations().len()];
        for &child in children {
            let parent = store.get::<Parent>(store.entity_at(child)?)?.0;
            if !store.contains(parent) || std::mem::replace(&mut seen[child as usize], true) {
                return None;
            }
            hierarchy.add_child(child, parent.index);
        }
        let mut reached: Vec<u32> = (0..seen.len() as u32).filter(|&i| !seen[i as usize]).collect();
        hierarchy.add_descendants(&mut reached);
        let whole = store.view::<&Parent>().count() == children.len();
        (whole && reached.len() == seen.len()).then_some(hierarchy)
    }
}

/// Returns the entity's transform composed with its ancestors'. One with no transform counts as
/// identity.
#[inline]
pub(crate) fn world_transform(store: &Store, entity: Entity) -> Option<Transform> {
    let (mut transform, mut at) = (*store.get::<Transform>(entity)?, entity);
    while let Some(&Parent(parent)) = store.get(at) {
        if let Some(outer) = store.get::<Transform>(parent) {
            if at != entity && outer.to_trs().can_shear() {
                return sheared_world_transform(store, entity);
            }
            transform = outer.then(&transform);
        }
        at = parent;
    }
    Some(transform)
}

/// Handles an entity that is shaped by its ancestors' shear, which must not be dropped at each level.
#[cold]
fn sheared_world_transform(store: &Store, entity: Entity) -> Option<Transform> {
    let chain = std::iter::successors(store.get::<Parent>(entity), |parent| store.get(parent.0))
        .filter_map(|parent| Some(Chain::from(store.get::<Transform>(parent.0)?.to_trs())))
        .reduce(|below, above| above.then(&below))?;
    Some(Transform::from_trs(chain.place(&store.get::<Transform>(entity)?.to_trs())))
}
