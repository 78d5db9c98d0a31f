// Decides which fragments of a faded figure are drawn: by screen-door transparency, or with the
// option `BLENDED` by the layer that the pass draws. `passes/fades.rs` explains the layers.

#if BLENDED
#if !FRONT_FADES
// For the nearest faded surface, this holds its opacity and its depth.
@group(0) @binding(10) var front_fades: texture_2d<f32>;
// This is a `FadeLayer`: 0 and 1 for the mostly opaque and the faint figures behind the front one, 2
// for the front one, and 3 for all that are mostly opaque.
@group(0) @binding(11) var<uniform> fade_layer: vec4u;
#endif
#endif

// Discards a fragment that this pass leaves out at this opacity.
fn apply_fade(pixel: vec3f, opacity: f32) {
#if BLENDED
    var is_kept = opacity > 0.0;
#if !FRONT_FADES
    // Figures are told apart by their opacities, so a figure and all that it carries fade as one.
    let front = textureLoad(front_fades, vec2u(pixel.xy), 0).xy;
    let is_front = abs(front.x - opacity) < 0.5 / FULL_OPACITY;
    let layer = select(u32(opacity < 0.5), 2u, is_front);
    is_kept = is_kept && select(layer == fade_layer.x, opacity >= 0.5, fade_layer.x == 3u);
    // A nearer figure that misses the pixel's middle would cut its samples out of the front one.
    is_kept = is_kept && (is_front || opacity > front.x || pixel.z <= front.y);
#endif
    if !is_kept {
        discard;
    }
#else
    if opacity < dither(pixel.xy) {
        discard;
    }
#endif
}
