// Works out where a row is in this frame, by interpolating between two ticks and setting it on the
// terrain. It must agree with `PackedTransform::interpolate` and `Terrain::support` on the CPU.

// In place of a scale, this says that the two halves hold one placement between them.
const OWN_PLACEMENT = 0xff800000u;
// A float that has all of these bits is not finite.
const EXPONENT_BITS = 0x7f800000u;

// These are the kinds of footing, as `PackedFooting` numbers them.
const FOOTING_FREE = 0u;
const FOOTING_STAND = 1u;
const FOOTING_TILT = 2u;
const FOOTING_FLY = 3u;
const WALL_SLOPE = 1.3;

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

// Returns the kind of footing that applies to a row now. It is free while a parent places the row.
fn footing_of(style: Style) -> u32 {
    let bits = (style.fade >> 16u) & 7u;
    return select(bits, FOOTING_FREE, bits > FOOTING_FLY);
}

// Returns where a row is drawn. A row with no transform gets a scale of 0.
fn placement_of(row: u32) -> Placement {
    let placement = interpolated_placement(row);
    if has_terrain() {
        return on_terrain(placement, styles[row]);
    }
    return placement;
}

fn on_terrain(placement: Placement, style: Style) -> Placement {
    let footing = footing_of(style);
    if footing == FOOTING_FREE {
        return placement;
    }
    var moved = placement;
    let at = placement.offset.xz;
    var ground = terrain_height_and_slope(at).x;
    if footing == FOOTING_TILT {
        let footprint = 0.125 * exp2(0.25 * f32((style.fade >> 19u) & 31u));
        let reach = max(footprint * abs(placement.scale.z), 1e-3);
        let heading = rotate(placement.rotation, vec3f(0.0, 0.0, 1.0)).xz;
        let ahead = select(vec2f(0.0, 1.0), normalize(heading), dot(heading, heading) > 1e-6);
        let aside = vec2f(ahead.y, -ahead.x);
        let front = rise_to(at, ground, reach * ahead);
        let back = rise_to(at, ground, -reach * ahead);
        let left = rise_to(at, ground, 0.5 * reach * aside);
        let right = rise_to(at, ground, -0.5 * reach * aside);
        let rise = (front - back) / (2.0 * reach);
        let pitch = lean(-aside, rise);
        let roll = lean(ahead, (left - right) / reach * inverseSqrt(1.0 + rise * rise));
        moved.rotation = turn_after(pitch, turn_after(roll, placement.rotation));
        ground += 0.5 * (front + back);
    }
    let is_absolute = terrain.has_absolute_heights != 0u || footing == FOOTING_FLY;
    moved.offset.y = select(moved.offset.y + ground, max(moved.offset.y, terrain.corner.y + ground), is_absolute);
    return moved;
}

// Returns how far the ground rises over a step from where its height is `under`, leaving out walls.
fn rise_to(at: vec2f, under: f32, step: vec2f) -> f32 {
    let rise = terrain_height_and_slope(at + step).x - under;
    return rise * (1.0 - smoothstep(0.0, 1.0, abs(rise) / length(step) - WALL_SLOPE));
}

// Returns the rotation about a level axis by the angle whose tangent is `slope`.
fn lean(axis: vec2f, slope: f32) -> vec4f {
    return normalize(vec4f(axis.x * slope, 0.0, axis.y * slope, 1.0 + sqrt(1.0 + slope * slope)));
}

// Returns the product of two quaternions, which turns by `first` and then by `second`.
fn turn_after(second: vec4f, first: vec4f) -> vec4f {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4f(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

fn interpolated_placement(row: u32) -> Placement {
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
