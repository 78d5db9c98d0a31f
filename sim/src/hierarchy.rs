//! Parents and children.

use serde::{Deserialize, Serialize};

use crate::{component::Component, entity::Entity, raw::Store, transform::Transform};

/// The entity that this one moves with, and is despawned with.
///
/// It is read-only: only [`World::set_parent`](crate::World::set_parent) changes it, and code
/// that inserts, removes or mutably borrows it does not build.
///
/// ```compile_fail,E0080
/// # use throng_sim::*;
/// World::new().query_mut::<&mut Parent>().for_each(|_| {});
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parent(pub(crate) Entity);

impl Component for Parent {
    const MANAGED: bool = true;
}

impl Parent {
    /// The parent, which is alive.
    #[inline]
    pub const fn entity(&self) -> Entity {
        self.0
    }
}

const NONE: u32 = u32::MAX;

/// An entity's first and last child and its neighbouring siblings, as entity indices.
#[derive(Clone, Copy)]
struct Links {
    first: u32,
    last: u32,
    previous: u32,
    next: u32,
}

const UNLINKED: Links = Links { first: NONE, last: NONE, previous: NONE, next: NONE };

/// The reverse of the `Parent` components. It takes no memory in a world that has none.
#[derive(Default)]
pub(crate) struct Hierarchy {
    links: Vec<Links>,
}

impl Hierarchy {
    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        self.links.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.links.clear();
    }

    pub(crate) fn link(&mut self, child: u32, parent: u32) {
        self.links.resize(self.links.len().max(child.max(parent) as usize + 1), UNLINKED);
        let previous = std::mem::replace(&mut self.links[parent as usize].last, child);
        match previous {
            NONE => self.links[parent as usize].first = child,
            _ => self.links[previous as usize].next = child,
        }
        self.links[child as usize].previous = previous;
    }

    pub(crate) fn unlink(&mut self, child: u32, parent: u32) {
        let Links { previous, next, .. } = self.links[child as usize];
        match previous {
            NONE => self.links[parent as usize].first = next,
            _ => self.links[previous as usize].next = next,
        }
        match next {
            NONE => self.links[parent as usize].last = previous,
            _ => self.links[next as usize].previous = previous,
        }
        let links = &mut self.links[child as usize];
        (links.previous, links.next) = (NONE, NONE);
    }

    pub(crate) fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        let mut next = self.links.get(parent as usize).map_or(NONE, |links| links.first);
        std::iter::from_fn(move || {
            let after = self.links.get(next as usize)?.next;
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

    /// Every child, with siblings in their order.
    pub(crate) fn all_children(&self) -> impl Iterator<Item = u32> {
        (0..self.links.len() as u32).flat_map(|parent| self.children(parent))
    }

    /// The hierarchy whose `all_children` these are, if the store's parents agree and form no cycle.
    pub(crate) fn rebuild(store: &Store, children: &[u32]) -> Option<Self> {
        let mut hierarchy = Self::default();
        let mut seen = vec![false; store.generations().len()];
        for &child in children {
            let parent = store.get::<Parent>(store.entity_at(child)?)?.0;
            if !store.contains(parent) || std::mem::replace(&mut seen[child as usize], true) {
                return None;
            }
            hierarchy.link(child, parent.index);
        }
        let mut reached: Vec<u32> = (0..seen.len() as u32).filter(|&i| !seen[i as usize]).collect();
        hierarchy.add_descendants(&mut reached);
        let whole = store.view::<&Parent>().count() == children.len();
        (whole && reached.len() == seen.len()).then_some(hierarchy)
    }
}

/// The entity's transform composed with its ancestors'. One with no transform counts as identity.
#[inline]
pub(crate) fn world_transform(store: &Store, mut entity: Entity) -> Option<Transform> {
    let mut transform = *store.get::<Transform>(entity)?;
    while let Some(&Parent(parent)) = store.get(entity) {
        if let Some(outer) = store.get::<Transform>(parent) {
            transform = outer.mul_transform(transform);
        }
        entity = parent;
    }
    Some(transform)
}
