//! The two kinds of index that pass between a scene and the bridge that drives it.

/// A node's index in the scene's instance table. It is reused once the node is destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row(pub(crate) u32);

impl Row {
    /// The row with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The row's number, for storing it compactly.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The row's position in an array that has one element for each row.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entity's index in the arrays of a capture. It is reused once the entity is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

impl Slot {
    /// Stands for no entity. It lies past the end of every capture's arrays.
    pub const NONE: Self = Self(u32::MAX);

    /// The slot with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The slot's number, for storing it compactly.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The slot's position in a capture's arrays.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
