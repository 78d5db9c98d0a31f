//! The nine points of a rectangle by which widgets are placed.

use glam::Vec2;

/// A corner, the middle of an edge, or the centre of the screen or of a widget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// This is the top left corner, from which the mouse's pixels are counted too.
    #[default]
    TopLeft,
    /// This is the middle of the top edge.
    Top,
    /// This is the top right corner.
    TopRight,
    /// This is the middle of the left edge.
    Left,
    /// This is the centre.
    Center,
    /// This is the middle of the right edge.
    Right,
    /// This is the bottom left corner.
    BottomLeft,
    /// This is the middle of the bottom edge.
    Bottom,
    /// This is the bottom right corner.
    BottomRight,
}

impl Anchor {
    /// Returns how many halves of the width the point lies from the left edge.
    pub(crate) fn column(self) -> u8 {
        self as u8 % 3
    }

    /// Returns the point's shares of the width and the height, from the top left corner.
    pub(crate) fn shares(self) -> Vec2 {
        0.5 * Vec2::new(self.column().into(), (self as u8 / 3).into())
    }
}
