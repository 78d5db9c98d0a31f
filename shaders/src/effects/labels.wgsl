// Letters are cut from signed distance fields. An outline is the same letter, grown and drawn first.

// Texels of distance from the field's edge value to either end of its range.
const SPREAD = 8.0;
// Of the atlas, in texels.
const SIDE = 2048.0;

struct Letter {
    // Of the label.
    offset: vec3f,
    pixels_per_texel: f32,
    // Texels from the label's anchor to the letter's bottom left.
    place: vec2f,
    // The bottom left and the size in the atlas, in 16 bits for each axis.
    texel: u32,
    size: u32,
    color: u32,
    // Texels to thicken it by.
    growth: f32,
    unused: vec2u,
}

@group(0) @binding(1) var<storage> letters: array<Letter>;
@group(0) @binding(2) var atlas: texture_2d<f32>;
@group(0) @binding(3) var atlas_sampler: sampler;

struct Tile {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // Pixels for each texel, the growth, and a quarter of a pixel in `uv`.
    @location(1) @interpolate(flat) shape: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

fn halves(word: u32) -> vec2f {
    return vec2f(vec2u(word & 0xffffu, word >> 16u));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Tile {
    let letter = letters[index / 6u];
    let within = (0.5 + 0.5 * corner_of(index)) * halves(letter.size);
    let clip = project(brought_forward(letter.offset, 0.5));
    let pixel = round(pixel_of(clip)) + (letter.place + within) * letter.pixels_per_texel;
    let shape = vec3f(letter.pixels_per_texel, letter.growth, min(0.25 / letter.pixels_per_texel, 1.0) / SIDE);
    let color = from_srgb(unpack4x8unorm(letter.color)) * clearness(letter.offset);
    return Tile(at_pixel(pixel, clip), (halves(letter.texel) + within) / SIDE, shape, color);
}

// How much of a quarter of a pixel the letter covers.
fn cover(tile: Tile, aside: vec2f) -> f32 {
    let field = textureSampleLevel(atlas, atlas_sampler, tile.uv + aside * tile.shape.z, 0.0).r;
    return saturate(0.5 + 2.0 * tile.shape.x * ((2.0 * field - 1.0) * SPREAD + tile.shape.y));
}

@fragment
fn fragment(tile: Tile) -> @location(0) vec4f {
    let sum = cover(tile, vec2f(1.0, 1.0)) + cover(tile, vec2f(-1.0, 1.0))
        + cover(tile, vec2f(1.0, -1.0)) + cover(tile, vec2f(-1.0, -1.0));
    return tile.color * 0.25 * sum;
}
