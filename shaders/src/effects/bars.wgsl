// Bars lie on whole pixels, which keeps their edges sharp at any size.

struct Bar {
    offset: vec3f,
    fill: f32,
    // Width and height in 16 bits each, in 256ths of a metre.
    size: u32,
    empty: u32,
    full: u32,
    background: u32,
}

@group(0) @binding(1) var<storage> bars: array<Bar>;

struct Strip {
    @builtin(position) position: vec4f,
    // Pixels from the bottom left.
    @location(0) pixel: vec2f,
    // Width, height, border and filled width, in pixels.
    @location(1) @interpolate(flat) shape: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) background: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Strip {
    let bar = bars[index / 6u];
    let exact = vec2f(vec2u(bar.size & 0xffffu, bar.size >> 16u)) / (256.0 * metres_per_pixel(bar.offset));
    let size = max(round(exact), vec2f(1.0));
    let border = select(0.0, max(floor(0.16 * size.y), 1.0), size.y >= 4.0);
    let clip = project(brought_forward(bar.offset, 0.3));
    let pixel = (0.5 + 0.5 * corner_of(index)) * size;
    let position = at_pixel(round(pixel_of(clip) - 0.5 * size) + pixel, clip);

    // Keeping the brightness up takes red to green through yellow, and not through brown.
    let empty = unpack4x8unorm(bar.empty);
    let full = unpack4x8unorm(bar.full);
    let mixed = mix(empty, full, bar.fill);
    let lift = mix(brightest(empty), brightest(full), bar.fill) / max(brightest(mixed), 1e-3);
    let opacity = clearness(bar.offset) * saturate(0.5 * (exact.x - 3.0));
    let color = from_srgb(vec4f(mixed.rgb * lift, mixed.a));
    let shape = vec4f(size, border, bar.fill * (size.x - 2.0 * border));
    return Strip(position, pixel, shape, color * opacity, from_srgb(unpack4x8unorm(bar.background)) * opacity);
}

fn brightest(color: vec4f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// How much of a pixel a box with round corners covers.
fn covered(pixel: vec2f, size: vec2f, inset: f32) -> f32 {
    let radius = max(0.3 * (size.y - 4.0) - inset, 0.0);
    let beyond = abs(pixel - 0.5 * size) - (0.5 * size - inset - radius);
    return saturate(0.5 + radius - length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0));
}

@fragment
fn fragment(strip: Strip) -> @location(0) vec4f {
    let size = strip.shape.xy;
    let border = strip.shape.z;
    let filled = covered(strip.pixel, size, border) * saturate(border + strip.shape.w - strip.pixel.x + 0.5);
    let sheen = 0.8 + 0.3 * strip.pixel.y / size.y;
    let front = vec4f(strip.color.rgb * sheen, strip.color.a) * filled;
    let color = front + strip.background * covered(strip.pixel, size, 0.0) * (1.0 - front.a);
    if color.a < 0.02 {
        discard;
    }
    return color;
}
