// Draws the near LODs by forward shading, with their whole metallic-roughness materials.

struct Fragment {
#if BLENDED
    // A fade's depth and its colour are drawn by two pipelines, which must agree exactly.
    @builtin(position) @invariant pixel: vec4f,
#else
    @builtin(position) pixel: vec4f,
#endif
    // xyz is the offset from the eye, and w is the figure's opacity.
    @location(0) offset: vec4f,
    // With multisampling, a pixel's middle may lie outside a small triangle.
    @location(1) @interpolate(perspective, centroid) color: vec4f,
    @location(2) @interpolate(flat) flash: vec4f,
    @location(3) @interpolate(flat) metallic_roughness: vec2f,
#if !FLAT
    @location(4) @interpolate(perspective, centroid) normal: vec3f,
#endif
#if MAPS
    @location(5) uvs: vec4f,
#endif
#if TANGENTS
    @location(6) tangent: vec4f,
#endif
#if POSED_WINDING
    @location(7) @interpolate(flat) is_flipped: u32,
#endif
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    let colors = figure_colors(skinned, vertex.metallic_roughness.z);
    var out: Fragment;
    out.pixel = project(skinned.offset);
    out.offset = vec4f(skinned.offset, skinned.opacity);
    out.color = vertex_color(vertex) * vec4f(colors.tint, 1.0);
    out.flash = colors.flash;
    out.metallic_roughness = vertex.metallic_roughness.xy;
#if !FLAT
    out.normal = skinned.normal;
#endif
#if MAPS
    out.uvs = vertex_uvs(vertex);
#endif
#if TANGENTS
    out.tangent = skinned.tangent;
#endif
#if POSED_WINDING
    out.is_flipped = skinned.is_flipped;
#endif
    return out;
}

#if NORMAL_MAP
fn apply_normal_map(in: Fragment, normal: vec3f, side: f32) -> vec3f {
    let uv = map_uv(2u, in.uvs);
    let bump = 2.0 * textureSample(normal_map, normal_sampler, uv).xyz - 1.0;
#if TANGENTS
    let tangent = side * safe_normalize(in.tangent.xyz);
    let bitangent = side * in.tangent.w * cross(normal, tangent);
#else
    let offset_dx = dpdx(in.offset.xyz);
    let offset_dy = dpdy(in.offset.xyz);
    let handedness = side * sign(dpdx(uv.x) * dpdy(uv.y) - dpdy(uv.x) * dpdx(uv.y));
    let with_u = handedness * (offset_dx * dpdy(uv.y) - offset_dy * dpdx(uv.y));
    let against_v = handedness * (offset_dx * dpdy(uv.x) - offset_dy * dpdx(uv.x));
    let tangent = safe_normalize(with_u - normal * dot(normal, with_u));
    let bitangent = safe_normalize(against_v - normal * dot(normal, against_v));
#endif
    return safe_normalize(material.normal_scale * (bump.x * tangent + bump.y * bitangent) + bump.z * normal);
}
#endif

fn shade(in: Fragment, shares: ptr<function, Shares>) -> vec4f {
    let offset = in.offset.xyz;
    var color = in.color;
#if COLOR_MAP
    color *= textureSample(color_map, color_sampler, map_uv(0u, in.uvs));
#endif
#if UNLIT
    (*shares).exact = exact_share(1.0, offset);
    return vec4f(apply_flash_and_fog(Radiance(color.rgb, vec3f(0.0)), in.flash, offset).unshadowed, color.a);
#else
    // This is the triangle's geometric normal, on the side that is seen whatever its winding.
    let face = cross(dpdy(offset), dpdx(offset));
    var side = 1.0;
#if FLAT
    let normal = safe_normalize(face);
#else
#if TWO_SIDED
    side = select(1.0, -1.0, dot(face, in.normal) < 0.0);
#endif
    let normal = side * safe_normalize(in.normal);
#endif
    var surface = Surface(offset, normal, color.rgb, in.metallic_roughness.x, in.metallic_roughness.y, 1.0, normal);
#if NORMAL_MAP
    surface.normal = apply_normal_map(in, normal, side);
#endif
#if METALLIC_ROUGHNESS_MAP
    let metallic_roughness = textureSample(metallic_roughness_map, metallic_roughness_sampler, map_uv(1u, in.uvs));
    surface.metallic *= metallic_roughness.b;
    surface.roughness *= metallic_roughness.g;
#endif
#if OCCLUSION_MAP
    let occlusion = textureSample(occlusion_map, occlusion_sampler, map_uv(3u, in.uvs)).r;
    surface.occlusion = mix(1.0, occlusion, material.occlusion_strength);
#endif
    var emissive = material.emissive;
#if EMISSIVE_MAP
    emissive *= textureSample(emissive_map, emissive_sampler, map_uv(4u, in.uvs)).rgb;
#endif
#if REFLECTIONS ENVIRONMENT_MAP
    surface.roughness = antialiased_roughness(surface.roughness, dpdx(surface.normal), dpdy(surface.normal));
#endif
    var light = radiance(surface);
    var occludable = light.unshadowed;
    light.unshadowed += emissive;
#if LIGHTS
    let punctual = punctual_lighting(surface).reflected;
    light.unshadowed += punctual;
    occludable += OCCLUDED_DIRECT_SHARE * punctual;
#endif
    light = apply_flash_and_fog(light, in.flash, offset);
#if SHADOWS
    light.sun *= sun_visibility(offset, normal);
#endif
#if HDR
    occludable = occludable * unveiled_share(in.flash, offset) + OCCLUDED_DIRECT_SHARE * light.sun;
    *shares = Shares(exact_share(0.0, offset), luminance(occludable));
#endif
    return vec4f(light.unshadowed + light.sun, color.a);
#endif
}

#if TRANSLUCENT
// These are the two targets of weighted blended order-independent transparency (McGuire and Bavoil,
// 2013).
struct OitOutput {
    @location(0) sum: vec4f,
    @location(1) coverage: vec4f,
}

@fragment
fn fragment(
    in: Fragment,
#if POSED_WINDING
    @builtin(front_facing) front_facing: bool,
#endif
) -> OitOutput {
    var shares: Shares;
    let color = shade(in, &shares);
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
    if color.a >= material.cutoff {
        discard;
    }
    let alpha = saturate(color.a) * in.offset.w;
    let weight = clamp(200.0 / (1.0 + 0.1 * dot(in.offset.xyz, in.offset.xyz)), 0.02, 200.0);
#if HDR
    return OitOutput(vec4f(limit_brightness(color.rgb, 16.0), 1.0) * alpha * weight, vec4f(1.0, shares.exact, 0.0, 0.0) * alpha);
#else
    return OitOutput(vec4f(min(color.rgb, vec3f(16.0)), 1.0) * alpha * weight, vec4f(alpha));
#endif
}
#else
@fragment
fn fragment(
    in: Fragment,
#if POSED_WINDING
    @builtin(front_facing) front_facing: bool,
#endif
) -> Output {
    var shares: Shares;
    let color = shade(in, &shares);
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
#if CUTOUT
    if color.a < material.cutoff {
        discard;
    }
#endif
#if DITHER
    apply_fade(in.pixel.xy, in.offset.w);
#endif
    return figure_output(color.rgb, shares, in.offset.w, in.pixel.z);
}
#endif
