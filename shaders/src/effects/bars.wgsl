// Draws health bars as billboards. They are snapped to whole pixels, which keeps their edges sharp
// at any size.

struct BarQuad {
    offset: vec3f,
    fill: f32,
    // This packs the width and the height in 16 bits each, in 256ths of a metre.
    size: u32,
    empty: u32,
    full: u32,
    background: u32,
}

@group(0) @binding(1) var<storage> bars: array<BarQuad>;

struct Fragment {
    @builtin(position) position: vec4f,
    // This is measured in pixels from the bar's bottom left corner.
    @location(0) pixel: vec2f,
    // This holds the width, the height, the border and the filled width, in pixels.
    @location(1) @interpolate(flat) shape: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) background: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let bar = bars[index / 6u];
    let exact = vec2f(vec2u(bar.size & 0xffffu, bar.size >> 16u)) / (256.0 * metres_per_pixel(bar.offset));
    let size = max(round(exact), vec2f(1.0));
    let border = select(0.0, max(floor(0.16 * size.y), 1.0), size.y >= 4.0);
    let clip = project(toward_camera(bar.offset, 0.3));
    let pixel = (0.5 + 0.5 * quad_corner(index)) * size;
    let position = clip_from_pixel(round(pixel_from_clip(clip) - 0.5 * size) + pixel, clip);

    // Keeping the brightness up takes red to green through yellow, and not through brown.
    let empty = unpack4x8unorm(bar.empty);
    let full = unpack4x8unorm(bar.full);
    let mixed = mix(empty, full, bar.fill);
    let brightness_scale = mix(brightest(empty), brightest(full), bar.fill) / max(brightest(mixed), 1e-3);
    let opacity = fog_transmittance(bar.offset) * saturate(0.5 * (exact.x - 3.0));
    let color = target_from_srgb(vec4f(mixed.rgb * brightness_scale, mixed.a));
    let shape = vec4f(size, border, bar.fill * (size.x - 2.0 * border));
    return Fragment(position, pixel, shape, color * opacity, target_from_srgb(unpack4x8unorm(bar.background)) * opacity);
}

fn brightest(color: vec4f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Returns the share of a pixel that a box with round corners covers.
fn rounded_box_coverage(pixel: vec2f, size: vec2f, inset: f32) -> f32 {
    let radius = max(0.3 * (size.y - 4.0) - inset, 0.0);
    let beyond = abs(pixel - 0.5 * size) - (0.5 * size - inset - radius);
    return saturate(0.5 + radius - length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let size = in.shape.xy;
    let border = in.shape.z;
    let filled = rounded_box_coverage(in.pixel, size, border) * saturate(border + in.shape.w - in.pixel.x + 0.5);
    let gradient = 0.8 + 0.3 * in.pixel.y / size.y;
    let front = vec4f(in.color.rgb * gradient, in.color.a) * filled;
    let color = front + in.background * rounded_box_coverage(in.pixel, size, 0.0) * (1.0 - front.a);
    if color.a < 0.02 {
        discard;
    }
    return color;
}
