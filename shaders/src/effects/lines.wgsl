// Draws a line as an antialiased quad that faces the eye. The CPU has clipped both of its ends to
// the near plane.

struct LineQuad {
    start: vec3f,
    width: f32,
    end: vec3f,
    color: u32,
}

@group(0) @binding(1) var<storage> lines: array<LineQuad>;

struct Fragment {
    @builtin(position) position: vec4f,
    // This holds the distance from the line's axis, half of its width, and a pixel's width, in
    // metres.
    @location(0) across: vec3f,
    @location(1) offset: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let line = lines[index / 6u];
    let corner = quad_corner(index);
    let offset = select(line.start, line.end, corner.x > 0.0);
    let screen_direction = pixel_from_clip(project(line.end)) - pixel_from_clip(project(line.start));
    let along = screen_direction / max(length(screen_direction), 1e-6);
    let pixel = metres_per_pixel(offset);
    let half_width = 0.5 * max(line.width, pixel);
    let side_offset = corner.y * (half_width + pixel);
    let clip = project(offset + (frame.up * along.x - frame.right * along.y) * side_offset);
    // A line that lies on the ground must not sink into it.
    let front = project(toward_camera(offset, 8.0 * (half_width + pixel)));
    let position = vec4f(clip.xy, front.z / front.w * clip.w, clip.w);
    return Fragment(position, vec3f(side_offset, half_width, pixel), offset, target_from_srgb(unpack4x8unorm(line.color)));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let coverage = saturate(0.5 + (in.across.y - abs(in.across.x)) / in.across.z);
    return in.color * coverage * fog_transmittance(in.offset);
}
