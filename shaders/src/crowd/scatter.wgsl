// Writes scattered changes into a page's columns. They are uploaded as one list, since a copy for
// each would cost a barrier for each.

const COLUMN_SHIFT = 30u;
const TRANSFORM_COLUMN = 0u;
const STYLE_COLUMN = 1u;

struct Patch {
    // The top two bits name the column, and the rest are an index into it.
    address: u32,
    words: array<u32, 6>,
}

struct Patches {
    count: u32,
    list: array<Patch>,
}

@group(0) @binding(2) var<storage> patches: Patches;
@group(0) @binding(3) var<storage, read_write> transforms: array<array<u32, 6>>;
@group(0) @binding(4) var<storage, read_write> styles: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> playheads: array<vec4u>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= patches.count {
        return;
    }
    let change = patches.list[id.x];
    let index = change.address & ((1u << COLUMN_SHIFT) - 1u);
    let words = vec4u(change.words[0], change.words[1], change.words[2], change.words[3]);
    switch change.address >> COLUMN_SHIFT {
        case TRANSFORM_COLUMN: { transforms[index] = change.words; }
        case STYLE_COLUMN: { styles[index] = words; }
        default: { playheads[index] = words; }
    }
}
