//! Keeps the GPU's copy of the scene's batches: their meshes, and the tables that culling, posing
//! and the indirect draws read.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::constraints::GpuConstraints;
use super::keyframes::{KeyframeBuffer, KeyframeOffsets};
use super::meshes::{BatchMeshes, MeshUploader};
use super::outfit_table::OutfitTable;
use super::pieces::{PieceCache, PieceSet};
use crate::instances::layout::Style;
use crate::lod::traversal::TraversalStep;
use crate::look::batch::Batch;
use crate::look::cache::OutfitCache;
use crate::model::Model;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::layout;
use crate::render::layout::{LANES, MAX_VIEWS};
use crate::render::linked_shader::LinkedShader;
use crate::render::variant::Variant;
use crate::scene::Scene;

/// With more faded or outlined nodes than this, every batch is taken to have some.
const MAX_FADED_SEARCHED: usize = 1 << 14;

/// How much of what a batch should show is in its meshes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// It has no meshes, or those of an earlier state of the batch.
    Outdated,
    LacksAttachments,
    Complete,
}

pub(crate) struct GpuBatch {
    pub meshes: Option<BatchMeshes>,
    /// This is the row of the outfit table for an outfit of size 1.
    pub record: layout::GpuOutfit,
    /// This is the index of its first submesh in each list of draws.
    pub first_draw: usize,
    pub figure_count: u32,
    /// Whether any of its figures casts a shadow.
    pub casts_shadow: bool,
    /// Whether any of its figures may be faded.
    pub has_faded: bool,
    /// Whether any of its figures may have an outline.
    pub has_outlined: bool,
    serial: u64,
    /// This is the batch as the scene has it now, and `pieces` are what that needs.
    wanted: Arc<Batch>,
    pieces: PieceSet,
    progress: Progress,
}

impl GpuBatch {
    /// Returns how far new meshes would get with the pieces that are ready.
    fn possible_progress(&self) -> Progress {
        match (self.pieces.can_be_drawn(), self.pieces.is_complete()) {
            (_, true) => Progress::Complete,
            (true, _) => Progress::LacksAttachments,
            _ => Progress::Outdated,
        }
    }
}

/// The most poses and joints that the figures could ask for in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct PoseDemand {
    pub poses: usize,
    pub joints: usize,
}

pub(crate) struct GpuBatches {
    pub uploader: MeshUploader,
    pub outfits: OutfitTable,
    pub steps: wgpu::Buffer,
    pub keyframes: wgpu::Buffer,
    pub constraints: wgpu::Buffer,
    /// Whether any batch has constraints.
    pub has_constraints: bool,
    pub draws: wgpu::Buffer,
    /// `draws` has a list of this length for each lane of each view.
    pub draws_per_list: usize,
    /// This changes whenever some batch's meshes do.
    pub revision: u64,
    /// These have the indices of the scene's batches.
    entries: Vec<Option<GpuBatch>>,
    /// These are the indices of the batches that have meshes, in the order of drawing.
    order: Vec<usize>,
    /// These are the indices of the batches that are not complete.
    pending: Vec<usize>,
    pieces: PieceCache,
    /// The key is a model's address.
    models: HashMap<usize, (Model, KeyframeOffsets)>,
    /// This holds the serial of the scene and the revision of its outfit cache.
    uploaded_for: (u64, u64),
    are_tables_stale: bool,
}

impl GpuBatches {
    pub fn new(gpu: &Gpu) -> Self {
        let empty = || binding::buffer_with::<u32>(gpu, "empty", &[], BufferUsages::STORAGE);
        Self {
            uploader: MeshUploader::new(gpu),
            outfits: OutfitTable::new(gpu),
            steps: empty(),
            keyframes: empty(),
            constraints: binding::buffer_with(
                gpu,
                "empty",
                &[GpuConstraints::zeroed()],
                BufferUsages::STORAGE,
            ),
            has_constraints: false,
            draws: empty(),
            draws_per_list: 0,
            revision: 0,
            entries: Vec::new(),
            order: Vec::new(),
            pending: Vec::new(),
            pieces: PieceCache::default(),
            models: HashMap::new(),
            uploaded_for: (0, 0),
            are_tables_stale: false,
        }
    }

    /// Brings the batches and outfits up to date, and returns whether a buffer was replaced. Unless
    /// it `waits`, LODs are made on other threads, and a later call uploads them.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, waits: bool) -> Result<bool, RenderError> {
        let outfits = &scene.looks.outfits;
        let now = (scene.instances.serial, outfits.revision());
        let can_advance = |entry: &GpuBatch| waits || entry.possible_progress() > entry.progress;
        let mut replaced = false;
        if self.uploaded_for != now || self.at(&self.pending).any(can_advance) {
            let is_same_scene = self.uploaded_for.0 == now.0;
            // If this fails, the next frame starts over.
            self.uploaded_for = (now.0, u64::MAX);
            self.sync_entries(outfits, is_same_scene, waits);
            self.upload_meshes(gpu, waits)?;
            if self.are_tables_stale {
                self.pack_keyframes(gpu)?;
                self.build_tables(gpu)?;
                self.free_unused();
            }
            replaced = self.outfits.update(gpu, outfits, &self.entries)?;
            replaced |= std::mem::take(&mut self.are_tables_stale);
            self.uploaded_for = now;
        } else if self.pieces.has_orphans() {
            self.free_unused();
        }
        self.count_figures(outfits);
        Ok(replaced)
    }

    /// Notes which batches need the draws for faded figures in this frame. `faded` lists the outfit
    /// of each faded node.
    pub fn mark_faded(&mut self, outfits: &OutfitCache, faded: impl Iterator<Item = u32>) {
        self.mark(outfits, faded, |entry| entry.has_faded = true);
    }

    /// Does the same for outlines, and returns whether any batch has one.
    pub fn mark_outlined(
        &mut self,
        outfits: &OutfitCache,
        nodes: impl Iterator<Item = u32>,
    ) -> bool {
        self.mark(outfits, nodes, |entry| entry.has_outlined = true);
        self.iter().any(|(entry, _)| entry.has_outlined)
    }

    fn mark(
        &mut self,
        outfits: &OutfitCache,
        mut nodes: impl Iterator<Item = u32>,
        mark: fn(&mut GpuBatch),
    ) {
        for outfit in nodes.by_ref().take(MAX_FADED_SEARCHED).filter(|&it| it != Style::NO_OUTFIT) {
            self.entries[outfits.batch_of(outfit) as usize].iter_mut().for_each(mark);
        }
        if nodes.next().is_some() {
            self.entries.iter_mut().flatten().for_each(mark);
        }
    }

    /// Lists the surface shaders of all the batches.
    pub fn shaders(&self) -> impl Iterator<Item = &Arc<LinkedShader>> {
        self.iter().flat_map(|(_, meshes)| meshes.shaders.iter())
    }

    /// Lists the batches that have meshes, in the order of drawing.
    pub fn iter(&self) -> impl Iterator<Item = (&GpuBatch, &BatchMeshes)> {
        self.at(&self.order).filter_map(|entry| Some((entry, entry.meshes.as_ref()?)))
    }

    /// Counts the batches that have meshes.
    pub fn uploaded_count(&self) -> usize {
        self.order.len()
    }

    /// Counts the batches that wait for LODs.
    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// Returns one more than the highest index of a batch.
    pub fn extent(&self) -> usize {
        self.entries.len()
    }

    /// Returns the demand of figures that lie in this many pages, between which no pose is shared.
    pub fn pose_demand(&self, pages: usize) -> PoseDemand {
        self.iter().fold(PoseDemand::default(), |sum, (entry, _)| {
            let record = &entry.record;
            let is_static = record.clips == 0 && record.morphs == 0 && record.constraints == 0;
            let most = if is_static { record.lod_count * pages as u32 } else { u32::MAX };
            let poses = entry.figure_count.min(most) as usize;
            let each = (record.lods[0].joints + record.morphs) as usize;
            PoseDemand { poses: sum.poses + poses, joints: sum.joints + poses * each }
        })
    }

    /// Returns whether a figure may have a blended material.
    pub fn any_translucent(&self) -> bool {
        let in_use = self.iter().filter(|(entry, _)| entry.figure_count > 0);
        in_use
            .flat_map(|(_, meshes)| &meshes.submeshes)
            .any(|submesh| submesh.variant.intersects(Variant::TRANSLUCENT))
    }

    fn at<'a>(&'a self, indices: &'a [usize]) -> impl Iterator<Item = &'a GpuBatch> {
        indices.iter().filter_map(|&index| self.entries[index].as_ref())
    }

    fn count_figures(&mut self, outfits: &OutfitCache) {
        for entry in self.entries.iter_mut().flatten() {
            (entry.figure_count, entry.casts_shadow, entry.has_faded) = (0, false, false);
            entry.has_outlined = false;
        }
        for (_, cached, figures) in outfits.iter().filter(|&(.., figures)| figures > 0) {
            if let Some(entry) = &mut self.entries[cached.batch as usize] {
                entry.figure_count += figures;
                entry.casts_shadow |= cached.outfit.casts_shadow;
            }
        }
    }

    /// Asks for the pieces of the batches that are new or changed, and drops those that are gone.
    fn sync_entries(&mut self, outfits: &OutfitCache, is_same_scene: bool, waits: bool) {
        // The old entries hold on to their pieces until the new ones have taken those they share.
        let mut old = std::mem::take(&mut self.entries);
        self.pending.clear();
        for (index, serial, batch) in outfits.batches().iter() {
            let index = index as usize;
            let is_same = |entry: &mut GpuBatch| is_same_scene && entry.serial == serial;
            let entry = match old.get_mut(index).and_then(|entry| entry.take_if(is_same)) {
                Some(entry) if Arc::ptr_eq(&entry.wanted, batch) => entry,
                earlier => {
                    self.are_tables_stale = true;
                    GpuBatch {
                        pieces: self.pieces.request(batch, !waits),
                        meshes: earlier.and_then(|entry| entry.meshes),
                        record: Zeroable::zeroed(),
                        first_draw: 0,
                        figure_count: 0,
                        casts_shadow: false,
                        has_faded: false,
                        has_outlined: false,
                        serial,
                        wanted: Arc::clone(batch),
                        progress: Progress::Outdated,
                    }
                }
            };
            if entry.progress != Progress::Complete {
                self.pending.push(index);
            }
            self.entries.resize_with(index, || None);
            self.entries.push(Some(entry));
        }
        self.are_tables_stale |= old.iter().any(Option::is_some);
    }

    /// Gives new meshes to each batch that more pieces are ready for.
    fn upload_meshes(&mut self, gpu: &Gpu, waits: bool) -> Result<(), RenderError> {
        if waits {
            PieceSet::finish(self.at(&self.pending).map(|entry| &entry.pieces));
        }
        let mut still_pending = Vec::new();
        for &index in &self.pending {
            let Some(entry) = &mut self.entries[index] else { continue };
            let progress = entry.possible_progress();
            if progress > entry.progress {
                entry.meshes = Some(self.uploader.upload(gpu, &entry.wanted, &entry.pieces)?);
                (entry.progress, self.are_tables_stale) = (progress, true);
            }
            still_pending.extend((progress != Progress::Complete).then_some(index));
        }
        self.pending = still_pending;
        Ok(())
    }

    fn free_unused(&mut self) {
        self.pieces.free_unused();
        self.uploader.materials.free_unused(&self.pieces.unused_materials().collect::<Vec<_>>());
    }

    /// Packs the clips again only when the set of models has changed.
    fn pack_keyframes(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let models = self.entries.iter().flatten().map(|entry| &entry.wanted.common.model);
        let wanted =
            models.filter(|model| !(model.0.clips.is_empty() && model.0.morphs.is_empty()));
        let mut wanted: Vec<&Model> = wanted.collect();
        wanted.sort_by_key(|model| model.address());
        wanted.dedup();
        let is_packed = |model: &&Model| self.models.contains_key(&model.address());
        if wanted.len() == self.models.len() && wanted.iter().all(is_packed) {
            return Ok(());
        }
        // The new models go last, so that it is one of them that is refused for want of room.
        wanted.sort_by_key(|model| !is_packed(model));
        let limit = gpu.device().limits().max_storage_buffer_binding_size;
        let (mut keyframes, mut models) = (KeyframeBuffer::new(), HashMap::new());
        for model in wanted {
            let check_size = |bytes| {
                RenderError::check_size(model.name(), "clips and the other models'", bytes, limit)
            };
            check_size(KeyframeBuffer::table_bytes(&model.0))?;
            models.insert(model.address(), (model.clone(), keyframes.add(&model.0)));
            check_size(size_of_val(&keyframes.0[..]))?;
        }
        (self.keyframes, self.models) =
            (binding::buffer_with(gpu, "keyframes", &keyframes.0, BufferUsages::STORAGE), models);
        Ok(())
    }

    fn build_tables(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let record_of = |index: usize| Some(self.entries[index].as_ref()?.meshes.as_ref()?.record);
        self.order = (0..self.entries.len()).filter(|&index| record_of(index).is_some()).collect();
        // Ground and scenery go last, where the crowd already hides much of them.
        self.order.sort_by_cached_key(|&index| record_of(index).is_some_and(|it| it.clips == 0));

        let mut constraints = Vec::new();
        let (mut steps, mut list) = (Vec::<TraversalStep>::new(), Vec::new());
        for &index in &self.order {
            let Some(entry) = &mut self.entries[index] else { continue };
            let Some(meshes) = &entry.meshes else { continue };
            let mut record = meshes.record;
            if let Some((_, keyframes)) = self.models.get(&meshes.batch.common.model.address()) {
                (record.channels, record.rest_weights) =
                    (keyframes.channels, keyframes.rest_weights);
            }
            for lod in &mut record.lods {
                lod.first_draw += list.len() as u32;
                lod.first_step += steps.len() as u32;
            }
            steps.extend(&meshes.steps);
            if !meshes.batch.common.constraints.is_empty() {
                constraints.push(GpuConstraints::pack(&meshes.batch.common, &mut steps));
                record.constraints = constraints.len() as u32;
                record.radius += meshes.batch.common.constraints.sink_margin;
            }
            (entry.record, entry.first_draw) = (record, list.len());
            list.extend(meshes.submeshes.iter().map(|submesh| layout::Draw {
                index_count: submesh.indices.len() as u32,
                first_index: submesh.indices.start,
                submesh_count: submesh.submesh_count,
                indices_per_copy: submesh.indices_per_copy(),
                ..Zeroable::zeroed()
            }));
        }
        let lists = (0..(LANES * MAX_VIEWS) as u32).flat_map(|index| {
            list.iter().map(move |draw| layout::Draw { view: index / LANES as u32, ..*draw })
        });
        let draws: Vec<layout::Draw> = lists.collect();

        let limit = gpu.device().limits().max_storage_buffer_binding_size;
        RenderError::check_size("the scene", "skeletons", size_of_val(&steps[..]), limit)?;
        RenderError::check_size("the scene", "kinds of figure", size_of_val(&draws[..]), limit)?;
        let indirect = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::VERTEX;
        self.steps = binding::buffer_with(gpu, "steps", &steps, BufferUsages::STORAGE);
        self.draws = binding::buffer_with(gpu, "draws", &draws, indirect);
        self.draws_per_list = list.len();
        self.has_constraints = !constraints.is_empty();
        constraints.resize(constraints.len().max(1), GpuConstraints::zeroed());
        self.constraints =
            binding::buffer_with(gpu, "constraints", &constraints, BufferUsages::STORAGE);
        self.outfits.invalidate();
        self.revision += 1;
        Ok(())
    }
}
