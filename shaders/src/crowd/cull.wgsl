// GPU frustum culling and LOD selection, which fill in the arguments of the indirect draws.
//
// The three entry points are a counting sort of figures by draw. `classify` picks each figure's LOD
// in every view, counts it and claims a pose for it. `allocate` gives each draw its range of
// `visible_rows`. `place` fills those ranges and writes each figure's record.

// These bits of `Style::fade` are the flags that hide a node.
const INVISIBLE = 0x2700u;
const LOD_BITS = 5u;
const LOD_MASK = 31u;
const MIRRORED = 0x80000000u;
// A bucket's palette word with this bit names the bucket of the coarse pose that replaces it.
const FORWARDED = 0x80000000u;
const MAX_PROBES = 32u;
// Limbs are taken to move at most this many times the figure's reach in a second.
const LIMB_SPEED = 8.0;
// Shadows are filtered, so a caster may be off by this many texels or pixels.
const SHADOW_ERROR_SCALE = 2.0;

struct GpuTransform {
    translation: array<f32, 3>,
    rotation: array<f32, 4>,
    scale: array<f32, 3>,
}

// The first five fields are the arguments of an indexed indirect draw.
struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    // These two are read as a vertex attribute, in place of `first_instance`, which is optional.
    first_visible: u32,
    view: u32,
    // A LOD's first draw holds the number of draws that the LOD has. Its other draws hold 0.
    submesh_count: u32,
}

@group(0) @binding(7) var<storage> transforms: array<GpuTransform>;
// For each row, x packs its LOD plus 1 in each view (0 if culled) and the `MIRRORED` bit, and y is
// its pose's bucket.
@group(0) @binding(8) var<storage, read_write> cull_results: array<vec2u>;
@group(0) @binding(9) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(10) var visible_rows: texture_storage_2d<r32uint, write>;
@group(0) @binding(11) var records: texture_storage_2d<rgba32uint, write>;

struct Placement {
    offset: vec3f,
    rotation: vec4f,
    scale: vec3f,
}

fn placement_of(row: u32) -> Placement {
    let transform = transforms[row];
    return Placement(
        vec3f(transform.translation[0], transform.translation[1], transform.translation[2]) - frame.eye,
        vec4f(transform.rotation[0], transform.rotation[1], transform.rotation[2], transform.rotation[3]),
        vec3f(transform.scale[0], transform.scale[1], transform.scale[2]),
    );
}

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

// Returns the index in `draws` of a LOD's first draw in one view.
fn draw_of(outfit: u32, lod: u32, view: u32, lod_mask: u32) -> u32 {
    let list = 2u * view + u32(lod_mask >= MIRRORED);
    return list * frame.draws_per_list + outfits[outfit].lods[lod].first_draw;
}

fn hash_word(hash: vec2u, word: u32) -> vec2u {
    let product = (hash ^ vec2u(word)) * vec2u(0x9e3779b1u, 0x85ebca6bu);
    let folded = (product ^ (product >> vec2u(15u, 13u))) * vec2u(0x2c1b3c6du, 0xc2b2ae35u);
    return folded ^ (folded >> vec2u(16u));
}

fn hash_pose(outfit: u32, lod: u32, blend: Blend) -> vec2u {
    var hash = hash_word(vec2u(outfit + 1u), outfits[outfit].lods[lod].first_step);
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        if track.source >= MORPH || track.weights != 0u {
            hash = hash_word(hash_word(hash_word(hash, track.source), bitcast<u32>(track.value)), track.weights);
        }
    }
    return hash;
}

struct Claim {
    bucket: u32,
    is_first: bool,
}

// Finds or inserts a pose in a pool's hash table, by open addressing with double hashing.
fn find_bucket(pool: vec4u, hash: vec2u) -> Claim {
    let key = max(hash.x, 1u);
    let stride = (hash.y >> 20u) | 1u;
    var probe = 0u;
    while probe < MAX_PROBES {
        let bucket = pool.x + ((hash.y + probe * stride) & (pool.y - 1u));
        var stored_key = atomicLoad(&scratch.words[frame.pose_table + bucket]);
        if stored_key == 0u {
            let swap = atomicCompareExchangeWeak(&scratch.words[frame.pose_table + bucket], 0u, key);
            if swap.exchanged {
                return Claim(bucket, true);
            }
            stored_key = swap.old_value;
        }
        if stored_key == key {
            return Claim(bucket, false);
        }
        // A weak exchange may fail on an empty bucket, which is then tried again.
        probe += u32(stored_key != 0u);
    }
    return Claim(NONE, false);
}

// Returns the index in `scratch.words` of the palette that belongs to a bucket.
fn palette_word(bucket: u32) -> u32 {
    return frame.pose_table + frame.pose_pools[1].x + frame.pose_pools[1].y + bucket;
}

// Returns the bucket of a figure's pose. The first figure to want a pose allocates its palette and
// the job that fills it. When the fine pool is full, figures share poses from the coarse pool.
fn claim_pose(row: u32, outfit: u32, lod: u32, wanted_step: u32) -> u32 {
    var refused = NONE;
    for (var pool_index = 0u; pool_index < 2u; pool_index++) {
        let pool = frame.pose_pools[pool_index];
        let time_step = select(wanted_step, COARSEST_STEP, pool_index == 1u);
        let claim = find_bucket(pool, hash_pose(outfit, lod, blend_of(row, time_step)));
        if claim.bucket == NONE {
            continue;
        }
        if refused != NONE {
            atomicStore(&scratch.words[palette_word(refused)], claim.bucket | FORWARDED);
        }
        if !claim.is_first {
            return claim.bucket;
        }
        let morphs = outfits[outfit].morphs;
        let size = morphs + outfits[outfit].lods[lod].joints;
        let pose_index = atomicAdd(&scratch.poses[pool_index], 1u);
        let start = atomicAdd(&scratch.joints[pool_index], size);
        if pose_index < pool.y / 2u && start + size <= pool.w {
            let palette = pool.z + start + morphs;
            let job = frame.job_list + 3u * atomicAdd(&scratch.jobs, 1u);
            atomicStore(&scratch.words[job], page.first_row + row);
            atomicStore(&scratch.words[job + 1u], palette);
            atomicStore(&scratch.words[job + 2u], lod | (time_step << 8u));
            atomicStore(&scratch.words[palette_word(claim.bucket)], palette);
            return claim.bucket;
        }
        atomicStore(&scratch.words[palette_word(claim.bucket)], NONE);
        refused = claim.bucket;
    }
    return NONE;
}

@compute @workgroup_size(64)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    cull_results[row] = vec2u(0u, NONE);
    let style = styles[row];
    let outfit = style.outfit;
    if outfit >= arrayLength(&outfits) || (style.fade & INVISIBLE) != 0u || opacity_of(style) == 0.0 {
        return;
    }
    let placement = placement_of(row);
    let size = max(abs(placement.scale.x), max(abs(placement.scale.y), abs(placement.scale.z)));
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
    // The bounds of all poses are loose, so the LOD is chosen by the distance to the rest pose,
    // unless a clip could bring some part much nearer than that.
    let rest_radius = size * outfits[outfit].rest_radius;
    let nearest = clamp(length(rest_centre) - rest_radius, 0.0, 2.0 * (max(length(centre) - radius, 0.0) + rest_radius));
    let pixel = pixel_size_at(nearest);
    let pixels = select(frame.detail, sign(frame.detail), outfits[outfit].has_custom_lods != 0u);
    let signs = bitcast<vec3u>(placement.scale);
    var lod_mask = (signs.x ^ signs.y ^ signs.z) & MIRRORED;
    var finest = NONE;
    if in_view {
        finest = select_lod(outfit, pixels * pixel / size);
        lod_mask |= finest + 1u;
        atomicAdd(&scratch.words[draw_of(outfit, finest, 0u, lod_mask)], 1u);
    }
    let light_xy = (vec4f(centre, 1.0) * frame.sun_from_offset).xy;
    for (var view = 1u; shadow_in_view && view < frame.views; view++) {
        let cascade = frame.cascades[view - 1u];
        let from_centre = abs(light_xy - cascade.xy);
        let extent = max(from_centre.x, from_centre.y);
        if (extent - radius) * cascade.z < 1.0 {
            let lod = select_lod(outfit, SHADOW_ERROR_SCALE * pixels * max(pixel, cascade.w) / size);
            finest = min(finest, lod);
            lod_mask |= (lod + 1u) << (LOD_BITS * view);
            atomicAdd(&scratch.words[draw_of(outfit, lod, view, lod_mask)], 1u);
            // A point is shaded from the first cascade that holds it, so a caster that is wholly
            // inside this one is left out of the later ones.
            shadow_in_view = (extent + radius) * cascade.z > 0.97;
        }
    }
    if finest == NONE {
        return;
    }

    let rate = LIMB_SPEED * radius / max(max(frame.detail, 1e-3) * pixel, 1e-6 * radius + 1e-30);
    let log2_rate = ceil(log2(max(rate, 1.0))) - f32(scratch.coarsening);
    var time_step = u32(clamp(log2_rate, f32(COARSEST_STEP), f32(EXACT_STEP)));
    if frame.detail == 0.0 && scratch.coarsening == 0u {
        time_step = EXACT_STEP;
    }
    cull_results[row] = vec2u(lod_mask, claim_pose(row, outfit, finest, time_step));
}

// Makes every pose's time step longer while the fine pool overflows, and shorter again once the
// pool is mostly empty.
fn adjust_coarsening() {
    let pool = frame.pose_pools[0];
    let by_poses = 2.0 * f32(atomicLoad(&scratch.poses[0])) / f32(pool.y);
    let load = max(by_poses, f32(atomicLoad(&scratch.joints[0])) / f32(pool.w));
    if load > 1.0 {
        scratch.coarsening = min(scratch.coarsening + 1u, 20u);
    } else if (load < 0.2 || frame.pose_pools[1].w == 0u) && scratch.coarsening > 0u {
        scratch.coarsening -= 1u;
    }
}

@compute @workgroup_size(64)
fn allocate(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x;
    if first == 0u {
        adjust_coarsening();
    }
    if first >= 2u * frame.views * frame.draws_per_list || draws[first].submesh_count == 0u {
        return;
    }
    let count = atomicLoad(&scratch.words[first]);
    let start = atomicAdd(&scratch.visible_count, count);
    atomicStore(&scratch.words[first], start);
    var triangles_each = 0u;
    for (var draw = first; draw < first + draws[first].submesh_count; draw++) {
        draws[draw].instance_count = count;
        draws[draw].first_visible = start;
        triangles_each += draws[draw].index_count / 3u;
    }
    if draws[first].view == 0u {
        atomicAdd(&scratch.figures, count);
    }
    let low = count * triangles_each;
    let high = u32(round((f32(count) * f32(triangles_each) - f32(low)) / 4294967296.0));
    let carry = u32(atomicAdd(&scratch.triangles[0], low) > ~low);
    atomicAdd(&scratch.triangles[1], high + carry);
}

fn unpack_srgb(bytes: u32) -> vec4f {
    let color = unpack4x8unorm(bytes);
    return vec4f(srgb_to_linear(color.rgb), color.a);
}

fn pack_unorm16(color: vec4f) -> vec2u {
    return vec2u(pack2x16unorm(color.xy), pack2x16unorm(color.zw));
}

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    let result = cull_results[row];
    if result.x == 0u {
        return;
    }
    let style = styles[row];
    for (var view = 0u; view < frame.views; view++) {
        let lod = (result.x >> (LOD_BITS * view)) & LOD_MASK;
        if lod != 0u {
            let visible_index = atomicAdd(&scratch.words[draw_of(style.outfit, lod - 1u, view, result.x)], 1u);
            textureStore(visible_rows, visible_row_texel(visible_index), vec4u(page.first_row + row));
        }
    }

    var palette = result.y;
    if palette != NONE {
        palette = atomicLoad(&scratch.words[palette_word(palette)]);
    }
    if palette != NONE && palette >= FORWARDED {
        palette = atomicLoad(&scratch.words[palette_word(palette - FORWARDED)]);
    }
    // When both pools are full there is no pose to show, so the figure is scaled to nothing.
    let posed = palette != NONE;
    let placement = placement_of(row);
    let scale = vec4f(select(vec3f(0.0), placement.scale, posed), opacity_of(style));
    let colors = vec4u(pack_unorm16(unpack_srgb(style.tint)), pack_unorm16(unpack_srgb(style.flash)));
    let texel = record_texel(page.first_row + row);
    textureStore(records, texel, vec4u(bitcast<vec3u>(placement.offset), select(0u, palette, posed)));
    textureStore(records, texel + vec2u(1u, 0u), bitcast<vec4u>(placement.rotation));
    textureStore(records, texel + vec2u(2u, 0u), bitcast<vec4u>(scale));
    textureStore(records, texel + vec2u(3u, 0u), colors);
}
