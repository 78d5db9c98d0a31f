// What every stage knows about the frame. An "offset" is a place relative to the eye, on the
// world's axes, so that precision is best near the camera.

const CASCADES = 4u;
const NONE = 0xffffffffu;

struct Frame {
    clip_from_offset: mat4x4f,
    // Rows. x and y are metres across the sunlight; z is shadow depth, 1 nearest the sun.
    sun_from_offset: mat3x4f,
    // The view's planes, facing inwards.
    planes: array<vec4f, 6>,
    // Each one's middle across the sunlight, 1 over its half-width, and a texel's width.
    cascades: array<vec4f, CASCADES>,
    eye: vec3f,
    // Pixels of error allowed.
    detail: f32,
    forward: vec3f,
    // A pixel is `pixel_width + pixel_spread * distance` metres wide.
    pixel_width: f32,
    // From the middle of the view to its right edge, one metre ahead.
    right: vec3f,
    pixel_spread: f32,
    up: vec3f,
    // 1 with no shadows, else one more for each cascade.
    views: u32,
    to_sun: vec3f,
    // The length of a lane of `draws`. Each view has two: one plain, one for mirrored figures.
    lane: u32,
    sun: vec3f,
    fog_start: f32,
    sky_light: vec3f,
    // 1 over the fog's depth, or 0.
    fog_rate: f32,
    ground_light: vec3f,
    unused: u32,
    zenith: vec4f,
    horizon: vec4f,
    // A depth's slice of the light clusters is `log2(depth) * x + y`.
    slices: vec2f,
    // Where the table of poses starts in `Work::cells`.
    table: u32,
    // Where the list of jobs starts there.
    jobs: u32,
    // For fine poses and then rough ones: the first cell, cells (a power of two), first joint, joints.
    pools: array<vec4u, 2>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// The three tables that compute passes hand to vertex shaders are textures: one can hold far more
// than a storage binding, and software rasterisers read them several times faster.

fn entry_texel(entry: u32) -> vec2u {
    return vec2u(entry & 4095u, entry >> 12u);
}

// The first of four: offset and palette; rotation; scale and opacity; tint and flash.
fn record_texel(row: u32) -> vec2u {
    return vec2u((row & 511u) * 4u, row >> 9u);
}

// The first of a matrix's three rows. A palette's morph weights lie backwards from its start.
fn joint_texel(joint: u32) -> vec2u {
    return vec2u((joint & 1023u) * 3u, joint >> 10u);
}

fn turn(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}
