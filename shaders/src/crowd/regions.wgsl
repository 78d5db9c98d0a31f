// Recolours the regions of a model with a figure's own colours. A point takes the figure's colour,
// times its own brightness over its region's mean, so folds and gradients stay. `lod/regions.rs`
// makes the vertex data, and has the same constants.

const REGION_SLOTS = 4u;
const BRIGHTNESS_FLOOR = 0.02;
const MAX_BAKED_SHADE = 2.55;

struct Albedo {
    color: vec3f,
    emissive: vec3f,
}

fn largest_channel(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn region_brightness(color: vec3f) -> f32 {
    return 0.5 * (largest_channel(color) + dot(color, vec3f(0.2126, 0.7152, 0.0722))) + BRIGHTNESS_FLOOR;
}

// Returns a colour made `shade` times as bright. A light colour has no room for highlights as
// strong as a dark one's, so they are compressed.
fn shade_of(color: vec3f, shade: f32) -> vec3f {
    return color * (shade / (1.0 + 0.8 * largest_channel(color) * max(shade - 1.0, 0.0)));
}

#if REGIONS
// `weights` are the vertex's, and `mapped` is the texel of the region map.
fn recolor(albedo: Albedo, colors: vec4u, slots: vec4u, weights: vec4f, mapped: vec4f) -> Albedo {
    var out = albedo;
    for (var slot = 0u; slot < REGION_SLOTS; slot++) {
        let channel = slots[slot] >> 24u;
        let weight = weights[slot] * select(mapped[channel & 3u], 1.0, channel > 3u);
        let bytes = unpack4x8unorm(colors[slot]);
        let share = weight * bytes.a;
        if share > 0.0 {
            let color = srgb_to_linear(bytes.rgb);
            let root = unpack4x8unorm(slots[slot]).rgb;
            // On a region's border the filter has mixed its colour with another. Taking out the
            // region's mean there leaves no fringe of the old hue.
            let own = min(mix(root * root, albedo.color, weight * weight), albedo.color / weight);
            let shade = min(region_brightness(own) / region_brightness(root * root), MAX_BAKED_SHADE);
            out.color += share * (shade_of(color, shade) - own);
            out.emissive += share * (color * largest_channel(albedo.emissive) - albedo.emissive);
        }
    }
    return Albedo(max(out.color, vec3f(0.0)), max(out.emissive, vec3f(0.0)));
}
#endif

#if BAKED
// Returns the colour and the emitted light of a far LOD's face, with the figure's own colours.
fn baked_albedo(vertex: Vertex, row: u32) -> Albedo {
    let albedo = Albedo(vertex_color(vertex).rgb, vertex.emissive.rgb);
#if BAKED_REGIONS
    let colors = figure_column(row, COLORS_COLUMN);
    var out = albedo;
    for (var slot = 0u; slot < REGION_SLOTS; slot++) {
        let bytes = unpack4x8unorm(colors[slot]);
        if bytes.a > 0.0 {
            let color = srgb_to_linear(bytes.rgb);
            let own = unpack4x8unorm(vertex.region_slots[slot]);
            out.color += bytes.a * (shade_of(color, MAX_BAKED_SHADE * own.a) - own.rgb * albedo.color);
            let glow = color * largest_channel(albedo.emissive) - albedo.emissive;
            out.emissive += bytes.a * vertex.region_weights[slot] * glow;
        }
    }
    return Albedo(max(out.color, vec3f(0.0)), max(out.emissive, vec3f(0.0)));
#else
    return albedo;
#endif
}
#endif
