// Declares a material's maps and uniforms. Its base colour, metalness and roughness are stored in
// the vertices, so that parts that differ only in those can share a draw.

struct GpuMaterial {
    emissive: vec3f,
    cutoff: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // Each map's UV transform takes two rows. The first row's w is the UV set that the map reads.
    @align(16) transforms: array<vec4f, 12>,
}

@group(1) @binding(0) var<uniform> material: GpuMaterial;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var region_map: texture_2d<f32>;
@group(1) @binding(12) var region_sampler: sampler;

fn map_uv(map: u32, uvs: vec4f) -> vec2f {
    let first = material.transforms[2u * map];
    let uv = vec3f(select(uvs.xy, uvs.zw, first.w != 0.0), 1.0);
    return vec2f(dot(first.xyz, uv), dot(material.transforms[2u * map + 1u].xyz, uv));
}

fn vertex_uvs(vertex: Vertex) -> vec4f {
#if BAKED
    return vec4f(0.0);
#else
#if EXTRA_ATTRIBUTES
    return vec4f(vertex.uv, vertex.second_uv);
#else
    return vertex.uv.xyxy;
#endif
#endif
}
