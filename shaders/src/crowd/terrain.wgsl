// Reads the scene's height field. It needs no other file, and must agree with `HeightField` on the
// CPU. An "offset" is a position relative to the eye.

struct TerrainUniforms {
    // This is the offset of the grid's first point, were its height 0.
    corner: vec3f,
    // This is 1 over the grid's spacing, or 0 if the scene has no terrain.
    density: f32,
    // These are the column and the row of the grid's last point.
    last: vec2f,
    // This is 1 if a figure's own y already includes the ground's height.
    has_absolute_heights: u32,
    padding: u32,
}

// The numbers are high, so that any program can add these to its own bindings.
@group(0) @binding(30) var<uniform> terrain: TerrainUniforms;
@group(0) @binding(31) var terrain_heights: texture_2d<f32>;

fn has_terrain() -> bool {
    return terrain.density > 0.0;
}

// Returns, under the x and z of an offset, the ground's height in the world as x, and the metres
// that it rises in a metre along x and z as y and z. Past the grid, the nearest edge goes on.
fn terrain_height_and_slope(offset: vec2f) -> vec3f {
    let unclamped = (offset - terrain.corner.xz) * terrain.density;
    let grid = clamp(unclamped, vec2f(0.0), terrain.last);
    let cell = vec2u(min(grid, terrain.last - 1.0));
    let within = grid - vec2f(cell);
    let is_along_x = within.x >= within.y;
    let first = textureLoad(terrain_heights, cell, 0).x;
    let middle = textureLoad(terrain_heights, cell + select(vec2u(0u, 1u), vec2u(1u, 0u), is_along_x), 0).x;
    let steps = vec2f(middle - first, textureLoad(terrain_heights, cell + 1u, 0).x - middle);
    let rise = select(steps.yx, steps, is_along_x);
    return vec3f(first + dot(rise, within), select(vec2f(0.0), rise * terrain.density, grid == unclamped));
}

// Returns the y of the offset that lies on the ground under the x and z of an offset.
fn ground_offset(offset: vec2f) -> f32 {
    return terrain.corner.y + terrain_height_and_slope(offset).x;
}

// Returns the unit normal of the triangle under the x and z of an offset.
fn ground_normal(offset: vec2f) -> vec3f {
    let slope = terrain_height_and_slope(offset).yz;
    return normalize(vec3f(-slope.x, 1.0, -slope.y));
}
