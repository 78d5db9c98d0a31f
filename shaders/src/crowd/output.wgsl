// Converts a fragment's linear colour to what the pass's targets store.

// Post-processing treats the parts of a pixel's colour differently.
struct Shares {
    // This share of the colour is shown as it is, with no exposure or tone mapping.
    exact: f32,
    // Ambient occlusion can take away this much of the colour's luminance.
    occludable: f32,
}

struct Output {
    @location(0) color: vec4f,
#if HDR
    // xy are the fields of `Shares`, and w is the alpha that they are blended by.
    @location(1) shares: vec4f,
#endif
}

fn encode_output(color: vec4f) -> vec4f {
#if ENCODE_SRGB
    return vec4f(linear_to_srgb(saturate(color.rgb)), color.a);
#else
    return color;
#endif
}

// Dims a colour until no channel is above `most`, which keeps its hue.
fn limit_brightness(color: vec3f, most: f32) -> vec3f {
    return color * (most / max(max(color.r, color.g), max(color.b, most)));
}

fn scene_output(color: vec4f, shares: Shares) -> Output {
    var out: Output;
#if HDR
    let exposure = mix(frame.exposure, 1.0, shares.exact);
    out.color = vec4f(limit_brightness(color.rgb * exposure, 30000.0), color.a);
    out.shares = vec4f(shares.exact, min(shares.occludable * exposure, 30000.0), 0.0, color.a);
#else
    out.color = encode_output(color);
#endif
    return out;
}

// Returns the output for a figure's surface, which is opaque unless a fade blends it.
fn figure_output(color: vec3f, shares: Shares, opacity: f32, depth: f32) -> Output {
#if FRONT_FADES
    var out: Output;
    out.color = vec4f(opacity, depth, 0.0, 0.0);
    return out;
#else
#if BLENDED
    return scene_output(vec4f(color, saturate(opacity)), shares);
#else
    return scene_output(vec4f(color, 1.0), shares);
#endif
#endif
}
