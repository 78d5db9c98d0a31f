// Gives the light that arrives from each direction, from the sky's gradient or from an environment
// map, for the background and for reflections alike.

#if ENVIRONMENT_MAP
// This is an equirectangular image. Its last five mip levels are prefiltered for ever rougher
// surfaces, and the very last is the irradiance.
@group(0) @binding(8) var environment_map: texture_2d<f32>;
@group(0) @binding(9) var environment_sampler: sampler;

const PREFILTERED_LEVELS = 5.0;

fn last_map_level() -> f32 {
    return f32(textureNumLevels(environment_map) - 1u);
}

fn map_light(direction: vec3f, level: f32) -> vec3f {
    let longitude = atan2(direction.x, select(-direction.z, 1e-9, direction.z == 0.0));
    let uv = vec2f(0.5 + longitude * 0.15915494 + frame.map_turns, acos(clamp(direction.y, -1.0, 1.0)) * 0.31830989);
    return frame.map_intensity * textureSampleLevel(environment_map, environment_sampler, uv, level).rgb;
}
#endif

// Returns the background's gradient. Its alpha is straight.
fn sky_gradient(ray: vec3f) -> vec4f {
    let horizon_share = 1.0 - saturate(ray.y);
    return mix(frame.zenith, frame.horizon, horizon_share * horizon_share * horizon_share * horizon_share);
}

// Returns the sunlight that haze scatters around the sun. It ends at the horizon, where the sky
// must match the fog.
fn sun_halo(ray: vec3f) -> vec3f {
    let apart = 1.0 - dot(ray, frame.to_sun);
    let halo = 0.3 / (1.0 + 14.0 * apart) + 0.9 / (1.0 + 260.0 * apart);
    return frame.sun * frame.sun_glow * halo * smoothstep(0.0, 0.09, ray.y);
}
