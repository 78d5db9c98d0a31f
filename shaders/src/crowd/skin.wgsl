// Takes a vertex from its mesh to its place in the frame.

struct Vertex {
    @builtin(instance_index) instance: u32,
    // The draw's first entry and its view.
    @location(0) draw: vec2u,
    @location(1) position: vec3f,
    @location(2) joints: vec4u,
    @location(3) weights: vec4f,
#if PAINTED
    // The face's normal and how round it is, and then the vertex's own normal.
    @location(4) normals: vec2u,
#else
    @location(4) normal: vec4f,
#endif
    @location(5) color: vec4f,
    // Metalness, roughness, the tint's share, and 1 where unlit.
    @location(6) finish: vec4f,
#if PAINTED
    @location(7) emissive: vec4f,
#else
    @location(7) uv: vec2f,
#endif
#if EXTRA
    @location(8) tangent: vec4f,
    @location(9) second_uv: vec2f,
    @location(10) more_joints: vec4u,
    @location(11) more_weights: vec4f,
    // The first and the count.
    @location(12) shifts: vec2u,
#endif
}

// What one morph does to one vertex.
struct Shift {
    position: vec3f,
    morph: u32,
    normal: vec3f,
    unused: u32,
}

@group(0) @binding(1) var entries: texture_2d<u32>;
@group(0) @binding(2) var records: texture_2d<u32>;
@group(0) @binding(3) var palettes: texture_2d<f32>;
#if MORPHS
@group(2) @binding(0) var<storage> shifts: array<Shift>;
#endif

struct Skinned {
    offset: vec3f,
    normal: vec3f,
    face_normal: vec3f,
    tangent: vec4f,
    opacity: f32,
    record: vec2u,
}

fn joint_matrix(joint: u32) -> mat3x4f {
    let texel = joint_texel(joint);
    return mat3x4f(
        textureLoad(palettes, texel, 0),
        textureLoad(palettes, texel + vec2u(1u, 0u), 0),
        textureLoad(palettes, texel + vec2u(2u, 0u), 0),
    );
}

fn skin_matrix(vertex: Vertex, palette: u32) -> mat3x4f {
    var matrix = joint_matrix(palette + vertex.joints.x);
#if TWO_JOINTS
    matrix = matrix * vertex.weights.x + joint_matrix(palette + vertex.joints.y) * vertex.weights.y;
#endif
#if FOUR_JOINTS
    matrix += joint_matrix(palette + vertex.joints.z) * vertex.weights.z;
    matrix += joint_matrix(palette + vertex.joints.w) * vertex.weights.w;
#endif
#if EIGHT_JOINTS
    for (var index = 0u; index < 4u; index++) {
        matrix += joint_matrix(palette + vertex.more_joints[index]) * vertex.more_weights[index];
    }
#endif
    return matrix;
}

fn direction(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn skin(vertex: Vertex) -> Skinned {
    let row = textureLoad(entries, entry_texel(vertex.draw.x + vertex.instance), 0).x;
    let record = record_texel(row);
    let head = textureLoad(records, record, 0);
    let rotation = bitcast<vec4f>(textureLoad(records, record + vec2u(1u, 0u), 0));
    let scale = bitcast<vec4f>(textureLoad(records, record + vec2u(2u, 0u), 0));

    var position = vertex.position;
#if PAINTED
    var normal = unpack4x8snorm(vertex.normals.y).xyz;
#else
    var normal = vertex.normal.xyz;
#endif
#if MORPHS
    for (var index = 0u; index < vertex.shifts.y; index++) {
        let shift = shifts[vertex.shifts.x + index];
        let weight = textureLoad(palettes, joint_texel(head.w - 1u - shift.morph), 0).x;
        position += weight * shift.position;
        normal += weight * shift.normal;
    }
#endif

    let matrix = skin_matrix(vertex, head.w);
    let x = matrix[0].xyz * scale.x;
    let y = matrix[1].xyz * scale.y;
    let z = matrix[2].xyz * scale.z;
    // Cofactors keep normals square to the surface under uneven scale.
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let hand = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);

    var skinned: Skinned;
    skinned.offset = bitcast<vec3f>(head.xyz) + turn(rotation, scale.xyz * (vec4f(position, 1.0) * matrix));
    skinned.normal = turn(rotation, hand * direction(normal * cofactors));
#if PAINTED
    let face = unpack4x8snorm(vertex.normals.x).xyz;
    skinned.face_normal = turn(rotation, hand * direction(face * cofactors));
#endif
#if TANGENTS
    let tangent = direction(vertex.tangent.xyz * mat3x3f(x, y, z));
    skinned.tangent = vec4f(turn(rotation, tangent), hand * vertex.tangent.w);
#endif
    skinned.opacity = scale.w;
    skinned.record = record;
    return skinned;
}

// A threshold for each pixel, evenly spread at every opacity.
fn dither(pixel: vec2f) -> f32 {
    return 0.998 * fract(dot(pixel, vec2f(0.7548777, 0.5698403))) + 0.001;
}
