// Draws text from an atlas of signed distance fields (SDF text). An outline is the same glyph,
// dilated and drawn first.

// The field's values span this many texels of distance on each side of the edge.
const SPREAD = 8.0;
// The atlas is this many texels wide and high.
const ATLAS_SIZE = 2048.0;

struct GlyphQuad {
    // This is the offset of the label's anchor from the eye.
    offset: vec3f,
    pixels_per_texel: f32,
    // This leads from the label's anchor to the glyph's bottom left corner, in texels.
    corner: vec2f,
    // These are the glyph's bottom left corner and its size in the atlas, in 16 bits for each axis.
    texel: u32,
    size: u32,
    color: u32,
    // The glyph is thickened by this many texels.
    dilation: f32,
    padding: vec2u,
}

@group(0) @binding(1) var<storage> glyphs: array<GlyphQuad>;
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

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let glyph = glyphs[index / 6u];
    let within = (0.5 + 0.5 * quad_corner(index)) * unpack_u16_pair(glyph.size);
    let clip = project(toward_camera(glyph.offset, 0.5));
    let pixel = round(pixel_from_clip(clip)) + (glyph.corner + within) * glyph.pixels_per_texel;
    let shape = vec3f(glyph.pixels_per_texel, glyph.dilation, min(0.25 / glyph.pixels_per_texel, 1.0) / ATLAS_SIZE);
    let color = target_from_srgb(unpack4x8unorm(glyph.color)) * fog_transmittance(glyph.offset);
    return Fragment(clip_from_pixel(pixel, clip), (unpack_u16_pair(glyph.texel) + within) / ATLAS_SIZE, shape, color);
}

// Returns the share of a quarter of a pixel that the glyph covers.
fn coverage(in: Fragment, sample_offset: vec2f) -> f32 {
    let encoded = textureSampleLevel(atlas, atlas_sampler, in.uv + sample_offset * in.shape.z, 0.0).r;
    return saturate(0.5 + 2.0 * in.shape.x * ((2.0 * encoded - 1.0) * SPREAD + in.shape.y));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let sum = coverage(in, vec2f(1.0, 1.0)) + coverage(in, vec2f(-1.0, 1.0))
        + coverage(in, vec2f(1.0, -1.0)) + coverage(in, vec2f(-1.0, -1.0));
    return in.color * 0.25 * sum;
}
