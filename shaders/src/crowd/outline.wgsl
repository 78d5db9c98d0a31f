// Draws outlines around the figures in a mask, by a Euclidean distance transform in two passes.
// `search_rows` finds the nearest covered pixel in each row, and `outline` the nearest of those.

// The mask holds each outline's colour, multiplied by how much of the pixel its figure covers.
@group(1) @binding(0) var outline_mask: texture_2d<f32>;
@group(1) @binding(1) var row_offsets: texture_2d<i32>;

const NO_OFFSET = 127;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(vec2u(index & 1u, index >> 1u)) - 1.0, 0.0, 1.0);
}

fn within_picture(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(textureDimensions(outline_mask)) - 1);
}

fn mask_at(pixel: vec2i) -> vec4f {
    return textureLoad(outline_mask, within_picture(pixel), 0);
}

// Estimates how far away a silhouette is that covers this share of the pixel at `offset`.
fn distance_to_edge(offset: vec2i, coverage: f32) -> f32 {
    return select(1e9, length(vec2f(offset)) + 0.5 - coverage, coverage > 0.0);
}

@fragment
fn search_rows(@builtin(position) position: vec4f) -> @location(0) vec4i {
    let radius = i32(ceil(frame.outline_width));
    var nearest = 1e9;
    var found = NO_OFFSET;
    for (var x = -radius; x <= radius; x++) {
        let apart = distance_to_edge(vec2i(x, 0), mask_at(vec2i(position.xy) + vec2i(x, 0)).a);
        found = select(found, x, apart < nearest);
        nearest = min(nearest, apart);
    }
    return vec4i(found);
}

@fragment
fn outline(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let radius = i32(ceil(frame.outline_width));
    var nearest = 1e9;
    var color = vec4f(1.0);
    for (var y = -radius; y <= radius; y++) {
        let x = textureLoad(row_offsets, within_picture(pixel + vec2i(0, y)), 0).x;
        if x != NO_OFFSET {
            let masked = mask_at(pixel + vec2i(x, y));
            let apart = distance_to_edge(vec2i(x, y), masked.a);
            color = select(color, masked, apart < nearest);
            nearest = min(nearest, apart);
        }
    }
    let alpha = saturate(frame.outline_width + 0.5 - nearest) * (1.0 - mask_at(pixel).a);
    if alpha <= 0.0 {
        discard;
    }
    return encode_output(vec4f(color.rgb / color.a, alpha));
}
