//! A slab of reference-counted values, which rows refer to by a small index.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Debug)]
pub(crate) struct RefCountedSlab<T> {
    entries: Vec<Option<(T, u32)>>,
    /// The vacant indices, of which the lowest is reused first.
    free: BinaryHeap<Reverse<u32>>,
}

impl<T> Default for RefCountedSlab<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: BinaryHeap::new() }
    }
}

impl<T> RefCountedSlab<T> {
    /// Adds a value that has no users yet.
    pub fn insert(&mut self, value: T) -> u32 {
        let Reverse(index) = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            Reverse(self.entries.len() as u32 - 1)
        });
        self.entries[index as usize] = Some((value, 0));
        index
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.entries[index as usize].as_ref().expect("an entry outlives its users").0
    }

    pub fn get_mut(&mut self, index: u32) -> &mut T {
        &mut self.entries[index as usize].as_mut().expect("an entry outlives its users").0
    }

    #[inline]
    pub fn acquire(&mut self, index: u32) {
        *self.users(index) += 1;
    }

    /// Drops one user, and returns whether that was the last user.
    #[inline]
    pub fn release(&mut self, index: u32) -> bool {
        let users = self.users(index);
        *users -= 1;
        *users == 0
    }

    pub fn remove(&mut self, index: u32) {
        if self.entries[index as usize].take().is_some() {
            self.free.push(Reverse(index));
        }
    }

    /// Gives one more than the highest index that has been used.
    pub fn extent(&self) -> usize {
        self.entries.len()
    }

    /// Lists each entry's index, value and number of users.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T, u32)> {
        (0..).zip(&self.entries).filter_map(|(index, entry)| {
            entry.as_ref().map(|(value, users)| (index, value, *users))
        })
    }

    #[inline]
    fn users(&mut self, index: u32) -> &mut u32 {
        &mut self.entries[index as usize].as_mut().expect("an entry outlives its users").1
    }
}
