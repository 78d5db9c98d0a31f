//! A sparse set: values that only some rows have, packed densely so that they are quick to walk.

const ABSENT: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct SparseSet<T> {
    /// For each row, this holds its position in `rows` and `values`.
    positions: Vec<u32>,
    pub rows: Vec<u32>,
    pub values: Vec<T>,
}

impl<T> Default for SparseSet<T> {
    fn default() -> Self {
        Self { positions: Vec::new(), rows: Vec::new(), values: Vec::new() }
    }
}

impl<T> SparseSet<T> {
    #[inline]
    pub fn get(&self, row: u32) -> Option<&T> {
        self.values.get(*self.positions.get(row as usize)? as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, row: u32) -> Option<&mut T> {
        self.values.get_mut(*self.positions.get(row as usize)? as usize)
    }

    /// Stores a row's value, and returns the one that it replaces.
    pub fn insert(&mut self, row: u32, value: T) -> Option<T> {
        if let Some(old) = self.get_mut(row) {
            return Some(std::mem::replace(old, value));
        }
        if self.positions.len() <= row as usize {
            self.positions.resize(row as usize + 1, ABSENT);
        }
        self.positions[row as usize] = self.rows.len() as u32;
        self.rows.push(row);
        self.values.push(value);
        None
    }

    /// Gives a row's value, if it has one, to a lower row that has none. The values keep their order.
    pub fn relocate(&mut self, from: u32, to: u32) {
        if self.get(from).is_some() {
            self.positions.swap(from as usize, to as usize);
            self.rows[self.positions[to as usize] as usize] = to;
        }
    }

    /// Gives back the memory that holds nothing.
    pub fn shrink(&mut self) {
        self.positions.truncate(self.rows.iter().max().map_or(0, |&last| last as usize + 1));
        self.positions.shrink_to_fit();
        self.rows.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    #[inline]
    pub fn remove(&mut self, row: u32) -> Option<T> {
        let position = *self.positions.get(row as usize).filter(|&&position| position != ABSENT)?;
        self.rows.swap_remove(position as usize);
        if let Some(&moved) = self.rows.get(position as usize) {
            self.positions[moved as usize] = position;
        }
        self.positions[row as usize] = ABSENT;
        Some(self.values.swap_remove(position as usize))
    }
}
