// Makes the picture from the scene's light: it takes occlusion off, adds bloom, and tone maps.
//
// Each sample is mapped before the samples are averaged, so that the edge of a very bright thing is
// as smooth as any other.

// This holds each pixel's distance ahead and its occlusion.
@group(0) @binding(6) var occlusion: texture_2d<f32>;

#if NEUTRAL
// This is the Khronos PBR Neutral curve. Colours below its shoulder lose only the glare that
// surfaces add, and brighter ones move towards white. Khronos mixes the white into linear light,
// which makes orange look pink. Here it is mixed in after gamma encoding, which keeps the hue as seen.
fn tone_map(light: vec3f) -> vec3f {
    let shoulder = 0.76;
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(post.glare, least - least * least / (4.0 * post.glare), least < 2.0 * post.glare);
    let peak = max(peak_of(color), shoulder);
    let room = 1.0 - shoulder;
    let new_peak = 1.0 - room * room / (peak + room - shoulder);
    let encoded = sqrt(max(color / peak, vec3f(0.0)));
    let paler = mix(vec3f(1.0), encoded, 1.0 / (0.15 * (peak - new_peak) + 1.0));
    return new_peak * paler * paler;
}
#endif

#if AGX
// This is Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its contrast curve.
fn tone_map(light: vec3f) -> vec3f {
    let inset = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    let outset = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    let x = saturate((log2(max(inset * light, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(outset * curved, vec3f(1e-10), vec3f(1.0)), vec3f(2.2));
}
#endif

#if !NEUTRAL
#if !AGX
fn tone_map(light: vec3f) -> vec3f {
    return min(light, vec3f(post.ceiling));
}
#endif
#endif

// Returns the occlusion of one sample. At a silhouette the pixel's own may be of another surface, so
// it is taken from the neighbour whose depth is closest.
fn occlusion_of(pixel: vec2i, index: i32, own: vec2f) -> f32 {
#if MULTISAMPLED
    let metres = metres_ahead(textureLoad(scene_depth, pixel, index));
    var best = own;
    if abs(own.x - metres) > 4.0 * pixel_size_at(metres) {
        for (var side = 0; side < 4; side++) {
            let along = 2 * (side & 1) - 1;
            let other = textureLoad(occlusion, on_screen(pixel + select(vec2i(along, 0), vec2i(0, along), side > 1)), 0).xy;
            best = select(best, other, abs(other.x - metres) < abs(best.x - metres));
        }
    }
    return best.y;
#else
    return own.y;
#endif
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let pixel = vec2i(in.pixel.xy);
    var glow = vec3f(0.0);
#if BLOOM
    let uv = 0.5 * in.pixel.xy / vec2f(textureDimensions(source));
    glow = post.bloom_strength * textureSampleLevel(source, bilinear, uv, 0.0).rgb;
#endif
#if OCCLUSION
    let own_occlusion = textureLoad(occlusion, pixel, 0).xy;
#endif
    let shown_glow = tone_map(glow);
    var sum = vec4f(0.0);
    for (var index = 0; index < SAMPLES; index++) {
        var color = load_light(pixel, index);
        let shares = textureLoad(scene_shares, pixel, index).xy;
#if OCCLUSION
        let occludable = saturate(shares.y / max(luminance(color.rgb), 1e-9));
        color = vec4f(color.rgb * (1.0 - occludable * occlusion_of(pixel, index, own_occlusion)), color.a);
#endif
        // What is bright gives its glow away, and would be washed out if it took that back.
        let excess = max(peak_of(color.rgb), 1.0);
        let light = color.rgb + glow / (excess * excess);
        // The colour is premultiplied, and the curve applies to the straight one.
        let coverage = clamp(max(color.a, peak_of(light)), 1e-6, 1.0);
        let mapped = coverage * tone_map(light / coverage);
        let exact = min(color.rgb + shown_glow * saturate(1.0 - color.rgb), vec3f(post.ceiling));
        // What has been blended past white is no longer exact, and clipping would change its hue.
        let exact_share = saturate(shares.x / max(color.a, 1e-4)) * saturate(3.0 - 2.0 * peak_of(color.rgb));
        let shown = mix(mapped, exact, exact_share);
        // Light over a transparent background needs some opacity, or a PNG would lose it.
        sum += vec4f(shown, coverage);
    }
    let mean = sum / f32(SAMPLES);
#if ENCODE_SRGB
    return vec4f(linear_to_srgb(saturate(mean.rgb)), mean.a);
#else
    return mean;
#endif
}
