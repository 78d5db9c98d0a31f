// Declares what culling and posing both read: one page of the scene's instance table, the outfits,
// and the frame's scratch memory.

// A pose's `time_step` is an exponent: clip times are rounded to 2^time_step steps a second, or not
// at all at `EXACT_STEP`.
const COARSEST_STEP = 3u;
const EXACT_STEP = 10u;
// At this step a blend is also reduced to its heaviest clip. It is the last resort of a frame with
// too many poses.
const SINGLE_CLIP_STEP = 2u;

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
    // A posed point is scaled by `size` and moved by `translation` into the node's space.
    translation: vec3f,
    // Outfits of one batch have the same draws and traversals, and so can share poses.
    batch: u32,
    size: vec3f,
    // The outfit shows the vertices of its batch that have any of these bits.
    visibility: u32,
    lod_count: u32,
    casts_shadow: u32,
    // The user's own LODs change at set sizes, whatever the `detail` setting is.
    has_custom_lods: u32,
    // This is 1 for a level, opaque surface that never moves.
    is_floor: u32,
    // This is 1 more than the index of its constraints, or 0 if it has none.
    constraints: u32,
    padding: array<u32, 2>,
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
    figures: atomic<u32>,
    // The count of triangles takes 64 bits, with the low word first.
    triangles: array<atomic<u32>, 2>,
    visible_count: atomic<u32>,
    // These count the poses and the joints that the current attempt at sharing poses has allocated.
    jobs: atomic<u32>,
    joints: atomic<u32>,
    // This is 1 once the current attempt has run out of room.
    overflowed: atomic<u32>,
    // This counts the attempts before the current one.
    attempt: u32,
    // This is 1 while figures must claim their poses again.
    is_retrying: u32,
    // For each size class, this is the room that its figures would take if they shared no pose.
    class_costs: array<atomic<u32>, 32>,
    // This holds each tile's count for each draw, the keys of the hash table of poses, the palette
    // of each key, and the posing jobs, in that order. A job is a key and a palette.
    words: array<atomic<u32>>,
}

@group(0) @binding(2) var<storage> styles: array<Style>;
@group(0) @binding(3) var<storage> poses: array<vec2u>;
@group(0) @binding(4) var<storage> tracks: array<Track>;
@group(0) @binding(5) var<storage> outfits: array<GpuOutfit>;
@group(0) @binding(6) var<storage, read_write> scratch: Scratch;

// Returns the first row of one of the page's tiles, and the row after its last.
fn rows_of_tile(tile: u32) -> vec2u {
    return vec2u(tile * frame.tile_rows, min((tile + 1u) * frame.tile_rows, page.rows));
}

// A pose is named by one figure that has it. The key fits in a word, so one atomic operation
// publishes it, and all that it points to is read-only.
struct PoseKey {
    // The row counts from the start of the first page.
    row: u32,
    lod: u32,
    time_step: u32,
    attempt: u32,
}

// No key packs to 0, because no time step is 0.
fn pack_pose_key(key: PoseKey) -> u32 {
    return key.row | (key.lod << 22u) | (key.time_step << 26u) | (key.attempt << 30u);
}

fn unpack_pose_key(word: u32) -> PoseKey {
    return PoseKey(word & 0x3fffffu, (word >> 22u) & 15u, (word >> 26u) & 15u, word >> 30u);
}

// A blend is the set of tracks that pose one figure.
struct Blend {
    // The first `stored` tracks are in `tracks`, from `first`. If it counts one more, that is `last`.
    last: Track,
    first: u32,
    stored: u32,
    count: u32,
    time_step: u32,
}

fn blend_of(row: u32, time_step: u32) -> Blend {
    let pose = poses[row];
    if pose.x >= MIXED {
        let stored = pose.x % PLANTED;
        return Blend(Track(FEET, 1.0, FEET_TIME_STEP), pose.y, stored, stored + (pose.x - MIXED) / PLANTED, time_step);
    }
    return Blend(Track(pose.x, bitcast<f32>(pose.y), NONE), NONE, 0u, 1u, time_step);
}

// Returns the clip with the most weight in a blend, as a blend of its own.
fn heaviest_clip(blend: Blend) -> Blend {
    if blend.first == NONE {
        return blend;
    }
    var heaviest = tracks[blend.first];
    for (var index = 1u; index < blend.stored; index++) {
        let track = tracks[blend.first + index];
        if track.source < MORPH && (track.weights & 0xffffu) > (heaviest.weights & 0xffffu) {
            heaviest = track;
        }
    }
    return Blend(Track(heaviest.source, heaviest.value, NONE), NONE, 0u, 1u, blend.time_step);
}

// Returns the blend that a row is posed by at any time step, the last resort included.
fn reduced_blend_of(row: u32, time_step: u32) -> Blend {
    let blend = blend_of(row, time_step);
    if time_step == SINGLE_CLIP_STEP {
        return heaviest_clip(blend);
    }
    return blend;
}

// Returns a track quantised to the blend's time step, so that far figures come to share a pose.
// Time rounds up, which keeps both ends of a clip exact.
fn track_of(blend: Blend, index: u32) -> Track {
    var track = blend.last;
    if index < blend.stored {
        track = tracks[blend.first + index];
    }
    if track.source >= FEET {
        // A constraint depends on where its figure is, so one that shows makes the pose the figure's own.
        let shows = track.value > 0.0 && blend.time_step >= track.weights && (track.source != FEET || has_terrain());
        track.weights = select(0u, blend.first + 1u, shows);
    } else if blend.time_step < EXACT_STEP {
        let rate = f32(1u << blend.time_step);
        let steps = max(0.25 * rate, 4.0);
        track.value = ceil(track.value * rate) / rate;
        track.weights = pack2x16unorm(round(unpack2x16unorm(track.weights) * steps) / steps);
    }
    return track;
}
