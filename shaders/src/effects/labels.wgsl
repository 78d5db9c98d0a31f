// Draws the glyphs of labels, which face the camera at a point in the world.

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

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let glyph = glyphs[index / 6u];
    let within = (0.5 + 0.5 * quad_corner(index)) * unpack_u16_pair(glyph.size);
    let clip = project(toward_camera(glyph.offset, 0.5));
    let pixel = round(pixel_from_clip(clip)) + (glyph.corner + within) * glyph.pixels_per_texel;
    let shape = glyph_shape(glyph.pixels_per_texel, glyph.dilation);
    let color = target_from_srgb(unpack4x8unorm(glyph.color)) * fog_transmittance(glyph.offset);
    return Fragment(clip_from_pixel(pixel, clip), (unpack_u16_pair(glyph.texel) + within) / ATLAS_SIZE, shape, color);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return in.color * glyph_coverage(in);
}
