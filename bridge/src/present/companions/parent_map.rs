//! Looking up an entity's parent in a capture, which itself only lists the pairs.

use throng_presentation::writer::Slot;

use crate::capture::contents::Contents;
use crate::recycle::trim;

/// The parent of each slot in one capture. It is empty if the capture has no pairs.
#[derive(Debug, Default)]
pub(crate) struct ParentMap {
    /// These are the capture's stream and number, and how many pairs it had, which thinning changes.
    key: Option<(u64, u64, usize)>,
    /// Whether the capture has moves, and this has the slots from before them.
    is_before_moves: bool,
    parents: Vec<Slot>,
}

impl ParentMap {
    pub fn is_of(&self, contents: &Contents) -> bool {
        self.key == key_of(contents)
    }

    /// Makes it describe a capture whose moves have yet to take effect.
    pub fn update(&mut self, contents: &Contents) {
        self.describe(contents, !contents.moves.is_empty());
    }

    /// Makes it describe a capture that has been applied.
    pub fn update_applied(&mut self, contents: &Contents) {
        self.describe(contents, false);
    }

    fn describe(&mut self, contents: &Contents, is_before_moves: bool) {
        if self.is_of(contents) && self.is_before_moves == is_before_moves {
            return;
        }
        (self.key, self.is_before_moves) = (key_of(contents), is_before_moves);
        self.parents.clear();
        if !contents.parents.is_empty() {
            self.parents.resize(contents.transforms.len(), Slot::NONE);
        }
        trim(&mut self.parents, contents.transforms.len());
        for &(child, parent) in &contents.parents {
            // A capture with moves lists every pair by its old slots, and then by its new ones.
            if let Some(known) = self.parents.get_mut(child.index())
                && !(is_before_moves && *known != Slot::NONE)
            {
                *known = parent;
            }
        }
    }

    #[inline]
    pub fn get(&self, child: Slot) -> Option<Slot> {
        self.parents.get(child.index()).copied().filter(|&parent| parent != Slot::NONE)
    }
}

fn key_of(contents: &Contents) -> Option<(u64, u64, usize)> {
    Some((contents.stamp.stream, contents.stamp.sequence, contents.parents.len()))
}
