// A particle's place is a closed form of its age, under steady gravity and linear drag.

struct Spray {
    offset: vec3f,
    // Of its first particle, in seconds. Each next one is `interval` younger.
    age: f32,
    drift: vec3f,
    interval: f32,
    axis: vec3f,
    scale: f32,
    seed: u32,
    recipe: u32,
    opacity: f32,
    // How many particles each one that is drawn stands for.
    stride: f32,
}

struct Recipe {
    gravity: vec3f,
    drag: f32,
    life: vec2f,
    speed: vec2f,
    cone_cosine: f32,
    radius: f32,
    stretch: f32,
    glows: u32,
    // The indices of the last size and of the last colour.
    last_size: u32,
    last_color: u32,
    cover: f32,
    inherit: f32,
    sizes: array<f32, 8>,
    colors: array<vec4f, 8>,
}

// A spray's index in the high half, and a particle's in the low.
@group(0) @binding(1) var<storage> particles: array<u32>;
@group(0) @binding(2) var<storage> sprays: array<Spray>;
@group(0) @binding(3) var<storage> recipes: array<Recipe>;

const TAU = 6.2831853;
// A particle is drawn no smaller than this many pixels across, and fainter to make up for it.
const LEAST_PIXELS = 2.2;

struct Speck {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

// Four numbers from 0 to 1.
fn dice(seed: u32) -> vec4f {
    var bits = (vec4u(seed) + vec4u(0x243f6a88u, 0x85a308d3u, 0x13198a2eu, 0x03707344u)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> vec4u(15u))) * 0x85ebca77u;
    bits = (bits ^ (bits >> vec4u(13u))) * 0xc2b2ae3du;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

// Spread evenly over the directions within a cone.
fn within(axis: vec3f, cone_cosine: f32, roll: vec2f) -> vec3f {
    let along = mix(1.0, cone_cosine, roll.x);
    let side = normalize(cross(axis, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(axis.y) > 0.9)));
    let around = side * cos(TAU * roll.y) + cross(axis, side) * sin(TAU * roll.y);
    return axis * along + around * sqrt(max(1.0 - along * along, 0.0));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Speck {
    let particle = particles[index / 6u];
    let spray = sprays[particle >> 16u];
    let recipe = &recipes[spray.recipe];
    let number = particle & 0xffffu;
    let flight = dice(spray.seed + number);
    let start = dice(~(spray.seed + number));

    let delay = f32(number) * spray.interval;
    let age = max(spray.age - delay, 0.0);
    let spent = age / mix(recipe.life.x, recipe.life.y, flight.x);
    if spent >= 1.0 {
        return Speck();
    }

    // The integrals of the share of speed that drag has left. Series keep them exact near 0.
    let slowed = recipe.drag * age;
    let kept = exp(-slowed);
    let safe = max(slowed, 0.05);
    let coast = age * select((1.0 - kept) / safe, 1.0 - slowed * (0.5 - slowed / 6.0), slowed < 0.05);
    let fall = age * age * select((safe - 1.0 + kept) / (safe * safe), 0.5 - slowed / 6.0, slowed < 0.05);
    let thrown = within(spray.axis, recipe.cone_cosine, flight.yz) * mix(recipe.speed.x, recipe.speed.y, flight.w);
    let scatter = within(spray.axis, -1.0, start.xy) * recipe.radius * pow(start.z + 1e-6, 1.0 / 3.0);
    let way = scatter + thrown * coast + recipe.gravity * fall;
    let streak = (thrown * kept + recipe.gravity * coast) * min(recipe.stretch, age) * spray.scale;
    let offset = spray.offset + spray.drift * (delay + recipe.inherit * age) + way * spray.scale - 0.5 * streak;

    let size_at = spent * f32(recipe.last_size);
    let size_key = u32(size_at);
    let sizes = vec2f(recipe.sizes[size_key], recipe.sizes[min(size_key + 1u, 7u)]);
    let size = mix(sizes.x, sizes.y, fract(size_at)) * spray.scale;
    let color_at = spent * f32(recipe.last_color);
    let color_key = u32(color_at);
    let color = mix(recipe.colors[color_key], recipe.colors[min(color_key + 1u, 7u)], fract(color_at));

    let drawn = max(size, LEAST_PIXELS * metres_per_pixel(offset));
    let swept = vec2f(dot(streak, view.right), dot(streak, view.up));
    let sweep = length(swept);
    let along = select(vec2f(1.0, 0.0), swept / max(sweep, 1e-9), sweep > 1e-6);
    let corner = corner_of(index);
    let aside = 0.5 * (along * corner.x * (drawn + sweep) + vec2f(-along.y, along.x) * corner.y * drawn);
    // Drawing it at its front keeps it from cutting into the ground.
    let clip = project(offset + view.right * aside.x + view.up * aside.y);
    let front = project(brought_forward(offset, 0.5 * size));

    let glows = recipe.glows == 1u;
    let shrunk = size / drawn;
    // Glare makes far sparks look brighter than their area would.
    let share = min(select(shrunk * shrunk, shrunk, glows) * spray.stride, select(1.0, 2.0, glows));
    // What is about to fill the picture fades instead.
    let close = select(saturate((dot(offset, view.forward) - view.near) / max(size, 1e-6)), 1.0, view.pixel_spread == 0.0);
    let opacity = saturate(color.a) * spray.opacity * share * close * clearness(offset);
    let lit = from_linear(color.rgb * select(view.daylight, vec3f(1.0), glows));
    let position = vec4f(clip.xy, front.z / front.w * clip.w, clip.w);
    return Speck(position, corner, vec4f(lit, recipe.cover) * opacity);
}

@fragment
fn fragment(speck: Speck) -> @location(0) vec4f {
    let inside = saturate(1.0 - dot(speck.corner, speck.corner));
    return speck.color * inside * inside;
}
