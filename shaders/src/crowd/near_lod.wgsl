// Draws the near LODs by forward shading, with their whole metallic-roughness materials.
//
// A surface shader needs every pixel, so this also draws the far LODs of a look that has one, and
// its shadows if it can discard. With `OUTLINE` it draws any figure's silhouette into a mask.

struct Fragment {
#if BLENDED
    // A fade's depth and its colour are drawn by two pipelines, which must agree exactly.
    @builtin(position) @invariant pixel: vec4f,
#else
    @builtin(position) pixel: vec4f,
#endif
    // xyz is the offset from the eye, and w is the figure's opacity.
    @location(0) offset: vec4f,
    // In an outline's mask, this is the outline's colour.
    @location(2) @interpolate(flat) flash: vec4f,
#if BAKED
    @location(1) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) metallic_roughness: vec4f,
    @location(5) @interpolate(flat) emissive: vec4f,
    // xyz is the face's normal, and w is how far the vertices' normals replace it.
    @location(6) @interpolate(flat) face: vec4f,
#else
    // With multisampling, a pixel's middle may lie outside a small triangle.
    @location(1) @interpolate(perspective, centroid) color: vec4f,
    @location(3) @interpolate(flat) metallic_roughness: vec2f,
#endif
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
#if REGIONS CROSS_FADE
    // xyz is the tint, which applies after the regions' colours, and w is the cross-fade of LODs.
    @location(8) @interpolate(flat) tint_and_cross_fade: vec4f,
#endif
#if REGIONS
    @location(9) @interpolate(flat) region_colors: vec4u,
    @location(10) @interpolate(flat) region_slots: vec4u,
    @location(11) @interpolate(perspective, centroid) region_weights: vec4f,
#endif
#if SURFACE_SHADER
    @location(12) @interpolate(flat) figure: vec2u,
    @location(13) rest: vec4f,
#endif
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    let colors = figure_colors(skinned, vertex.metallic_roughness.z);
    var out: Fragment;
    out.pixel = project_in_view(vertex, skinned.offset);
    out.offset = vec4f(skinned.offset, skinned.opacity);
#if SURFACE_SHADER
    let scale = abs(skinned.scale);
    out.offset.w = opacity_after_fade_shader(skinned);
    out.figure = vec2u(skinned.row, bitcast<u32>(skinned.opacity));
    out.rest = vertex.rest * vec4f(scale, largest_channel(scale));
#endif
#if BAKED
    let albedo = baked_albedo(vertex, skinned.row);
    out.color = vec4f(albedo.color * colors.tint, vertex_color(vertex).a);
    out.metallic_roughness = vertex.metallic_roughness;
    out.emissive = vec4f(albedo.emissive, vertex.emissive.w);
    out.face = vec4f(skinned.face_normal, unpack4x8snorm(vertex.surface.x).w);
#else
    out.color = vertex_color(vertex) * vec4f(colors.tint, 1.0);
    out.metallic_roughness = vertex.metallic_roughness.xy;
#endif
#if REGIONS
    out.color = vertex_color(vertex);
    out.tint_and_cross_fade = vec4f(colors.tint, 0.0);
    out.region_colors = figure_column(skinned.row, COLORS_COLUMN);
    out.region_slots = vertex.region_slots;
    out.region_weights = vertex.region_weights;
#endif
#if CROSS_FADE
    out.tint_and_cross_fade.w = cross_fade_of(vertex, skinned);
#endif
#if OUTLINE
    out.flash = vec4f(srgb_to_linear(unpack4x8unorm(figure_column(skinned.row, MARKS_COLUMN).x).rgb), 1.0);
#else
    out.flash = colors.flash;
#endif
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

// A point of a figure before it is lit.
struct MaterialSample {
    surface: Surface,
    emissive: vec3f,
    // Both are 1 for a solid surface. `alpha` is the material's, and `opacity` the figure's.
    alpha: f32,
    opacity: f32,
}

fn sample_material(in: Fragment) -> MaterialSample {
    let offset = in.offset.xyz;
    var color = in.color;
#if COLOR_MAP
    color *= textureSample(color_map, color_sampler, map_uv(0u, in.uvs));
#endif
    // This is the triangle's geometric normal, on the side that is seen whatever its winding.
    let face = cross(dpdy(offset), dpdx(offset));
    var side = 1.0;
#if BAKED
    let normal = safe_normalize(mix(in.face.xyz, in.normal, in.face.w));
#else
#if FLAT
    let normal = safe_normalize(face);
#else
#if TWO_SIDED
    side = select(1.0, -1.0, dot(face, in.normal) < 0.0);
#endif
    let normal = side * safe_normalize(in.normal);
#endif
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
    var opacity = in.offset.w;
#if BAKED
    var emissive = in.emissive.rgb;
    surface.occlusion = in.emissive.w;
    opacity *= color.a;
#else
    var emissive = material.emissive;
#endif
#if EMISSIVE_MAP
    emissive *= textureSample(emissive_map, emissive_sampler, map_uv(4u, in.uvs)).rgb;
#endif
#if UNLIT
    emissive = vec3f(0.0);
#endif
#if REGIONS
    var mapped = vec4f(1.0);
#if REGION_MAP
    mapped = textureSample(region_map, region_sampler, map_uv(5u, in.uvs));
#endif
    let albedo = recolor(Albedo(color.rgb, emissive), in.region_colors, in.region_slots, in.region_weights, mapped);
    surface.color = albedo.color * in.tint_and_cross_fade.xyz;
    emissive = albedo.emissive;
#endif
#if SURFACE_SHADER
    apply_surface_shaders(&surface, &emissive, in.figure, in.rest);
#endif
    return MaterialSample(surface, emissive, color.a, opacity);
}

fn shade(in: Fragment, point: MaterialSample, shares: ptr<function, Shares>) -> vec4f {
    let offset = in.offset.xyz;
    var surface = point.surface;
#if UNLIT
    (*shares).exact = exact_share(1.0, offset);
    let unlit = Radiance(surface.color + point.emissive, vec3f(0.0));
    return vec4f(apply_flash_and_fog(unlit, in.flash, offset).unshadowed, point.alpha);
#else
    let normal = surface.vertex_normal;
#if REFLECTIONS ENVIRONMENT_MAP
    surface.roughness = antialiased_roughness(surface.roughness, dpdx(surface.normal), dpdy(surface.normal));
#endif
    var light = radiance(surface);
    var occludable = light.unshadowed;
#if BAKED
    // A far LOD's face can stand for lit and unlit surfaces at once.
    let lit = 1.0 - in.metallic_roughness.w;
    light = Radiance(mix(surface.color, light.unshadowed, lit), light.sun * lit);
    occludable *= lit;
#else
    let lit = 1.0;
#endif
    light.unshadowed += point.emissive;
#if LIGHTS
    let punctual = lit * punctual_lighting(surface).reflected;
    light.unshadowed += punctual;
    occludable += OCCLUDED_DIRECT_SHARE * punctual;
#endif
    light = apply_flash_and_fog(light, in.flash, offset);
#if SHADOWS
    light.sun *= sun_visibility(offset, normal);
#endif
#if HDR
    occludable = occludable * unveiled_share(in.flash, offset) + OCCLUDED_DIRECT_SHARE * light.sun;
    *shares = Shares(exact_share(1.0 - lit, offset), luminance(occludable));
#endif
    return vec4f(light.unshadowed + light.sun, point.alpha);
#endif
}

#if CASTER OUTLINE
// Only whether the pixel is covered counts here, so nothing is lit.
@fragment
fn fragment(
    in: Fragment,
#if POSED_WINDING
    @builtin(front_facing) front_facing: bool,
#endif
#if OUTLINE
) -> @location(0) vec4f {
#else
) {
#endif
    let point = sample_material(in);
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
    var coverage = 1.0;
#if TRANSLUCENT
    coverage = point.alpha;
#else
#if CUTOUT
    coverage = step(material.cutoff, point.alpha);
#endif
#endif
#if OUTLINE
    if coverage < 0.05 {
        discard;
    }
    return in.flash;
#else
    if coverage * point.opacity < shadow_dither(in.pixel.xy) {
        discard;
    }
#endif
}
#else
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
    let point = sample_material(in);
    let color = shade(in, point, &shares);
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
    if color.a >= material.cutoff {
        discard;
    }
    var alpha = saturate(color.a) * point.opacity;
#if CROSS_FADE
    // Layers that each let this power of the light through add up to one whole layer.
    let cross_fade = in.tint_and_cross_fade.w;
    alpha = 1.0 - pow(1.0 - alpha, select(1.0 - cross_fade, cross_fade - 2.0, cross_fade > 1.5));
#endif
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
#if CROSS_FADE
#if MULTISAMPLED
    @builtin(sample_index) sample_index: u32,
#endif
#endif
) -> Output {
#if CROSS_FADE
#if !MULTISAMPLED
    let sample_index = 0u;
#endif
    apply_cross_fade_early(in.tint_and_cross_fade.w, sample_index);
#endif
    var shares: Shares;
    let point = sample_material(in);
    let color = shade(in, point, &shares);
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
#if CUTOUT
    if color.a < material.cutoff {
        discard;
    }
#endif
#if DITHER
    apply_fade(in.pixel.xyz, point.opacity);
#endif
#if CROSS_FADE
    apply_cross_fade(in.tint_and_cross_fade.w, sample_index, dither(floor(in.pixel.xy)));
#endif
    return figure_output(color.rgb, shares, point.opacity, in.pixel.z);
}
#endif
#endif
