//! The optional columns of the instance table: each figure's colours, the values of its surface
//! shader, and its outline. A column is empty until some row needs it.

use bytemuck::{Pod, Zeroable};

use super::blocks::BLOCK;
use super::changes::Column;
use crate::model::region::SLOTS;

/// A column grows by this many rows, which fill one line of the renderer's texture.
pub(crate) const ROWS_PER_LINE: usize = 512;
/// A surface shader gets this many values from each figure.
pub(crate) const SHADER_VALUES: usize = 4;

/// For each slot, this holds an sRGB colour and then how far it replaces its region's own.
pub(crate) type SlotColors = [[u8; 4]; SLOTS];

/// What few figures have at any one time.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Marks {
    /// The outline's sRGB colour. It counts only while the row's style says that it is outlined.
    pub outline: [u8; 4],
    /// This is 1 plus an index into the outfit's fade shaders, or 0 for a plain fade.
    pub fade_shader: u32,
    /// This number from 0 to 1 sets the figure's shaders apart from its neighbours'.
    pub seed: f32,
    pub padding: u32,
}

/// A column in which every row past its end holds zeroes.
#[derive(Debug)]
pub(crate) struct OptionalColumn<T>(pub Column<T>);

impl<T: Pod + PartialEq> OptionalColumn<T> {
    #[inline]
    pub fn get(&self, row: u32) -> T {
        self.0.values.get(row as usize).copied().unwrap_or_else(T::zeroed)
    }

    /// Changes a row's value. It is neither stored nor uploaded if it comes out the same.
    #[inline]
    pub fn update(&mut self, row: u32, revision: u64, change: impl FnOnce(&mut T)) {
        let mut value = self.get(row);
        change(&mut value);
        if value != self.get(row) {
            while self.0.values.len() < (row as usize + 1).next_multiple_of(ROWS_PER_LINE) {
                self.0.push_block(T::zeroed(), revision);
            }
            *self.0.write(row, revision) = value;
        }
    }

    #[inline]
    fn clear(&mut self, row: u32, revision: u64) {
        if (row as usize) < self.0.values.len() {
            self.update(row, revision, |value| *value = T::zeroed());
        }
    }

    fn copy_row(&mut self, from: u32, to: u32, revision: u64) {
        let value = self.get(from);
        self.update(to, revision, |own| *own = value);
    }

    fn shrink(&mut self) {
        let rows = self.0.values.iter().rposition(|value| *value != T::zeroed());
        self.0.shrink(rows.map_or(0, |last| (last + 1).next_multiple_of(ROWS_PER_LINE)) / BLOCK);
    }
}

#[derive(Debug)]
pub(crate) struct Surfaces {
    pub colors: OptionalColumn<SlotColors>,
    pub values: OptionalColumn<[f32; SHADER_VALUES]>,
    pub marks: OptionalColumn<Marks>,
    /// This counts the times that the columns were shortened, which their change records do not show.
    pub shrinks: u64,
}

impl Surfaces {
    pub(super) fn new() -> Self {
        Self {
            colors: OptionalColumn(Column::new()),
            values: OptionalColumn(Column::new()),
            marks: OptionalColumn(Column::new()),
            shrinks: 0,
        }
    }

    #[inline]
    pub(super) fn clear(&mut self, row: u32, revision: u64) {
        self.colors.clear(row, revision);
        self.values.clear(row, revision);
        self.marks.clear(row, revision);
    }

    pub fn copy_row(&mut self, from: u32, to: u32, revision: u64) {
        self.colors.copy_row(from, to, revision);
        self.values.copy_row(from, to, revision);
        self.marks.copy_row(from, to, revision);
    }

    pub(super) fn shrink(&mut self) {
        self.colors.shrink();
        self.values.shrink();
        self.marks.shrink();
        self.shrinks += 1;
    }
}
