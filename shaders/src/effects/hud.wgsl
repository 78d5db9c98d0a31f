// Draws the HUD's boxes and glyphs in one list, so that each covers those before it.

struct HudQuad {
    // These are the bottom left corner and the size, in pixels from the picture's bottom left.
    corner: vec2f,
    extent: vec2f,
    // These are a glyph's corner and size in the atlas, in 16 bits for each axis. A box has size 0.
    texel: u32,
    size: u32,
    color: u32,
    // The glyph is thickened by this many texels.
    dilation: f32,
}

@group(0) @binding(1) var<storage> quads: array<HudQuad>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let quad = quads[index / 6u];
    let share = 0.5 + 0.5 * quad_corner(index);
    let size = unpack_u16_pair(quad.size);
    let position = clip_from_pixel(quad.corner + share * quad.extent, vec4f(0.0, 0.0, 0.5, 1.0));
    let uv = (unpack_u16_pair(quad.texel) + share * size) / ATLAS_SIZE;
    let shape = select(glyph_shape(quad.extent.y / max(size.y, 1.0), quad.dilation), vec3f(0.0), quad.size == 0u);
    return Fragment(position, uv, shape, target_from_srgb(unpack4x8unorm(quad.color)));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    if in.shape.z == 0.0 {
        return in.color;
    }
    // Blending in linear light makes dark letters look thin, so their edges get more coverage.
    let brightness = max(in.color.r, max(in.color.g, in.color.b)) / max(in.color.a, 1e-3);
    let darkness = select(saturate(1.0 - 2.0 * brightness), 0.0, frame.encodes_srgb == 1u);
    let coverage = glyph_coverage(in);
    return in.color * mix(coverage, coverage * (2.0 - coverage), darkness);
}
