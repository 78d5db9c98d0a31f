// Declares what culling and posing both read: one page of the scene's instance table, the outfits,
// and the frame's scratch memory.

const CHUNK = 2048u;
const REST = 0x7fffffffu;
const MIXED = 0x80000000u;
const MORPH = 0x80000000u;
// A pose's `time_step` is an exponent: clip times are rounded to 2^time_step steps a second, or not
// at all at `EXACT_STEP`.
const COARSEST_STEP = 3u;
const EXACT_STEP = 10u;

struct Page {
    first_row: u32,
    rows: u32,
    // This holds the index of each chunk's first track, four chunks to an element.
    @align(16) chunks: array<vec4u, 32>,
}

struct Style {
    outfit: u32,
    tint: u32,
    flash: u32,
    fade: u32,
}

struct Track {
    source: u32,
    value: f32,
    weights: u32,
}

struct GpuLod {
    // The LOD may be drawn where an error of this length, in the node's own units, is allowed.
    error: f32,
    first_draw: u32,
    joints: u32,
    first_step: u32,
    steps: u32,
}

struct GpuOutfit {
    // This bounding sphere holds every pose.
    centre: vec3f,
    radius: f32,
    // This bounding sphere holds the rest pose.
    rest_centre: vec3f,
    rest_radius: f32,
    lod_count: u32,
    casts_shadow: u32,
    // The user's own LODs change at set sizes, whatever the `detail` setting is.
    has_custom_lods: u32,
    morphs: u32,
    // `channels` and `rest_weights` are the indices in `keyframes` of the clips' table of channels
    // and of the morphs' rest weights. A row of that table has `bones + morphs` elements.
    channels: u32,
    bones: u32,
    rest_weights: u32,
    clips: u32,
    lods: array<GpuLod, 16>,
}

struct Scratch {
    // Recent frames had to double the poses' time step this many times to fit them. It is the only
    // field that outlives a frame.
    coarsening: u32,
    figures: atomic<u32>,
    // The count of triangles takes 64 bits, with the low word first.
    triangles: array<atomic<u32>, 2>,
    visible_count: atomic<u32>,
    jobs: atomic<u32>,
    // These count the poses and the joints that were asked of each pool.
    poses: array<atomic<u32>, 2>,
    joints: array<atomic<u32>, 2>,
    // This holds a count for each draw, the keys of the hash table of poses, the palette of each
    // key, and the posing jobs, in that order.
    words: array<atomic<u32>>,
}

@group(0) @binding(1) var<uniform> page: Page;
@group(0) @binding(2) var<storage> styles: array<Style>;
@group(0) @binding(3) var<storage> poses: array<vec2u>;
@group(0) @binding(4) var<storage> tracks: array<Track>;
@group(0) @binding(5) var<storage> outfits: array<GpuOutfit>;
@group(0) @binding(6) var<storage, read_write> scratch: Scratch;

// A blend is the set of tracks that pose one figure.
struct Blend {
    single: Track,
    first: u32,
    count: u32,
    time_step: u32,
}

fn blend_of(row: u32, time_step: u32) -> Blend {
    let pose = poses[row];
    let chunk = row / CHUNK;
    let mixed = pose.x >= MIXED;
    let first = select(NONE, page.chunks[chunk >> 2u][chunk & 3u] + pose.y, mixed);
    let single = Track(pose.x, bitcast<f32>(pose.y), NONE);
    return Blend(single, first, select(1u, pose.x - MIXED, mixed), time_step);
}

// Returns a track quantised to the blend's time step, so that far figures come to share a pose.
// Time rounds up, which keeps both ends of a clip exact.
fn track_of(blend: Blend, index: u32) -> Track {
    var track = blend.single;
    if blend.first != NONE {
        track = tracks[blend.first + index];
    }
    if blend.time_step < EXACT_STEP {
        let rate = f32(1u << blend.time_step);
        let steps = max(0.25 * rate, 4.0);
        track.value = ceil(track.value * rate) / rate;
        track.weights = pack2x16unorm(round(unpack2x16unorm(track.weights) * steps) / steps);
    }
    return track;
}
