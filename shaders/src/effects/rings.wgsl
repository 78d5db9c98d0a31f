// A ring is cut from a level square by its distance from the middle.

struct Ring {
    offset: vec3f,
    radius: f32,
    width: f32,
    color: u32,
    inside: u32,
    opacity: f32,
}

@group(0) @binding(1) var<storage> rings: array<Ring>;

struct Disc {
    @builtin(position) position: vec4f,
    // Metres from the middle.
    @location(0) place: vec2f,
    // The radius of the middle of the stroke, and its width.
    @location(1) @interpolate(flat) shape: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) inside: vec4f,
    @location(4) offset: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Disc {
    let ring = rings[index / 6u];
    let place = corner_of(index) * (ring.radius + 4.0 * metres_per_pixel(ring.offset));
    let offset = ring.offset + vec3f(place.x, 0.0, place.y);
    let width = min(ring.width, ring.radius);
    let color = from_srgb(unpack4x8unorm(ring.color)) * ring.opacity;
    let inside = from_srgb(unpack4x8unorm(ring.inside)) * ring.opacity;
    return Disc(project(offset), place, vec2f(ring.radius - 0.5 * width, width), color, inside, offset);
}

@fragment
fn fragment(disc: Disc) -> @location(0) vec4f {
    let reach = length(disc.place);
    let outward = disc.place / max(reach, 1e-6);
    let pixel = max(length(vec2f(dot(dpdx(disc.place), outward), dot(dpdy(disc.place), outward))), 1e-6);
    let beyond = (reach - disc.shape.x) / pixel;
    let stroke = disc.color * saturate(0.5 + 0.5 * max(disc.shape.y / pixel, 1.0) - abs(beyond));
    return (stroke + disc.inside * saturate(0.5 - beyond) * (1.0 - stroke.a)) * clearness(disc.offset);
}
