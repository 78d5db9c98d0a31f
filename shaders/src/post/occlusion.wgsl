// Estimates screen-space ambient occlusion from depth alone, as a sum over nearby points of how far
// each rises above the surface (ambient obscurance, after McGuire and others, 2011).
//
// The taps turn in a pattern that repeats every four pixels, and the blur's weights cancel exactly
// that period. So there is no noise, and no need to average over frames, which would smear a crowd.

const TAPS = 16;
const GOLDEN_ANGLE = 2.3999632;
// A point occludes only if the sine of its angle above the surface is over this, which spares the
// creases between the facets of a round thing.
const ANGLE_BIAS = 0.12;
// The taps reach at most this share of the picture's height.
const MAX_REACH = 0.14;
// At a strength of 1, the light that is left falls by a factor of e for each 1 / GAIN of obscurance.
const GAIN = 9.0;

// For the nearest faded surface, this holds its opacity and its depth.
@group(0) @binding(6) var front_fades: texture_2d<f32>;

// Returns the distance ahead of what each pixel shows, and its opacity. A faded figure occludes by
// its opacity, so its occlusion fades with it.
@fragment
fn linearize(in: Fragment) -> @location(0) vec4f {
    let pixel = vec2i(in.pixel.xy);
    var nearest = vec2f(1.0, textureLoad(scene_depth, pixel, 0));
    if post.has_fades != 0u {
        let faded = textureLoad(front_fades, pixel, 0).xy;
        nearest = select(nearest, faded, faded.y > nearest.y);
    }
    return vec4f(metres_ahead(nearest.y), nearest.x, 0.0, 0.0);
}

// Returns a pixel's place on the camera's axes, with y down and z ahead, and then its opacity.
fn point_at(pixel: vec2i) -> vec4f {
    let texel = textureLoad(source, on_screen(pixel), 0);
    return vec4f((vec2f(pixel) + 0.5 - 0.5 * post.size) * pixel_size_at(texel.x), texel.x, texel.y);
}

// Returns the surface's direction along one axis of the picture, from the side on which two more
// pixels continue it better. That keeps a silhouette from bending the normals beside it.
fn tangent_at(pixel: vec2i, centre: vec3f, axis: vec2i) -> vec3f {
    let after = point_at(pixel + axis).xyz - centre;
    let before = centre - point_at(pixel - axis).xyz;
    let bend_after = abs(point_at(pixel + 2 * axis).z - centre.z - 2.0 * after.z);
    let bend_before = abs(centre.z - point_at(pixel - 2 * axis).z - 2.0 * before.z);
    let error_after = select(bend_after + 0.1 * abs(after.z), 4.0 * FARTHEST, any(pixel + axis >= vec2i(post.size)));
    let error_before = select(bend_before + 0.1 * abs(before.z), 4.0 * FARTHEST, any(pixel < axis));
    let tangent = select(before, after, error_after < error_before);
    return tangent / max(length(tangent), 1e-18);
}

// Returns the distance ahead, and the share of the ambient light that is blocked.
@fragment
fn estimate(in: Fragment) -> @location(0) vec4f {
    let pixel = vec2i(in.pixel.xy);
    let centre = point_at(pixel);
    let pixel_size = pixel_size_at(centre.z);
    let reach = min(post.occlusion_radius / pixel_size, MAX_REACH * post.size.y);
    if centre.z >= FARTHEST || reach <= 1.0 {
        return vec4f(centre.z, 0.0, 0.0, 0.0);
    }
    let face = cross(tangent_at(pixel, centre.xyz, vec2i(0, 1)), tangent_at(pixel, centre.xyz, vec2i(1, 0)));
    let normal = face / max(length(face), 1e-18);
    let radius = reach * pixel_size;

    let rank = bayer_rank(vec2u(pixel));
    let first_angle = f32(rank) * (6.2831853 / 16.0);
    let first_step = (f32((rank * 7u) & 15u) + 0.5) / 16.0;
    let turn = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    var direction = vec2f(cos(first_angle), sin(first_angle));
    var obscurance = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        // The taps crowd towards the middle, where things touch.
        let share = (f32(tap) + first_step) / f32(TAPS);
        let tapped = pixel + vec2i(round(direction * mix(1.0, reach, share * (0.4 + 0.6 * share))));
        direction = turn * direction;
        let other = point_at(tapped);
        let path = (other.xyz - centre.xyz) / radius;
        let squared = max(dot(path, path), 1e-12);
        // What is farther than the radius does not count, so a figure has no halo on the far ground.
        let rise = saturate(dot(path, normal) * inverseSqrt(squared) - ANGLE_BIAS) * saturate(1.0 - squared);
        obscurance += select(0.0, rise * other.w, all(tapped == on_screen(tapped)));
    }
    let strength = post.occlusion_strength * centre.w * saturate(0.5 * (reach - 1.0));
    return vec4f(centre.z, 1.0 - exp(-GAIN * strength * obscurance / f32(TAPS)), 0.0, 0.0);
}

// Averages seven pixels in a line, leaving out those that are off the middle one's surface.
fn blur(pixel: vec2i, axis: vec2i) -> vec4f {
    let centre = textureLoad(source, pixel, 0).xy;
    if centre.x >= FARTHEST {
        return vec4f(centre, 0.0, 0.0);
    }
    let after = textureLoad(source, on_screen(pixel + axis), 0).x - centre.x;
    let before = centre.x - textureLoad(source, on_screen(pixel - axis), 0).x;
    let slope = select(before, after, abs(after) < abs(before));
    let pixel_size = pixel_size_at(centre.x);
    let tolerance = 8.0 * pixel_size + 0.5 * abs(slope);
    var sum = vec2f(0.0);
    for (var along = -3; along <= 3; along++) {
        let other = textureLoad(source, on_screen(pixel + along * axis), 0).xy;
        let gap = min(abs(other.x - centre.x - slope * f32(along)), abs(other.x - centre.x));
        sum += vec2f(other.y, 1.0) * f32(4 - abs(along)) * saturate(2.0 - gap / tolerance);
    }
    return vec4f(centre.x, sum.x / sum.y, 0.0, 0.0);
}

@fragment
fn blur_across(in: Fragment) -> @location(0) vec4f {
    return blur(vec2i(in.pixel.xy), vec2i(1, 0));
}

@fragment
fn blur_down(in: Fragment) -> @location(0) vec4f {
    return blur(vec2i(in.pixel.xy), vec2i(0, 1));
}
