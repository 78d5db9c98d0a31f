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
fn sky(in: Fragment) -> @location(0) vec4f {
    let ray = normalize(frame.forward + in.clip.x * frame.right + in.clip.y * frame.up);
    let horizon_share = 1.0 - saturate(ray.y);
    let color = mix(frame.zenith, frame.horizon, horizon_share * horizon_share * horizon_share * horizon_share);
    return encode_output(vec4f(color.rgb * color.a, color.a));
}

// Resolves the accumulated translucent surfaces to one colour, which is blended over the opaque
// ones.
@fragment
fn layers(in: Fragment) -> @location(0) vec4f {
    let sum = min(textureLoad(oit_accumulation, vec2u(in.pixel.xy), 0), vec4f(65000.0));
    let coverage = textureLoad(oit_coverage, vec2u(in.pixel.xy), 0).r;
    return encode_output(vec4f(sum.rgb / max(sum.a, 1e-5), coverage));
}
