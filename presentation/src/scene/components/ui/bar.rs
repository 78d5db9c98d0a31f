//! The component that shows a health bar, or any other share, above a node.

use crate::color::Color;

/// The unit of a bar's lengths is a metre over this, so that they fit 16 bits.
pub(crate) const STEPS_PER_METRE: f32 = 256.0;

/// A node component: a bar above the node that faces the camera, such as for health.
///
/// It takes 24 bytes. Its lengths are metres whatever the node's scale, up to 127 m. One that would
/// be under four pixels wide is not drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "HealthBar")]
pub struct Bar {
    pub(crate) fill: f32,
    pub(crate) size: [u16; 2],
    pub(crate) above: i16,
    /// This says whether `above` counts from the top of the figure, and not from its node.
    pub(crate) is_from_top: bool,
    pub(crate) hidden_when_full: bool,
    /// The colours are in sRGB.
    pub(crate) full: [u8; 4],
    pub(crate) empty: [u8; 4],
    pub(crate) background: [u8; 4],
}

impl Bar {
    /// A full bar of 0.8 by 0.11 m, that goes from green to red as it empties. It is 0.2 m above
    /// the top of the figure's rest pose, or 2.1 m above a node with no model.
    pub fn new() -> Self {
        let bar = Self {
            fill: 1.0,
            size: [0; 2],
            above: 0,
            is_from_top: false,
            hidden_when_full: false,
            full: [88, 214, 92, 255],
            empty: [240, 56, 40, 255],
            background: [42, 44, 52, 225],
        };
        Self { is_from_top: true, ..bar.size(0.8, 0.11).above(0.2) }
    }

    /// Its width and height in metres.
    #[must_use]
    pub fn size(self, width: f32, height: f32) -> Self {
        Self { size: [width, height].map(|side| (side * STEPS_PER_METRE + 0.5) as u16), ..self }
    }

    /// How far straight above the node its middle is, in metres, whatever the figure's size.
    #[must_use]
    pub fn above(self, metres: f32) -> Self {
        Self { above: (metres * STEPS_PER_METRE).round() as i16, is_from_top: false, ..self }
    }

    /// One colour for the filled part.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        self.colors(color, color)
    }

    /// The filled part goes from one colour to the other as it fills.
    #[must_use]
    pub fn colors(self, empty: Color, full: Color) -> Self {
        Self { empty: empty.to_bytes(), full: full.to_bytes(), ..self }
    }

    /// The colour of the unfilled part and the border.
    #[must_use]
    pub fn background(self, color: Color) -> Self {
        Self { background: color.to_bytes(), ..self }
    }

    /// It is not drawn while it is full, so that only the wounded show one.
    #[must_use]
    pub fn hidden_when_full(self) -> Self {
        Self { hidden_when_full: true, ..self }
    }

    /// How full it is, from 0 to 1.
    #[inline]
    pub fn fill(&self) -> f32 {
        self.fill
    }

    /// Sets how full it is. The share is kept between 0 and 1, and NaN is taken as 0.
    #[inline]
    pub fn set_fill(&mut self, share: f32) {
        self.fill = if share > 0.0 { share.min(1.0) } else { 0.0 };
    }
}

impl Default for Bar {
    fn default() -> Self {
        Self::new()
    }
}
