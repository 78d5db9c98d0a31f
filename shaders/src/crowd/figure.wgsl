// Draws the near levels, with their whole materials.

struct Fragment {
    @builtin(position) pixel: vec4f,
    // Then the figure's opacity.
    @location(0) offset: vec4f,
    // With multisampling, a pixel's middle may lie outside a small triangle.
    @location(1) @interpolate(perspective, centroid) color: vec4f,
    @location(2) @interpolate(flat) flash: vec4f,
    @location(3) @interpolate(flat) finish: vec2f,
#if !FLAT
    @location(4) @interpolate(perspective, centroid) normal: vec3f,
#endif
#if MAPS
    @location(5) uvs: vec4f,
#endif
#if TANGENTS
    @location(6) tangent: vec4f,
#endif
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    let style = styling(skinned, vertex.finish.z);
    var out: Fragment;
    out.pixel = frame.clip_from_offset * vec4f(skinned.offset, 1.0);
    out.offset = vec4f(skinned.offset, skinned.opacity);
    out.color = vertex.color * vec4f(style.tint, 1.0);
    out.flash = style.flash;
    out.finish = vertex.finish.xy;
#if !FLAT
    out.normal = skinned.normal;
#endif
#if MAPS
    out.uvs = vertex_uvs(vertex);
#endif
#if TANGENTS
    out.tangent = skinned.tangent;
#endif
    return out;
}

#if NORMAL_MAP
fn bumped(in: Fragment, normal: vec3f, side: f32) -> vec3f {
    let uv = map_uv(2u, in.uvs);
    let bump = 2.0 * textureSample(normal_map, normal_sampler, uv).xyz - 1.0;
#if TANGENTS
    let tangent = side * direction(in.tangent.xyz);
    let bitangent = side * in.tangent.w * cross(normal, tangent);
#else
    let along = dpdx(in.offset.xyz);
    let down = dpdy(in.offset.xyz);
    let hand = side * sign(dpdx(uv.x) * dpdy(uv.y) - dpdy(uv.x) * dpdx(uv.y));
    let with_u = hand * (along * dpdy(uv.y) - down * dpdx(uv.y));
    let against_v = hand * (along * dpdy(uv.x) - down * dpdx(uv.x));
    let tangent = direction(with_u - normal * dot(normal, with_u));
    let bitangent = direction(against_v - normal * dot(normal, against_v));
#endif
    return direction(material.normal_scale * (bump.x * tangent + bump.y * bitangent) + bump.z * normal);
}
#endif

fn shaded(in: Fragment) -> vec4f {
    let offset = in.offset.xyz;
    var color = in.color;
#if COLOR_MAP
    color *= textureSample(color_map, color_sampler, map_uv(0u, in.uvs));
#endif
#if UNLIT
    return vec4f(veiled(Radiance(color.rgb, vec3f(0.0)), in.flash, offset).steady, color.a);
#else
    // The triangle's own normal, on the side that is seen whatever its winding.
    let face = cross(dpdy(offset), dpdx(offset));
    var side = 1.0;
#if FLAT
    let normal = direction(face);
#else
#if TWO_SIDED
    side = select(1.0, -1.0, dot(face, in.normal) < 0.0);
#endif
    let normal = side * direction(in.normal);
#endif
    var surface = Surface(offset, normal, color.rgb, in.finish.x, in.finish.y, 1.0, normal);
#if NORMAL_MAP
    surface.normal = bumped(in, normal, side);
#endif
#if FINISH_MAP
    let finish = textureSample(finish_map, finish_sampler, map_uv(1u, in.uvs));
    surface.metallic *= finish.b;
    surface.roughness *= finish.g;
#endif
#if OCCLUSION_MAP
    let open = textureSample(occlusion_map, occlusion_sampler, map_uv(3u, in.uvs)).r;
    surface.occlusion = mix(1.0, open, material.occlusion_strength);
#endif
    var emissive = material.emissive;
#if EMISSIVE_MAP
    emissive *= textureSample(emissive_map, emissive_sampler, map_uv(4u, in.uvs)).rgb;
#endif
    var light = radiance(surface);
    light.steady += emissive;
#if LAMPS
    light.steady += lamplight(surface).reflected;
#endif
    light = veiled(light, in.flash, offset);
#if SHADOWS
    light.sun *= sunlit(offset, normal);
#endif
    return vec4f(light.steady + light.sun, color.a);
#endif
}

#if SHEER
// Weighted blended order-independent transparency (McGuire and Bavoil, 2013).
struct Layers {
    @location(0) sum: vec4f,
    @location(1) cover: vec4f,
}

@fragment
fn fragment(in: Fragment) -> Layers {
    let color = shaded(in);
    if color.a >= material.cutoff {
        discard;
    }
    let alpha = saturate(color.a) * in.offset.w;
    let weight = clamp(200.0 / (1.0 + 0.1 * dot(in.offset.xyz, in.offset.xyz)), 0.02, 200.0);
    return Layers(vec4f(min(color.rgb, vec3f(16.0)), 1.0) * alpha * weight, vec4f(alpha));
}
#else
@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let color = shaded(in);
#if CUTOUT
    if color.a < material.cutoff {
        discard;
    }
#endif
#if DITHER
    if in.offset.w < dither(in.pixel.xy) {
        discard;
    }
#endif
    return output(vec4f(color.rgb, 1.0));
}
#endif
