// Places a vertex in the world by morph targets, linear blend skinning and its figure's transform.

struct Vertex {
    @builtin(instance_index) instance: u32,
    // x is the draw's first index in `visible_rows`, y is its view, and z counts its figures.
    @location(0) draw: vec3u,
    // xyz are the bits of the position, and w holds the visibility bits.
    @location(1) position: vec4u,
    // xy packs four joints and zw their weights, in 16 bits each.
    @location(2) influences: vec4u,
    // xy packs the normal and zw the colour, in 16 bits for each component. In a baked mesh, x packs
    // the face's normal and its roundness instead, and y the vertex's own normal.
    @location(3) surface: vec4u,
    // This holds metalness, roughness, the tint's share, and 1 where the surface is unlit.
    @location(6) metallic_roughness: vec4f,
#if BAKED
    @location(7) emissive: vec4f,
#else
    @location(7) uv: vec2f,
#endif
#if EXTRA_ATTRIBUTES
    @location(8) tangent: vec4f,
    @location(9) second_uv: vec2f,
    @location(10) more_joints: vec4u,
    @location(11) more_weights: vec4f,
    // x is the index of the vertex's first morph delta, and y is how many it has.
    @location(12) morph_deltas: vec2u,
#endif
#if REGIONS BAKED_REGIONS
    // These are the two fields of a `RegionVertex`.
    @location(4) region_slots: vec4u,
    @location(5) region_weights: vec4f,
#endif
#if SURFACE_SHADER
    // xyz is the vertex's place in the rest pose, and w is the longest side of that pose.
    @location(13) rest: vec4f,
#endif
}

// A morph delta is what one morph target adds to one vertex.
struct MorphDelta {
    position: vec3f,
    morph: u32,
    normal: vec3f,
    padding: u32,
}

@group(0) @binding(1) var visible_rows: texture_2d<u32>;
@group(0) @binding(2) var records: texture_2d<u32>;
@group(0) @binding(3) var palettes: texture_2d<f32>;
#if MORPHS
// A baked mesh has no material, so its morphs take the material's group.
#if BAKED
@group(1) @binding(0) var<storage> morph_deltas: array<MorphDelta>;
#else
@group(2) @binding(0) var<storage> morph_deltas: array<MorphDelta>;
#endif
#endif

struct Skinned {
    offset: vec3f,
    normal: vec3f,
    face_normal: vec3f,
    tangent: vec4f,
    opacity: f32,
    row: u32,
    scale: vec3f,
    record: vec2u,
    // This is 1 where the pose has mirrored the mesh, so that its front faces wind the other way.
    is_flipped: u32,
}

fn vertex_joints(vertex: Vertex) -> vec4u {
    return (vertex.influences.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
}

fn vertex_color(vertex: Vertex) -> vec4f {
    return vec4f(unpack2x16unorm(vertex.surface.z), unpack2x16unorm(vertex.surface.w));
}

fn vertex_normal(vertex: Vertex) -> vec4f {
#if BAKED
    return unpack4x8snorm(vertex.surface.y);
#else
    return vec4f(unpack2x16snorm(vertex.surface.x), unpack2x16snorm(vertex.surface.y));
#endif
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
    let joints = vertex_joints(vertex);
    let weights = vec4f(unpack2x16unorm(vertex.influences.z), unpack2x16unorm(vertex.influences.w));
    var matrix = joint_matrix(palette + joints.x);
#if TWO_JOINTS
    matrix = matrix * weights.x + joint_matrix(palette + joints.y) * weights.y;
#endif
#if FOUR_JOINTS
    matrix += joint_matrix(palette + joints.z) * weights.z;
    matrix += joint_matrix(palette + joints.w) * weights.w;
#endif
#if EIGHT_JOINTS
    for (var index = 0u; index < 4u; index++) {
        matrix += joint_matrix(palette + vertex.more_joints[index]) * vertex.more_weights[index];
    }
#endif
    return matrix;
}

fn safe_normalize(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn skin(vertex: Vertex) -> Skinned {
#if REPEATED
    // The last instance may have more copies than there are figures left.
    let wanted = COPIES * vertex.instance + vertex_joints(vertex).w;
    let figure = min(wanted, vertex.draw.z - 1u);
    let visibility = select(0u, vertex.position.w, figure == wanted);
#else
    let figure = vertex.instance;
    let visibility = vertex.position.w;
#endif
    let row = textureLoad(visible_rows, visible_row_texel(vertex.draw.x + figure), 0).x;
    let record = record_texel(row);
    let header = textureLoad(records, record, 0);
    let rotation = bitcast<vec4f>(textureLoad(records, record + vec2u(1u, 0u), 0));
    let shape = textureLoad(records, record + vec2u(2u, 0u), 0);
    // A part that the figure hides shrinks to a point, so its triangles cover nothing.
    let scale = select(bitcast<vec3f>(shape.xyz), vec3f(0.0), (shape.w & visibility) == 0u);
    let palette = header.w & ((1u << PALETTE_BITS) - 1u);

    var position = bitcast<vec3f>(vertex.position.xyz);
    var normal = vertex_normal(vertex).xyz;
#if MORPHS
    for (var index = 0u; index < vertex.morph_deltas.y; index++) {
        let delta = morph_deltas[vertex.morph_deltas.x + index];
        let weight = textureLoad(palettes, joint_texel(palette - 1u - delta.morph), 0).x;
        position += weight * delta.position;
        normal += weight * delta.normal;
    }
#endif

    let matrix = skin_matrix(vertex, palette);
    let x = matrix[0].xyz * scale.x;
    let y = matrix[1].xyz * scale.y;
    let z = matrix[2].xyz * scale.z;
    // Cofactors keep normals square to the surface under uneven scale.
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let handedness = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);

    var skinned: Skinned;
    skinned.offset = bitcast<vec3f>(header.xyz) + rotate(rotation, scale * (vec4f(position, 1.0) * matrix));
    skinned.normal = rotate(rotation, handedness * safe_normalize(normal * cofactors));
#if BAKED
    let face = unpack4x8snorm(vertex.surface.x).xyz;
    skinned.face_normal = rotate(rotation, handedness * safe_normalize(face * cofactors));
#endif
#if TANGENTS
    let tangent = safe_normalize(vertex.tangent.xyz * mat3x3f(x, y, z));
    skinned.tangent = vec4f(rotate(rotation, tangent), handedness * vertex.tangent.w);
#endif
#if POSED_WINDING
    // The normal's last component is negative where the joint is mirrored in the rest pose too,
    // which the mesh's winding already allows for.
    let mirrored_at_rest = vertex_normal(vertex).w < 0.0;
    let joint = joint_matrix(palette + vertex_joints(vertex).x);
    skinned.is_flipped = u32((dot(joint[0].xyz, cross(joint[1].xyz, joint[2].xyz)) < 0.0) != mirrored_at_rest);
#endif
    skinned.opacity = f32(header.w >> PALETTE_BITS) / FULL_OPACITY;
    skinned.row = row;
    skinned.scale = scale;
    skinned.record = record;
    return skinned;
}

// Projects a point into the draw's view, which is the camera's or a shadow cascade's.
fn project_in_view(vertex: Vertex, offset: vec3f) -> vec4f {
#if CASTER
    let cascade = frame.cascades[vertex.draw.y - 1u];
    let at = vec4f(offset, 1.0) * frame.sun_from_offset;
    var clip = vec4f((at.xy - cascade.xy) * cascade.z, at.z, 1.0);
    clip.y *= frame.cascade_stretch[vertex.draw.y - 1u];
    return clip;
#else
    return project(offset);
#endif
}

// Returns the opacity below which a texel of the shadow map is left out.
fn shadow_dither(texel: vec2f) -> f32 {
#if SOFT_SHADOWS
    // The soft filter cancels this pattern exactly, so the shadow is evenly pale.
    return (f32(bayer_rank(vec2u(texel))) + 0.5) / 16.0;
#else
    return dither(texel);
#endif
}

// Returns a pixel's threshold for screen-door transparency. The R2 sequence spreads the kept pixels
// evenly at every opacity.
fn dither(pixel: vec2f) -> f32 {
    return 0.998 * fract(dot(pixel, vec2f(0.7548777, 0.5698403))) + 0.001;
}

// A pipeline has one winding for all its triangles, so where a clip mirrors bones, the fragment
// shaders cull back faces themselves.
fn cull_back_face(front_facing: bool, is_flipped: u32) {
    if front_facing == (is_flipped != 0u) {
        discard;
    }
}
