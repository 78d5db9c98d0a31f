// Gives figures that have the same pose one matrix palette, through a hash table with open
// addressing and double hashing. The hash only says where to look: a figure shares a pose after
// comparing its own tracks with those of the figure that claimed it. A shader sees the tracks of
// one page, so poses are shared within a page.
//
// If the poses do not fit, the frame discards them all and makes another attempt with coarser ones.
// Whether they fit, and which figures are coarsened, depend on neither the order in which threads
// run nor earlier frames.

const MAX_PROBES = 128u;
// A key has two bits for its attempt. `passes/cull.rs` records this many retries.
const LAST_ATTEMPT = 3u;
// Sums of costs stop growing here, so that they cannot wrap.
const MAX_CLASS_COST = 0x40000000u;

fn hash_word(hash: vec2u, word: u32) -> vec2u {
    let product = (hash ^ vec2u(word)) * vec2u(0x9e3779b1u, 0x85ebca6bu);
    let folded = (product ^ (product >> vec2u(15u, 13u))) * vec2u(0x2c1b3c6du, 0xc2b2ae35u);
    return folded ^ (folded >> vec2u(16u));
}

// A clip whose weights were rounded to nothing is no part of a pose.
fn has_effect(track: Track) -> bool {
    return (track.source >= MORPH && track.source < ADDITIVE) || track.weights != 0u;
}

fn hash_pose(first_step: u32, blend: Blend) -> vec2u {
    var hash = hash_word(hash_word(vec2u(1u), page.first_row), first_step);
    for (var index = 0u; index < blend.count; index++) {
        let track = track_of(blend, index);
        if has_effect(track) {
            hash = hash_word(hash_word(hash_word(hash, track.source), bitcast<u32>(track.value)), track.weights);
        }
    }
    return hash;
}

fn have_same_tracks(one: Blend, other: Blend) -> bool {
    let counts = vec2u(one.count, other.count);
    var at = vec2u(0u);
    var is_same = true;
    while is_same && any(at < counts) {
        let first = track_of(one, min(at.x, counts.x - 1u));
        let second = track_of(other, min(at.y, counts.y - 1u));
        let skips = vec2u(u32(at.x < counts.x && !has_effect(first)), u32(at.y < counts.y && !has_effect(second)));
        if any(skips != vec2u(0u)) {
            at += skips;
        } else {
            is_same = all(at < counts) && first.source == second.source && first.weights == second.weights
                && bitcast<u32>(first.value) == bitcast<u32>(second.value);
            at += vec2u(1u);
        }
    }
    return is_same;
}

// Returns whether `key` names the pose that `blend` gives to the traversal at `first_step`.
fn is_same_pose(key: PoseKey, first_step: u32, blend: Blend, is_retry: bool) -> bool {
    let row = key.row - page.first_row;
    if row >= page.rows || outfits[styles[row].outfit].lods[key.lod].first_step != first_step {
        return false;
    }
    var theirs = blend_of(row, key.time_step);
    if is_retry {
        theirs = reduced_blend_of(row, key.time_step);
    }
    return have_same_tracks(blend, theirs);
}

// A bucket that an earlier attempt filled is free again, so a retry need not clear the table.
fn is_free(word: u32, attempt: u32) -> bool {
    return word == 0u || unpack_pose_key(word).attempt != attempt;
}

// Returns the index in `scratch.words` of the palette that belongs to a bucket.
fn palette_word(bucket: u32) -> u32 {
    return frame.pose_table + frame.pose_buckets + bucket;
}

fn palette_size(outfit: u32, lod: u32) -> u32 {
    return outfits[outfit].morphs + outfits[outfit].lods[lod].joints;
}

// Allocates a new pose's palette and the job that fills it. With no room, the palette is `NONE`.
fn allocate_palette(bucket: u32, outfit: u32, key: PoseKey) {
    let room = select(frame.pose_capacity, frame.pose_budget, key.attempt == 0u);
    let size = palette_size(outfit, key.lod);
    let job = atomicAdd(&scratch.jobs, 1u);
    let start = atomicAdd(&scratch.joints, size);
    let fits = job < room.x && start + size <= room.y;
    let palette = select(NONE, start + outfits[outfit].morphs, fits);
    atomicStore(&scratch.words[palette_word(bucket)], palette);
    if job < frame.pose_capacity.x {
        atomicStore(&scratch.words[frame.job_list + 2u * job], pack_pose_key(key));
        atomicStore(&scratch.words[frame.job_list + 2u * job + 1u], palette);
    }
    if !fits {
        atomicStore(&scratch.overflowed, 1u);
    }
}

// Returns the bucket of a figure's pose, which the first figure to want it inserts, or `NONE` if
// there is no room. `is_retry` is a constant, which keeps the work of retries out of `classify`.
fn claim_pose(outfit: u32, lod: u32, row: u32, blend: Blend, is_retry: bool) -> u32 {
    let key = PoseKey(page.first_row + row, lod, blend.time_step, select(0u, scratch.attempt, is_retry));
    let first_step = outfits[outfit].lods[lod].first_step;
    let hash = hash_pose(first_step, blend);
    var found = NONE;
    var is_new = false;
    var probe = 0u;
    while found == NONE && probe < MAX_PROBES {
        let bucket = (hash.x + probe * (hash.y | 1u)) & (frame.pose_buckets - 1u);
        var word = atomicLoad(&scratch.words[frame.pose_table + bucket]);
        if is_free(word, key.attempt) {
            if atomicLoad(&scratch.overflowed) != 0u {
                break;
            }
            let swap = atomicCompareExchangeWeak(&scratch.words[frame.pose_table + bucket], word, pack_pose_key(key));
            is_new = swap.exchanged;
            word = swap.old_value;
        }
        // A weak exchange may fail on a free bucket, which is then tried again.
        if is_new {
            found = bucket;
        } else if !is_free(word, key.attempt) {
            found = select(NONE, bucket, is_same_pose(unpack_pose_key(word), first_step, blend, is_retry));
            probe++;
        }
    }
    if is_new {
        allocate_palette(found, outfit, key);
    } else if found == NONE {
        atomicStore(&scratch.overflowed, 1u);
    }
    return found;
}

fn finest_lod(lod_mask: u32) -> u32 {
    var finest = NONE;
    for (var view = 0u; view < frame.views; view++) {
        // A view that lacks the figure wraps round to `NONE`.
        let lod = lod_field(lod_mask, view) - 1u;
        finest = min(finest, select(lod % CROSS_FADING, NONE, lod == NONE));
    }
    return finest;
}

fn size_class_of(lod_mask: u32) -> u32 {
    return (lod_mask >> SIZE_CLASS_SHIFT) & 31u;
}

// The entry points below return at once unless the poses overflowed. Those that read rows have one
// workgroup for each tile, so that they then cost next to nothing.

// Sums what the figures of each size class would cost with no pose shared. Costs are in joints,
// with a least cost that keeps the number of poses within its budget too.
@compute @workgroup_size(64)
fn sum_pose_costs(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    if atomicLoad(&scratch.overflowed) == 0u {
        return;
    }
    let least = (frame.pose_budget.y + frame.pose_budget.x - 1u) / frame.pose_budget.x;
    let rows = rows_of_tile(tile.x);
    for (var row = rows.x + lane; row < rows.y; row += 64u) {
        let lod_mask = cull_results[row].lod_mask;
        if lod_mask == 0u {
            continue;
        }
        let outfit = styles[row].outfit;
        let size_class = size_class_of(lod_mask);
        let is_animated = outfits[outfit].clips + outfits[outfit].morphs + outfits[outfit].constraints != 0u;
        if is_animated && atomicLoad(&scratch.class_costs[size_class]) < MAX_CLASS_COST {
            atomicAdd(&scratch.class_costs[size_class], max(palette_size(outfit, finest_lod(lod_mask)), least));
        }
    }
}

@compute @workgroup_size(1)
fn begin_retry() {
    scratch.is_retrying = atomicExchange(&scratch.overflowed, 0u);
    if scratch.is_retrying != 0u {
        scratch.attempt += 1u;
        atomicStore(&scratch.jobs, 0u);
        atomicStore(&scratch.joints, 0u);
    }
}

// Claims every pose again. The figures that are largest on screen keep their time steps, as many as
// the budget could hold unshared, and the others take the coarsest. Later attempts keep fewer.
@compute @workgroup_size(64)
fn retry_poses(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    if scratch.is_retrying == 0u {
        return;
    }
    var left = frame.pose_budget.y / select(8u, 1u, scratch.attempt == 1u);
    // The budget runs out in the class `boundary`, of which it holds the fraction `kept`.
    var boundary = 31u;
    var kept = 0.0;
    while boundary > 0u {
        let cost = min(atomicLoad(&scratch.class_costs[boundary]), MAX_CLASS_COST);
        if cost > left {
            kept = f32(left) / f32(cost);
            break;
        }
        left -= cost;
        boundary--;
    }
    let coarse_step = select(COARSEST_STEP, SINGLE_CLIP_STEP, scratch.attempt == LAST_ATTEMPT);
    let rows = rows_of_tile(tile.x);
    for (var row = rows.x + lane; row < rows.y; row += 64u) {
        let lod_mask = cull_results[row].lod_mask;
        if lod_mask == 0u {
            continue;
        }
        let size_class = size_class_of(lod_mask);
        // Fibonacci hashing spreads the kept figures evenly over the rows.
        let fraction = f32((page.first_row + row) * 0x9e3779b9u) / 4294967296.0;
        let is_kept = size_class > boundary || (size_class == boundary && fraction < kept);
        let blend = reduced_blend_of(row, select(coarse_step, min(size_class, EXACT_STEP), is_kept));
        cull_results[row].bucket = claim_pose(styles[row].outfit, finest_lod(lod_mask), row, blend, true);
    }
}
