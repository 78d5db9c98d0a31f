//! Assembles the WGSL modules that draw particles, world-space UI and the HUD.

/// One WGSL module, with the entry points `vertex` and `fragment`. Every six vertices make a quad,
/// and colours come out multiplied by their opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "shader")]
pub enum Program {
    /// Draws particles, which it places from the records of their births. It also has
    /// `fragment_hdr`, for the two targets of a scene in high dynamic range.
    Particles,
    /// Draws bars that face the camera.
    #[doc(alias = "health bar")]
    Bars,
    /// Draws horizontal rings.
    Rings,
    /// Draws lines between two points.
    Lines,
    /// Draws text from an atlas of signed distance fields.
    #[doc(alias("SDF", "text"))]
    Labels,
    /// Draws boxes and text that are fixed to the screen.
    Hud,
}

impl Program {
    /// Returns the module's WGSL.
    pub fn source(self) -> String {
        let own = match self {
            Self::Particles => include_str!("effects/particles.wgsl"),
            Self::Bars => include_str!("effects/bars.wgsl"),
            Self::Rings => include_str!("effects/rings.wgsl"),
            Self::Lines => include_str!("effects/lines.wgsl"),
            Self::Labels => {
                concat!(include_str!("effects/glyph.wgsl"), include_str!("effects/labels.wgsl"))
            }
            Self::Hud => {
                concat!(include_str!("effects/glyph.wgsl"), include_str!("effects/hud.wgsl"))
            }
        };
        let frame = include_str!("effects/frame.wgsl");
        [frame, include_str!("camera.wgsl"), include_str!("color.wgsl"), own].concat()
    }
}
