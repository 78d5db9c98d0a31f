// Converts colours between sRGB and linear light, by the transfer function of IEC 61966-2-1, and
// holds what else every shader may need to shade a pixel.

fn srgb_to_linear(srgb: vec3f) -> vec3f {
    let curved = pow((srgb + 0.055) / 1.055, vec3f(2.4));
    return select(curved, srgb / 12.92, srgb <= vec3f(0.04045));
}

// No component of `linear` may be negative.
fn linear_to_srgb(linear: vec3f) -> vec3f {
    let curved = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * linear, linear <= vec3f(0.0031308));
}

fn luminance(linear: vec3f) -> f32 {
    return dot(linear, vec3f(0.2126, 0.7152, 0.0722));
}

// Returns a pixel's place, from 0 to 15, in the order of a 4 by 4 Bayer matrix.
fn bayer_rank(pixel: vec2u) -> u32 {
    let mixed = pixel.x ^ pixel.y;
    return ((mixed & 1u) << 3u) | ((pixel.y & 1u) << 2u) | (mixed & 2u) | ((pixel.y >> 1u) & 1u);
}
