// GPU frustum culling and LOD selection. `classify` picks each figure's LOD in every view and claims
// a pose for it. `draw_sort.wgsl` then sorts the figures into the indirect draws.

// These bits of `Style::fade` are the flags that hide a node.
const INVISIBLE = 0x2700u;
const LOD_BITS = 5u;
const LOD_MASK = 31u;
// This is added to the camera's LOD of a figure that is cross-fading from that LOD to the next.
const CROSS_FADING = 16u;
// A cross-fade reaches this many doublings of the distance to each side of a change of LOD.
const CROSS_FADE_OCTAVES = 0.17;
// The last LOD differs most from the one before it, so its cross-fade is longer.
const LAST_CROSS_FADE_OCTAVES = 0.7;
const MIRRORED = 0x80000000u;
const FADED = 0x40000000u;
const SIZE_CLASS_SHIFT = 25u;
// Limbs are taken to move at most this many times the figure's reach in a second.
const LIMB_SPEED = 8.0;
// Shadows are filtered, so a caster may be off by this many texels or pixels.
const SHADOW_ERROR_SCALE = 2.0;
// A figure that is tiny at rest still casts a shadow if a clip can take it this many texels away.
const MAX_TINY_REACH = 4.0;

// The first five fields are the arguments of an indexed indirect draw.
struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    // These three are read as a vertex attribute. `first_visible` stands in for `first_instance`,
    // which is optional.
    first_visible: u32,
    view: u32,
    figures: u32,
    // A LOD's first draw holds the number of draws that the LOD has. Its other draws hold 0.
    submesh_count: u32,
    // This is 0 unless the mesh is repeated.
    indices_per_copy: u32,
}

struct CullResult {
    // From the lowest bit, this packs the figure's LOD plus 1 in each view (0 if culled), its size
    // class, and the `FADED` and `MIRRORED` bits. It is 0 if no view has the figure.
    lod_mask: u32,
    // This is the bucket of the figure's pose.
    bucket: u32,
    // For each view, 16 bits count the earlier rows of the figure's tile that are in the same draw.
    // The last 16 do that for the view of outlines.
    ranks: array<u32, 3>,
}

@group(0) @binding(8) var<storage, read_write> cull_results: array<CullResult>;
@group(0) @binding(9) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(10) var visible_rows: texture_storage_2d<r32uint, write>;
@group(0) @binding(11) var records: texture_storage_2d<rgba32uint, write>;

fn opacity_of(style: Style) -> f32 {
    return f32((style.tint >> 24u) * (style.fade & 255u)) / 65025.0;
}

// Returns the coarsest LOD whose error is below `error`.
fn select_lod(outfit: u32, error: f32) -> u32 {
    let count = outfits[outfit].lod_count;
    var lod = 0u;
    while lod + 1u < count && outfits[outfit].lods[lod + 1u].error < error {
        lod++;
    }
    return lod;
}

// Returns the LOD as a number that rises steadily through a band around each change of LOD. The
// bands never overlap: where changes lie close together, they meet halfway.
fn fractional_lod(outfit: u32, error: f32) -> f32 {
    let lod = select_lod(outfit, error);
    let at = log2(max(error, 1e-30));
    let later_lods = outfits[outfit].lod_count - 1u - lod;
    let past = select(at - log2(max(outfits[outfit].lods[lod].error, 1e-30)), 1e3, lod == 0u);
    let ahead = select(log2(max(outfits[outfit].lods[min(lod + 1u, 15u)].error, 1e-30)) - at, 1e3, later_lods == 0u);
    let is_generated = outfits[outfit].has_custom_lods == 0u;
    let longest = select(CROSS_FADE_OCTAVES, LAST_CROSS_FADE_OCTAVES, is_generated);
    let wanted = select(vec2f(CROSS_FADE_OCTAVES), vec2f(longest), vec2u(later_lods) == vec2u(0u, 1u));
    let progress = saturate(vec2f(past, ahead) / min(wanted, vec2f(max(0.5 * (past + ahead), 1e-6))));
    return f32(lod) + 0.5 * (progress.x - progress.y);
}

fn largest_scale(placement: Placement) -> f32 {
    return max(abs(placement.scale.x), max(abs(placement.scale.y), abs(placement.scale.z)));
}

// Returns the width of a pixel at a figure. The bounds of all poses are loose, so this goes by the
// distance to the rest pose, unless a clip could bring some part much nearer than that.
fn pixel_at_figure(outfit: u32, placement: Placement) -> f32 {
    let size = largest_scale(placement);
    let centre = placement.offset + rotate(placement.rotation, placement.scale * outfits[outfit].centre);
    let rest_centre = placement.offset + rotate(placement.rotation, placement.scale * outfits[outfit].rest_centre);
    let radius = size * outfits[outfit].radius;
    let rest_radius = size * outfits[outfit].rest_radius;
    return pixel_size_at(clamp(length(rest_centre) - rest_radius, 0.0, 2.0 * (max(length(centre) - radius, 0.0) + rest_radius)));
}

// Returns how many pixels a LOD of this outfit may be off by.
fn allowed_pixels(outfit: u32) -> f32 {
    return select(frame.detail, sign(frame.detail), outfits[outfit].has_custom_lods != 0u);
}

// Faded figures have draws of their own, so that the shaders of the others need not discard pixels.
fn lane_of(lod_mask: u32) -> u32 {
    return lod_mask / FADED;
}

// Returns the index in `draws` of a LOD's first draw in one view.
fn draw_of(outfit: u32, lod: u32, view: u32, lod_mask: u32) -> u32 {
    let list = LANES * select(view, frame.cross_fade_view, lod >= CROSS_FADING) + lane_of(lod_mask);
    return list * frame.draws_per_list + outfits[outfit].lods[lod % CROSS_FADING].first_draw;
}

// Returns a figure's LOD in one view, plus 1, or 0 if that view does not have the figure.
fn lod_field(lod_mask: u32, view: u32) -> u32 {
    return (lod_mask >> (LOD_BITS * view)) & LOD_MASK;
}

// Returns whether a figure is the ground: a level floor below the eye and the sun, which is the
// largest figure and has every origin on or above it. Its shadow would fall on nothing that is seen.
fn is_ground(outfit: u32, placement: Placement, rest_centre: vec3f, size: f32) -> bool {
    let reach = size * (length(outfits[outfit].centre) + outfits[outfit].radius);
    return outfits[outfit].is_floor != 0u && all(placement.rotation.xz == vec2f(0.0)) && frame.to_sun.y > 0.0
        && rest_centre.y < 0.0 && rest_centre.y <= frame.lowest_origin + 1e-6 * reach
        && reach >= 0.999 * frame.largest_radius;
}

@compute @workgroup_size(64)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    cull_results[row].lod_mask = 0u;
    let style = styles[row];
    let outfit = style.outfit;
    if outfit >= arrayLength(&outfits) || (style.fade & INVISIBLE) != 0u || opacity_of(style) == 0.0 {
        return;
    }
    let placement = placement_of(row);
    let size = largest_scale(placement);
    if size == 0.0 || outfits[outfit].lod_count == 0u {
        return;
    }
    let centre = placement.offset + rotate(placement.rotation, placement.scale * outfits[outfit].centre);
    let radius = size * outfits[outfit].radius;

    var in_view = true;
    var shadow_in_view = frame.views > 1u && outfits[outfit].casts_shadow != 0u;
    for (var side = 0u; side < 6u; side++) {
        let plane = frame.frustum_planes[side];
        let inside = dot(plane, vec4f(centre, 1.0)) >= -radius;
        in_view = in_view && inside;
        shadow_in_view = shadow_in_view && (inside || dot(plane.xyz, frame.to_sun) < 0.0);
    }
    if !in_view && !shadow_in_view {
        return;
    }

    let rest_centre = placement.offset + rotate(placement.rotation, placement.scale * outfits[outfit].rest_centre);
    let rest_radius = size * outfits[outfit].rest_radius;
    let pixel = pixel_at_figure(outfit, placement);
    let pixels = allowed_pixels(outfit);
    let signs = bitcast<vec3u>(placement.scale);
    var lod_mask = (signs.x ^ signs.y ^ signs.z) & MIRRORED;
    lod_mask |= select(FADED, 0u, ((style.tint >> 24u) & style.fade & 255u) == 255u);
    var finest = NONE;
    // A faded figure is blended over what lies behind it, which two LODs at once would do twice.
    if in_view && frame.cross_fade_view != 0u && (lod_mask & FADED) == 0u {
        let level = fractional_lod(outfit, pixels * pixel / size);
        finest = u32(level);
        lod_mask |= finest + 1u + select(0u, CROSS_FADING, level > f32(finest));
    } else if in_view {
        finest = select_lod(outfit, pixels * pixel / size);
        lod_mask |= finest + 1u;
    }
    shadow_in_view = shadow_in_view && ((lod_mask & FADED) != 0u || !is_ground(outfit, placement, rest_centre, size));
    let light_xy = (vec4f(centre, 1.0) * frame.sun_from_offset).xy;
    for (var view = 1u; shadow_in_view && view < frame.views; view++) {
        let cascade = frame.cascades[view - 1u];
        let from_centre = abs(light_xy - cascade.xy);
        let stretch = frame.cascade_stretch[view - 1u];
        if max(from_centre.x - radius, (from_centre.y - radius) * stretch) * cascade.z < 1.0 {
            let error = pixels * max(pixel, cascade.w);
            // A shadow narrower than a texel or a pixel is left out, here and in the coarser cascades.
            if 2.0 * rest_radius < error && radius < MAX_TINY_REACH * error {
                break;
            }
            let lod = select_lod(outfit, SHADOW_ERROR_SCALE * error / size);
            finest = min(finest, lod);
            lod_mask |= (lod + 1u) << (LOD_BITS * view);
            // A point is shaded from the first cascade that holds it, so a caster that is wholly
            // inside this one is left out of the later ones.
            shadow_in_view = max(from_centre.x + radius, (from_centre.y + radius) * stretch) * cascade.z > 0.97 - frame.cascade_blend;
        }
    }
    if finest == NONE {
        return;
    }

    let rate = LIMB_SPEED * radius / max(max(frame.detail, 1e-3) * pixel, 1e-6 * radius + 1e-30);
    // The size class is the time step that would keep the pose within `detail`, were there no limit.
    let least = select(COARSEST_STEP, EXACT_STEP, frame.detail == 0.0);
    let size_class = clamp(u32(ceil(log2(max(rate, 1.0)))), least, 31u);
    cull_results[row].lod_mask = lod_mask | (size_class << SIZE_CLASS_SHIFT);
    cull_results[row].bucket = claim_pose(outfit, finest, row, blend_of(row, min(size_class, EXACT_STEP)), false);
}
