// Evaluates skeletal animation on the GPU. Each thread fills one matrix palette: it samples the
// model's own keyframes, blends the local transforms, and composes them down the skeleton.

const STEP = 0u;
const CUBIC_SPLINE = 2u;
const STACK_DEPTH = 12u;
// A figure with constraints is composed up to three times: for its probes in the second layer's own
// pose, for its probes as the clips leave them, and for its palette.
const LAYER_ROUND = 0u;
const PROBE_ROUND = 1u;
const LAST_ROUND = 2u;

// A step is one bone of a depth-first traversal of the skeleton, or one more joint on the bone
// before it.
struct TraversalStep {
    // The three vectors are the rows of the inverse bind matrix.
    bind: mat3x4f,
    rotation: vec4f,
    translation: vec3f,
    bone: u32,
    scale: vec3f,
    mask: f32,
    // `parent` and `stack_index` index the stack of matrices. A traversal's first step only puts the
    // model's orientation, held in `bind`, at index 0.
    parent: u32,
    stack_index: u32,
    joint: u32,
    // This is the probe by which constraints move the bone, or `NONE`.
    probe: u32,
}

// A channel's header is one element of `keyframes`, and its values follow it.
struct Channel {
    count: u32,
    interpolation: u32,
    times: u32,
    values: u32,
    start: f32,
    // This is the number of keys in a second, which finds evenly spaced keys with no search.
    rate: f32,
}

@group(0) @binding(7) var<storage> steps: array<TraversalStep>;
@group(0) @binding(8) var<storage> keyframes: array<vec4u>;
@group(0) @binding(10) var palettes: texture_storage_2d<rgba32float, write>;

fn channel_at(at: u32) -> Channel {
    let header = keyframes[at];
    return Channel(header.x >> 2u, header.x & 3u, header.y, at + 1u, bitcast<f32>(header.z), bitcast<f32>(header.w));
}

fn time_of(channel: Channel, key: u32) -> f32 {
    return bitcast<f32>(keyframes[channel.times + (key >> 2u)][key & 3u]);
}

fn value_of(channel: Channel, index: u32) -> vec4f {
    return bitcast<vec4f>(keyframes[channel.values + index]);
}

fn normalize_rotation(rotation: vec4f) -> vec4f {
    let squared = dot(rotation, rotation);
    return select(vec4f(0.0, 0.0, 0.0, 1.0), rotation * inverseSqrt(squared), squared > 1e-20);
}

fn slerp(start: vec4f, end: vec4f, share: f32) -> vec4f {
    let cosine = dot(start, end);
    let angle = acos(min(abs(cosine), 1.0));
    let shares = vec2f(1.0 - share, share);
    let weights = select(sin(shares * angle), shares, angle < 0.1);
    return weights.x * start + select(weights.y, -weights.y, cosine < 0.0) * end;
}

// Samples a channel. Its first and last values hold outside its keys, and `rest` is returned if
// there is no channel.
fn sample(at: u32, time: f32, rest: vec4f, is_rotation: bool) -> vec4f {
    if at == 0u {
        return rest;
    }
    let channel = channel_at(at);
    let last = channel.count - 1u;
    var low = 0u;
    var high = max(last, 1u) - 1u;
    var key = u32(clamp((time - channel.start) * channel.rate, 0.0, f32(high)));
    var span = vec2f(0.0);
    loop {
        span = vec2f(time_of(channel, key), time_of(channel, min(key + 1u, last)));
        if time < span.x && key > low {
            high = key - 1u;
        } else if time >= span.y && key < high {
            low = key + 1u;
        } else {
            break;
        }
        key = (low + high) / 2u;
    }
    let next = min(key + 1u, last);
    let seconds = span.y - span.x;
    var share = saturate((time - span.x) / max(seconds, 1e-20));
    if channel.interpolation == STEP || time >= span.y {
        share = f32(time >= span.y);
    }

    let spline = channel.interpolation == CUBIC_SPLINE;
    let start = value_of(channel, select(key, 3u * key + 1u, spline));
    let end = value_of(channel, select(next, 3u * next + 1u, spline));
    if spline {
        let back = 1.0 - share;
        let tangents = back * value_of(channel, 3u * key + 2u) - share * value_of(channel, 3u * next);
        return mix(start, end, share * share * (3.0 - 2.0 * share)) + seconds * share * back * tangents;
    }
    if is_rotation {
        return slerp(start, end, share);
    }
    return mix(start, end, share);
}

// Returns the indices in `keyframes` of a bone's or a morph's channels in one clip.
fn channels_of(outfit: u32, clip: u32, column: u32) -> vec4u {
    if clip >= outfits[outfit].clips || column == NONE {
        return vec4u(0u);
    }
    let width = outfits[outfit].bones + outfits[outfit].morphs;
    return keyframes[outfits[outfit].channels + clip * width + column];
}

fn local_matrix(outfit: u32, blend: Blend, bone: TraversalStep, round: u32) -> mat3x4f {
    var translation = vec3f(0.0);
    var rotation = vec4f(0.0);
    var scale = vec3f(0.0);
    var total = 0.0;
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        let weights = unpack2x16unorm(track.weights);
        let weight = mix(weights.x, weights.y, select(bone.mask, 1.0, round == LAYER_ROUND));
        if track.source >= MORPH || weight == 0.0 {
            continue;
        }
        let channels = channels_of(outfit, track.source, bone.bone);
        translation += weight * sample(channels.x, track.value, vec4f(bone.translation, 0.0), false).xyz;
        let sampled = normalize_rotation(sample(channels.y, track.value, bone.rotation, true));
        rotation += select(weight, -weight, dot(rotation, sampled) < 0.0) * sampled;
        scale += weight * sample(channels.z, track.value, vec4f(bone.scale, 0.0), false).xyz;
        total += weight;
    }
    translation = select(bone.translation, translation / total, total > 0.0);
    rotation = normalize_rotation(select(bone.rotation, rotation, total > 0.0));
    scale = select(bone.scale, scale / total, total > 0.0);
#if CONSTRAINTS
    for (var index = 1u; round == LAST_ROUND && index < blend.count; index++) {
        let track = track_of(blend, index);
        let weights = unpack2x16unorm(track.weights);
        let weight = mix(weights.x, weights.y, bone.mask);
        if track.source >= ADDITIVE && track.source < FEET && weight != 0.0 {
            // The clip's first pose is taken away, and its present one is added.
            let channels = channels_of(outfit, track.source - ADDITIVE, bone.bone);
            var change = NO_TURN;
            for (var end = 0u; end < 2u; end++) {
                let time = f32(end) * track.value;
                let signed = select(-weight, weight, end == 1u);
                translation += signed * sample(channels.x, time, vec4f(0.0), false).xyz;
                change = product(conjugate(change), normalize_rotation(sample(channels.y, time, NO_TURN, true)));
                scale += signed * sample(channels.z, time, vec4f(0.0), false).xyz;
            }
            rotation = product(rotation, scaled(change, weight));
        }
    }
#endif
    return transpose(mat4x3f(
        rotate(rotation, vec3f(scale.x, 0.0, 0.0)),
        rotate(rotation, vec3f(0.0, scale.y, 0.0)),
        rotate(rotation, vec3f(0.0, 0.0, scale.z)),
        translation,
    ));
}

fn compose(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    return mat4x4f(inner[0], inner[1], inner[2], vec4f(0.0, 0.0, 0.0, 1.0)) * outer;
}

fn morph_weight(outfit: u32, blend: Blend, morph: u32) -> f32 {
    let rest = bitcast<vec4f>(keyframes[outfits[outfit].rest_weights + morph]);
    var sum = 0.0;
    var total = 0.0;
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        if track.source == MORPH + morph {
            sum = track.value;
            total = 1.0;
        } else if track.source < MORPH {
            let weight = unpack2x16unorm(track.weights).x;
            let channel = channels_of(outfit, track.source, outfits[outfit].bones + morph).x;
            sum += weight * sample(channel, track.value, rest, false).x;
            total += weight;
        }
    }
    return select(rest.x, sum / total, total > 0.0);
}

// Composes the bones of a traversal, and stores its joints in the palette or as probes.
fn traverse(outfit: u32, blend: Blend, first_step: u32, count: u32, palette: u32, round: u32, is_corrected: bool) {
    var stack: array<mat3x4f, STACK_DEPTH>;
    stack[0] = steps[first_step].bind;
    for (var index = 1u; index < count; index++) {
        let bone = steps[first_step + index];
        var matrix = compose(stack[bone.parent], local_matrix(outfit, blend, bone, round));
#if CONSTRAINTS
        if is_corrected && bone.probe != NONE {
            matrix = corrected(bone.probe, matrix);
        }
        if round != LAST_ROUND && bone.joint != NONE {
            store_probe(bone.joint, compose(matrix, bone.bind), round == LAYER_ROUND);
        }
#endif
        stack[bone.stack_index] = matrix;
        if round == LAST_ROUND && bone.joint != NONE {
            let skin = compose(matrix, bone.bind);
            let texel = joint_texel(palette + bone.joint);
            textureStore(palettes, texel, skin[0]);
            textureStore(palettes, texel + vec2u(1u, 0u), skin[1]);
            textureStore(palettes, texel + vec2u(2u, 0u), skin[2]);
        }
    }
}

@compute @workgroup_size(64)
fn pose(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= min(atomicLoad(&scratch.jobs), frame.pose_capacity.x) {
        return;
    }
    let job = frame.job_list + 2u * id.x;
    let key = unpack_pose_key(atomicLoad(&scratch.words[job]));
    let palette = atomicLoad(&scratch.words[job + 1u]);
    let row = key.row - page.first_row;
    if row >= page.rows || palette == NONE {
        return;
    }
    let outfit = styles[row].outfit;
    let lod = outfits[outfit].lods[key.lod];
    let blend = reduced_blend_of(row, key.time_step);

#if CONSTRAINTS
    rig = max(outfits[outfit].constraints, 1u) - 1u;
    let needs = needs_of(blend);
    let is_constrained = outfits[outfit].constraints != 0u && any(needs);
    let first_round = select(LAST_ROUND, select(PROBE_ROUND, LAYER_ROUND, needs.x), is_constrained);
    // The rounds share one call, so that a compiler which inlines everything makes one copy.
    for (var round = first_round; round <= LAST_ROUND; round++) {
        let is_last = round == LAST_ROUND;
        let range = select(vec2u(constraints[rig].first_step, constraints[rig].steps), vec2u(lod.first_step, lod.steps), is_last);
        traverse(outfit, blend, range.x, range.y, palette, round, is_last && is_constrained);
        if round == PROBE_ROUND && needs.x {
            align_layer();
        }
        if round == PROBE_ROUND && needs.y {
            solve_constraints(row, outfit, blend);
        }
    }
#else
    traverse(outfit, blend, lod.first_step, lod.steps, palette, LAST_ROUND, false);
#endif
    for (var morph = 0u; morph < outfits[outfit].morphs; morph++) {
        let weight = morph_weight(outfit, blend, morph);
        textureStore(palettes, joint_texel(palette - 1u - morph), vec4f(weight));
    }
}
