// Declares the uniforms of the effects' shaders, and the functions that place and colour their
// quads. An "offset" is a position relative to the eye, as in `camera.wgsl`.

struct EffectsFrame {
    clip_from_offset: mat4x4f,
    right: vec3f,
    // A pixel is `pixel_width + pixel_spread * depth` metres wide.
    pixel_width: f32,
    up: vec3f,
    pixel_spread: f32,
    forward: vec3f,
    near: f32,
    // This light falls on the particles that do not glow.
    daylight: vec3f,
    // This is 1 if the shader must encode sRGB, because the target stores it and does not encode
    // it.
    encodes_srgb: u32,
    size: vec2f,
    fog_start: f32,
    // This is 1 over the fog's depth, or 0 with no fog.
    fog_rate: f32,
    // With HDR, particles are drawn in linear light times this. Without it, this is 0.
    exposure: f32,
}

@group(0) @binding(0) var<uniform> frame: EffectsFrame;

// Returns the corner that one of a quad's six vertices lies at, from -1 to 1 on both axes.
fn quad_corner(vertex: u32) -> vec2f {
    let bits = (vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u);
    return vec2f(bits) * 2.0 - 1.0;
}

fn metres_per_pixel(offset: vec3f) -> f32 {
    return pixel_size_at(max(dot(offset, frame.forward), frame.near));
}

// Moves a point nearer to the eye by up to `metres`, keeping it on the same pixel.
fn toward_camera(offset: vec3f, metres: f32) -> vec3f {
    let depth = dot(offset, frame.forward);
    let path = select(offset / max(depth, 1e-6), frame.forward, is_orthographic());
    return offset - path * clamp(0.5 * (depth - frame.near), 0.0, metres);
}

// Pixels are counted from the bottom left.
fn pixel_from_clip(clip: vec4f) -> vec2f {
    return (0.5 + 0.5 * clip.xy / clip.w) * frame.size;
}

// Returns the clip position of a pixel at the depth of `clip`. Its w is 1, so values are
// interpolated linearly across the picture.
fn clip_from_pixel(pixel: vec2f, clip: vec4f) -> vec4f {
    return vec4f(2.0 * pixel / frame.size - 1.0, clip.z / clip.w, 1.0);
}

// Returns the share of a colour that the fog lets through.
fn fog_transmittance(offset: vec3f) -> f32 {
    return 1.0 - fog_amount(offset);
}

// Converts linear light to the space that the target blends in.
fn target_from_linear(color: vec3f) -> vec3f {
    let linear = max(color, vec3f(0.0));
    return select(linear, linear_to_srgb(linear), frame.encodes_srgb == 1u);
}

// Converts sRGB to the space that the target blends in, and premultiplies it by alpha.
fn target_from_srgb(color: vec4f) -> vec4f {
    let linear = srgb_to_linear(color.rgb);
    return vec4f(select(linear, color.rgb, frame.encodes_srgb == 1u), 1.0) * color.a;
}
