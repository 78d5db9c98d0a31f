//! Rings and lines, for selections, ranges and orders.

use glam::Vec3;

use crate::color::Color;

/// A node component: a level ring around the node's feet. Its lengths are metres whatever the
/// node's scale. It lies on the scene's terrain if the node is within half a metre of that, flies, or is
/// carried by a parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    pub(crate) radius: f32,
    pub(crate) width: f32,
    pub(crate) above: f32,
    /// The colours are in sRGB.
    pub(crate) color: [u8; 4],
    pub(crate) inside: [u8; 4],
}

impl Ring {
    /// A ring with this outer radius and a stroke of 7 cm.
    pub fn new(radius: f32, color: Color) -> Self {
        Self { radius, width: 0.07, above: 0.02, color: color.to_bytes(), inside: [0; 4] }
    }

    /// The width of its stroke. It is never drawn thinner than a pixel.
    #[must_use]
    pub fn width(self, metres: f32) -> Self {
        Self { width: metres, ..self }
    }

    /// How far above the node it lies. The default of 2 cm clears level ground.
    #[must_use]
    pub fn above(self, metres: f32) -> Self {
        Self { above: metres, ..self }
    }

    /// Fills it, most usefully with a faint colour.
    #[must_use]
    pub fn inside(self, color: Color) -> Self {
        Self { inside: color.to_bytes(), ..self }
    }

    /// The outer radius of the ring, in metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Changes its outer radius.
    pub fn set_radius(&mut self, metres: f32) {
        self.radius = metres;
    }

    /// Changes the colour of its stroke.
    pub fn set_color(&mut self, color: Color) {
        self.color = color.to_bytes();
    }
}

/// A node component: a straight line from the node to a point in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub(crate) end: Vec3,
    pub(crate) offset: Vec3,
    pub(crate) width: f32,
    /// The colour is in sRGB.
    pub(crate) color: [u8; 4],
}

impl Line {
    /// A line 5 cm wide that ends at a point in the world.
    pub fn to(end: Vec3, color: Color) -> Self {
        Self { end, offset: Vec3::ZERO, width: 0.05, color: color.to_bytes() }
    }

    /// Sets the width of the line. It is never drawn thinner than a pixel.
    #[must_use]
    pub fn width(self, metres: f32) -> Self {
        Self { width: metres, ..self }
    }

    /// Moves its start from the node's origin, along the node's axes.
    #[must_use]
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Where it ends, in the world.
    pub fn end(&self) -> Vec3 {
        self.end
    }

    /// Moves its end.
    pub fn set_end(&mut self, end: Vec3) {
        self.end = end;
    }

    /// Changes its colour.
    pub fn set_color(&mut self, color: Color) {
        self.color = color.to_bytes();
    }
}
