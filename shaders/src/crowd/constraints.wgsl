// Solves a figure's constraints: a second layer in the model's space, planted feet and aims. It must
// agree with `constraints/solve.rs`, which explains its constants and its steps.

#if CONSTRAINTS
const MAX_PROBES = 24u;
const MAX_LEGS = 4u;
const MAX_STRETCH = 0.98;
const MAX_STEP = 0.7;
const AIRBORNE = 0.3;
const FOOT_LENGTH = 0.2;
const STEEPEST = 1.0;
const RINGS = vec3f(0.25, 0.45, 0.6);
const ROUND_SCALES = vec3f(1.0, 0.87, 1.11);
const SMOOTH = 0.02;
const HIGHEST_STAIR = 0.5;
const MAX_ROUGHNESS = 0.12;
const BEHIND = 0.8;
const PARALLAX_ROUNDS = 3u;
const MIN_UPRIGHTNESS = 0.3;
const PI = 3.14159265;
const NO_TURN = vec4f(0.0, 0.0, 0.0, 1.0);
const UP = vec3f(0.0, 1.0, 0.0);
const AHEAD = vec3f(0.0, 0.0, 1.0);

struct GpuProbe {
    subtree: u32,
    // This is the nearest probe above that moves its bone, or `NONE`.
    parent: u32,
    layer_share: f32,
}

struct GpuAim {
    links: u32,
    pointer: u32,
    is_point: u32,
    limits: array<f32, 2>,
    probes: array<u32, 8>,
    shares: array<f32, 8>,
}

struct GpuConstraints {
    // This traversal has a joint for each probe.
    first_step: u32,
    steps: u32,
    layer_probes: u32,
    body: u32,
    leg_count: u32,
    // Each leg has the probes of its thigh, its shin and its foot.
    legs: array<array<u32, 3>, MAX_LEGS>,
    aims: array<GpuAim, 4>,
    probes: array<GpuProbe, MAX_PROBES>,
}

@group(0) @binding(9) var<storage> constraints: array<GpuConstraints>;
@group(0) @binding(11) var records: texture_2d<u32>;

// This is the index in `constraints` of the figure that this thread poses.
var<private> rig: u32;
var<private> origins: array<vec3f, MAX_PROBES>;
var<private> rotations: array<vec4f, MAX_PROBES>;
// Until the layer is aligned, these hold the probes' rotations in the layer's own pose.
var<private> layer_rotations: array<vec4f, MAX_PROBES>;
var<private> turns: array<vec4f, MAX_PROBES>;
var<private> shifts: array<vec3f, MAX_PROBES>;

// This takes pose space to offsets from the eye.
struct PoseSpace {
    origin: vec3f,
    rotation: vec4f,
    scale: vec3f,
    floor: f32,
    uprightness: f32,
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn conjugate(rotation: vec4f) -> vec4f {
    return vec4f(-rotation.xyz, rotation.w);
}

fn product(second: vec4f, first: vec4f) -> vec4f {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4f(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

fn arc(start: vec3f, end: vec3f) -> vec4f {
    return normalize_rotation(vec4f(cross(unit(start), unit(end)), 1.0 + dot(unit(start), unit(end))));
}

fn scaled(rotation: vec4f, share: f32) -> vec4f {
    return normalize_rotation(mix(NO_TURN, select(rotation, -rotation, rotation.w < 0.0), share));
}

fn rotation_of(matrix: mat3x4f) -> vec4f {
    let columns = transpose(matrix);
    let z = unit(columns[2]);
    let x = unit(cross(columns[1], z));
    let y = cross(z, x);
    // Each of these is the rotation times one of its own components. The longest is the most exact.
    let by_x = vec4f(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y);
    let by_y = vec4f(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z);
    let by_z = vec4f(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x);
    let by_w = vec4f(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z);
    let best = select(select(by_w, by_z, by_z.z > by_w.w), select(by_y, by_x, by_x.x > by_y.y), z.z < 0.0);
    return select(NO_TURN, normalize_rotation(best), dot(x, x) > 0.5);
}

fn store_probe(probe: u32, matrix: mat3x4f, is_layer: bool) {
    if is_layer {
        layer_rotations[probe] = rotation_of(matrix);
    } else {
        origins[probe] = vec3f(matrix[0].w, matrix[1].w, matrix[2].w);
        rotations[probe] = rotation_of(matrix);
        turns[probe] = NO_TURN;
    }
}

// Turns and shifts a bone's matrix as its probe says.
fn corrected(probe: u32, matrix: mat3x4f) -> mat3x4f {
    let parent = constraints[rig].probes[probe].parent;
    let above = select(turns[min(parent, MAX_PROBES - 1u)], NO_TURN, parent == NONE);
    let own = normalize_rotation(product(turns[probe], conjugate(above)));
    let columns = transpose(matrix);
    return transpose(mat4x3f(rotate(own, columns[0]), rotate(own, columns[1]), rotate(own, columns[2]), columns[3] + shifts[probe]));
}

fn turn_probe(probe: u32, turn: vec4f) {
    let pivot = origins[probe];
    for (var left = constraints[rig].probes[probe].subtree; left != 0u; left &= left - 1u) {
        let below = firstTrailingBit(left);
        origins[below] = pivot + rotate(turn, origins[below] - pivot);
        rotations[below] = product(turn, rotations[below]);
        turns[below] = product(turn, turns[below]);
    }
}

fn shift_probe(probe: u32, shift: vec3f) {
    shifts[probe] += shift;
    for (var left = constraints[rig].probes[probe].subtree; left != 0u; left &= left - 1u) {
        origins[firstTrailingBit(left)] += shift;
    }
}

fn align_layer() {
    for (var probe = 0u; probe < constraints[rig].layer_probes; probe++) {
        let whole = product(layer_rotations[probe], conjugate(rotations[probe]));
        turn_probe(probe, scaled(whole, constraints[rig].probes[probe].layer_share));
    }
}

fn ground_height(space: PoseSpace, at: vec2f) -> f32 {
    let offset = space.origin + rotate(space.rotation, space.scale * vec3f(at.x, space.floor, at.y));
    return (ground_offset(offset.xz) - offset.y) * space.uprightness / abs(space.scale.y);
}

fn leg_probes(leg: u32) -> vec3u {
    let probes = constraints[rig].legs[leg];
    return vec3u(probes[0], probes[1], probes[2]);
}

fn leg_length(leg: vec3u) -> f32 {
    return distance(origins[leg.x], origins[leg.y]) + distance(origins[leg.y], origins[leg.z]);
}

struct MeanGround {
    height: f32,
    slope: vec2f,
    roughness: f32,
}

fn mean_ground(space: PoseSpace, under_node: f32, size: f32) -> MeanGround {
    var sums = vec4f(0.0);
    var spread = 0.0;
    var mean: MeanGround;
    for (var round = 0u; round < 3u; round++) {
        for (var index = 0u; index < 24u; index++) {
            let angle = 0.25 * PI * (f32(index % 8u) + (f32(index / 8u + round) + 0.3) / 3.0);
            let at = vec2f(cos(angle), sin(angle)) * RINGS[index / 8u] * ROUND_SCALES[round] * size;
            var rise = ground_height(space, at) - under_node;
            rise *= 1.0 - smoothstep(HIGHEST_STAIR, MAX_STEP, abs(rise) / size);
            sums += vec4f(at, 1.0, rise) * rise;
            spread += 0.5 * dot(at, at);
        }
        let slope = sums.xy / spread;
        let means = sums / f32(24u * (round + 1u));
        let roughness = sqrt(max(3.0 * (means.w - means.z * means.z - dot(slope, means.xy)), 0.0));
        mean = MeanGround(means.z, slope, min(roughness, MAX_ROUGHNESS * size));
        if roughness < SMOOTH * size {
            break;
        }
    }
    return mean;
}

struct Foothold {
    ankle: vec3f,
    tilt: vec4f,
}

fn foothold(space: PoseSpace, leg: vec3u, weight: f32) -> Foothold {
    let size = leg_length(leg);
    let heel = origins[leg.z].xz;
    let ahead = rotate(rotations[leg.z], AHEAD).xz * (FOOT_LENGTH * size);
    let step = 0.25 * FOOT_LENGTH * size;
    var slope = vec2f(0.0);
    var heights = vec2f(0.0);
    for (var end = 0u; end < 2u; end++) {
        let at = heel + f32(end) * ahead;
        let rises = vec2f(
            ground_height(space, at + vec2f(step, 0.0)) - ground_height(space, at - vec2f(step, 0.0)),
            ground_height(space, at + vec2f(0.0, step)) - ground_height(space, at - vec2f(0.0, step)),
        ) / (2.0 * step);
        slope += 0.5 * rises * (1.0 - smoothstep(0.0, 1.0, 2.0 * (length(rises) / STEEPEST - 1.0)));
        heights = vec2f(heights.y, ground_height(space, at));
    }
    let height = weight * clamp(max(heights.x, heights.y - dot(slope, ahead)), -MAX_STEP * size, MAX_STEP * size);
    let tilt = arc(UP, vec3f(-weight * slope.x, 1.0, -weight * slope.y));
    let sole = vec3f(heel.x, space.floor + height, heel.y);
    return Foothold(sole + rotate(tilt, UP * (origins[leg.z].y - space.floor)), tilt);
}

fn reach(leg: vec3u, ankle: vec3f, hold: Foothold) {
    let hip = origins[leg.x];
    let foot_rotation = rotations[leg.z];
    let thigh = origins[leg.y] - hip;
    let shin = ankle - origins[leg.y];
    let upper = length(thigh);
    let lower = length(shin);
    let line = unit(ankle - hip);
    let wanted = hold.ankle - hip;
    let span = max(max(min(length(wanted), upper + lower), abs(upper - lower)), 1e-12);
    let along = (span * span + upper * upper - lower * lower) / (2.0 * span);

    var side = thigh - line * dot(thigh, line);
    side += rotate(foot_rotation, AHEAD) * max(0.02 * upper - length(side), 0.0);
    let swing = arc(line, wanted);
    side = rotate(swing, unit(side - line * dot(side, line)));
    let bent = along * unit(wanted) + sqrt(max(upper * upper - along * along, 0.0)) * side;
    let at_hip = product(arc(rotate(swing, thigh), bent), swing);
    let reached = span * unit(wanted);
    turn_probe(leg.x, at_hip);
    turn_probe(leg.y, arc(rotate(at_hip, shin), reached - bent));
    turn_probe(leg.z, product(hold.tilt, product(foot_rotation, conjugate(rotations[leg.z]))));
    shift_probe(leg.z, hip + reached - origins[leg.z]);
}

fn plant_feet(space: PoseSpace, full_weight: f32) {
    let size = leg_length(leg_probes(0u));
    let under_node = ground_height(space, vec2f(0.0));
    let weight = full_weight * (1.0 - smoothstep(0.0, 1.0, abs(under_node) / (AIRBORNE * size) - 1.0));
    if !(weight > 0.0 && size > 0.0 && space.uprightness > MIN_UPRIGHTNESS) {
        return;
    }
    var holds: array<Foothold, MAX_LEGS>;
    var ankles: array<vec3f, MAX_LEGS>;
    let mean = mean_ground(space, under_node, size);
    var sink = -weight * mean.height;
    for (var index = 0u; index < constraints[rig].leg_count; index++) {
        let leg = leg_probes(index);
        let hold = foothold(space, leg, weight);
        let hip = origins[leg.x];
        let longest = max(distance(hip, origins[leg.z]), MAX_STRETCH * leg_length(leg));
        let across = (hold.ankle - hip).xz;
        let ground = under_node + mean.height + dot(mean.slope, origins[leg.z].xz) - mean.roughness;
        let lowest = min(hold.ankle.y, origins[leg.z].y + weight * ground);
        sink = max(sink, hip.y - lowest - sqrt(max(longest * longest - dot(across, across), 0.0)));
        holds[index] = hold;
        ankles[index] = origins[leg.z];
    }
    let shift = -UP * min(sink, MAX_STEP * size);
    shift_probe(constraints[rig].body, shift);
    for (var index = 0u; index < constraints[rig].leg_count; index++) {
        reach(leg_probes(index), ankles[index] + shift, holds[index]);
    }
}

fn angles_of(direction: vec3f) -> vec2f {
    let level = length(direction.xz);
    // `atan2` need not be exact where its second argument is 0.
    let ahead = select(direction.z, 1e-18, direction.z == 0.0);
    return vec2f(atan2(direction.x, ahead), atan2(direction.y, max(level, 1e-18)));
}

fn limited(angles: vec2f, limits: vec2f) -> vec2f {
    let behind = min(BEHIND, PI - limits.x);
    let kept = select(1.0, smoothstep(0.0, 1.0, (PI - abs(angles.x)) / max(behind, 1e-3)), behind > 1e-3);
    return clamp(angles, -limits, limits) * vec2f(kept, 1.0);
}

fn about(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sin(0.5 * angle), cos(0.5 * angle));
}

fn turn_by(yaw: f32, change: vec2f) -> vec4f {
    return product(about(UP, yaw + change.x), product(about(vec3f(1.0, 0.0, 0.0), -change.y), about(UP, -yaw)));
}

fn aim(index: u32, goal: vec3f, weight: f32) {
    var chain = constraints[rig].aims[index];
    let limits = vec2f(chain.limits[0], chain.limits[1]);
    let facing = rotate(rotations[chain.pointer], AHEAD);
    let now = angles_of(facing);
    let first = origins[chain.probes[0]];
    let last = origins[chain.probes[chain.links - 1u]];
    var change = limited(angles_of(select(goal, goal - first, chain.is_point != 0u)), limits) - now;
    if chain.is_point != 0u {
        let sight = origins[chain.pointer] - facing * dot(origins[chain.pointer] - last, facing);
        let nearest = 2.0 * (distance(first, last) + distance(last, sight));
        let point = first + unit(goal - first) * max(distance(first, goal), nearest);
        for (var round = 0u; round < PARALLAX_ROUNDS; round++) {
            var moved = first;
            for (var link = 0u; link < chain.links; link++) {
                let next = select(sight, origins[chain.probes[min(link + 1u, 7u)]], link + 1u < chain.links);
                moved += rotate(turn_by(now.x, chain.shares[link] * change), next - origins[chain.probes[link]]);
            }
            change = limited(angles_of(point - moved), limits) - now;
        }
    }
    var so_far = NO_TURN;
    for (var link = 0u; link < chain.links; link++) {
        let turn = turn_by(now.x, weight * chain.shares[link] * change);
        turn_probe(chain.probes[link], product(turn, conjugate(so_far)));
        so_far = turn;
    }
}

// Returns whether the second layer has a share of a blend, and whether a constraint's track has.
fn needs_of(blend: Blend) -> vec2<bool> {
    var needs = vec2(false);
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        needs.x = needs.x || (track.source < MORPH && (track.weights >> 16u) != (track.weights & 0xffffu));
        needs.y = needs.y || (track.source >= FEET && track.weights != 0u);
    }
    return vec2(needs.x && constraints[rig].layer_probes != 0u, needs.y);
}

// Plants the feet and then turns the aims, by the figure's record and its constraints' tracks.
fn solve_constraints(row: u32, outfit: u32, blend: Blend) {
    let record = record_texel(page.first_row + row);
    let rotation = bitcast<vec4f>(textureLoad(records, record + vec2u(1u, 0u), 0));
    let scale = bitcast<vec3f>(textureLoad(records, record + vec2u(2u, 0u), 0).xyz);
    if any(abs(scale) < vec3f(1e-30)) {
        return;
    }
    let origin = bitcast<vec3f>(textureLoad(records, record, 0).xyz);
    let floor = -outfits[outfit].translation.y / outfits[outfit].size.y;
    let space = PoseSpace(origin, rotation, scale, floor, rotate(rotation, UP).y * sign(scale.y));

    // The feet's track is the last.
    let feet = track_of(blend, blend.count - 1u);
    if feet.source == FEET && feet.weights != 0u {
        plant_feet(space, feet.value);
    }
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        if track.source >= AIM && track.weights != 0u {
            let at = blend.first + index;
            var goal = vec3f(tracks[at + 1u].value, tracks[at + 2u].value, tracks[at + 3u].value);
            if constraints[rig].aims[track.source - AIM].is_point != 0u {
                goal = goal - frame.eye - origin;
            }
            aim(track.source - AIM, rotate(conjugate(rotation), goal) / scale, track.value);
        }
    }
}
#endif
