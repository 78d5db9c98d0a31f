// Decides what is drawn. `classify` picks each figure's level in every view and claims a pose for
// it, `allot` gives each draw its run of entries, and `place` fills the runs.

const UNSEEN = 0x2700u;
const LEVEL_BITS = 5u;
const LEVEL_MASK = 31u;
const MIRRORED = 0x80000000u;
// A palette cell with this bit names the cell of the rough pose that stands in for it.
const FORWARDED = 0x80000000u;
const PROBES = 32u;
// Limbs are taken to move at most this many times the figure's reach in a second.
const LIMB_SPEED = 8.0;
// Shadows are filtered, so a caster may be off by this many texels or pixels.
const SHADOW_SLACK = 2.0;

struct GpuTransform {
    translation: array<f32, 3>,
    rotation: array<f32, 4>,
    scale: array<f32, 3>,
}

struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    // These two are read as a vertex attribute, in place of `first_instance`, which is optional.
    first_entry: u32,
    view: u32,
    // On a level's first draw, how many draws the level has. Otherwise 0.
    pieces: u32,
}

@group(0) @binding(7) var<storage> spots: array<GpuTransform>;
// For each row: one more than its level in each view, and its pose's cell.
@group(0) @binding(8) var<storage, read_write> marks: array<vec2u>;
@group(0) @binding(9) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(10) var entries: texture_storage_2d<r32uint, write>;
@group(0) @binding(11) var records: texture_storage_2d<rgba32uint, write>;

struct Placement {
    offset: vec3f,
    rotation: vec4f,
    scale: vec3f,
}

fn placement_of(row: u32) -> Placement {
    let spot = spots[row];
    return Placement(
        vec3f(spot.translation[0], spot.translation[1], spot.translation[2]) - frame.eye,
        vec4f(spot.rotation[0], spot.rotation[1], spot.rotation[2], spot.rotation[3]),
        vec3f(spot.scale[0], spot.scale[1], spot.scale[2]),
    );
}

fn opacity_of(style: Style) -> f32 {
    return f32((style.tint >> 24u) * (style.fade & 255u)) / 65025.0;
}

fn level_for(outfit: u32, error: f32) -> u32 {
    let count = outfits[outfit].level_count;
    var level = 0u;
    while level + 1u < count && outfits[outfit].levels[level + 1u].error < error {
        level++;
    }
    return level;
}

fn draw_of(outfit: u32, level: u32, view: u32, mark: u32) -> u32 {
    let lane = 2u * view + u32(mark >= MIRRORED);
    return lane * frame.lane + outfits[outfit].levels[level].first_draw;
}

fn stir(hash: vec2u, word: u32) -> vec2u {
    let product = (hash ^ vec2u(word)) * vec2u(0x9e3779b1u, 0x85ebca6bu);
    let folded = (product ^ (product >> vec2u(15u, 13u))) * vec2u(0x2c1b3c6du, 0xc2b2ae35u);
    return folded ^ (folded >> vec2u(16u));
}

fn hash_pose(outfit: u32, level: u32, blend: Mix) -> vec2u {
    var hash = stir(vec2u(outfit + 1u), outfits[outfit].levels[level].first_step);
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        if track.source >= MORPH || track.weights != 0u {
            hash = stir(stir(stir(hash, track.source), bitcast<u32>(track.value)), track.weights);
        }
    }
    return hash;
}

struct Claim {
    cell: u32,
    is_first: bool,
}

fn find_cell(pool: vec4u, hash: vec2u) -> Claim {
    let key = max(hash.x, 1u);
    let stride = (hash.y >> 20u) | 1u;
    var probe = 0u;
    while probe < PROBES {
        let cell = pool.x + ((hash.y + probe * stride) & (pool.y - 1u));
        var held = atomicLoad(&work.cells[frame.table + cell]);
        if held == 0u {
            let swap = atomicCompareExchangeWeak(&work.cells[frame.table + cell], 0u, key);
            if swap.exchanged {
                return Claim(cell, true);
            }
            held = swap.old_value;
        }
        if held == key {
            return Claim(cell, false);
        }
        // A weak exchange may fail on an empty cell, which is then tried again.
        probe += u32(held != 0u);
    }
    return Claim(NONE, false);
}

fn palette_cell(cell: u32) -> u32 {
    return frame.table + frame.pools[1].x + frame.pools[1].y + cell;
}

// The first figure to want a pose books its palette and the job that fills it. When the fine pool
// is spent, figures share rough poses from the other.
fn claim_pose(row: u32, outfit: u32, level: u32, wanted_grain: u32) -> u32 {
    var refused = NONE;
    for (var which = 0u; which < 2u; which++) {
        let pool = frame.pools[which];
        let grain = select(wanted_grain, ROUGHEST, which == 1u);
        let claim = find_cell(pool, hash_pose(outfit, level, mix_of(row, grain)));
        if claim.cell == NONE {
            continue;
        }
        if refused != NONE {
            atomicStore(&work.cells[palette_cell(refused)], claim.cell | FORWARDED);
        }
        if !claim.is_first {
            return claim.cell;
        }
        let morphs = outfits[outfit].morphs;
        let size = morphs + outfits[outfit].levels[level].joints;
        let ticket = atomicAdd(&work.poses[which], 1u);
        let start = atomicAdd(&work.joints[which], size);
        if ticket < pool.y / 2u && start + size <= pool.w {
            let palette = pool.z + start + morphs;
            let job = frame.jobs + 3u * atomicAdd(&work.jobs, 1u);
            atomicStore(&work.cells[job], page.first_row + row);
            atomicStore(&work.cells[job + 1u], palette);
            atomicStore(&work.cells[job + 2u], level | (grain << 8u));
            atomicStore(&work.cells[palette_cell(claim.cell)], palette);
            return claim.cell;
        }
        atomicStore(&work.cells[palette_cell(claim.cell)], NONE);
        refused = claim.cell;
    }
    return NONE;
}

@compute @workgroup_size(64)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    marks[row] = vec2u(0u, NONE);
    let style = styles[row];
    let outfit = style.outfit;
    if outfit >= arrayLength(&outfits) || (style.fade & UNSEEN) != 0u || opacity_of(style) == 0.0 {
        return;
    }
    let at = placement_of(row);
    let size = max(abs(at.scale.x), max(abs(at.scale.y), abs(at.scale.z)));
    if size == 0.0 || outfits[outfit].level_count == 0u {
        return;
    }
    let centre = at.offset + turn(at.rotation, at.scale * outfits[outfit].centre);
    let reach = size * outfits[outfit].reach;

    var seen = true;
    var shadow_seen = frame.views > 1u && outfits[outfit].casts_shadow != 0u;
    for (var side = 0u; side < 6u; side++) {
        let plane = frame.planes[side];
        let inside = dot(plane, vec4f(centre, 1.0)) >= -reach;
        seen = seen && inside;
        shadow_seen = shadow_seen && (inside || dot(plane.xyz, frame.to_sun) < 0.0);
    }
    if !seen && !shadow_seen {
        return;
    }

    let body = at.offset + turn(at.rotation, at.scale * outfits[outfit].rest_centre);
    // Bounds are loose, so the level goes by the rest pose, until a clip could bring some part much nearer than that.
    let girth = size * outfits[outfit].rest_reach;
    let nearest = clamp(length(body) - girth, 0.0, 2.0 * (max(length(centre) - reach, 0.0) + girth));
    let pixel = frame.pixel_width + frame.pixel_spread * nearest;
    let pixels = select(frame.detail, sign(frame.detail), outfits[outfit].own_levels != 0u);
    let signs = bitcast<vec3u>(at.scale);
    var mark = (signs.x ^ signs.y ^ signs.z) & MIRRORED;
    var finest = NONE;
    if seen {
        finest = level_for(outfit, pixels * pixel / size);
        mark |= finest + 1u;
        atomicAdd(&work.cells[draw_of(outfit, finest, 0u, mark)], 1u);
    }
    let across = (vec4f(centre, 1.0) * frame.sun_from_offset).xy;
    for (var view = 1u; shadow_seen && view < frame.views; view++) {
        let cascade = frame.cascades[view - 1u];
        let aside = abs(across - cascade.xy);
        let outwards = max(aside.x, aside.y);
        if (outwards - reach) * cascade.z < 1.0 {
            let level = level_for(outfit, SHADOW_SLACK * pixels * max(pixel, cascade.w) / size);
            finest = min(finest, level);
            mark |= (level + 1u) << (LEVEL_BITS * view);
            atomicAdd(&work.cells[draw_of(outfit, level, view, mark)], 1u);
            // A point reads the first cascade that holds it, so later ones need not repeat this.
            shadow_seen = (outwards + reach) * cascade.z > 0.97;
        }
    }
    if finest == NONE {
        return;
    }

    let rate = LIMB_SPEED * reach / max(max(frame.detail, 1e-3) * pixel, 1e-6 * reach + 1e-30);
    let halvings = ceil(log2(max(rate, 1.0))) - f32(work.pressure);
    var grain = u32(clamp(halvings, f32(ROUGHEST), f32(EXACT)));
    if frame.detail == 0.0 && work.pressure == 0u {
        grain = EXACT;
    }
    marks[row] = vec2u(mark, claim_pose(row, outfit, finest, grain));
}

// Coarsens every pose evenly while they overflow the fine pool, and relaxes when far from that.
fn adjust_pressure() {
    let pool = frame.pools[0];
    let by_poses = 2.0 * f32(atomicLoad(&work.poses[0])) / f32(pool.y);
    let load = max(by_poses, f32(atomicLoad(&work.joints[0])) / f32(pool.w));
    if load > 1.0 {
        work.pressure = min(work.pressure + 1u, 20u);
    } else if (load < 0.2 || frame.pools[1].w == 0u) && work.pressure > 0u {
        work.pressure -= 1u;
    }
}

@compute @workgroup_size(64)
fn allot(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x;
    if first == 0u {
        adjust_pressure();
    }
    if first >= 2u * frame.views * frame.lane || draws[first].pieces == 0u {
        return;
    }
    let count = atomicLoad(&work.cells[first]);
    let start = atomicAdd(&work.entries, count);
    atomicStore(&work.cells[first], start);
    var each = 0u;
    for (var draw = first; draw < first + draws[first].pieces; draw++) {
        draws[draw].instance_count = count;
        draws[draw].first_entry = start;
        each += draws[draw].index_count / 3u;
    }
    if draws[first].view == 0u {
        atomicAdd(&work.figures, count);
    }
    let low = count * each;
    let high = u32(round((f32(count) * f32(each) - f32(low)) / 4294967296.0));
    let carry = u32(atomicAdd(&work.triangles[0], low) > ~low);
    atomicAdd(&work.triangles[1], high + carry);
}

fn linear_from(bytes: u32) -> vec4f {
    let color = unpack4x8unorm(bytes);
    let curved = pow((color.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
}

fn packed(color: vec4f) -> vec2u {
    return vec2u(pack2x16unorm(color.xy), pack2x16unorm(color.zw));
}

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    let mark = marks[row];
    if mark.x == 0u {
        return;
    }
    let style = styles[row];
    for (var view = 0u; view < frame.views; view++) {
        let level = (mark.x >> (LEVEL_BITS * view)) & LEVEL_MASK;
        if level != 0u {
            let entry = atomicAdd(&work.cells[draw_of(style.outfit, level - 1u, view, mark.x)], 1u);
            textureStore(entries, entry_texel(entry), vec4u(page.first_row + row));
        }
    }

    var palette = mark.y;
    if palette != NONE {
        palette = atomicLoad(&work.cells[palette_cell(palette)]);
    }
    if palette != NONE && palette >= FORWARDED {
        palette = atomicLoad(&work.cells[palette_cell(palette - FORWARDED)]);
    }
    // With both pools spent there is no pose to show, so the figure shrinks to nothing.
    let posed = palette != NONE;
    let at = placement_of(row);
    let scale = vec4f(select(vec3f(0.0), at.scale, posed), opacity_of(style));
    let colors = vec4u(packed(linear_from(style.tint)), packed(linear_from(style.flash)));
    let texel = record_texel(page.first_row + row);
    textureStore(records, texel, vec4u(bitcast<vec3u>(at.offset), select(0u, palette, posed)));
    textureStore(records, texel + vec2u(1u, 0u), bitcast<vec4u>(at.rotation));
    textureStore(records, texel + vec2u(2u, 0u), bitcast<vec4u>(scale));
    textureStore(records, texel + vec2u(3u, 0u), colors);
}
