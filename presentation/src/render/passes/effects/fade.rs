//! Applies a node's visibility and opacity to the effects that belong to it.

use crate::scene::Scene;

/// Returns the node's whole opacity, or `None` if nothing of the node shows.
#[inline]
pub(super) fn visible_fade(scene: &Scene, row: u32) -> Option<u8> {
    let style = scene.instances.style(row);
    Some(style.opacity()).filter(|&opacity| style.is_visible() && opacity > 0)
}

/// Packs an sRGB colour, with its opacity scaled by `fade` out of 255.
#[inline]
pub(super) fn apply_fade(color: [u8; 4], fade: u8) -> u32 {
    let word = u32::from_le_bytes(color);
    word & 0xff_ffff | ((word >> 24) * u32::from(fade) / 255) << 24
}
