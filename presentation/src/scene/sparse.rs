//! Values that only some rows have, packed for walking.

const ABSENT: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Sparse<T> {
    /// For each row, its place in `rows` and `values`.
    places: Vec<u32>,
    pub rows: Vec<u32>,
    pub values: Vec<T>,
}

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { places: Vec::new(), rows: Vec::new(), values: Vec::new() }
    }
}

impl<T> Sparse<T> {
    #[inline]
    pub fn get(&self, row: u32) -> Option<&T> {
        self.values.get(*self.places.get(row as usize)? as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, row: u32) -> Option<&mut T> {
        self.values.get_mut(*self.places.get(row as usize)? as usize)
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, row: u32, value: T) -> Option<T> {
        if let Some(old) = self.get_mut(row) {
            return Some(std::mem::replace(old, value));
        }
        if self.places.len() <= row as usize {
            self.places.resize(row as usize + 1, ABSENT);
        }
        self.places[row as usize] = self.rows.len() as u32;
        self.rows.push(row);
        self.values.push(value);
        None
    }

    #[inline]
    pub fn remove(&mut self, row: u32) -> Option<T> {
        let place = *self.places.get(row as usize).filter(|&&place| place != ABSENT)?;
        self.rows.swap_remove(place as usize);
        if let Some(&moved) = self.rows.get(place as usize) {
            self.places[moved as usize] = place;
        }
        self.places[row as usize] = ABSENT;
        Some(self.values.swap_remove(place as usize))
    }
}
