// Draws the far levels. Each triangle is a few pixels of one colour, lit once at its first vertex.

struct Fragment {
    @builtin(position) pixel: vec4f,
    // Then the opacity.
    @location(0) @interpolate(flat) color: vec4f,
#if SHADOWS
    @location(1) @interpolate(flat) sun: vec3f,
    @location(2) @interpolate(flat) normal: vec3f,
    @location(3) offset: vec3f,
#endif
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    let style = styling(skinned, vertex.finish.z);
    let color = vertex.color.rgb * style.tint;
    var light = radiance(Surface(skinned.offset, skinned.normal, color, vertex.finish.x, vertex.finish.y, vertex.emissive.w));
    light.steady = mix(light.steady, color, vertex.finish.w) + vertex.emissive.rgb;
    light.sun *= 1.0 - vertex.finish.w;
    light = veiled(light, style.flash, skinned.offset);

    var out: Fragment;
    out.pixel = frame.clip_from_offset * vec4f(skinned.offset, 1.0);
    let opacity = vertex.color.a * skinned.opacity;
#if SHADOWS
    out.color = vec4f(light.steady, opacity);
    out.sun = light.sun;
    out.normal = skinned.normal;
    out.offset = skinned.offset;
#else
    out.color = vec4f(light.steady + light.sun, opacity);
#endif
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
#if DITHER
    if in.color.a < dither(in.pixel.xy) {
        discard;
    }
#endif
    var color = in.color.rgb;
#if SHADOWS
    color += in.sun * sunlit(in.offset, in.normal);
#endif
    return output(vec4f(color, 1.0));
}
