// The two draws that cover the whole picture: the sky, and the blended layers over what is solid.

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) clip: vec2f,
}

@group(1) @binding(0) var layer_sum: texture_2d<f32>;
@group(1) @binding(1) var layer_cover: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let clip = 4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0;
    return Fragment(vec4f(clip, 0.0, 1.0), clip);
}

@fragment
fn sky(in: Fragment) -> @location(0) vec4f {
    let ray = normalize(frame.forward + in.clip.x * frame.right + in.clip.y * frame.up);
    let low = 1.0 - saturate(ray.y);
    let color = mix(frame.zenith, frame.horizon, low * low * low * low);
    return output(vec4f(color.rgb * color.a, color.a));
}

@fragment
fn layers(in: Fragment) -> @location(0) vec4f {
    let sum = min(textureLoad(layer_sum, vec2u(in.pixel.xy), 0), vec4f(65000.0));
    let cover = textureLoad(layer_cover, vec2u(in.pixel.xy), 0).r;
    return output(vec4f(sum.rgb / max(sum.a, 1e-5), cover));
}
