// Runs a look's surface shaders on one pixel. `look/shader/link.rs` appends them to the program,
// with `ShaderSurface` and `run_surface_shaders`.

#if SURFACE_SHADER
// Returns the opacity that is left for transparency to show, which is 1 while a shader draws the fade.
fn opacity_after_fade_shader(skinned: Skinned) -> f32 {
    return select(skinned.opacity, 1.0, figure_column(skinned.row, MARKS_COLUMN).y != 0u);
}

// `figure` holds the figure's row and the bits of its opacity, and `rest` the point's place in the
// rest pose and that pose's size.
fn apply_surface_shaders(surface: ptr<function, Surface>, emissive: ptr<function, vec3f>, figure: vec2u, rest: vec4f) {
    let marks = figure_column(figure.x, MARKS_COLUMN);
    var in: ShaderSurface;
    in.color = (*surface).color;
    in.emissive = *emissive;
    in.normal = (*surface).normal;
    in.metallic = (*surface).metallic;
    in.roughness = (*surface).roughness;
    in.position = frame.eye + (*surface).offset;
    in.to_eye = to_eye((*surface).offset);
    in.model_position = rest.xyz;
    in.size = max(rest.w, 1e-9);
    in.time = frame.time;
    in.values = bitcast<vec4f>(figure_column(figure.x, VALUES_COLUMN));
    in.fade = 1.0 - bitcast<f32>(figure.y);
    in.seed = bitcast<f32>(marks.z);
    let out = run_surface_shaders(in, marks.y);
    // One pixel that is not a number would spread through any later blur, so each result is bounded.
    (*surface).color = bounded(out.color, 0.0, 16.0);
    *emissive = bounded(out.emissive, 0.0, 4096.0);
    (*surface).normal = safe_normalize(bounded(out.normal, -1e9, 1e9));
    let factors = bounded(vec3f(out.metallic, out.roughness, 0.0), 0.0, 1.0);
    (*surface).metallic = factors.x;
    (*surface).roughness = factors.y;
}

// Clamps a vector, and makes NaN 0. A compiler may assume that floats are numbers, so this tests bits.
fn bounded(values: vec3f, least: f32, most: f32) -> vec3f {
    let is_nan = (bitcast<vec3u>(values) & vec3u(0x7fffffffu)) > vec3u(0x7f800000u);
    return select(clamp(values, vec3f(least), vec3f(most)), vec3f(0.0), is_nan);
}
#endif
