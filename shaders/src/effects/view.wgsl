// The camera and the target. An offset is a position less the eye's, on the world's axes.

struct View {
    clip_from_offset: mat4x4f,
    right: vec3f,
    // A pixel is `pixel_width + pixel_spread * depth` metres wide.
    pixel_width: f32,
    up: vec3f,
    pixel_spread: f32,
    forward: vec3f,
    near: f32,
    // What lights particles that do not glow.
    daylight: vec3f,
    // 1 if the target stores sRGB and does not encode it itself.
    encodes: u32,
    size: vec2f,
    fog_start: f32,
    // 1 over the fog's depth, or 0.
    fog_rate: f32,
}

@group(0) @binding(0) var<uniform> view: View;

// From -1 to 1 on both axes.
fn corner_of(vertex: u32) -> vec2f {
    let bits = (vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u);
    return vec2f(bits) * 2.0 - 1.0;
}

fn metres_per_pixel(offset: vec3f) -> f32 {
    return view.pixel_width + view.pixel_spread * max(dot(offset, view.forward), view.near);
}

// Nearer to the eye by up to `metres`, and on the same pixel.
fn brought_forward(offset: vec3f, metres: f32) -> vec3f {
    let depth = dot(offset, view.forward);
    let path = select(offset / max(depth, 1e-6), view.forward, view.pixel_spread == 0.0);
    return offset - path * clamp(0.5 * (depth - view.near), 0.0, metres);
}

fn project(offset: vec3f) -> vec4f {
    return view.clip_from_offset * vec4f(offset, 1.0);
}

// Pixels are counted from the bottom left.
fn pixel_of(clip: vec4f) -> vec2f {
    return (0.5 + 0.5 * clip.xy / clip.w) * view.size;
}

// At the depth of `clip`. With w at 1, values are interpolated evenly across the picture.
fn at_pixel(pixel: vec2f, clip: vec4f) -> vec4f {
    return vec4f(2.0 * pixel / view.size - 1.0, clip.z / clip.w, 1.0);
}

// The share of something that the fog lets through.
fn clearness(offset: vec3f) -> f32 {
    let depth = saturate((length(offset) - view.fog_start) * view.fog_rate);
    return 1.0 - depth * depth * (3.0 - 2.0 * depth);
}

// From linear light to what the target blends.
fn from_linear(color: vec3f) -> vec3f {
    let linear = max(color, vec3f(0.0));
    let curved = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
    let encoded = select(curved, 12.92 * linear, linear <= vec3f(0.0031308));
    return select(linear, encoded, view.encodes == 1u);
}

// From sRGB to what the target blends, multiplied by its opacity.
fn from_srgb(color: vec4f) -> vec4f {
    let curved = pow((color.rgb + 0.055) / 1.055, vec3f(2.4));
    let linear = select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045));
    return vec4f(select(linear, color.rgb, view.encodes == 1u), 1.0) * color.a;
}
