//! Assembles the WGSL modules that turn the scene's light into the picture: ambient occlusion, bloom
//! and tone mapping.

use crate::crowd::preprocess;

/// One WGSL module, whose entry point `vertex` makes a full-screen triangle. With the option
/// `MULTISAMPLED`, the scene's textures have four samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("shader", "post-processing"))]
pub enum Program {
    /// Estimates ambient occlusion from depth. Its fragment entry points are `linearize`,
    /// `estimate`, `blur_across` and `blur_down`.
    #[doc(alias("SSAO", "HBAO"))]
    Occlusion,
    /// Spreads the light that is brighter than white. Its fragment entry points are `threshold`,
    /// `downsample` and `upsample`.
    Bloom,
    /// Applies occlusion and bloom, and maps light to what a screen can show. Its fragment entry
    /// point is `fragment`.
    ToneMap,
}

impl Program {
    /// Returns the module's WGSL with these options on, as [`crowd::Program`](crate::crowd::Program)
    /// does.
    pub fn source(self, options: &[&str]) -> String {
        let own = match self {
            Self::Occlusion => include_str!("post/occlusion.wgsl"),
            Self::Bloom => include_str!("post/bloom.wgsl"),
            Self::ToneMap => include_str!("post/tone_map.wgsl"),
        };
        let files = [include_str!("color.wgsl"), include_str!("post/frame.wgsl"), own];
        preprocess(files.iter().flat_map(|file| file.lines()), options)
    }
}
