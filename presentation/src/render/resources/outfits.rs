//! Keeps the GPU's copy of the scene's outfits: their meshes, and the tables that culling, posing
//! and the indirect draws read.

use bytemuck::Zeroable;
use glam::Vec3;
use wgpu::BufferUsages;

use super::keyframes::{KeyframeBuffer, KeyframeOffsets};
use super::meshes::{MeshUploader, OutfitMeshes};
use crate::lod::traversal::TraversalStep;
use crate::look::outfit::Outfit;
use crate::model::Model;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::layout;
use crate::render::layout::VIEWS;
use crate::render::variant::Variant;
use crate::scene::Scene;

pub(crate) struct GpuOutfit {
    pub meshes: OutfitMeshes,
    /// This is the index of its first submesh in each list of draws.
    pub first_draw: usize,
    pub figure_count: u32,
    index: usize,
    serial: u64,
}

/// The most poses and joints that the figures could ask for in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct PoseDemand {
    pub poses: usize,
    pub joints: usize,
}

pub(crate) struct GpuOutfits {
    pub uploader: MeshUploader,
    /// The entries are in the order of drawing.
    pub entries: Vec<GpuOutfit>,
    pub table: wgpu::Buffer,
    pub steps: wgpu::Buffer,
    pub keyframes: wgpu::Buffer,
    pub draws: wgpu::Buffer,
    /// `draws` has two lists of this length for each view, the second for mirrored figures.
    pub draws_per_list: usize,
    /// For each index of the scene's outfit cache, this is how far the outfit reaches from its
    /// node.
    pub radii: Vec<f32>,
    /// For each index of the scene's outfit cache, this is the outfit's index in `entries`.
    entry_indices: Vec<usize>,
    models: Vec<(Model, KeyframeOffsets)>,
    /// This holds the serial of the scene and the revision of its outfit cache.
    uploaded_for: (u64, u64),
}

impl GpuOutfits {
    pub fn new(gpu: &Gpu) -> Self {
        let empty = || binding::buffer_with::<u32>(gpu, "empty", &[], BufferUsages::STORAGE);
        Self {
            uploader: MeshUploader::new(gpu),
            entries: Vec::new(),
            table: empty(),
            steps: empty(),
            keyframes: empty(),
            draws: empty(),
            draws_per_list: 0,
            radii: Vec::new(),
            entry_indices: Vec::new(),
            models: Vec::new(),
            uploaded_for: (0, 0),
        }
    }

    /// Brings the outfits up to date, and returns whether the tables were replaced.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene) -> Result<bool, RenderError> {
        let now = (scene.instances.serial, scene.looks.outfits.revision());
        let is_stale = self.uploaded_for != now;
        if is_stale {
            if self.uploaded_for.0 != now.0 {
                self.entries.clear();
            }
            // If this fails, the next frame starts over.
            self.uploaded_for = (now.0, u64::MAX);
            self.sync_entries(gpu, scene)?;
            self.pack_keyframes(gpu)?;
            self.build_tables(gpu)?;
            self.uploaded_for = now;
        }
        for (index, _, _, figure_count) in scene.looks.outfits.iter() {
            self.entries[self.entry_indices[index as usize]].figure_count = figure_count;
        }
        Ok(is_stale)
    }

    /// Returns the demand of figures that lie in this many pages, between which no pose is shared.
    pub fn pose_demand(&self, pages: usize) -> PoseDemand {
        self.entries.iter().fold(PoseDemand::default(), |sum, entry| {
            let record = &entry.meshes.record;
            let is_static = record.clips == 0 && record.morphs == 0;
            let poses = entry.figure_count.min(if is_static {
                record.lod_count * pages as u32
            } else {
                u32::MAX
            }) as usize;
            let each = (record.lods[0].joints + record.morphs) as usize;
            PoseDemand { poses: sum.poses + poses, joints: sum.joints + poses * each }
        })
    }

    /// Returns whether a figure may have a blended material.
    pub fn any_translucent(&self) -> bool {
        let in_use = self.entries.iter().filter(|entry| entry.figure_count > 0);
        in_use
            .flat_map(|entry| &entry.meshes.submeshes)
            .any(|submesh| submesh.variant.intersects(Variant::TRANSLUCENT))
    }

    /// Uploads the outfits that are new, and frees those that are gone.
    fn sync_entries(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), RenderError> {
        let serials: Vec<u64> = scene.looks.outfits.iter().map(|(_, serial, ..)| serial).collect();
        self.entries.retain(|entry| serials.contains(&entry.serial));
        for (index, serial, outfit, figure_count) in scene.looks.outfits.iter() {
            if self.entries.iter().all(|entry| entry.serial != serial) {
                let (meshes, index) = (self.uploader.upload(gpu, outfit)?, index as usize);
                self.entries.push(GpuOutfit { meshes, first_draw: 0, figure_count, index, serial });
            }
        }
        // Ground and scenery go last, where the crowd already hides much of them.
        self.entries.sort_by_key(|entry| (entry.meshes.record.clips == 0, entry.index));
        let outfits = || self.entries.iter().map(|entry| &entry.meshes.outfit);
        self.uploader
            .prepared_models
            .retain(|model| outfits().any(|outfit| uses_model(outfit, model)));
        self.uploader.materials.free_unused();
        Ok(())
    }

    /// Packs the clips again only when the set of models has changed.
    fn pack_keyframes(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let mut wanted: Vec<&Model> = Vec::new();
        for model in self.entries.iter().map(|entry| &entry.meshes.outfit.model) {
            if !(wanted.contains(&model) || model.0.clips.is_empty() && model.0.morphs.is_empty()) {
                wanted.push(model);
            }
        }
        let is_packed = |model: &&Model| self.models.iter().any(|(known, _)| known == *model);
        if wanted.len() == self.models.len() && wanted.iter().all(is_packed) {
            return Ok(());
        }
        let limit = gpu.device().limits().max_storage_buffer_binding_size;
        let (mut keyframes, mut models) = (KeyframeBuffer::new(), Vec::new());
        for model in wanted {
            let check_size = |bytes| {
                RenderError::check_size(model.name(), "clips and the other models'", bytes, limit)
            };
            check_size(KeyframeBuffer::table_bytes(&model.0))?;
            models.push((model.clone(), keyframes.add(&model.0)));
            check_size(size_of_val(&keyframes.0[..]))?;
        }
        (self.keyframes, self.models) =
            (binding::buffer_with(gpu, "keyframes", &keyframes.0, BufferUsages::STORAGE), models);
        Ok(())
    }

    fn build_tables(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let count = self.entries.iter().map(|entry| entry.index + 1).max().unwrap_or(1);
        let mut outfits = vec![layout::GpuOutfit::zeroed(); count];
        let (mut steps, mut list) = (Vec::<TraversalStep>::new(), Vec::new());
        (self.radii, self.entry_indices) = (vec![0.0; count], vec![0; count]);
        for (entry_index, entry) in self.entries.iter_mut().enumerate() {
            let mut record = entry.meshes.record;
            let model = &entry.meshes.outfit.model;
            if let Some((_, keyframes)) = self.models.iter().find(|(known, _)| known == model) {
                (record.channels, record.rest_weights) =
                    (keyframes.channels, keyframes.rest_weights);
            }
            for lod in &mut record.lods {
                lod.first_draw += list.len() as u32;
                lod.first_step += steps.len() as u32;
            }
            (outfits[entry.index], self.entry_indices[entry.index]) = (record, entry_index);
            self.radii[entry.index] = Vec3::from(record.centre).length() + record.radius;
            entry.first_draw = list.len();
            steps.extend(&entry.meshes.steps);
            list.extend(entry.meshes.submeshes.iter().map(|submesh| layout::Draw {
                index_count: submesh.indices.len() as u32,
                first_index: submesh.indices.start,
                submesh_count: submesh.submesh_count,
                ..Zeroable::zeroed()
            }));
        }
        let lists = (0..2 * VIEWS as u32).flat_map(|index| {
            list.iter().map(move |draw| layout::Draw { view: index / 2, ..*draw })
        });
        let draws: Vec<layout::Draw> = lists.collect();

        let limit = gpu.device().limits().max_storage_buffer_binding_size;
        RenderError::check_size("the scene", "skeletons", size_of_val(&steps[..]), limit)?;
        RenderError::check_size(
            "the scene",
            "kinds of figure",
            size_of_val(&draws[..]),
            limit / 2,
        )?;
        let indirect = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::VERTEX;
        self.table = binding::buffer_with(gpu, "outfits", &outfits, BufferUsages::STORAGE);
        self.steps = binding::buffer_with(gpu, "steps", &steps, BufferUsages::STORAGE);
        self.draws = binding::buffer_with(gpu, "draws", &draws, indirect);
        self.draws_per_list = list.len();
        Ok(())
    }
}

fn uses_model(outfit: &Outfit, model: &Model) -> bool {
    outfit.model == *model
        || outfit.attachments.iter().any(|carried| carried.model == *model)
        || outfit.custom_lods.iter().any(|lod| lod.model == *model)
}
