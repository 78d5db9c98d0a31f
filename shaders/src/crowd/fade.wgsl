// Decides which fragments of a faded figure are drawn: by screen-door transparency, or with the
// option `BLENDED` by the layer that the pass draws. `passes/fades.rs` explains the layers.

#if BLENDED
#if !FRONT_FADES
// For the nearest faded surface, this holds its opacity and its depth.
@group(0) @binding(10) var front_fades: texture_2d<f32>;
// This is 0 for the layer behind, 1 for the front one, and 2 for what is mostly opaque.
@group(0) @binding(11) var<uniform> fade_layer: vec4u;
#endif
#endif

// Discards a fragment that this pass leaves out at this opacity.
fn apply_fade(pixel: vec2f, opacity: f32) {
#if BLENDED
    var is_kept = opacity > 0.0;
#if !FRONT_FADES
    // Figures are told apart by their opacities, so a figure and all that it carries fade as one.
    let is_front = abs(textureLoad(front_fades, vec2u(pixel), 0).x - opacity) < 0.5 / FULL_OPACITY;
    is_kept = is_kept && select(u32(is_front) == fade_layer.x, opacity >= 0.5, fade_layer.x == 2u);
#endif
    if !is_kept {
        discard;
    }
#else
    if opacity < dither(pixel) {
        discard;
    }
#endif
}
