//! The parents of a feed's ids: composing children's transforms, and ending children with their parents.

use throng_presentation::writer::Slot;
use throng_sim::Transform;

use super::contents::Contents;
use super::feed::Removal;
use crate::recycle::trim;

#[derive(Clone, Copy, Debug)]
struct Link {
    parent: Slot,
    /// This is why the slot's entity ended in the tick being described, if it did.
    removal: Option<Removal>,
    /// These two are scratch values of one capture.
    is_ordered: bool,
    jumps: bool,
}

impl Link {
    const ROOT: Self = Self { parent: Slot::NONE, removal: None, is_ordered: false, jumps: false };
}

/// It is empty, and costs nothing, until some id has a parent.
#[derive(Debug, Default)]
pub(super) struct FeedParents {
    /// There is one of these for each slot, up to the last that is or has a parent.
    links: Vec<Link>,
    /// These are the pairs of child and parent in this capture, with parents first.
    pairs: Vec<(Slot, Slot)>,
    /// This scratch list has the transform in the world of each child's slot.
    transforms: Vec<Transform>,
}

impl FeedParents {
    #[inline]
    pub fn parent(&self, slot: Slot) -> Option<Slot> {
        self.links.get(slot.index()).map(|link| link.parent).filter(|&parent| parent != Slot::NONE)
    }

    /// Lists every slot that may be or have a parent.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.links.len() as u32).map(Slot::new)
    }

    /// Gives a slot a parent, or none. It refuses a cycle, and returns whether it did not.
    pub fn set(&mut self, child: Slot, parent: Option<Slot>) -> bool {
        if self.parent(child) == parent {
            return true;
        }
        // A slot past the links has no descendants, so adding to the end of a chain takes no walk.
        let mut ancestors = std::iter::successors(parent, |&slot| self.parent(slot));
        if parent == Some(child)
            || child.index() < self.links.len() && ancestors.any(|slot| slot == child)
        {
            return false;
        }
        let last = child.max(parent.unwrap_or(child));
        self.links.resize(self.links.len().max(last.index() + 1), Link::ROOT);
        self.links[child.index()].parent = parent.unwrap_or(Slot::NONE);
        true
    }

    #[inline]
    pub fn note_removal(&mut self, slot: Slot, why: Removal) {
        if let Some(link) = self.links.get_mut(slot.index()) {
            link.removal = Some(why);
        }
    }

    /// Lists the pairs of this capture, and works out where each child is in the world.
    pub fn compose(&mut self, own_transform: impl Fn(Slot) -> Transform) {
        self.pairs.clear();
        for slot in self.slots() {
            let (first, mut child) = (self.pairs.len(), slot);
            while let Some(parent) = self.parent(child)
                && !std::mem::replace(&mut self.links[child.index()].is_ordered, true)
            {
                self.pairs.push((child, parent));
                child = parent;
            }
            self.pairs[first..].reverse();
        }
        self.transforms.resize(self.links.len(), Transform::IDENTITY);
        for index in 0..self.pairs.len() {
            let (child, parent) = self.pairs[index];
            let above = self.in_world(parent).copied().unwrap_or_else(|| own_transform(parent));
            self.transforms[child.index()] = above.then(&own_transform(child));
        }
    }

    /// Gives where a child is in the world, as of the last call of [`compose`](Self::compose).
    #[inline]
    pub fn in_world(&self, slot: Slot) -> Option<&Transform> {
        self.parent(slot).map(|_| &self.transforms[slot.index()])
    }

    /// Finds the first living child from the pair at `next` on whose parent has ended, and gives it
    /// with its parent's reason. Remove it before the next call, which then finds its own children.
    pub fn next_orphan(&self, next: &mut usize) -> Option<(Slot, Removal)> {
        self.pairs.get(*next..)?.iter().find_map(|&(child, parent)| {
            *next += 1;
            let why = self.links[parent.index()].removal?;
            self.links[child.index()].removal.is_none().then_some((child, why))
        })
    }

    /// Writes the pairs of the children that `is_captured` accepts, makes them jump with their
    /// parents, and forgets the slots that have ended.
    pub fn finish(&mut self, contents: &mut Contents, is_captured: impl Fn(Slot) -> bool) {
        for slot in &contents.teleports {
            self.links.get_mut(slot.index()).into_iter().for_each(|link| link.jumps = true);
        }
        for &(child, parent) in &self.pairs {
            if self.links[parent.index()].jumps {
                self.links[child.index()].jumps = true;
                contents.teleports.push(child);
            }
        }
        let pairs = self.pairs.iter().filter(|pair| is_captured(pair.0) && is_captured(pair.1));
        contents.parents.extend(pairs);
        for link in &mut self.links {
            let parent = if link.removal.is_some() { Slot::NONE } else { link.parent };
            *link = Link { parent, ..Link::ROOT };
        }
        if self.pairs.is_empty() {
            self.links.clear();
        }
    }

    /// Follows a capture's moves, and gives back the memory that this many slots do not need.
    pub fn renumber(&mut self, contents: &Contents, slots: usize) {
        if !contents.moves.is_empty() {
            for &(from, to) in &contents.moves {
                if from.index() < self.links.len() {
                    self.links.swap(from.index(), to.index());
                }
            }
            self.links.iter_mut().for_each(|it| it.parent = contents.slot_after_moves(it.parent));
        }
        self.links.truncate(slots);
        self.transforms.truncate(slots);
        self.pairs.clear();
        trim(&mut self.links, slots);
        trim(&mut self.transforms, slots);
        trim(&mut self.pairs, slots);
    }
}
