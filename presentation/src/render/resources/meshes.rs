//! Uploads one batch: the meshes of all its LODs, and the skeleton traversals that pose them.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::materials::GpuMaterials;
use super::pieces::PieceSet;
use crate::lod::chain::LodChain;
use crate::lod::mesh::{Lod, Shading};
use crate::lod::traversal::{STACK_DEPTH, TraversalStep, traversal_steps};
use crate::lod::vertex::{ExtraVertex, RegionVertex, Vertex};
use crate::lod::visibility::VisibilityBits;
use crate::look::batch::Batch;
use crate::look::outfit::Outfit;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::layout;
use crate::render::linked_shader::BatchShaders;
use crate::render::variant::Variant;

/// A last LOD with at most this many vertices is repeated, since an instance that small would leave
/// most of a GPU's lanes idle.
const MAX_REPEATED_VERTICES: usize = 32;

/// The triangles and the material of one indirect draw.
pub(crate) struct GpuSubmesh {
    pub variant: Variant,
    /// A baked mesh has no material.
    pub material: Option<Arc<wgpu::BindGroup>>,
    pub indices: Range<u32>,
    /// A LOD's first submesh holds the number of submeshes that the LOD has. The others hold 0.
    pub submesh_count: u32,
    /// This is the index of its LOD.
    pub lod: u32,
}

impl GpuSubmesh {
    /// Returns the number of indices of one figure if the mesh is repeated, and otherwise 0.
    pub fn indices_per_copy(&self) -> u32 {
        let is_repeated = self.variant.contains(Variant::REPEATED);
        if is_repeated { self.indices.len() as u32 / layout::COPIES } else { 0 }
    }
}

pub(crate) struct BatchMeshes {
    /// This is the batch as it was when these were made.
    pub batch: Arc<Batch>,
    pub bits: VisibilityBits,
    pub vertices: wgpu::Buffer,
    pub extras: Option<wgpu::Buffer>,
    pub regions: Option<wgpu::Buffer>,
    /// Only a batch with surface shaders has these.
    pub rest_positions: Option<wgpu::Buffer>,
    pub shaders: BatchShaders,
    pub indices: wgpu::Buffer,
    pub morph_deltas: Option<wgpu::BindGroup>,
    pub submeshes: Vec<GpuSubmesh>,
    pub steps: Vec<TraversalStep>,
    /// This is what its outfits' rows of the GPU's table have in common. Its draws and steps count
    /// from the batch's own first ones, and it does not yet point at its keyframes.
    pub record: layout::GpuOutfit,
}

/// Builds and uploads batches' meshes, and caches their materials.
pub(crate) struct MeshUploader {
    pub materials: GpuMaterials,
    pub morph_layout: wgpu::BindGroupLayout,
}

impl MeshUploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            materials: GpuMaterials::new(gpu),
            morph_layout: binding::layout(
                gpu.device(),
                wgpu::ShaderStages::VERTEX,
                &[binding::READ_ONLY_STORAGE],
            ),
        }
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        batch: &Arc<Batch>,
        pieces: &PieceSet,
    ) -> Result<BatchMeshes, RenderError> {
        let name = batch.common.model.name();
        let too_large =
            |cause: &str| RenderError::TooLarge { what: name.to_owned(), cause: cause.to_owned() };
        let chain = pieces
            .ready()
            .and_then(|pieces| LodChain::new(batch, &pieces))
            .ok_or_else(|| too_large("with what it carries, it has over 65,535 joints"))?;
        let (record, steps) = record(&batch.common, &chain);
        if steps.iter().any(|step| step.stack_index >= STACK_DEPTH) {
            return Err(too_large("its skeleton forks evenly more than 11 times over"));
        }

        let (mut vertices, mut extras) = (Vec::<Vertex>::new(), Vec::<ExtraVertex>::new());
        let (mut indices, mut submeshes) = (Vec::<u32>::new(), Vec::new());
        let (mut regions, mut rest_positions) =
            (Vec::<RegionVertex>::new(), Vec::<[f32; 4]>::new());
        let mut later_rest = &chain.rest_positions[..];
        for (level, lod) in chain.lods.iter().enumerate() {
            let is_repeated = level + 1 == chain.lods.len() && can_repeat(lod);
            for (index, submesh) in lod.submeshes.iter().enumerate() {
                let first = indices.len() as u32;
                let own_rest = later_rest.split_off(..submesh.vertices.len()).unwrap_or_default();
                for copy in 0..if is_repeated { layout::COPIES } else { 1 } {
                    let start = vertices.len();
                    indices.extend(submesh.indices.iter().map(|index| index + start as u32));
                    vertices.extend(submesh.vertices.iter().map(|vertex| vertex.base));
                    extras.extend(submesh.vertices.iter().map(|vertex| vertex.extra));
                    regions.extend(submesh.vertices.iter().map(|vertex| vertex.regions));
                    rest_positions.extend(own_rest);
                    // The place of the fourth joint, which such a mesh lacks, numbers the copy.
                    vertices[start..].iter_mut().for_each(|it| it.joints[3] |= copy as u16);
                }
                let material = match &submesh.shading {
                    Shading::Material { material, atlas, .. } => {
                        Some(self.materials.group(gpu, material, *atlas))
                    }
                    Shading::Baked { .. } => None,
                };
                let submesh_count = if index == 0 { lod.submeshes.len() as u32 } else { 0 };
                let indices = first..indices.len() as u32;
                let variant = Variant::of(submesh) | Variant::REPEATED.when(is_repeated);
                let can_flip = chain.mirrors && !variant.contains(Variant::TWO_SIDED);
                submeshes.push(GpuSubmesh {
                    variant: variant | Variant::POSED_WINDING.when(can_flip),
                    material,
                    indices,
                    submesh_count,
                    lod: level as u32,
                });
            }
        }

        let limits = gpu.device().limits();
        RenderError::check_size(
            name,
            "vertices",
            size_of_val(&vertices[..]),
            limits.max_buffer_size,
        )?;
        RenderError::check_size(
            name,
            "triangles",
            size_of_val(&indices[..]),
            limits.max_buffer_size,
        )?;
        let morph_bytes = size_of_val(&chain.deltas[..]);
        RenderError::check_size(
            name,
            "morph targets",
            morph_bytes,
            limits.max_storage_buffer_binding_size,
        )?;
        let needs = |option| submeshes.iter().any(|submesh| submesh.variant.intersects(option));
        let morph_deltas = needs(Variant::MORPHS).then(|| {
            let morph_deltas =
                binding::buffer_with(gpu, "morph deltas", &chain.deltas, BufferUsages::STORAGE);
            binding::group(gpu.device(), &self.morph_layout, [morph_deltas.as_entire_binding()])
        });
        Ok(BatchMeshes {
            batch: Arc::clone(batch),
            bits: chain.bits,
            vertices: binding::buffer_with(gpu, "vertices", &vertices, BufferUsages::VERTEX),
            extras: needs(Variant::EXTRA_ATTRIBUTES)
                .then(|| binding::buffer_with(gpu, "extras", &extras, BufferUsages::VERTEX)),
            regions: needs(Variant::REGIONS | Variant::BAKED_REGIONS)
                .then(|| binding::buffer_with(gpu, "regions", &regions, BufferUsages::VERTEX)),
            rest_positions: (!batch.common.shaders.is_empty())
                .then(|| binding::buffer_with(gpu, "rest", &rest_positions, BufferUsages::VERTEX)),
            shaders: BatchShaders::new(&batch.common.shaders),
            indices: binding::buffer_with(gpu, "indices", &indices, BufferUsages::INDEX),
            morph_deltas,
            submeshes,
            steps,
            record,
        })
    }
}

fn can_repeat(lod: &Lod) -> bool {
    let [submesh] = &lod.submeshes[..] else { return false };
    matches!(submesh.shading, Shading::Baked { .. })
        && (1..=MAX_REPEATED_VERTICES).contains(&submesh.vertices.len())
        && submesh.max_influences() <= 2
}

/// Returns whether a batch is a level surface that no light passes through.
fn is_floor(chain: &LodChain) -> bool {
    let is_opaque = |submesh| !Variant::of(submesh).intersects(Variant::CUTOUT);
    chain.is_level && chain.lods.iter().take(1).flat_map(|lod| &lod.submeshes).all(is_opaque)
}

fn record(outfit: &Outfit, chain: &LodChain) -> (layout::GpuOutfit, Vec<TraversalStep>) {
    let model = &outfit.model.0;
    let mut record = layout::GpuOutfit {
        centre: chain.animated_bounds.centre.into(),
        radius: chain.animated_bounds.radius,
        rest_centre: chain.rest_bounds.centre.into(),
        rest_radius: chain.rest_bounds.radius,
        lod_count: chain.lods.len() as u32,
        has_custom_lods: (!outfit.custom_lods.is_empty()).into(),
        is_floor: is_floor(chain).into(),
        morphs: model.morphs.len() as u32,
        bones: model.bones.len() as u32,
        clips: model.clips.len() as u32,
        ..Zeroable::zeroed()
    };
    let (mut steps, mut shared, mut first_draw) = (Vec::new(), layout::GpuLod::zeroed(), 0);
    for (lod, gpu_lod) in chain.lods.iter().zip(&mut record.lods) {
        // LODs with the same joints share their steps, and so their poses.
        if shared.joints != lod.joints as u32 {
            (shared.joints, shared.first_step) = (lod.joints as u32, steps.len() as u32);
            steps.extend(traversal_steps(outfit, &chain.joints[..lod.joints]));
            shared.steps = steps.len() as u32 - shared.first_step;
        }
        *gpu_lod = layout::GpuLod { error: lod.error, first_draw, ..shared };
        first_draw += lod.submeshes.len() as u32;
    }
    (record, steps)
}
