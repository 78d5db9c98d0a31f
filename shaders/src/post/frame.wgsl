// Declares what the post-processing shaders share: their uniforms, their full-screen triangle, and
// the scene's textures. Each entry point binds only what it reads.

struct PostUniforms {
    size: vec2f,
    // A pixel is `pixel_width + pixel_spread * depth` metres wide.
    pixel_width: f32,
    pixel_spread: f32,
    // This is the near plane's distance under perspective, and otherwise the far plane's.
    plane: f32,
    occlusion_radius: f32,
    occlusion_strength: f32,
    bloom_strength: f32,
    // Neutral tone mapping takes this much light off every channel.
    glare: f32,
    // No channel of the picture is above this.
    ceiling: f32,
    // This is 1 if `front_fades` was drawn in this frame.
    has_fades: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> post: PostUniforms;
#if MULTISAMPLED
const SAMPLES = 4;
@group(0) @binding(1) var scene_color: texture_multisampled_2d<f32>;
@group(0) @binding(2) var scene_shares: texture_multisampled_2d<f32>;
@group(0) @binding(3) var scene_depth: texture_depth_multisampled_2d;
#else
const SAMPLES = 1;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
// `crowd/output.wgsl` says what the two channels hold.
@group(0) @binding(2) var scene_shares: texture_2d<f32>;
@group(0) @binding(3) var scene_depth: texture_depth_2d;
#endif
// This is the result of the step before.
@group(0) @binding(4) var source: texture_2d<f32>;
@group(0) @binding(5) var bilinear: sampler;

// The background is this many metres away. Its square is still finite.
const FARTHEST = 1e15;
const LARGEST_HALF = 65504.0;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let clip = 4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0;
    return Fragment(vec4f(clip, 0.0, 1.0), vec2f(0.5, -0.5) * clip + 0.5);
}

fn on_screen(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(post.size) - 1);
}

fn peak_of(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Loads one sample of the scene's light. NaN becomes black, or bloom would spread it everywhere.
// It is found by its bits, since compilers may assume that no float is NaN.
fn load_light(pixel: vec2i, index: i32) -> vec4f {
    let color = textureLoad(scene_color, pixel, index);
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return select(clamp(color, vec4f(0.0), vec4f(LARGEST_HALF)), vec4f(0.0), is_nan);
}

// Converts a reversed depth to metres ahead of the eye.
fn metres_ahead(depth: f32) -> f32 {
    let metres = select(post.plane / max(depth, 1e-30), post.plane * (1.0 - depth), post.pixel_spread == 0.0);
    return select(min(metres, FARTHEST), FARTHEST, depth <= 0.0);
}

fn pixel_size_at(metres: f32) -> f32 {
    return post.pixel_width + post.pixel_spread * metres;
}
