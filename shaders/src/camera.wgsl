// Projects points and applies distance fog, for the crowd and the effects alike.
//
// Rendering is camera-relative: an "offset" is a position less the eye's, on the world's axes, so
// that precision is best near the camera. These functions read the uniform `frame`, which
// `crowd/frame.wgsl` and `effects/frame.wgsl` each declare with the fields that are used here.

fn project(offset: vec3f) -> vec4f {
    return frame.clip_from_offset * vec4f(offset, 1.0);
}

fn is_orthographic() -> bool {
    return frame.pixel_spread == 0.0;
}

// Returns the width of a pixel, in metres, at this distance from the eye.
fn pixel_size_at(metres: f32) -> f32 {
    return frame.pixel_width + frame.pixel_spread * metres;
}

// Returns the share of a point's colour that the fog replaces, from 0 to 1.
fn fog_amount(offset: vec3f) -> f32 {
    let depth = saturate((length(offset) - frame.fog_start) * frame.fog_rate);
    return depth * depth * (3.0 - 2.0 * depth);
}
