// Declares the uniforms of the crowd's shaders, and how the tables that pass between them are
// addressed. An "offset" is a position relative to the eye, as in `camera.wgsl`.

const CASCADES = 4u;
// Each view has a list of draws for each lane: figures are solid or faded, and mirrored or not.
const LANES = 4u;
// A repeated mesh has this many copies, so that one instance draws as many figures.
const COPIES = 16u;
const NONE = 0xffffffffu;

struct FrameUniforms {
    clip_from_offset: mat4x4f,
    // The three vectors are the matrix's rows. They give x and y in metres across the sunlight, and
    // z as shadow depth, which is 1 nearest the sun.
    sun_from_offset: mat3x4f,
    // The normals of these planes point into the view frustum.
    frustum_planes: array<vec4f, 6>,
    // For each cascade, xy is its centre across the sunlight, z is 1 over its half-width, and w is
    // a texel's width.
    cascades: array<vec4f, CASCADES>,
    // Each cascade is this many times narrower in y than in x, and its texels are too.
    cascade_stretch: vec4f,
    // A cascade is this many texels wide.
    cascade_texels: f32,
    // Shadows have faded out at this distance from the eye.
    shadow_distance: f32,
    // With HDR, the light of lit surfaces is multiplied by this.
    exposure: f32,
    // This is 1 if the background is one flat colour, and otherwise 0.
    flat_background: f32,
    map_intensity: f32,
    // The environment map is turned about the vertical by this many whole turns.
    map_turns: f32,
    // The background is this mip level of the environment map.
    map_level: f32,
    sun_glow: f32,
    eye: vec3f,
    // A LOD or a shared pose may be wrong by this many pixels.
    detail: f32,
    forward: vec3f,
    // A pixel is `pixel_width + pixel_spread * distance` metres wide.
    pixel_width: f32,
    // `right` and `up` lead from the centre of the view to its edges, one metre ahead.
    right: vec3f,
    pixel_spread: f32,
    up: vec3f,
    // There is one view for the camera and, with shadows, one more for each cascade.
    views: u32,
    to_sun: vec3f,
    // `draws` is made of lists of this length. Each view has one for each lane.
    draws_per_list: u32,
    sun: vec3f,
    fog_start: f32,
    sky_light: vec3f,
    // This is 1 over the fog's depth, or 0 with no fog.
    fog_rate: f32,
    ground_light: vec3f,
    // Every batch's index is below this.
    batches: u32,
    zenith: vec4f,
    horizon: vec4f,
    // A depth's slice of the light clusters is `log2(depth) * x + y`.
    cluster_slices: vec2f,
    // With shadows, these are the height of the lowest figure's origin above the eye, and the
    // farthest that any figure reaches from its origin.
    lowest_origin: f32,
    largest_radius: f32,
    // The sort of figures by draw divides the rows into `tiles` tiles of `tile_rows` each.
    tile_rows: u32,
    tiles: u32,
    // The hash table of poses starts at this index of `scratch.words`.
    pose_table: u32,
    // The table has this many buckets, which is a power of two.
    pose_buckets: u32,
    // A frame has room for this many poses and joints.
    pose_capacity: vec2u,
    // Figures that are posed as finely as they ask may take this many poses and joints. The rest of
    // the room is a reserve for coarser poses.
    pose_budget: vec2u,
    // The list of posing jobs starts at this index of `scratch.words`.
    job_list: u32,
    // More views follow those of the camera and the cascades, and this counts them all. Each is the
    // camera's again, with lists of draws of its own.
    all_views: u32,
    // This view has the outlined figures a second time. It is 0 if there are none.
    outline_view: u32,
    // This view has the finer LOD of the figures that are between two, and the next view has the
    // coarser. It is 0 if LODs are not cross-faded.
    cross_fade_view: u32,
    outline_width: f32,
    // This is the time that surface shaders see. It stays 0 while no look has one.
    time: f32,
    // Over this outer share of its width, a cascade gives way to the next.
    cascade_blend: f32,
}

@group(0) @binding(0) var<uniform> frame: FrameUniforms;

// The three tables that compute passes hand to vertex shaders are textures: one can hold far more
// than a storage binding, and software rasterisers read them several times faster.

fn visible_row_texel(index: u32) -> vec2u {
    return vec2u(index & 4095u, index >> 12u);
}

// Returns the first of a figure's four texels. They hold its offset with its palette and opacity,
// its rotation, its scale and visibility bits, and its tint and flash. In place of the tint's alpha
// is the share of the coarser LOD in a cross-fade.
fn record_texel(row: u32) -> vec2u {
    return vec2u((row & 511u) * 4u, row >> 9u);
}

// A record's palette has this many bits, and its opacity has the rest of the word.
const PALETTE_BITS = 22u;
const FULL_OPACITY = 1023.0;

// Returns the first of the three texels that hold the rows of a joint's matrix. A palette's morph
// weights lie backwards from its start.
fn joint_texel(joint: u32) -> vec2u {
    return vec2u((joint & 1023u) * 3u, joint >> 10u);
}

// Rotates a vector by a unit quaternion.
fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}
