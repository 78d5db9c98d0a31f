// Advances every figure's animation to this frame: it turns playheads, blends and crossfades into
// the clips, times and weights that the figure is posed by. It must agree with `evaluate.rs`.

// A clip that has this bit in its source stops at its ends.
const ONCE = 0x80000000u;
// A loop that is within this share of its end is at its start, where rounding has put it too early.
const LOOP_END = 0.999996;

const KIND_MASK = 7u;
const CLIP_STEP = 1u;
const BLEND_STEP = 2u;
const FADE_STEP = 3u;
const STOP_STEP = 5u;
const BLEND_2D_STEP = 6u;
const TARGET_STEP = 7u;
const FIRST_STEP = 8u;
const LAST_STEP = 16u;
const ROW_SHIFT = 5u;

struct GpuPlayhead {
    source: u32,
    phase: f32,
    rate: f32,
    seconds: f32,
}

// Times are in seconds after the epoch, and phases are those at the epoch.
//
// | Kind  | `source`                     | `values`
// | clip  | a playhead's source          | phase, rate, length
// | blend | the steps back to its stops  | phase, rate, a smoothed value's from, to and since, and the
// |       |                              | phase and rate of the stops that keep their own pace
// | fade  | 1 if masked, 2 if additive   | start, fade time, age at its end, a one-shot's time left, speed,
// |       |                              | and an additive clip's strength
// | morph | a morph's source, or `FEET`  | a smoothed value's from, to, since and rate
// | target | the aim's source            | the target's from, to and since. The next step says whether it is
// |       |                              | a point, and holds the weight's from, to, since and rate
// | stop  | its clip                     | value, 1 over the gap to the next, length, 1 if it keeps its
// |       |                              | own pace, the blend's number of stops and smoothing rate, and
// |       |                              | how far its phase is ahead of the blend's
struct GpuMixStep {
    header: u32,
    source: u32,
    values: array<f32, 7>,
}

@group(0) @binding(6) var<storage> mix_steps: array<GpuMixStep>;
@group(0) @binding(7) var<storage, read_write> poses: array<vec2u>;
@group(0) @binding(8) var<storage, read_write> tracks: array<Track>;

fn loop_progress(phase: f32, rate: f32) -> f32 {
    let progress = fract(phase + rate * page.seconds);
    return select(progress, 0.0, progress > LOOP_END && rate != 0.0);
}

fn clip_time(playhead: GpuPlayhead) -> f32 {
    let once = saturate(playhead.phase + playhead.rate * page.seconds);
    return playhead.seconds * select(loop_progress(playhead.phase, playhead.rate), once, playhead.source >= ONCE);
}

fn smoothed(start: f32, end: f32, since: f32, rate: f32) -> f32 {
    return end - (end - start) * (1.0 - saturate((page.seconds - since) * rate));
}

fn fade_weight(step: GpuMixStep) -> f32 {
    let age = page.seconds - step.values[0];
    let fade = step.values[1];
    let left = min(step.values[2] - age, step.values[3] - step.values[4] * page.seconds);
    if fade <= 0.0 {
        return f32(left > 0.0);
    }
    return smoothstep(0.0, 1.0, age / fade) * smoothstep(0.0, 1.0, min(left, fade) / fade);
}

// Writes a track at `next` unless it has no weight, and returns where the one after it goes.
fn push_clip(next: u32, clip: u32, seconds: f32, weights: vec2f) -> u32 {
    let packed = pack2x16unorm(weights);
    tracks[next] = Track(clip, seconds, packed);
    return next + u32(packed != 0u);
}

fn push_stop(next: u32, blend: GpuMixStep, stop: GpuMixStep, weights: vec2f) -> u32 {
    let shared_pace = vec2f(blend.values[0] + stop.values[6], blend.values[1]);
    let pace = select(shared_pace, vec2f(blend.values[5], blend.values[6]), stop.values[3] != 0.0);
    return push_clip(next, stop.source, loop_progress(pace.x, pace.y) * stop.values[2], weights);
}

// The indices in `mix_steps` of the stops that a value mixes, and their shares.
struct StopMix {
    stops: vec4u,
    shares: vec4f,
}

// Finds the two stops on either side of a value, among `count` whose values rise.
fn stops_around(value: f32, first: u32, count: u32) -> StopMix {
    let last = first + count - 1u;
    var below = first;
    while below + 1u < last && mix_steps[below + 1u].values[0] <= value {
        below++;
    }
    let low = mix_steps[below].values;
    let share = select(saturate((value - low[0]) * low[1]), 0.0, low[1] == 0.0);
    return StopMix(vec4u(below, min(below + 1u, last), 0u, 0u), vec4f(1.0 - share, share, 0.0, 0.0));
}

// Writes the tracks of the two stops on either side of a blend's value.
fn push_blend(next: u32, index: u32, weights: vec2f) -> u32 {
    let blend = mix_steps[index];
    let first = index - blend.source;
    let value = smoothed(blend.values[2], blend.values[3], blend.values[4], mix_steps[first].values[5]);
    let found = stops_around(value, first, u32(mix_steps[first].values[4]));
    let after_low = push_stop(next, blend, mix_steps[found.stops.x], weights * found.shares.x);
    return push_stop(after_low, blend, mix_steps[found.stops.y], weights * found.shares.y);
}

// This and the next interpolate an aim's target, as their namesakes in `vectors.rs` do.
fn between_points(start: vec3f, end: vec3f, share: f32, pivot: vec2f) -> vec3f {
    let straight = end - (end - start) * (1.0 - share);
    let distances = vec2f(distance(start.xz, pivot), distance(end.xz, pivot));
    if share <= 0.0 || share >= 1.0 || min(distances.x, distances.y) < 1e-3 {
        return straight;
    }
    let first = (start.xz - pivot) / distances.x;
    let last = (end.xz - pivot) / distances.y;
    let sine = perp_dot(first, last);
    // This is twice the half angle, whose cosine is never 0, where `atan2` need not be exact.
    let whole = 2.0 * atan2(distance(first, last), max(length(first + last), 1e-18));
    let angle = share * select(whole, -whole, sine < -1e-4);
    let level = pivot + (cos(angle) * first + sin(angle) * vec2f(-first.y, first.x)) * mix(distances.x, distances.y, share);
    return vec3f(level.x, straight.y, level.y);
}

fn between_directions(start: vec3f, end: vec3f, share: f32) -> vec3f {
    if share <= 0.0 || dot(start.xz, end.xz) >= 0.0 {
        return end - (end - start) * (1.0 - share);
    }
    let chord = normalize(end.xz) - normalize(start.xz);
    let side = select(-1.0, 1.0, perp_dot(normalize(start.xz), normalize(end.xz)) < -1e-4);
    let level = normalize(vec2f(-chord.y, chord.x)) * side * 0.5 * (length(start.xz) + length(end.xz));
    let middle = vec3f(level.x, 0.5 * (start.y + end.y), level.y);
    return select(mix(middle, end, 2.0 * share - 1.0), mix(start, middle, 2.0 * share), share < 0.5);
}

// Writes the four tracks of an aim.
fn push_aim(next: u32, step: GpuMixStep, second: GpuMixStep) -> u32 {
    let ends = step.values;
    let weight = second.values;
    let share = saturate((page.seconds - ends[6]) * weight[3]);
    let start = vec3f(ends[0], ends[1], ends[2]);
    let end = vec3f(ends[3], ends[4], ends[5]);
    var goal = between_points(start, end, share, vec2f(weight[4], weight[5]));
    if second.source == 0u {
        goal = between_directions(start, end, share);
    }
    tracks[next] = Track(step.source, smoothed(weight[0], weight[1], weight[2], weight[3]), AIM_TIME_STEP);
    for (var axis = 0u; axis < 3u; axis++) {
        tracks[next + 1u + axis] = Track(step.source, goal[axis], NONE);
    }
    return next + 4u;
}

// Poses each row by its one clip.
@compute @workgroup_size(64)
fn play_clips(@builtin(global_invocation_id) id: vec3u) {
    let words = playheads[id.x];
    let playhead = GpuPlayhead(words.x, bitcast<f32>(words.y), bitcast<f32>(words.z), bitcast<f32>(words.w));
    poses[id.x] = vec2u(playhead.source & ~ONCE, bitcast<u32>(clip_time(playhead)));
}

// Poses the rows that hold more than one clip. The thread of a figure's first step runs them all.
@compute @workgroup_size(64)
fn play_mixes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= page.mix_steps || (mix_steps[id.x].header & FIRST_STEP) == 0u {
        return;
    }
    let first = 2u * id.x;
    var next = first;
    // This much weight is unassigned, and this much is the next playhead's, outside the second
    // layer's mask and inside it.
    var remaining = vec2f(1.0);
    var weights = remaining;
    var added = 0u;
    var planted = 0u;
    for (var index = id.x; index < page.mix_steps; index++) {
        let step = mix_steps[index];
        switch step.header & KIND_MASK {
            case CLIP_STEP: {
                let playhead = GpuPlayhead(step.source, step.values[0], step.values[1], step.values[2]);
                next = push_clip(next, (step.source & ~ONCE) | added, clip_time(playhead), weights);
                weights = remaining;
            }
            case BLEND_STEP: {
                next = push_blend(next, index, weights);
                weights = remaining;
            }
            case FADE_STEP: {
                // Additive clips come after all the others, and take no weight from them.
                added = select(0u, ADDITIVE, step.source > 1u);
                weights = select(remaining, vec2f(step.values[5]), step.source > 1u);
                weights = weights * fade_weight(step) * vec2f(f32(step.source % 2u == 0u), 1.0);
                remaining -= weights;
            }
            case BLEND_2D_STEP: {
                next = push_blend_2d(next, index, weights);
                weights = remaining;
            }
            case TARGET_STEP: {
                next = push_aim(next, step, mix_steps[index + 1u]);
            }
            case STOP_STEP: {}
            default: {
                let weight = smoothed(step.values[0], step.values[1], step.values[2], step.values[3]);
                tracks[next] = Track(step.source, weight, select(0u, FEET_TIME_STEP, step.source == FEET));
                next++;
            }
        }
        if (step.header & LAST_STEP) != 0u {
            planted = step.header & PLANTED;
            break;
        }
    }
    let only = vec2u(tracks[first].source, bitcast<u32>(tracks[first].value));
    let mixed = vec2u(MIXED + planted + next - first, first);
    poses[(mix_steps[id.x].header % PLANTED) >> ROW_SHIFT] = select(mixed, only, planted + next - first == 1u);
}
