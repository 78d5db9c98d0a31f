// Works out where a row is in this frame, by interpolating between two ticks. It must agree with
// `PackedTransform::interpolate` on the CPU.

// In place of a scale, this says that the two halves hold one placement between them.
const OWN_PLACEMENT = 0xff800000u;
// A float that has all of these bits is not finite.
const EXPONENT_BITS = 0x7f800000u;

@group(0) @binding(7) var<storage> transforms: array<PackedTransform>;

struct Placement {
    offset: vec3f,
    rotation: vec4f,
    scale: vec3f,
}

fn translation_of(packed: PackedTransform) -> vec3f {
    return bitcast<vec3f>(vec3u(packed.translation[0], packed.translation[1], packed.translation[2]));
}

fn rotation_of(packed: PackedTransform) -> vec4f {
    let words = bitcast<vec4i>(vec2u(packed.rotation[0], packed.rotation[1]).xxyy);
    return vec4f((words << vec4u(16u, 0u, 16u, 0u)) >> vec4u(16u));
}

// A row with no transform gets a scale of 0.
fn placement_of(row: u32) -> Placement {
    let before = transforms[page.from_half + row];
    if before.scale == OWN_PLACEMENT {
        let first = transforms[row];
        let second = transforms[page.second_half + row];
        let rotation = vec4u(first.rotation[0], first.rotation[1], second.rotation[0], second.rotation[1]);
        return Placement(translation_of(first) - frame.eye, bitcast<vec4f>(rotation), translation_of(second));
    }
    if (before.scale & EXPONENT_BITS) == EXPONENT_BITS {
        return Placement();
    }
    var after = transforms[page.to_half + row];
    if (after.scale & EXPONENT_BITS) == EXPONENT_BITS {
        after = before;
    }
    let start = translation_of(before);
    let rotation = rotation_of(before);
    let turned = rotation_of(after);
    let nearer = select(turned, -turned, dot(rotation, turned) < 0.0);
    // A scale that changes its sign flips at the end of the tick.
    let scale = bitcast<f32>(before.scale);
    let scaled = bitcast<f32>(after.scale);
    let unflipped = select(scaled, -scaled, scale * scaled < 0.0);
    return Placement(
        start + (translation_of(after) - start) * page.fraction - frame.eye,
        normalize(rotation + (nearer - rotation) * page.fraction),
        vec3f(scale + (unflipped - scale) * page.fraction),
    );
}
