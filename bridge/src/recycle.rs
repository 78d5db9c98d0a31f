//! Reusing memory while it is wanted, and giving it back once it has long been idle.

/// A list of at most this many bytes is never worth freeing.
const SMALL_LIST_BYTES: usize = 16 << 10;
/// A list is freed after it has been mostly empty this many times in a row.
const MAX_IDLE_USES: u8 = 64;
/// Spares are reviewed after this many have been taken, and twice as many more as there are.
const MIN_REVIEW_PERIOD: usize = 128;

/// Whether memory for `capacity` elements is far more than a population of `slots` can use.
pub(crate) fn is_oversized(capacity: usize, slots: usize) -> bool {
    capacity > 8 * slots + 1024
}

/// Shrinks a list that holds about one element for each slot at most, if the slots have become far fewer.
pub(crate) fn trim<T>(list: &mut Vec<T>, slots: usize) {
    if is_oversized(list.capacity(), slots) {
        list.shrink_to(slots);
    }
}

/// Counts how often in a row a list has been far larger than its contents.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IdleUses(u8);

impl IdleUses {
    /// Empties a list. It keeps its memory, unless a mass birth or death left it large long ago.
    pub fn recycle<T>(&mut self, list: &mut Vec<T>) {
        let is_large = list.capacity() * size_of::<T>() > SMALL_LIST_BYTES;
        self.0 = if is_large && list.len() < list.capacity() / 16 { self.0 + 1 } else { 0 };
        if self.0 == MAX_IDLE_USES {
            *list = Vec::new();
        }
        list.clear();
    }
}

/// A stack of spare values that follows demand: it holds as many as have lately been out at once.
#[derive(Debug, Default)]
pub(crate) struct Spares<T> {
    stack: Vec<T>,
    /// Since the last review, nothing was taken from below `lowest`, and the stack has been this high.
    lowest: usize,
    highest: usize,
    taken: usize,
}

impl<T: Default> Spares<T> {
    /// Takes the newest spare that is ready, or else makes a value.
    pub fn take(&mut self, is_ready: impl FnMut(&T) -> bool) -> T {
        let height = self.stack.iter().rposition(is_ready);
        let spare = height.map(|height| self.stack.remove(height));
        (self.lowest, self.taken) = (self.lowest.min(height.unwrap_or(0)), self.taken + 1);
        if self.taken >= MIN_REVIEW_PERIOD + 2 * self.highest {
            // Nothing has needed those below the lowest height for a whole period.
            self.stack.drain(..self.lowest);
            (self.lowest, self.highest, self.taken) = (self.stack.len(), self.stack.len(), 0);
        }
        spare.unwrap_or_default()
    }

    /// Keeps a value, unless there are `limit` already.
    pub fn put(&mut self, spare: T, limit: usize) {
        if self.stack.len() < limit {
            self.stack.push(spare);
            self.highest = self.highest.max(self.stack.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_list_survives_idle_frames_and_is_freed_in_the_end() {
        let (mut list, mut idle) = (vec![0_u64; 100_000], IdleUses::default());
        (0..10).for_each(|_| idle.recycle(&mut list));
        assert_eq!(list.capacity(), 100_000);
        (0..1000).for_each(|_| idle.recycle(&mut list));
        assert_eq!(list.capacity(), 0);
    }

    #[test]
    fn spares_follow_the_number_that_are_out_at_once() {
        let mut spares = Spares::<bool>::default();
        let mut new_in = |rounds: usize, at_once: usize| -> usize {
            let round = |_| {
                let taken: Vec<bool> = (0..at_once).map(|_| spares.take(|_| true)).collect();
                taken.iter().for_each(|_| spares.put(true, usize::MAX));
                taken.iter().filter(|&&is_reused| !is_reused).count()
            };
            (0..rounds).map(round).sum()
        };
        assert_eq!([new_in(20, 500), new_in(2000, 2), new_in(1, 500)], [500, 0, 498]);
    }
}
