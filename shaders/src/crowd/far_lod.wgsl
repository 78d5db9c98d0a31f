// Draws the far LODs with per-vertex lighting. Each triangle is a few pixels of one colour, lit
// once at its first vertex. Only the diffuse share of the light varies across it, which hides the
// facets of round things.

struct Fragment {
#if BLENDED
    // A fade's depth and its colour are drawn by two pipelines, which must agree exactly.
    @builtin(position) @invariant pixel: vec4f,
#else
    @builtin(position) pixel: vec4f,
#endif
    // rgb is the lit colour, and a is the opacity.
    @location(0) @interpolate(flat) color: vec4f,
    // rgb multiplies any change in the light across the triangle, and w is the cosine between the
    // face's normal and the sun.
    @location(1) @interpolate(flat) diffuse: vec4f,
    // These are the cosines of the vertex's normal with the up axis and with the sun.
    @location(2) @interpolate(perspective, centroid) cosines: vec2f,
#if SHADOWS
    @location(3) @interpolate(flat) sun: vec3f,
    @location(4) @interpolate(flat) normal: vec3f,
    @location(5) offset: vec3f,
#endif
#if LIGHTS
    @location(6) @interpolate(perspective, centroid) irradiance: vec3f,
#endif
#if POSED_WINDING
    @location(7) @interpolate(flat) is_flipped: u32,
#endif
#if CROSS_FADE
    @location(8) @interpolate(flat) cross_fade: f32,
#endif
#if HDR
    // These are the fields of `Shares`, but for the sunlight that shadows may yet take away.
    @location(13) @interpolate(flat) shares: vec2f,
#endif
}

fn hemisphere_gradient() -> vec3f {
    return 0.5 * (frame.sky_light - frame.ground_light);
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    let colors = figure_colors(skinned, vertex.metallic_roughness.z);
    let albedo = baked_albedo(vertex, skinned.row);
    let color = albedo.color * colors.tint;
    let normal = skinned.face_normal;
    let lit = 1.0 - vertex.metallic_roughness.w;
    let metallic_roughness = vertex.metallic_roughness;
#if REFLECTIONS ENVIRONMENT_MAP
    // One normal stands for a whole curved patch, which a sharp reflection would make sparkle.
    let roughness = max(metallic_roughness.y, 0.45 * unpack4x8snorm(vertex.surface.x).w);
#else
    let roughness = metallic_roughness.y;
#endif
    let surface = Surface(skinned.offset, normal, color, metallic_roughness.x, roughness, vertex.emissive.w, skinned.normal);
    var light = radiance(surface);
    var occludable = light.unshadowed;
#if LIGHTS
    let punctual = punctual_lighting(surface);
    light.unshadowed += punctual.reflected;
    occludable += OCCLUDED_DIRECT_SHARE * punctual.reflected;
#endif
    light.unshadowed = mix(color, light.unshadowed, lit) + albedo.emissive;
    light.sun *= lit;
    light = apply_flash_and_fog(light, colors.flash, skinned.offset);
    let roundness = unpack4x8snorm(vertex.surface.x).w * lit * (1.0 - 0.8 * vertex.metallic_roughness.x);
    let diffuse = apply_flash_and_fog(Radiance(vec3f(0.0), color * roundness), colors.flash, skinned.offset).sun;

    var out: Fragment;
    out.pixel = project(skinned.offset);
    out.color = vec4f(light.unshadowed - diffuse * hemisphere_gradient() * normal.y, vertex_color(vertex).a * skinned.opacity);
    out.diffuse = vec4f(diffuse, saturate(dot(normal, frame.to_sun)));
    out.cosines = vec2f(skinned.normal.y, dot(skinned.normal, frame.to_sun));
#if LIGHTS
    out.color -= vec4f(diffuse * punctual.on_face, 0.0);
    out.irradiance = punctual.on_vertex;
#endif
#if SHADOWS
    out.sun = light.sun;
    out.normal = normal;
    out.offset = skinned.offset;
#else
    out.color += vec4f(light.sun, 0.0);
#endif
#if HDR
    occludable *= lit * unveiled_share(colors.flash, skinned.offset);
#if !SHADOWS
    occludable += OCCLUDED_DIRECT_SHARE * light.sun;
#endif
    out.shares = vec2f(exact_share(1.0 - lit, skinned.offset), luminance(occludable));
#endif
#if POSED_WINDING
    out.is_flipped = skinned.is_flipped;
#endif
#if CROSS_FADE
    out.cross_fade = cross_fade_of(vertex, skinned);
#endif
    return out;
}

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
    apply_cross_fade(in.cross_fade, sample_index, dither(floor(in.pixel.xy)));
#endif
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
#if DITHER
    apply_fade(in.pixel.xyz, in.color.a);
#endif
    var sun = in.diffuse.rgb * frame.sun * (saturate(in.cosines.y) - in.diffuse.w);
#if SHADOWS
    sun = (sun + in.sun) * sun_visibility(in.offset, in.normal);
#endif
    var color = in.color.rgb + in.diffuse.rgb * hemisphere_gradient() * in.cosines.x + sun;
#if LIGHTS
    color += in.diffuse.rgb * in.irradiance;
#endif
    var shares: Shares;
#if HDR
    shares = Shares(in.shares.x, max(in.shares.y + OCCLUDED_DIRECT_SHARE * luminance(sun), 0.0));
#endif
    return figure_output(max(color, vec3f(0.0)), shares, in.color.a, in.pixel.z);
}
