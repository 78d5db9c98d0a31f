// Finds how much of the sun reaches a point, from the cascaded shadow map.

@group(0) @binding(4) var shadow_map: texture_depth_2d;
@group(0) @binding(5) var shadow_sampler: sampler_comparison;

// One quarter of the shadow map.
struct Cascade {
    // This is its entry of `frame.cascades`.
    bounds: vec4f,
    stretch: f32,
    // This is its middle in the shadow map.
    middle: vec2f,
}

// Returns how far a point is from a cascade's middle, where 1 is its edge.
fn cascade_distance(bounds: vec4f, stretch: f32, light_xy: vec2f) -> f32 {
    let delta = abs(light_xy - bounds.xy);
    return max(delta.x, delta.y * stretch) * bounds.z;
}

fn cascade_contains(bounds: vec4f, stretch: f32, light_xy: vec2f) -> bool {
    return cascade_distance(bounds, stretch, light_xy) < 0.99;
}

// Returns the finest cascade that holds a point, or the last.
fn cascade_at(light_xy: vec2f) -> Cascade {
    var cascade = Cascade(frame.cascades[3], frame.cascade_stretch[3], vec2f(0.75, 0.75));
    if cascade_contains(frame.cascades[2], frame.cascade_stretch[2], light_xy) {
        cascade = Cascade(frame.cascades[2], frame.cascade_stretch[2], vec2f(0.25, 0.75));
    }
    if cascade_contains(frame.cascades[1], frame.cascade_stretch[1], light_xy) {
        cascade = Cascade(frame.cascades[1], frame.cascade_stretch[1], vec2f(0.75, 0.25));
    }
    if cascade_contains(frame.cascades[0], frame.cascade_stretch[0], light_xy) {
        cascade = Cascade(frame.cascades[0], frame.cascade_stretch[0], vec2f(0.25, 0.25));
    }
    return cascade;
}

fn shadow_tap(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, depth);
}

#if SOFT_SHADOWS
// Filters five by five texels with the weights 1, 2, 2, 2, 1, in nine bilinear taps. Those weights
// cancel any pattern that repeats every four texels, as the shadow of a faded figure does.
fn filtered_shadow(cascade: Cascade, offset: vec3f, normal: vec3f, pixel: f32) -> f32 {
    let texel_size = cascade.bounds.w * vec2f(1.0, 1.0 / cascade.stretch);
    let light_normal = vec4f(normal, 0.0) * frame.sun_from_offset;
    let clearance = max(dot(abs(light_normal.xy), texel_size), pixel);
    let light_space = vec4f(offset + (1.25 * normal + frame.to_sun) * clearance, 1.0) * frame.sun_from_offset;
    let uv = cascade.middle + vec2f(0.25, -0.25 * cascade.stretch) * (light_space.xy - cascade.bounds.xy) * cascade.bounds.z;
    let side = 2.0 * frame.cascade_texels;
    // The filter stays within the cascade's own quarter.
    let texel = clamp(uv * side, (cascade.middle - 0.25) * side + 3.0, (cascade.middle + 0.25) * side - 3.0) - 0.5;
    // The taps follow the surface's plane where it rises towards the sun, which prevents acne.
    let depth_per_metre = dot(frame.sun_from_offset[2].xyz, frame.to_sun);
    let slope = vec2f(-1.0, 1.0) * light_normal.xy * texel_size * depth_per_metre / max(dot(normal, frame.to_sun), 0.08);
    let depth = max(light_space.z, 0.0);
#if BAKED
    let ahead = abs(slope.x) + abs(slope.y);
    let middle = (texel + 0.5) / side;
    let delta = vec2f(0.75, -0.75) / side;
    return 0.25 * (shadow_tap(middle + delta.xx, depth + ahead) + shadow_tap(middle + delta.xy, depth + ahead)
        + shadow_tap(middle + delta.yx, depth + ahead) + shadow_tap(middle + delta.yy, depth + ahead));
#else
    let within = fract(texel);
    var weights = array(3.0 - 2.0 * within, vec2f(4.0), 1.0 + 2.0 * within);
    var places = array((2.0 - within) / weights[0] - 2.0 - within, 0.5 - within, 2.0 + within / weights[2] - within);
    var sum = 0.0;
    for (var y = 0; y < 3; y++) {
        for (var x = 0; x < 3; x++) {
            let place = vec2f(places[x].x, places[y].y);
            sum += weights[x].x * weights[y].y * shadow_tap((texel + 0.5 + place) / side, depth + max(dot(place, slope), 0.0));
        }
    }
    return sum / 64.0;
#endif
}
#else
fn filtered_shadow(cascade: Cascade, offset: vec3f, normal: vec3f, pixel: f32) -> f32 {
    // A normal-offset bias moves the point clear of the filter's width and of a coarser caster,
    // which prevents shadow acne.
    let biased = offset + (1.5 * normal + frame.to_sun) * max(cascade.bounds.w, pixel);
    let light_space = vec4f(biased, 1.0) * frame.sun_from_offset;
    let uv = cascade.middle + vec2f(0.25, -0.25) * (light_space.xy - cascade.bounds.xy) * cascade.bounds.z;
    let depth = max(light_space.z, 0.0);
#if BAKED
    return shadow_tap(uv, depth);
#else
    let delta = vec2f(0.25, -0.25) / frame.cascade_texels;
    return 0.25 * (shadow_tap(uv + delta.xx, depth) + shadow_tap(uv + delta.xy, depth)
        + shadow_tap(uv + delta.yx, depth) + shadow_tap(uv + delta.yy, depth));
#endif
}
#endif

#if SOFT_SHADOWS
// Filters the finest cascade that holds a point, and near its edge the next as well, so that no seam shows.
fn blended_shadow(finest: Cascade, light_xy: vec2f, offset: vec3f, normal: vec3f, pixel: f32) -> f32 {
    let index = u32(dot(finest.middle - 0.25, vec2f(2.0, 4.0)));
    let after = min(index + 1u, CASCADES - 1u);
    let next = Cascade(frame.cascades[after], frame.cascade_stretch[after], 0.25 + 0.5 * vec2f(vec2u(after & 1u, after >> 1u)));
    let edge = cascade_distance(finest.bounds, finest.stretch, light_xy);
    let has_next = after != index && cascade_contains(next.bounds, next.stretch, light_xy);
    let share = select(0.0, smoothstep(0.99 - frame.cascade_blend, 0.99, edge), has_next);
    var cascade = finest;
    var weight = 1.0 - share;
    var sum = 0.0;
    // Software rasterisers run both sides of a branch, but leave a loop as soon as they can.
    for (var left = 1u + u32(share > 0.0); left > 0u; left--) {
        sum += weight * filtered_shadow(cascade, offset, normal, pixel);
        cascade = next;
        weight = share;
    }
    return sum;
}
#endif

// Returns the share of the sun that reaches a point, from 0 to 1, by percentage-closer filtering.
fn sun_visibility(offset: vec3f, normal: vec3f) -> f32 {
    let light_xy = (vec4f(offset, 1.0) * frame.sun_from_offset).xy;
    let cascade = cascade_at(light_xy);
    let pixel = frame.detail * pixel_size_at(length(offset));
#if SOFT_SHADOWS
    var incoming = blended_shadow(cascade, light_xy, offset, normal, pixel);
#else
    var incoming = filtered_shadow(cascade, offset, normal, pixel);
#endif
#if SHADOW_DISTANCE
    incoming = mix(incoming, 1.0, smoothstep(0.8, 1.0, length(offset) / frame.shadow_distance));
#endif
    return select(1.0, incoming, cascade_contains(cascade.bounds, cascade.stretch, light_xy));
}
