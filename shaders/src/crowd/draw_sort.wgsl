// Sorts the visible figures into the indirect draws, by a stable counting sort. Each draw lists its
// figures in the order of their rows, so surfaces that coincide look the same in every frame.
//
// `rank` has one workgroup for each tile of rows. It counts the tile's figures in each draw, and
// numbers them. `allocate` turns the tiles' counts into offsets by a prefix sum, and gives each
// draw its range of `visible_rows`. `place` fills those ranges and writes each figure's record.

const VIEWS = 1u + CASCADES;
// A figure's kind is its batch and its lane of draws. It has at most this many digits.
const KIND_DIGITS = 4u;
const DIGIT_BITS = LOD_BITS;
const DIGIT_VALUES = 1u << DIGIT_BITS;

// A figure's draws are named by digits: its LOD in each view, and then those of its kind. For each
// value of each digit, two words here have a bit for each lane with that value. Intersecting those
// sets finds the lanes that are in the same draw, as ballots do in a warp-level multisplit
// (Ashkiani et al., 2016), with no need for subgroup operations.
var<workgroup> lane_sets: array<atomic<u32>, 2u * DIGIT_VALUES * (VIEWS + KIND_DIGITS)>;
// For each view, the first lane of each draw leaves its own rank here for the others.
var<workgroup> first_ranks: array<u32, 64u * VIEWS>;

// Returns the index in `lane_sets` of the lanes that have the same value of one digit as a figure.
fn lane_set_of(digit: u32, lod_mask: u32, kind: u32) -> u32 {
    if digit < frame.views {
        return 2u * (digit * DIGIT_VALUES + lod_field(lod_mask, digit));
    }
    return 2u * (digit * DIGIT_VALUES + (kind >> (DIGIT_BITS * (digit - frame.views))) % DIGIT_VALUES);
}

fn load_lane_set(index: u32) -> vec2u {
    return vec2u(atomicLoad(&lane_sets[index]), atomicLoad(&lane_sets[index + 1u]));
}

fn count_lanes(lanes: vec2u) -> u32 {
    return countOneBits(lanes.x) + countOneBits(lanes.y);
}

fn draw_count() -> u32 {
    return LANES * frame.all_views * frame.draws_per_list;
}

// Returns the draw that lists a figure a second time for its outline, or `NONE`.
fn outline_draw(row: u32, lod_mask: u32) -> u32 {
    let lod = lod_field(lod_mask, 0u);
    if frame.outline_view == 0u || lod == 0u || (styles[row].fade >> 24u) == 0u {
        return NONE;
    }
    return draw_of(styles[row].outfit, (lod - 1u) % CROSS_FADING, frame.outline_view, lod_mask);
}

// Returns the index in `scratch.words` of the first of the counts that belong to a row's tile.
fn tile_counts(row: u32) -> u32 {
    return ((page.first_row + row) >> firstTrailingBit(frame.tile_rows)) * draw_count();
}

@compute @workgroup_size(64)
fn rank(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let rows = rows_of_tile(tile.x);
    let counts = tile_counts(rows.x);
    let digits = frame.views + firstLeadingBit(LANES * frame.batches - 1u) / DIGIT_BITS + 1u;
    let word = lane / 32u;
    let bit = 1u << (lane % 32u);
    let earlier_lanes = select(vec2u(bit - 1u, 0u), vec2u(NONE, bit - 1u), word == 1u);
    for (var first = rows.x; first < rows.y; first += 64u) {
        let row = first + lane;
        let lod_mask = cull_results[row].lod_mask;
        let outfit = styles[row].outfit;
        let kind = LANES * outfits[select(outfit, 0u, lod_mask == 0u)].batch + lane_of(lod_mask);
        let own_digits = select(0u, digits, lod_mask != 0u);
        for (var digit = 0u; digit < own_digits; digit++) {
            atomicOr(&lane_sets[lane_set_of(digit, lod_mask, kind) + word], bit);
        }
        workgroupBarrier();

        var same_kind = vec2u(NONE);
        for (var digit = frame.views; digit < own_digits; digit++) {
            same_kind &= load_lane_set(lane_set_of(digit, lod_mask, kind));
        }
        var packed = 0u;
        for (var view = 0u; view < frame.views; view++) {
            let lod = lod_field(lod_mask, view);
            let same_draw = same_kind & load_lane_set(lane_set_of(view, lod_mask, kind));
            let first_lane = select(firstTrailingBit(same_draw.x), 32u + firstTrailingBit(same_draw.y), same_draw.x == 0u);
            if lod != 0u && lane == first_lane {
                let count = counts + draw_of(outfit, lod - 1u, view, lod_mask);
                first_ranks[64u * view + lane] = atomicAdd(&scratch.words[count], count_lanes(same_draw));
            }
            workgroupBarrier();

            packed = select(packed, 0u, view % 2u == 0u);
            if lod != 0u {
                let own_rank = first_ranks[64u * view + first_lane] + count_lanes(same_draw & earlier_lanes);
                packed |= own_rank << (16u * (view % 2u));
                cull_results[row].ranks[view / 2u] = packed;
            }
        }

        // The order of a mask's figures does not show, so they need no stable rank.
        let outlined = outline_draw(row, lod_mask);
        if outlined != NONE {
            let own_rank = atomicAdd(&scratch.words[counts + outlined], 1u);
            cull_results[row].ranks[2] = (cull_results[row].ranks[2] & 0xffffu) | (own_rank << 16u);
        }

        for (var digit = 0u; digit < own_digits; digit++) {
            atomicStore(&lane_sets[lane_set_of(digit, lod_mask, kind) + word], 0u);
        }
        // The next rows add to the same counts, and must do so after these.
        storageBarrier();
        workgroupBarrier();
    }
}

// Gives the draws of one LOD their range of `visible_rows`, and returns the triangles of one figure.
fn fill_draws(first: u32, start: u32, count: u32) -> u32 {
    var triangles_each = 0u;
    for (var draw = first; draw < first + draws[first].submesh_count; draw++) {
        var indices = draws[draw].indices_per_copy;
        draws[draw].figures = count;
        draws[draw].first_visible = start;
        if indices == 0u {
            indices = draws[draw].index_count;
            draws[draw].instance_count = count;
        } else {
            draws[draw].index_count = indices * min(count, COPIES);
            draws[draw].instance_count = (count + COPIES - 1u) / COPIES;
        }
        triangles_each += indices / 3u;
    }
    return triangles_each;
}

@compute @workgroup_size(64)
fn allocate(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x;
    if first >= draw_count() || draws[first].submesh_count == 0u {
        return;
    }
    // The coarser LOD of a cross-fade draws the finer one's figures, and is filled in with that.
    let is_cross_fade = frame.cross_fade_view != 0u && draws[first].view >= frame.cross_fade_view;
    if is_cross_fade && draws[first].view != frame.cross_fade_view {
        return;
    }
    var count = 0u;
    for (var tile = 0u; tile < frame.tiles; tile++) {
        let at = tile * draw_count() + first;
        let in_tile = atomicLoad(&scratch.words[at]);
        atomicStore(&scratch.words[at], count);
        count += in_tile;
    }
    // Where a draw's range lies does not show in the picture, so the ranges come in any order.
    let start = atomicAdd(&scratch.visible_count, count);
    var triangles_each = fill_draws(first, start, count);
    let coarser = first + draws[first].submesh_count + LANES * frame.draws_per_list;
    if is_cross_fade && coarser < draw_count() {
        triangles_each += fill_draws(coarser, start, count);
    }
    if draws[first].view == 0u || is_cross_fade {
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
    let lod_mask = cull_results[row].lod_mask;
    if lod_mask == 0u {
        return;
    }
    let style = styles[row];
    let offsets = tile_counts(row);
    for (var view = 0u; view < frame.views; view++) {
        let lod = lod_field(lod_mask, view);
        if lod != 0u {
            let draw = draw_of(style.outfit, lod - 1u, view, lod_mask);
            let own_rank = (cull_results[row].ranks[view / 2u] >> (16u * (view % 2u))) & 0xffffu;
            let index = draws[draw].first_visible + atomicLoad(&scratch.words[offsets + draw]) + own_rank;
            textureStore(visible_rows, visible_row_texel(index), vec4u(page.first_row + row));
        }
    }
    let outlined = outline_draw(row, lod_mask);
    if outlined != NONE {
        let index = draws[outlined].first_visible + atomicLoad(&scratch.words[offsets + outlined]) + (cull_results[row].ranks[2] >> 16u);
        textureStore(visible_rows, visible_row_texel(index), vec4u(page.first_row + row));
    }

    var palette = cull_results[row].bucket;
    if palette != NONE {
        palette = atomicLoad(&scratch.words[palette_word(palette)]);
    }
    // When even the last attempt had no room there is no pose to show, so the figure shows no vertex.
    let posed = palette != NONE;
    let placement = placement_of(row);
    let offset = placement.offset + rotate(placement.rotation, placement.scale * outfits[style.outfit].translation);
    let scale = placement.scale * outfits[style.outfit].size;
    let visibility = select(0u, outfits[style.outfit].visibility, posed);
    let opacity = u32(round(opacity_of(style) * FULL_OPACITY)) << PALETTE_BITS;
    var tint = unpack_srgb(style.tint);
    if lod_field(lod_mask, 0u) > CROSS_FADING {
        let error = allowed_pixels(style.outfit) * pixel_at_figure(style.outfit, placement) / largest_scale(placement);
        tint.a = fractional_lod(style.outfit, error) - f32(lod_field(lod_mask, 0u) - 1u - CROSS_FADING);
    }
    let colors = vec4u(pack_unorm16(tint), pack_unorm16(unpack_srgb(style.flash)));
    let texel = record_texel(page.first_row + row);
    textureStore(records, texel, vec4u(bitcast<vec3u>(offset), select(0u, palette, posed) | opacity));
    textureStore(records, texel + vec2u(1u, 0u), bitcast<vec4u>(placement.rotation));
    textureStore(records, texel + vec2u(2u, 0u), vec4u(bitcast<vec3u>(scale), visibility));
    textureStore(records, texel + vec2u(3u, 0u), colors);
}
