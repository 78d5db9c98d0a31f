// Draws the far levels. Each triangle is a few pixels of one colour, lit once at its first vertex.
// Only the matt share of the light varies across it, which hides the facets of round things.

struct Fragment {
    @builtin(position) pixel: vec4f,
    // Then the opacity.
    @location(0) @interpolate(flat) color: vec4f,
    // What a change in the light is multiplied by, and then the face's slant to the sun.
    @location(1) @interpolate(flat) matt: vec4f,
    // The vertex's upward slant and its slant to the sun.
    @location(2) @interpolate(perspective, centroid) slants: vec2f,
#if SHADOWS
    @location(3) @interpolate(flat) sun: vec3f,
    @location(4) @interpolate(flat) normal: vec3f,
    @location(5) offset: vec3f,
#endif
#if LAMPS
    @location(6) @interpolate(perspective, centroid) lamplight: vec3f,
#endif
}

fn sky_slope() -> vec3f {
    return 0.5 * (frame.sky_light - frame.ground_light);
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    let style = styling(skinned, vertex.finish.z);
    let color = vertex.color.rgb * style.tint;
    let normal = skinned.face_normal;
    let lit = 1.0 - vertex.finish.w;
    let finish = vertex.finish;
    let surface = Surface(skinned.offset, normal, color, finish.x, finish.y, vertex.emissive.w, skinned.normal);
    var light = radiance(surface);
#if LAMPS
    let lamplit = lamplight(surface);
    light.steady += lamplit.reflected;
#endif
    light.steady = mix(color, light.steady, lit) + vertex.emissive.rgb;
    light.sun *= lit;
    light = veiled(light, style.flash, skinned.offset);
    let roundness = unpack4x8snorm(vertex.normals.x).w * lit * (1.0 - 0.8 * vertex.finish.x);
    let matt = veiled(Radiance(vec3f(0.0), color * roundness), style.flash, skinned.offset).sun;

    var out: Fragment;
    out.pixel = frame.clip_from_offset * vec4f(skinned.offset, 1.0);
    out.color = vec4f(light.steady - matt * sky_slope() * normal.y, vertex.color.a * skinned.opacity);
    out.matt = vec4f(matt, saturate(dot(normal, frame.to_sun)));
    out.slants = vec2f(skinned.normal.y, dot(skinned.normal, frame.to_sun));
#if LAMPS
    out.color -= vec4f(matt * lamplit.on_face, 0.0);
    out.lamplight = lamplit.on_corner;
#endif
#if SHADOWS
    out.sun = light.sun;
    out.normal = normal;
    out.offset = skinned.offset;
#else
    out.color += vec4f(light.sun, 0.0);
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
    var sun = in.matt.rgb * frame.sun * (saturate(in.slants.y) - in.matt.w);
#if SHADOWS
    sun = (sun + in.sun) * sunlit(in.offset, in.normal);
#endif
    var color = in.color.rgb + in.matt.rgb * sky_slope() * in.slants.x + sun;
#if LAMPS
    color += in.matt.rgb * in.lamplight;
#endif
    return output(vec4f(max(color, vec3f(0.0)), 1.0));
}
