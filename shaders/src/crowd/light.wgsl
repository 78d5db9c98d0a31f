// Sun, sky, lamps, shadows and fog. Reflection is Lambert's plus GGX, as in glTF's appendix B.

const CLUSTERS = vec3u(24u, 14u, 32u);
const SHADOW_TEXELS = 2048.0;

// Three texels of `lamps`.
struct Lamp {
    offset: vec3f,
    // 1 over the range squared.
    falloff: f32,
    color: vec3f,
    // A direction's share of the light is `saturate(cosine * cone_scale + cone_shift)` squared.
    cone_scale: f32,
    direction: vec3f,
    cone_shift: f32,
}

@group(0) @binding(4) var shadow_map: texture_depth_2d;
@group(0) @binding(5) var shadow_sampler: sampler_comparison;
@group(0) @binding(6) var lamps: texture_2d<f32>;
// Where each cluster's run starts, one more to end the last, and then the runs of lamp indices.
@group(0) @binding(7) var<storage> clusters: array<u32>;

struct Surface {
    offset: vec3f,
    normal: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    // A painted triangle's corner has this normal of its own.
    corner_normal: vec3f,
}

// The sun's share is kept apart, for shadows to scale.
struct Radiance {
    steady: vec3f,
    sun: vec3f,
}

fn to_eye(offset: vec3f) -> vec3f {
    return select(direction(-offset), -frame.forward, frame.pixel_spread == 0.0);
}

fn fifth_power(x: f32) -> f32 {
    let squared = x * x;
    return squared * squared * x;
}

// A white matt surface that faces the light gives about 1.
fn reflected(surface: Surface, view: vec3f, to_light: vec3f) -> vec3f {
    let halfway = direction(view + to_light);
    let facing = saturate(dot(surface.normal, to_light));
    let seen = max(dot(surface.normal, view), 1e-3);
    let aligned = saturate(dot(surface.normal, halfway));
    let width = max(surface.roughness * surface.roughness, 0.01);
    let spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let unmasked = 0.5 / mix(2.0 * facing * seen, facing + seen, width);
    let head_on = mix(vec3f(0.04), surface.color, surface.metallic);
    let fresnel = mix(head_on, vec3f(1.0), fifth_power(1.0 - saturate(dot(view, halfway))));
    let diffuse = surface.color * (1.0 - surface.metallic);
    return facing * mix(diffuse, vec3f(spread * spread * unmasked), fresnel);
}

fn sky_towards(height: f32) -> vec3f {
    return mix(frame.ground_light, frame.sky_light, saturate(0.5 + 0.5 * height));
}

fn ambient(surface: Surface, view: vec3f) -> vec3f {
    let seen = saturate(dot(surface.normal, view));
    let gloss = 1.0 - surface.roughness;
    let head_on = mix(vec3f(0.04), surface.color, surface.metallic);
    let fresnel = mix(head_on, max(vec3f(gloss), head_on), fifth_power(1.0 - seen));
    let mirrored = (2.0 * seen * surface.normal.y - view.y) * (1.0 + 3.0 * gloss * gloss);
    let diffuse = surface.color * (1.0 - surface.metallic) * sky_towards(surface.normal.y);
    return surface.occlusion * mix(diffuse, sky_towards(mirrored), fresnel);
}

fn lamp_at(index: u32) -> Lamp {
    let texel = vec2u((index & 255u) * 3u, index >> 8u);
    let place = textureLoad(lamps, texel, 0);
    let color = textureLoad(lamps, texel + vec2u(1u, 0u), 0);
    let aim = textureLoad(lamps, texel + vec2u(2u, 0u), 0);
    return Lamp(place.xyz, place.w, color.xyz, color.w, aim.xyz, aim.w);
}

struct Lamplight {
    reflected: vec3f,
    // What falls on the surface, and what would with its corner's normal.
    on_face: vec3f,
    on_corner: vec3f,
}

fn lamplight(surface: Surface) -> Lamplight {
    let view = to_eye(surface.offset);
    let clip = frame.clip_from_offset * vec4f(surface.offset, 1.0);
    let tile = (0.5 + 0.5 * clip.xy / max(clip.w, 1e-6)) * vec2f(CLUSTERS.xy);
    let depth = max(dot(surface.offset, frame.forward), 1e-6);
    let slice = log2(depth) * frame.slices.x + frame.slices.y;
    let cell = vec3u(clamp(vec3f(tile, slice), vec3f(0.0), vec3f(CLUSTERS - 1u)));
    let cluster = (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
    let end = clusters[cluster + 1u];
    var sum: Lamplight;
    for (var index = clusters[cluster]; index < end; index++) {
        let lamp = lamp_at(clusters[index]);
        let path = lamp.offset - surface.offset;
        let squared = max(dot(path, path), 1e-4);
        let to_light = path * inverseSqrt(squared);
        let spent = squared * lamp.falloff;
        let left = saturate(1.0 - spent * spent);
        let cone = saturate(dot(lamp.direction, -to_light) * lamp.cone_scale + lamp.cone_shift);
        let light = lamp.color * (left * left * cone * cone / squared);
        sum.reflected += light * reflected(surface, view, to_light);
        sum.on_face += light * saturate(dot(surface.normal, to_light));
        sum.on_corner += light * saturate(dot(surface.corner_normal, to_light));
    }
    return sum;
}

// From the sun and the sky.
fn radiance(surface: Surface) -> Radiance {
    let view = to_eye(surface.offset);
    return Radiance(ambient(surface, view), frame.sun * reflected(surface, view, frame.to_sun));
}

// Mixes in the figure's flash, and then the fog.
fn veiled(light: Radiance, flash: vec4f, offset: vec3f) -> Radiance {
    let depth = saturate((length(offset) - frame.fog_start) * frame.fog_rate);
    let fog = depth * depth * (3.0 - 2.0 * depth);
    let steady = mix(mix(light.steady, flash.rgb, flash.a), frame.horizon.rgb, fog);
    return Radiance(steady, light.sun * (1.0 - flash.a) * (1.0 - fog));
}

fn holds(cascade: vec4f, across: vec2f) -> bool {
    let aside = abs(across - cascade.xy);
    return max(aside.x, aside.y) * cascade.z < 0.99;
}

fn shadow_tap(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, depth);
}

// How much of the sun reaches a point, from 0 to 1.
fn sunlit(offset: vec3f, normal: vec3f) -> f32 {
    let across = (vec4f(offset, 1.0) * frame.sun_from_offset).xy;
    var cascade = frame.cascades[3];
    var corner = vec2f(0.75, 0.75);
    if holds(frame.cascades[2], across) {
        cascade = frame.cascades[2];
        corner = vec2f(0.25, 0.75);
    }
    if holds(frame.cascades[1], across) {
        cascade = frame.cascades[1];
        corner = vec2f(0.75, 0.25);
    }
    if holds(frame.cascades[0], across) {
        cascade = frame.cascades[0];
        corner = vec2f(0.25, 0.25);
    }
    // Lifting the point clear of the filter's width and of a coarser caster prevents acne.
    let pixel = frame.detail * (frame.pixel_width + frame.pixel_spread * length(offset));
    let lifted = offset + (1.5 * normal + frame.to_sun) * max(cascade.w, pixel);
    let at = vec4f(lifted, 1.0) * frame.sun_from_offset;
    let uv = corner + vec2f(0.25, -0.25) * (at.xy - cascade.xy) * cascade.z;
    let depth = max(at.z, 0.0);
#if PAINTED
    let light = shadow_tap(uv, depth);
#else
    let aside = vec2f(0.25, -0.25) / SHADOW_TEXELS;
    let light = 0.25 * (shadow_tap(uv + aside.xx, depth) + shadow_tap(uv + aside.xy, depth)
        + shadow_tap(uv + aside.yx, depth) + shadow_tap(uv + aside.yy, depth));
#endif
    return select(1.0, light, holds(cascade, across));
}

struct Styling {
    tint: vec3f,
    flash: vec4f,
}

fn styling(skinned: Skinned, tint_share: f32) -> Styling {
    let words = textureLoad(records, skinned.record + vec2u(3u, 0u), 0);
    let tint = vec3f(unpack2x16unorm(words.x), unpack2x16unorm(words.y).x);
    let flash = vec4f(unpack2x16unorm(words.z), unpack2x16unorm(words.w));
    return Styling(mix(vec3f(1.0), tint, tint_share), flash);
}
