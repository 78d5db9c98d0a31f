//! One outfit on the GPU: every level's meshes, and the steps that pose them.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::materials::Materials;
use crate::lod::chain::LodChain;
use crate::lod::mesh::Shading;
use crate::lod::simplify::PreparedModels;
use crate::lod::traversal::{STACK_DEPTH, Step, traversal_steps};
use crate::lod::vertex::{ExtraVertex, Vertex};
use crate::look::outfit::Outfit;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::layout;
use crate::render::variant::Variant;

/// What one draw takes.
pub(crate) struct Batch {
    pub variant: Variant,
    /// A painted mesh has none.
    pub material: Option<Arc<wgpu::BindGroup>>,
    pub indices: Range<u32>,
    /// On a level's first batch, how many the level has.
    pub pieces: u32,
}

pub(crate) struct Meshes {
    pub outfit: Arc<Outfit>,
    pub vertices: wgpu::Buffer,
    pub extras: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    pub shifts: Option<wgpu::BindGroup>,
    pub batches: Vec<Batch>,
    pub steps: Vec<Step>,
    /// Its draws and steps count from its own first ones, and it does not yet point at its keys.
    pub record: layout::Outfit,
}

/// What making an outfit's meshes draws on.
pub(crate) struct Workshop {
    pub sources: PreparedModels,
    pub materials: Materials,
    pub shifts_layout: wgpu::BindGroupLayout,
}

impl Workshop {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            sources: PreparedModels::default(),
            materials: Materials::new(gpu),
            shifts_layout: binding::layout(
                gpu.device(),
                wgpu::ShaderStages::VERTEX,
                &[binding::READ],
            ),
        }
    }

    pub fn make(&mut self, gpu: &Gpu, outfit: &Arc<Outfit>) -> Result<Meshes, RenderError> {
        let name = outfit.model.name();
        let too_large =
            |cause: &str| RenderError::TooLarge { what: name.to_owned(), cause: cause.to_owned() };
        let ladder = LodChain::new(outfit, &mut self.sources)
            .ok_or_else(|| too_large("with what it carries, it has over 65,535 joints"))?;
        let (record, steps) = record(outfit, &ladder);
        if steps.iter().any(|step| step.slot >= STACK_DEPTH) {
            return Err(too_large("its skeleton forks evenly more than 11 times over"));
        }

        let (mut vertices, mut extras) = (Vec::<Vertex>::new(), Vec::<ExtraVertex>::new());
        let (mut indices, mut batches) = (Vec::<u32>::new(), Vec::new());
        for rung in &ladder.lods {
            for (index, piece) in rung.submeshes.iter().enumerate() {
                let first = indices.len() as u32;
                indices.extend(piece.indices.iter().map(|index| index + vertices.len() as u32));
                vertices.extend(piece.vertices.iter().map(|corner| corner.base));
                extras.extend(piece.vertices.iter().map(|corner| corner.extra));
                let material = match &piece.shading {
                    Shading::Material { material, atlas, .. } => {
                        Some(self.materials.group(gpu, material, *atlas))
                    }
                    Shading::Baked { .. } => None,
                };
                let pieces = if index == 0 { rung.submeshes.len() as u32 } else { 0 };
                let indices = first..indices.len() as u32;
                batches.push(Batch { variant: Variant::of(piece), material, indices, pieces });
            }
        }

        let limits = gpu.device().limits();
        RenderError::fit(name, "vertices", size_of_val(&vertices[..]), limits.max_buffer_size)?;
        RenderError::fit(name, "triangles", size_of_val(&indices[..]), limits.max_buffer_size)?;
        let shift_bytes = size_of_val(&ladder.deltas[..]);
        RenderError::fit(
            name,
            "morph targets",
            shift_bytes,
            limits.max_storage_buffer_binding_size,
        )?;
        let needs = |option| batches.iter().any(|batch| batch.variant.has(option));
        let shifts = needs(Variant::MORPHS).then(|| {
            let shifts = binding::filled(gpu, "shifts", &ladder.deltas, BufferUsages::STORAGE);
            binding::group(gpu.device(), &self.shifts_layout, [shifts.as_entire_binding()])
        });
        Ok(Meshes {
            outfit: Arc::clone(outfit),
            vertices: binding::filled(gpu, "vertices", &vertices, BufferUsages::VERTEX),
            extras: needs(Variant::EXTRA)
                .then(|| binding::filled(gpu, "extras", &extras, BufferUsages::VERTEX)),
            indices: binding::filled(gpu, "indices", &indices, BufferUsages::INDEX),
            shifts,
            batches,
            steps,
            record,
        })
    }
}

fn record(outfit: &Outfit, ladder: &LodChain) -> (layout::Outfit, Vec<Step>) {
    let model = &outfit.model.0;
    let mut record = layout::Outfit {
        centre: ladder.animated_bounds.centre.into(),
        reach: ladder.animated_bounds.radius,
        rest_centre: ladder.rest_bounds.centre.into(),
        rest_reach: ladder.rest_bounds.radius,
        level_count: ladder.lods.len() as u32,
        casts_shadow: outfit.casts_shadow.into(),
        own_levels: (!outfit.custom_lods.is_empty()).into(),
        morphs: model.morphs.len() as u32,
        bones: model.bones.len() as u32,
        clips: model.clips.len() as u32,
        ..Zeroable::zeroed()
    };
    let (mut steps, mut level, mut first_draw) = (Vec::new(), layout::Level::zeroed(), 0);
    for (rung, slot) in ladder.lods.iter().zip(&mut record.levels) {
        // Levels with the same joints share their steps, and so their poses.
        if level.joints != rung.joints as u32 {
            (level.joints, level.first_step) = (rung.joints as u32, steps.len() as u32);
            steps.extend(traversal_steps(outfit, &ladder.joints[..rung.joints]));
            level.steps = steps.len() as u32 - level.first_step;
        }
        *slot = layout::Level { error: rung.error, first_draw, ..level };
        first_draw += rung.submeshes.len() as u32;
    }
    (record, steps)
}
