//! Keeps the table that tells the cull and pose shaders about each outfit: which batch draws it, at
//! what size, and which of the batch's parts it shows.

use bytemuck::Zeroable;
use glam::Vec3;

use super::batches::GpuBatch;
use crate::look::cache::OutfitCache;
use crate::look::outfit::Outfit;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::layout::GpuOutfit;

/// Its rows have the indices of the scene's outfit cache.
pub(crate) struct OutfitTable {
    pub buffer: wgpu::Buffer,
    /// This says how far each outfit reaches from its node.
    pub radii: Vec<f32>,
    /// This holds the serial of the outfit that each row was written for, or 0.
    serials: Vec<u64>,
}

impl OutfitTable {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = binding::buffer_with::<u32>(gpu, "outfits", &[], wgpu::BufferUsages::STORAGE);
        Self { buffer, radii: Vec::new(), serials: Vec::new() }
    }

    /// Has the next update write every row, as it must after a batch has changed.
    pub fn invalidate(&mut self) {
        self.serials.clear();
    }

    /// Writes the rows of new outfits, and returns whether the buffer was replaced.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        outfits: &OutfitCache,
        batches: &[Option<GpuBatch>],
    ) -> Result<bool, RenderError> {
        let count = outfits.iter().last().map_or(0, |(index, ..)| index as usize + 1);
        let bytes = count * size_of::<GpuOutfit>();
        let limit = gpu.device().limits().max_storage_buffer_binding_size;
        RenderError::check_size("the scene", "outfits", bytes, limit)?;
        let replaced = binding::resize_to_fit(gpu.device(), &mut self.buffer, "outfits", bytes);
        if replaced {
            self.invalidate();
        }
        self.serials.resize(count, 0);
        self.radii.resize(count, 0.0);

        let (mut first, mut run) = (0, Vec::new());
        let flush = |first: usize, run: &[GpuOutfit]| {
            if !run.is_empty() {
                let offset = (first * size_of::<GpuOutfit>()) as u64;
                gpu.queue().write_buffer(&self.buffer, offset, bytemuck::cast_slice(run));
            }
        };
        for (index, entry, _) in outfits.iter() {
            let index = index as usize;
            if std::mem::replace(&mut self.serials[index], entry.serial) == entry.serial {
                continue;
            }
            if first + run.len() != index {
                flush(std::mem::replace(&mut first, index), &std::mem::take(&mut run));
            }
            let batch = batches[entry.batch as usize].as_ref();
            let row = batch.and_then(|batch| row(batch, &entry.outfit));
            let row = GpuOutfit { batch: entry.batch, ..row.unwrap_or(GpuOutfit::zeroed()) };
            self.radii[index] = Vec3::from(row.centre).length() + row.radius;
            run.push(row);
        }
        flush(first, &run);
        Ok(replaced)
    }
}

/// Returns an outfit's row, or `None` if there is nothing to draw it with.
fn row(batch: &GpuBatch, outfit: &Outfit) -> Option<GpuOutfit> {
    let meshes = batch.meshes.as_ref().filter(|_| outfit.size != Vec3::ZERO)?;
    let (size, translation) = (outfit.size, Vec3::from(outfit.base.translation));
    let stretch = size.max_element();
    let to_node = |point: [f32; 3]| (translation + size * Vec3::from(point)).into();
    let mut row = GpuOutfit {
        centre: to_node(batch.record.centre),
        radius: stretch * batch.record.radius,
        rest_centre: to_node(batch.record.rest_centre),
        rest_radius: stretch * batch.record.rest_radius,
        translation: translation.into(),
        size: size.into(),
        casts_shadow: outfit.casts_shadow.into(),
        visibility: meshes.bits.of_outfit(&meshes.batch, outfit),
        ..batch.record
    };
    row.lods.iter_mut().for_each(|lod| lod.error *= stretch);
    Some(row)
}
