// A line is a ribbon that faces the eye. Both of its ends lie in front of the near plane.

struct Line {
    start: vec3f,
    width: f32,
    end: vec3f,
    color: u32,
}

@group(0) @binding(1) var<storage> lines: array<Line>;

struct Ribbon {
    @builtin(position) position: vec4f,
    // Metres from the middle, half of the width, and a pixel's width.
    @location(0) across: vec3f,
    @location(1) offset: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Ribbon {
    let line = lines[index / 6u];
    let corner = corner_of(index);
    let offset = select(line.start, line.end, corner.x > 0.0);
    let way = pixel_of(project(line.end)) - pixel_of(project(line.start));
    let along = way / max(length(way), 1e-6);
    let pixel = metres_per_pixel(offset);
    let half_width = 0.5 * max(line.width, pixel);
    let aside = corner.y * (half_width + pixel);
    let clip = project(offset + (view.up * along.x - view.right * along.y) * aside);
    // A line that lies on the ground must not sink into it.
    let front = project(brought_forward(offset, 8.0 * (half_width + pixel)));
    let position = vec4f(clip.xy, front.z / front.w * clip.w, clip.w);
    return Ribbon(position, vec3f(aside, half_width, pixel), offset, from_srgb(unpack4x8unorm(line.color)));
}

@fragment
fn fragment(ribbon: Ribbon) -> @location(0) vec4f {
    let cover = saturate(0.5 + (ribbon.across.y - abs(ribbon.across.x)) / ribbon.across.z);
    return ribbon.color * cover * clearness(ribbon.offset);
}
