// Samples glyphs from an atlas of signed distance fields (SDF text), for labels and the HUD. An
// outline is the same glyph, dilated and drawn first.

// The field's values span this many texels of distance on each side of the edge.
const SPREAD = 8.0;
// The atlas is this many texels wide and high.
const ATLAS_SIZE = 2048.0;

@group(0) @binding(2) var atlas: texture_2d<f32>;
@group(0) @binding(3) var atlas_sampler: sampler;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // x is the pixels for each texel, y is the dilation, and z is a quarter of a pixel in `uv`.
    @location(1) @interpolate(flat) shape: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

fn unpack_u16_pair(word: u32) -> vec2f {
    return vec2f(vec2u(word & 0xffffu, word >> 16u));
}

fn glyph_shape(pixels_per_texel: f32, dilation: f32) -> vec3f {
    return vec3f(pixels_per_texel, dilation, min(0.25 / pixels_per_texel, 1.0) / ATLAS_SIZE);
}

// Returns the share of a quarter of a pixel that the glyph covers.
fn quarter_coverage(in: Fragment, sample_offset: vec2f) -> f32 {
    let encoded = textureSampleLevel(atlas, atlas_sampler, in.uv + sample_offset * in.shape.z, 0.0).r;
    return saturate(0.5 + 2.0 * in.shape.x * ((2.0 * encoded - 1.0) * SPREAD + in.shape.y));
}

// Returns the share of a pixel that the glyph covers.
fn glyph_coverage(in: Fragment) -> f32 {
    return 0.25 * (quarter_coverage(in, vec2f(1.0, 1.0)) + quarter_coverage(in, vec2f(-1.0, 1.0))
        + quarter_coverage(in, vec2f(1.0, -1.0)) + quarter_coverage(in, vec2f(-1.0, -1.0)));
}
