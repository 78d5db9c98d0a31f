// Draws a full-screen triangle, for the sky gradient and for the composite step of
// order-independent transparency (OIT).

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) clip: vec2f,
}

@group(1) @binding(0) var oit_accumulation: texture_2d<f32>;
@group(1) @binding(1) var oit_coverage: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let clip = 4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0;
    return Fragment(vec4f(clip, 0.0, 1.0), clip);
}

@fragment
fn sky(in: Fragment) -> Output {
    let ray = normalize(frame.forward + in.clip.x * frame.right + in.clip.y * frame.up);
#if ENVIRONMENT_MAP
    var color = vec4f(map_light(ray, frame.map_level), 1.0);
#else
    var color = sky_gradient(ray);
#endif
#if SUN_GLOW
    // The disc is about three times as wide as the real sun's, as painters make it.
    let disc = 1.0 - smoothstep(0.011, 0.016, distance(ray, frame.to_sun));
    color += vec4f(sun_halo(ray) * (1.0 + 24.0 * disc), 0.0);
#endif
#if HDR
    // Half a step of eight bits either way hides the bands in a dark gradient.
    let noise = (f32(bayer_rank(vec2u(in.pixel.xy))) - 7.5) / 16.0;
    color = vec4f(max(color.rgb + noise * 0.008 * sqrt(color.rgb / frame.exposure), vec3f(0.0)), color.a);
#endif
    return scene_output(vec4f(color.rgb * color.a, color.a), Shares(0.0, 0.0));
}

// Resolves the accumulated translucent surfaces to one colour, which is blended over the opaque
// ones.
@fragment
fn layers(in: Fragment) -> Output {
    let sum = min(textureLoad(oit_accumulation, vec2u(in.pixel.xy), 0), vec4f(65000.0));
    // With HDR, the second channel is the coverage of the surfaces whose colours are exact.
    let coverage = textureLoad(oit_coverage, vec2u(in.pixel.xy), 0).rg;
    let shares = Shares(saturate(coverage.y / max(coverage.x, 1e-5)), 0.0);
    return scene_output(vec4f(sum.rgb / max(sum.a, 1e-5), coverage.x), shares);
}
