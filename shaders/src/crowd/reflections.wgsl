// Lights a surface by its surroundings with the split-sum approximation (Karis, 2013). They are an
// environment map, or the sky, or a studio's lamps where the background is one flat colour.

#if ENVIRONMENT_MAP
fn irradiance(normal: vec3f) -> vec3f {
    return map_light(normal, last_map_level());
}

fn prefiltered_light(direction: vec3f, roughness: f32) -> vec3f {
    return map_light(direction, last_map_level() - PREFILTERED_LEVELS * (1.0 - sqrt(roughness)));
}
#endif

#if REFLECTIONS
#if !ENVIRONMENT_MAP
fn irradiance(normal: vec3f) -> vec3f {
    return hemisphere_light(normal.y);
}

// Returns how much of a direction a rectangular lamp fills. The lamp lies `towards` a unit vector
// that is not vertical, and `half_size` and `blur` are tangents of angles. Blurring keeps its power.
fn softbox(direction: vec3f, towards: vec3f, half_size: vec2f, blur: f32) -> f32 {
    let across = normalize(vec3f(towards.z, 0.0, -towards.x));
    let ahead = dot(direction, towards);
    let at = vec2f(dot(direction, across), dot(direction, cross(towards, across))) / max(ahead, 1e-3);
    let inside = smoothstep(vec2f(-blur), vec2f(blur), at + half_size) - smoothstep(vec2f(-blur), vec2f(blur), at - half_size);
    return inside.x * inside.y * step(0.0, ahead);
}

// The surroundings are simple enough to be blurred in closed form, so they can change in every frame.
fn prefiltered_light(direction: vec3f, roughness: f32) -> vec3f {
    let blur = 0.015 + 1.5 * roughness * roughness;
    let above = smoothstep(-blur, blur, direction.y);
    var sharp: vec3f;
    if frame.flat_background != 0.0 {
        let lamps = 3.0 * softbox(direction, vec3f(0.64, 0.48, 0.6), vec2f(0.38, 0.3), blur)
            + 2.2 * softbox(direction, vec3f(-0.8, 0.28, 0.53), vec2f(0.13, 0.45), blur)
            + 2.6 * softbox(direction, vec3f(-0.28, 0.6, -0.75), vec2f(0.55, 0.16), blur);
        let walls = frame.sky_light * (0.5 + 0.45 * saturate(direction.y));
        sharp = mix(frame.ground_light * (0.6 - 0.6 * direction.y), walls, above) + lamps * frame.sky_light;
    } else {
        let lifted = normalize(vec3f(direction.x, max(direction.y, 0.0) + 0.25 * blur, direction.z));
        sharp = mix(frame.ground_light * (0.75 - 0.4 * direction.y), sky_gradient(lifted).rgb + sun_halo(lifted), above);
    }
    return mix(sharp, hemisphere_light(direction.y), smoothstep(0.15, 0.85, roughness));
}
#endif
#endif

#if REFLECTIONS ENVIRONMENT_MAP
// Returns the scale and the bias that give a GGX lobe's reflectance from its reflectance head on, by
// Karis's fit for mobile GPUs (2014).
fn environment_brdf(roughness: f32, n_dot_v: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y;
    return max(vec2f(-1.04, 1.04) * grazing + fit.zw, vec2f(0.0));
}

fn ambient(surface: Surface, view: vec3f) -> vec3f {
    let roughness = saturate(surface.roughness);
    let n_dot_v = saturate(dot(surface.normal, view));
    let alpha = roughness * roughness;
    // A rough surface's lobe leans towards its normal.
    let direction = safe_normalize(mix(reflect(-view, surface.normal), surface.normal, alpha * alpha));
    let f0 = mix(vec3f(0.04), surface.color, surface.metallic);
    let brdf = environment_brdf(roughness, n_dot_v);
    let single = f0 * brdf.x + brdf.y;
    // Light that bounces between microfacets is put back, or rough metal would be too dark
    // (Fdez-Agüera, 2019).
    let missing = saturate(1.0 - brdf.x - brdf.y) * min(f0 + (1.0 - f0) / 21.0, vec3f(1.0));
    let multiple = single * missing / (1.0 - missing);
    let diffuse = surface.color * (1.0 - surface.metallic) * saturate(1.0 - single - multiple);
    return surface.occlusion * ((single + multiple) * prefiltered_light(direction, roughness) + diffuse * irradiance(surface.normal));
}

// Returns a roughness that also covers the spread of the normals within a pixel, which keeps small
// glossy things from sparkling (Tokuyoshi and Kaplanyan, 2019).
fn antialiased_roughness(roughness: f32, normal_dx: vec3f, normal_dy: vec3f) -> f32 {
    let alpha = roughness * roughness;
    let variance = min(0.15 * (dot(normal_dx, normal_dx) + dot(normal_dy, normal_dy)), 0.1);
    return sqrt(sqrt(saturate(alpha * alpha + variance)));
}
#endif
