//! The structs that the scene shares with the shaders, which declare the same ones.

use bytemuck::{Pod, Zeroable};

use crate::terrain::footing::PackedFooting;

/// How a node is drawn. It changes rarely.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Style {
    /// An index into the scene's outfit cache, or `NO_OUTFIT`.
    pub outfit: u32,
    /// An sRGB factor on the tinted primitives, then the whole figure's opacity.
    pub tint: [u8; 4],
    /// An sRGB colour that the lit figure is mixed towards, then how far.
    pub flash: [u8; 4],
    /// A second opacity: what its exit has left, or for a child its parent's whole opacity. The two
    /// are multiplied.
    pub fade: u8,
    pub flags: u8,
    pub footing: PackedFooting,
    /// This is 1 if the figure has an outline, and otherwise 0.
    pub is_outlined: u8,
}

impl Style {
    pub const NO_OUTFIT: u32 = u32::MAX;

    /// The user has hidden the node.
    pub const HIDDEN: u8 = 1;
    /// One of the node's ancestors is invisible.
    pub const PARENT_HIDDEN: u8 = 2;
    /// The node's placement is not finite, or the row holds no node.
    pub const MISPLACED: u8 = 4;
    /// Nothing of a node is drawn or heard while it has any of these.
    pub const INVISIBLE: u8 =
        Self::HIDDEN | Self::PARENT_HIDDEN | Self::MISPLACED | Self::PENDING_DESTROY;
    /// The node shows an entity, or is the body of one.
    pub const COMPANION: u8 = 8;
    /// The node's entity has died, so picking skips the node.
    pub const LEAVING: u8 = 16;
    /// The node will be destroyed at the next safe point in the frame.
    pub const PENDING_DESTROY: u8 = 32;
    /// The tint follows a bound value, so another look does not replace it.
    pub const BOUND_TINT: u8 = 64;
    /// The opacity has been set on the node itself, so another look does not replace it.
    pub const OWN_OPACITY: u8 = 128;

    /// The style of a new node.
    pub const DEFAULT: Self = Self {
        outfit: Self::NO_OUTFIT,
        tint: [255; 4],
        flash: [0; 4],
        fade: 255,
        flags: 0,
        footing: PackedFooting::FREE,
        is_outlined: 0,
    };
    /// The style of a row that holds no node.
    pub const VACANT: Self = Self { flags: Self::MISPLACED, ..Self::DEFAULT };

    #[inline]
    pub fn is_live_companion(&self) -> bool {
        self.flags & (Self::COMPANION | Self::LEAVING) == Self::COMPANION
    }

    /// Gives the product of the two opacities. It applies to all that belongs to the node.
    #[inline]
    pub fn opacity(&self) -> u8 {
        ((u16::from(self.tint[3]) * u16::from(self.fade) + 127) / 255) as u8
    }

    #[inline]
    pub fn is_visible(&self) -> bool {
        self.flags & Self::INVISIBLE == 0
    }
}

/// One clip's share of a pose, or one morph weight set from code.
///
/// A bone's local placement is the weighted sum over the clip tracks, rotations brought to the
/// side of the sum so far and normalised at the end. A track's weight on a bone goes from
/// `weights[0]` to `weights[1]` with the outfit's mask. Morphs use `weights[0]`, and then morph
/// tracks replace what the clips gave. There is always at least one clip track, and those come first.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Track {
    /// A clip's index, `REST`, `MORPH` plus a morph's index, or `ADDITIVE` plus a clip's.
    pub source: u32,
    /// The clip's time in seconds, within its length, or the morph's weight.
    pub value: f32,
    /// The track's weight outside the layer mask and inside it, out of 65,535. Each of the two sums
    /// to that over the clip tracks, give or take rounding.
    pub weights: [u16; 2],
}

impl Track {
    /// This source is the rest pose.
    pub const REST: u32 = 0x7fff_ffff;
    pub const MORPH: u32 = 0x8000_0000;
    /// This plus a clip's index adds that clip's change from its first pose to the blend of the others.
    pub const ADDITIVE: u32 = 0xa000_0000;
    /// Only the GPU has tracks for constraints. `page.wgsl` describes them.
    pub const FEET: u32 = 0xc000_0000;
    pub const AIM: u32 = 0xc000_0001;

    /// Gives its clip's index if it is additive.
    #[inline]
    pub fn additive_clip(&self) -> Option<u32> {
        (Self::ADDITIVE..Self::FEET).contains(&self.source).then(|| self.source - Self::ADDITIVE)
    }
}
