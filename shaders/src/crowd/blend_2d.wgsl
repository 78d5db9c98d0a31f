// Plays a two-dimensional blend, whose stops lie at the corners of triangles or along spokes. It must
// agree with `triangulation.rs` and `spokes.rs`.
//
// A header follows the blend's stops, and the triangles or the spokes follow that.
//
// | Step     | `source`               | `values`
// | header   | the steps that follow  | 1 if they are spokes
// | triangle | a byte for each corner | the three corners
// | spoke    | its first stop         | its angle, and its number of stops

const TAU = 6.2831853;

struct TriangleMix {
    corners: u32,
    shares: vec3f,
}

fn corners_from(value: vec2f, triangle: GpuMixStep) -> mat3x2f {
    let at = triangle.values;
    return mat3x2f(vec2f(at[0], at[1]) - value, vec2f(at[2], at[3]) - value, vec2f(at[4], at[5]) - value);
}

fn perp_dot(one: vec2f, other: vec2f) -> f32 {
    return one.x * other.y - one.y * other.x;
}

fn triangle_mix(value: vec2f, first: u32, count: u32) -> TriangleMix {
    var nearest = TriangleMix(mix_steps[first].source, vec3f(1.0, 0.0, 0.0));
    var least = 3e38;
    for (var index = first; index < first + count; index++) {
        var corners = corners_from(value, mix_steps[index]);
        let areas = vec3f(perp_dot(corners[1], corners[2]), perp_dot(corners[2], corners[0]), perp_dot(corners[0], corners[1]));
        let total = areas.x + areas.y + areas.z;
        let sides = vec4f(corners[1] - corners[0], corners[2] - corners[0]);
        if abs(total) > 1e-5 * dot(sides, sides) && all(areas / total > vec3f(-1e-5)) {
            return TriangleMix(mix_steps[index].source, max(areas / total, vec3f(0.0)));
        }
        for (var start = 0u; start < 3u; start++) {
            let end = (start + 1u) % 3u;
            let edge = corners[end] - corners[start];
            let share = saturate(-dot(corners[start], edge) / max(dot(edge, edge), 1e-30));
            let gap = corners[start] + share * edge;
            if dot(gap, gap) < least {
                let axes = vec3u(0u, 1u, 2u);
                least = dot(gap, gap);
                nearest = TriangleMix(mix_steps[index].source, mix(vec3f(axes == vec3u(start)), vec3f(axes == vec3u(end)), share));
            }
        }
    }
    return nearest;
}

fn onwards(start: f32, end: f32) -> f32 {
    return end - start + select(0.0, TAU, end < start);
}

fn spoke_mix(value: vec2f, first_stop: u32, first: u32, count: u32) -> StopMix {
    // `atan2` need not be exact where its second argument is 0.
    let behind = select(-value.y, -1e-18, value.y == 0.0);
    let angle = max(0.5 * TAU - atan2(value.x, behind), 0.0);
    var passed = 0u;
    while passed < count && mix_steps[first + passed].values[0] <= angle {
        passed++;
    }
    let before = mix_steps[first + (passed + count - 1u) % count];
    let after = mix_steps[first + passed % count];
    let gap = onwards(before.values[0], after.values[0]);
    let share = select(0.0, saturate(onwards(before.values[0], angle) / max(gap, 1e-9)), gap > 0.0);
    let one = stops_around(length(value), first_stop + before.source, u32(before.values[1]));
    let other = stops_around(length(value), first_stop + after.source, u32(after.values[1]));
    let shares = vec4f(one.shares.xy * (1.0 - share), other.shares.xy * share);
    let is_standing = mix_steps[one.stops.x].values[0] + mix_steps[other.stops.x].values[0] == 0.0;
    let same = select(0.0, shares.z, is_standing);
    return StopMix(vec4u(one.stops.xy, other.stops.xy), shares + vec4f(same, 0.0, -same, 0.0));
}

// Writes the tracks of the stops around a blend's value. The step after the blend's own holds its
// second smoothed value.
fn push_blend_2d(first_track: u32, index: u32, weights: vec2f) -> u32 {
    let blend = mix_steps[index];
    let second = mix_steps[index + 1u].values;
    let first_stop = index - blend.source;
    let rate = mix_steps[first_stop].values[5];
    let value = vec2f(smoothed(blend.values[2], blend.values[3], blend.values[4], rate), smoothed(second[0], second[1], second[2], rate));
    let header = first_stop + u32(mix_steps[first_stop].values[4]);
    var found: StopMix;
    if mix_steps[header].values[0] != 0.0 {
        found = spoke_mix(value, first_stop, header + 1u, mix_steps[header].source);
    } else {
        let triangle = triangle_mix(value, header + 1u, mix_steps[header].source);
        let corners = (vec4u(triangle.corners) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
        found = StopMix(first_stop + corners, vec4f(triangle.shares, 0.0));
    }
    var next = first_track;
    for (var at = 0u; at < 4u; at++) {
        next = push_stop(next, blend, mix_steps[found.stops[at]], weights * found.shares[at]);
    }
    return next;
}
