// Draws an antialiased ring by each pixel's distance from the centre. It lies on one horizontal quad,
// or on several that follow the terrain.

struct RingQuad {
    offset: vec3f,
    radius: f32,
    width: f32,
    color: u32,
    inside: u32,
    opacity: f32,
    // On the terrain, these are the x and z of the quad's first and last corners, and the height of
    // each of its four, all relative to the centre. A horizontal quad has zeroes.
    area: vec4f,
    rises: vec4f,
}

@group(0) @binding(1) var<storage> rings: array<RingQuad>;

struct Fragment {
    @builtin(position) position: vec4f,
    // This is the position relative to the ring's centre, in metres.
    @location(0) local: vec2f,
    // x is the radius of the middle of the stroke, and y is the stroke's width.
    @location(1) @interpolate(flat) shape: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) inside: vec4f,
    @location(4) offset: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let ring = rings[index / 6u];
    let corner = quad_corner(index);
    let is_last = corner > vec2f(0.0);
    var local = select(ring.area.xy, ring.area.zw, is_last);
    if all(ring.area.xy == ring.area.zw) {
        local = corner * (ring.radius + 4.0 * metres_per_pixel(ring.offset));
    }
    let rises = select(ring.rises.xy, ring.rises.zw, is_last.y);
    let offset = ring.offset + vec3f(local.x, select(rises.x, rises.y, is_last.x), local.y);
    let width = min(ring.width, ring.radius);
    let color = target_from_srgb(unpack4x8unorm(ring.color)) * ring.opacity;
    let inside = target_from_srgb(unpack4x8unorm(ring.inside)) * ring.opacity;
    return Fragment(project(offset), local, vec2f(ring.radius - 0.5 * width, width), color, inside, offset);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let radius = length(in.local);
    let outward = in.local / max(radius, 1e-6);
    let pixel = max(length(vec2f(dot(dpdx(in.local), outward), dot(dpdy(in.local), outward))), 1e-6);
    let beyond = (radius - in.shape.x) / pixel;
    let stroke = in.color * saturate(0.5 + 0.5 * max(in.shape.y / pixel, 1.0) - abs(beyond));
    return (stroke + in.inside * saturate(0.5 - beyond) * (1.0 - stroke.a)) * fog_transmittance(in.offset);
}
