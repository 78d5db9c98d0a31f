// One page of the scene's rows, the outfits they wear, and the frame's scratch memory.

const CHUNK = 2048u;
const REST = 0x7fffffffu;
const MIXED = 0x80000000u;
const MORPH = 0x80000000u;
// Poses are rounded to 2^grain steps a second, or not at all at `EXACT`.
const ROUGHEST = 3u;
const EXACT = 10u;

struct Page {
    first_row: u32,
    rows: u32,
    // Where each chunk's tracks start, four chunks to an element.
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

struct Level {
    // It may be drawn where this length is allowed as error, in the node's own units.
    error: f32,
    first_draw: u32,
    joints: u32,
    first_step: u32,
    steps: u32,
}

struct Outfit {
    // A sphere that holds every pose.
    centre: vec3f,
    reach: f32,
    // A sphere that holds the rest pose.
    rest_centre: vec3f,
    rest_reach: f32,
    level_count: u32,
    casts_shadow: u32,
    // The user's own levels change at set sizes, whatever the quality setting.
    own_levels: u32,
    morphs: u32,
    // In `keys`: the clips' table of channels, its width, and the morphs' weights at rest.
    channels: u32,
    bones: u32,
    rest_weights: u32,
    clips: u32,
    levels: array<Level, 16>,
}

struct Work {
    // How many halvings of the poses' grain the last frames needed. It alone outlives a frame.
    pressure: u32,
    figures: atomic<u32>,
    // Low word, high word.
    triangles: array<atomic<u32>, 2>,
    entries: atomic<u32>,
    jobs: atomic<u32>,
    // Asked of each pool.
    poses: array<atomic<u32>, 2>,
    joints: array<atomic<u32>, 2>,
    // A count for each draw; the table of poses' keys, then their palettes; the jobs.
    cells: array<atomic<u32>>,
}

@group(0) @binding(1) var<uniform> page: Page;
@group(0) @binding(2) var<storage> styles: array<Style>;
@group(0) @binding(3) var<storage> poses: array<vec2u>;
@group(0) @binding(4) var<storage> tracks: array<Track>;
@group(0) @binding(5) var<storage> outfits: array<Outfit>;
@group(0) @binding(6) var<storage, read_write> work: Work;

// The tracks that pose one figure.
struct Mix {
    single: Track,
    first: u32,
    count: u32,
    grain: u32,
}

fn mix_of(row: u32, grain: u32) -> Mix {
    let pose = poses[row];
    let chunk = row / CHUNK;
    let mixed = pose.x >= MIXED;
    let first = select(NONE, page.chunks[chunk >> 2u][chunk & 3u] + pose.y, mixed);
    let single = Track(pose.x, bitcast<f32>(pose.y), NONE);
    return Mix(single, first, select(1u, pose.x - MIXED, mixed), grain);
}

// Rounded to the mix's grain, so that far figures come to share a pose. Time rounds up, which
// keeps both ends of a clip exact.
fn track_of(blend: Mix, index: u32) -> Track {
    var track = blend.single;
    if blend.first != NONE {
        track = tracks[blend.first + index];
    }
    if blend.grain < EXACT {
        let rate = f32(1u << blend.grain);
        let steps = max(0.25 * rate, 4.0);
        track.value = ceil(track.value * rate) / rate;
        track.weights = pack2x16unorm(round(unpack2x16unorm(track.weights) * steps) / steps);
    }
    return track;
}
