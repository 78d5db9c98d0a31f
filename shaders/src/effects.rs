//! The programs that draw particles and world-space UI.

/// One WGSL module, with the entry points `vertex` and `fragment`. Every six vertices make a quad,
/// and colours come out multiplied by their opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Program {
    /// Particles, placed from the records of their births.
    Particles,
    /// Bars that face the camera.
    Bars,
    /// Level rings.
    Rings,
    /// Lines between two points.
    Lines,
    /// Letters from an atlas of distance fields.
    Labels,
}

impl Program {
    /// The module's WGSL.
    pub fn source(self) -> String {
        let own = match self {
            Self::Particles => include_str!("effects/particles.wgsl"),
            Self::Bars => include_str!("effects/bars.wgsl"),
            Self::Rings => include_str!("effects/rings.wgsl"),
            Self::Lines => include_str!("effects/lines.wgsl"),
            Self::Labels => include_str!("effects/labels.wgsl"),
        };
        [include_str!("effects/view.wgsl"), own].concat()
    }
}
