// Plays a two-dimensional blend: it finds the triangle that holds the blend's value, and mixes the
// clips at its corners. It must agree with `blend_2d.rs`.
//
// The blend's data are a header, a stop for each point, the triangles, and the edges of the hull.
//
// | Step     | `source`               | `values`
// | header   |                        | the numbers of points, triangles and edges, and the smoothing rate
// | triangle | a byte for each corner | the three corners
// | edge     |                        | its outward normal, over its distance from the origin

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

// Writes the tracks of the three stops around a blend's value. The step after the blend's own holds
// its second smoothed value.
fn push_blend_2d(first_track: u32, index: u32, weights: vec2f) -> u32 {
    let blend = mix_steps[index];
    let second = mix_steps[index + 1u].values;
    let first_stop = index - blend.source + 1u;
    let header = mix_steps[first_stop - 1u].values;
    let first_triangle = first_stop + u32(header[0]);
    let first_edge = first_triangle + u32(header[1]);
    let value = vec2f(
        smoothed(blend.values[2], blend.values[3], blend.values[4], header[3]),
        smoothed(second[0], second[1], second[2], header[3]),
    );
    var excess = 1.0;
    for (var edge = first_edge; edge < first_edge + u32(header[2]); edge++) {
        excess = max(excess, dot(value, vec2f(mix_steps[edge].values[0], mix_steps[edge].values[1])));
    }
    let found = triangle_mix(value / excess, first_triangle, u32(header[1]));
    var next = first_track;
    for (var corner = 0u; corner < 3u; corner++) {
        let stop = mix_steps[first_stop + ((found.corners >> (8u * corner)) & 255u)];
        next = push_stop(next, blend, stop, stop.values[4], weights * found.shares[corner]);
    }
    return next;
}
