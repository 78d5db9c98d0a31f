// Draws a shadow caster into one cascade of the cascaded shadow map.

struct Fragment {
    @builtin(position) pixel: vec4f,
#if CUTOUT DITHER
    // x is the surface's alpha, and y is the figure's opacity.
    @location(0) alphas: vec2f,
    @location(1) uvs: vec4f,
#endif
#if POSED_WINDING
    @location(2) @interpolate(flat) is_flipped: u32,
#endif
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let skinned = skin(vertex);
    var out: Fragment;
    out.pixel = project_in_view(vertex, skinned.offset);
#if CUTOUT DITHER
    out.alphas = vec2f(vertex_color(vertex).a, skinned.opacity);
    out.uvs = vertex_uvs(vertex);
#endif
#if POSED_WINDING
    out.is_flipped = skinned.is_flipped;
#endif
    return out;
}

#if CUTOUT DITHER POSED_WINDING
@fragment
fn fragment(
    in: Fragment,
#if POSED_WINDING
    @builtin(front_facing) front_facing: bool,
#endif
) {
#if CUTOUT DITHER
    var alpha = in.alphas.x;
    var opacity = in.alphas.y;
#if COLOR_MAP
    alpha *= textureSample(color_map, color_sampler, map_uv(0u, in.uvs)).a;
#endif
#if TRANSLUCENT BAKED
    opacity *= alpha;
#else
#if CUTOUT
    opacity *= step(material.cutoff, alpha);
#endif
#endif
    if opacity < shadow_dither(in.pixel.xy) {
        discard;
    }
#endif
#if POSED_WINDING
    cull_back_face(front_facing, in.is_flipped);
#endif
}
#endif
