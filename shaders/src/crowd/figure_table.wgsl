// Reads the optional columns of the instance table: each figure's colours, the values of its
// surface shaders, and its marks. The columns lie side by side in one texture, which is only as
// tall as the last row that has any of them needs.

const COLORS_COLUMN = 0u;
const VALUES_COLUMN = 1u;
// A figure's marks are its outline's colour, the number of its fade shader, and its seed.
const MARKS_COLUMN = 2u;

@group(0) @binding(12) var figure_table: texture_2d<u32>;

fn figure_column(row: u32, column: u32) -> vec4u {
    let last_line = textureDimensions(figure_table).y - 1u;
    let words = textureLoad(figure_table, vec2u(512u * column + (row & 511u), min(row >> 9u, last_line)), 0);
    return select(words, vec4u(0u), (row >> 9u) > last_line);
}
