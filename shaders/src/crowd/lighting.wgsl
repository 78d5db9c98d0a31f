// Lights a surface by the sun, by a hemisphere of sky and ground light, and by point and spot lights
// with clustered forward lighting. The BRDF is Lambert's plus GGX, as in glTF's appendix B.

const CLUSTERS = vec3u(24u, 14u, 32u);
// Ambient occlusion also dims this share of direct light, since point lights cast no shadows and the
// sun's are too coarse to show where things touch.
const OCCLUDED_DIRECT_SHARE = 0.45;

// A point or spot light takes three texels of `lights`.
struct GpuLight {
    offset: vec3f,
    // This is 1 over the square of the light's range.
    falloff: f32,
    color: vec3f,
    // A direction's share of the light is `saturate(cosine * cone_scale + cone_offset)` squared.
    // A point light's scale is 0, and its offset is 1 plus the square of its radius.
    cone_scale: f32,
    direction: vec3f,
    cone_offset: f32,
}

@group(0) @binding(6) var lights: texture_2d<f32>;
// This holds the start of each cluster's list, then the end of the last list, and then the lists of
// light indices.
@group(0) @binding(7) var<storage> clusters: array<u32>;

struct Surface {
    offset: vec3f,
    normal: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    // On a baked mesh `normal` is the face's, and this is the vertex's own.
    vertex_normal: vec3f,
}

// The sun's share is kept apart, for shadows to scale.
struct Radiance {
    unshadowed: vec3f,
    sun: vec3f,
}

fn to_eye(offset: vec3f) -> vec3f {
    return select(safe_normalize(-offset), -frame.forward, is_orthographic());
}

fn fifth_power(x: f32) -> f32 {
    let squared = x * x;
    return squared * squared * x;
}

// Returns the BRDF times the cosine of the light's angle, scaled so that a white matt surface that
// faces the light gives about 1.
fn reflected_light(surface: Surface, view: vec3f, to_light: vec3f) -> vec3f {
    let halfway = safe_normalize(view + to_light);
    let n_dot_l = saturate(dot(surface.normal, to_light));
    let n_dot_v = max(dot(surface.normal, view), 1e-3);
    let n_dot_h = saturate(dot(surface.normal, halfway));
    let alpha = max(surface.roughness * surface.roughness, 0.01);
    let ggx_root = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    let f0 = mix(vec3f(0.04), surface.color, surface.metallic);
    let fresnel = mix(f0, vec3f(1.0), fifth_power(1.0 - saturate(dot(view, halfway))));
    let diffuse = surface.color * (1.0 - surface.metallic);
    return n_dot_l * mix(diffuse, vec3f(ggx_root * ggx_root * visibility), fresnel);
}

fn hemisphere_light(height: f32) -> vec3f {
    return mix(frame.ground_light, frame.sky_light, saturate(0.5 + 0.5 * height));
}

// `reflections.wgsl` has the other version of this function.
#if !REFLECTIONS
#if !ENVIRONMENT_MAP
fn ambient(surface: Surface, view: vec3f) -> vec3f {
    let n_dot_v = saturate(dot(surface.normal, view));
    let gloss = 1.0 - surface.roughness;
    let f0 = mix(vec3f(0.04), surface.color, surface.metallic);
    let fresnel = mix(f0, max(vec3f(gloss), f0), fifth_power(1.0 - n_dot_v));
    let reflection_y = (2.0 * n_dot_v * surface.normal.y - view.y) * (1.0 + 3.0 * gloss * gloss);
    let diffuse = surface.color * (1.0 - surface.metallic) * hemisphere_light(surface.normal.y);
    return surface.occlusion * mix(diffuse, hemisphere_light(reflection_y), fresnel);
}
#endif
#endif

fn load_light(index: u32) -> GpuLight {
    let texel = vec2u((index & 255u) * 3u, index >> 8u);
    let position = textureLoad(lights, texel, 0);
    let color = textureLoad(lights, texel + vec2u(1u, 0u), 0);
    let axis = textureLoad(lights, texel + vec2u(2u, 0u), 0);
    return GpuLight(position.xyz, position.w, color.xyz, color.w, axis.xyz, axis.w);
}

struct PunctualLighting {
    reflected: vec3f,
    // These are the irradiance with the face's normal and with the vertex's normal.
    on_face: vec3f,
    on_vertex: vec3f,
}

// Sums the point and spot lights of the cluster that holds the surface.
fn punctual_lighting(surface: Surface) -> PunctualLighting {
    let view = to_eye(surface.offset);
    let clip = project(surface.offset);
    let tile = (0.5 + 0.5 * clip.xy / max(clip.w, 1e-6)) * vec2f(CLUSTERS.xy);
    let depth = max(dot(surface.offset, frame.forward), 1e-6);
    let slice = log2(depth) * frame.cluster_slices.x + frame.cluster_slices.y;
    let cell = vec3u(clamp(vec3f(tile, slice), vec3f(0.0), vec3f(CLUSTERS - 1u)));
    let cluster = (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
    let end = clusters[cluster + 1u];
    var sum: PunctualLighting;
    for (var index = clusters[cluster]; index < end; index++) {
        let light = load_light(clusters[index]);
        let path = light.offset - surface.offset;
        let squared = max(dot(path, path), 1e-4);
        let to_light = path * inverseSqrt(squared);
        let range_share = squared * light.falloff;
        let window = saturate(1.0 - range_share * range_share);
        let cone = saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset);
        let radius_squared = select(0.0, light.cone_offset - 1.0, light.cone_scale == 0.0);
        let incoming = light.color * (window * window * cone * cone / (squared + radius_squared));
        sum.reflected += incoming * reflected_light(surface, view, to_light);
        sum.on_face += incoming * saturate(dot(surface.normal, to_light));
        sum.on_vertex += incoming * saturate(dot(surface.vertex_normal, to_light));
    }
    return sum;
}

// Returns the light that a surface reflects from the sun and the sky.
fn radiance(surface: Surface) -> Radiance {
    let view = to_eye(surface.offset);
    return Radiance(ambient(surface, view), frame.sun * reflected_light(surface, view, frame.to_sun));
}

// Mixes in the figure's flash, and then the fog.
fn apply_flash_and_fog(incoming: Radiance, flash: vec4f, offset: vec3f) -> Radiance {
    let fog = fog_amount(offset);
    let unshadowed = mix(mix(incoming.unshadowed, flash.rgb, flash.a), frame.horizon.rgb, fog);
    return Radiance(unshadowed, incoming.sun * (1.0 - flash.a) * (1.0 - fog));
}

// Returns the share of a surface's colour that is kept from exposure and tone mapping. `unlit` is 1
// for an unlit surface. Fog takes a surface to the background's share, so the two meet unseen.
fn exact_share(unlit: f32, offset: vec3f) -> f32 {
    return mix(unlit, frame.flat_background, fog_amount(offset));
}

// Returns the share of a surface's own light that is left under its flash and the fog.
fn unveiled_share(flash: vec4f, offset: vec3f) -> f32 {
    return (1.0 - flash.a) * (1.0 - fog_amount(offset));
}

struct FigureColors {
    tint: vec3f,
    flash: vec4f,
}

fn figure_colors(skinned: Skinned, tint_share: f32) -> FigureColors {
    let words = textureLoad(records, skinned.record + vec2u(3u, 0u), 0);
    let tint = vec3f(unpack2x16unorm(words.x), unpack2x16unorm(words.y).x);
    let flash = vec4f(unpack2x16unorm(words.z), unpack2x16unorm(words.w));
    return FigureColors(mix(vec3f(1.0), tint, tint_share), flash);
}
