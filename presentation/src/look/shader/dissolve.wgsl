// Erodes a fading figure along the contours of value noise. `SurfaceShader::erosion` puts the
// constants `EDGE` and `CHARS` in front of this text.

// These are widths in the noise's range of 0 to 1.
const GLOW_WIDTH = 0.09;
const CHAR_WIDTH = 0.4;

fn lattice_values(cells: vec4u) -> vec4f {
    let mixed = (cells ^ (cells >> vec4u(15u))) * 0x2c1b3c6du;
    return vec4f(((mixed ^ (mixed >> vec4u(13u))) * 0x297a2d39u) >> vec4u(8u)) / 16777216.0;
}

fn value_noise(point: vec3f) -> f32 {
    let steps = vec3u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    let cell = dot(bitcast<vec3u>(vec3i(floor(point))), steps);
    let corners = cell + vec4u(0u, 1u, 0u, 1u) * steps.x + vec4u(0u, 0u, 1u, 1u) * steps.y;
    let within = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    let face = mix(lattice_values(corners), lattice_values(corners + steps.z), within.z);
    let edge = mix(face.xy, face.zw, within.y);
    return mix(edge.x, edge.y, within.x);
}

fn surface(in: Surface) -> Surface {
    let point = in.model_position * (7.0 / in.size) + 97.0 * in.seed;
    let noise = 0.7 * value_noise(point) + 0.3 * value_noise(2.7 * point);
    // The noise seldom leaves the middle of its range. Stretching it makes the area shrink steadily.
    let lifetime = 0.999 * smoothstep(0.15, 0.85, noise);
    let lead = select(GLOW_WIDTH, CHAR_WIDTH, CHARS);
    let margin = lifetime - mix(-lead, 1.0, in.fade);
    if margin < 0.0 {
        discard;
    }
    let glow = 1.0 - saturate(margin / GLOW_WIDTH);
    let soot = select(glow, 0.97 * (1.0 - smoothstep(0.4 * CHAR_WIDTH, CHAR_WIDTH, margin)), CHARS);
    var out = in;
    out.color *= 1.0 - soot;
    out.metallic *= 1.0 - soot;
    out.roughness = mix(in.roughness, 1.0, soot);
    out.emissive = in.emissive * (1.0 - soot) + EDGE * glow * (1.0 + 2.0 * glow * glow);
    return out;
}
