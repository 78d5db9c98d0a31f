// Draws stateless particles as billboards. A particle's position is a closed-form function of its
// age, under constant gravity and linear drag.

// A batch is a run of particles that are born at even intervals along a straight path.
struct GpuParticleBatch {
    offset: vec3f,
    // This is the age of the first particle, in seconds. Each later one is `interval` younger.
    age: f32,
    source_velocity: vec3f,
    interval: f32,
    axis: vec3f,
    scale: f32,
    seed: u32,
    params: u32,
    opacity: f32,
    // Each particle that is drawn stands for this many.
    stride: f32,
}

struct GpuEmitterParams {
    gravity: vec3f,
    drag: f32,
    life: vec2f,
    speed: vec2f,
    cone_cosine: f32,
    radius: f32,
    stretch: f32,
    glows: u32,
    // These are the indices of the last size and of the last colour.
    last_size: u32,
    last_color: u32,
    coverage: f32,
    inherit: f32,
    sizes: array<f32, 8>,
    colors: array<vec4f, 8>,
}

// Each element has a batch's index in its high half, and a particle's index in its low half.
@group(0) @binding(1) var<storage> particles: array<u32>;
@group(0) @binding(2) var<storage> batches: array<GpuParticleBatch>;
@group(0) @binding(3) var<storage> emitter_params: array<GpuEmitterParams>;

const TAU = 6.2831853;
// A particle is drawn no smaller than this many pixels across, and fainter to make up for it.
const MIN_PIXELS = 2.2;
// With HDR, glowing particles pile up to this brightness, or to their own if that is more.
const PILE_BRIGHTNESS = 2.5;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    // x is how much the particle is shaded as a flame, y is its heat at its rim, and zw place its
    // ripples.
    @location(2) @interpolate(flat) flame: vec4f,
}

// Hashes a seed to four numbers from 0 to 1.
fn random4(seed: u32) -> vec4f {
    var bits = (vec4u(seed) + vec4u(0x243f6a88u, 0x85a308d3u, 0x13198a2eu, 0x03707344u)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> vec4u(15u))) * 0x85ebca77u;
    bits = (bits ^ (bits >> vec4u(13u))) * 0xc2b2ae3du;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

// Maps two random numbers to a direction, distributed uniformly within a cone.
fn sample_cone(axis: vec3f, cone_cosine: f32, random: vec2f) -> vec3f {
    let along = mix(1.0, cone_cosine, random.x);
    let side = normalize(cross(axis, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(axis.y) > 0.9)));
    let around = side * cos(TAU * random.y) + cross(axis, side) * sin(TAU * random.y);
    return axis * along + around * sqrt(max(1.0 - along * along, 0.0));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let particle = particles[index / 6u];
    let batch = batches[particle >> 16u];
    let params = &emitter_params[batch.params];
    let number = particle & 0xffffu;
    let flight_random = random4(batch.seed + number);
    let start_random = random4(~(batch.seed + number));

    let delay = f32(number) * batch.interval;
    let age = max(batch.age - delay, 0.0);
    let life_share = age / mix(params.life.x, params.life.y, flight_random.x);
    if life_share >= 1.0 {
        return Fragment();
    }

    // Displacement comes from the first and second integrals of the share of speed that drag has
    // left. Taylor series keep them exact near 0.
    let drag_time = params.drag * age;
    let speed_share = exp(-drag_time);
    let safe = max(drag_time, 0.05);
    let velocity_time = age * select((1.0 - speed_share) / safe, 1.0 - drag_time * (0.5 - drag_time / 6.0), drag_time < 0.05);
    let gravity_time = age * age * select((safe - 1.0 + speed_share) / (safe * safe), 0.5 - drag_time / 6.0, drag_time < 0.05);
    let velocity = sample_cone(batch.axis, params.cone_cosine, flight_random.yz) * mix(params.speed.x, params.speed.y, flight_random.w);
    let scatter = sample_cone(batch.axis, -1.0, start_random.xy) * params.radius * pow(start_random.z + 1e-6, 1.0 / 3.0);
    let displacement = scatter + velocity * velocity_time + params.gravity * gravity_time;
    let streak = (velocity * speed_share + params.gravity * velocity_time) * min(params.stretch, age) * batch.scale;
    let offset = batch.offset + batch.source_velocity * (delay + params.inherit * age) + displacement * batch.scale - 0.5 * streak;

    let size_at = life_share * f32(params.last_size);
    let size_key = u32(size_at);
    let sizes = vec2f(params.sizes[size_key], params.sizes[min(size_key + 1u, 7u)]);
    let size = mix(sizes.x, sizes.y, fract(size_at)) * batch.scale;
    let color_at = life_share * f32(params.last_color);
    let color_key = u32(color_at);
    let color = mix(params.colors[color_key], params.colors[min(color_key + 1u, 7u)], fract(color_at));

    let drawn = max(size, MIN_PIXELS * metres_per_pixel(offset));
    let swept = vec2f(dot(streak, frame.right), dot(streak, frame.up));
    let sweep = length(swept);
    let along = select(vec2f(1.0, 0.0), swept / max(sweep, 1e-9), sweep > 1e-6);
    let corner = quad_corner(index);
    let corner_offset = 0.5 * (along * corner.x * (drawn + sweep) + vec2f(-along.y, along.x) * corner.y * drawn);
    // The quad takes the depth of the particle's front, which keeps it from cutting into the
    // ground.
    let clip = project(offset + frame.right * corner_offset.x + frame.up * corner_offset.y);
    let front = project(toward_camera(offset, 0.5 * size));

    let glows = params.glows == 1u;
    let shrunk = size / drawn;
    // Glare makes far sparks look brighter than their area would.
    let share = min(select(shrunk * shrunk, shrunk, glows) * batch.stride, select(1.0, 2.0, glows));
    // A particle that is about to fill the picture fades out instead.
    let near_fade = select(saturate((dot(offset, frame.forward) - frame.near) / max(size, 1e-6)), 1.0, is_orthographic());
    let opacity = saturate(color.a) * batch.opacity * share * near_fade * fog_transmittance(offset);
    let light = color.rgb * select(frame.daylight, vec3f(1.0), glows);
    let lit = select(target_from_linear(light), max(light, vec3f(0.0)) * frame.exposure, frame.exposure > 0.0);
    let position = vec4f(clip.xy, front.z / front.w * clip.w, clip.w);
    // Real fire absorbs its own light, so a deep one is not much brighter than a thin one. Without
    // that, a pile of particles in HDR would add up to a white disc.
    let peak = max(color.r, max(color.g, color.b));
    let absorbed = select(0.0, saturate(peak / PILE_BRIGHTNESS), frame.exposure > 0.0);
    // Sparks are too small to shade. In a ball of fire, what has flown farthest sideways is coolest.
    let is_flame = f32(glows) * saturate(peak - 1.0) * saturate(size / (6.0 * metres_per_pixel(offset)) - 0.7);
    let sideways = length(vec2f(dot(velocity, frame.right), dot(velocity, frame.up))) / max(params.speed.y, 1e-6);
    let heat = 0.5 - 0.3 * (1.0 - params.cone_cosine) * sideways;
    let flame = vec4f(is_flame, heat, TAU * start_random.wz + vec2f(4.0, -3.0) * life_share);
    return Fragment(position, corner, vec4f(lit, max(params.coverage, absorbed)) * opacity, flame);
}

fn particle_color(in: Fragment) -> vec4f {
    let inside = saturate(1.0 - dot(in.corner, in.corner));
    return in.color * inside * inside;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return particle_color(in);
}

// Shades a particle that is brighter than white as a puff of flame, whose middle is hotter than its
// rim. Heat raises the brightness and the middle channel, which takes orange from red to yellow.
fn shaded_as_flame(color: vec3f, in: Fragment) -> vec3f {
    let bent = 2.2 * in.corner + in.flame.zw + 1.3 * sin(3.0 * in.corner.yx + in.flame.wz);
    let ripple = sin(bent.x) * sin(bent.y);
    let heat = clamp(in.flame.y + 0.7 * saturate(1.0 - dot(in.corner, in.corner)) + 0.25 * ripple, 0.0, 1.25);
    let least = min(color.r, min(color.g, color.b));
    let range = max(color.r, max(color.g, color.b)) - least;
    let exponent = max(1.0 + in.flame.x * (1.1 - 1.6 * heat), 0.35);
    let shifted = least + range * pow(max((color - least) / max(range, 1e-9), vec3f(1e-9)), vec3f(exponent));
    return shifted * mix(1.0, 0.05 + 0.95 * heat * heat, in.flame.x);
}

// These are the two targets that `crowd/output.wgsl` describes.
struct HdrOutput {
    @location(0) color: vec4f,
    @location(1) shares: vec4f,
}

// Added light makes a pixel subject to tone mapping as covering it does, so that a fire in front of
// an exact colour is not clipped.
@fragment
fn fragment_hdr(in: Fragment) -> HdrOutput {
    var color = particle_color(in);
    if in.flame.x > 0.0 {
        color = vec4f(shaded_as_flame(color.rgb, in), color.a);
    }
    let peak = max(color.r, max(color.g, color.b));
    return HdrOutput(color, vec4f(0.0, 0.0, 0.0, saturate(max(color.a, peak))));
}
