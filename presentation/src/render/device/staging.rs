//! Uploads data through a staging belt: buffers that are mapped once a frame and used again, so
//! that uploads allocate nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::gpu::Gpu;

/// A staging buffer has this many bytes, or a multiple of them for a write that cannot be split.
const BUFFER_BYTES: usize = 1 << 20;
/// A staging buffer is freed when it has not been needed for this many frames.
const MAX_IDLE_FRAMES: u64 = 256;

struct StagingBuffer {
    buffer: wgpu::Buffer,
    is_mapped: Arc<AtomicBool>,
    last_frame: u64,
}

#[derive(Default)]
pub(crate) struct StagingBelt {
    buffers: Vec<StagingBuffer>,
    frame: u64,
}

impl StagingBelt {
    pub fn begin<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> Upload<'a> {
        self.frame += 1;
        self.buffers.retain(|staged| staged.last_frame + MAX_IDLE_FRAMES > self.frame);
        Upload { staging: self, gpu, encoder, open: None, copy: None, cursor: 0, bytes: 0 }
    }
}

struct PendingCopy {
    target: wgpu::Buffer,
    source_offset: u64,
    target_offset: u64,
    size: u64,
}

/// One frame's uploads. If memory cannot be mapped, the GPU is marked as lost.
pub(crate) struct Upload<'a> {
    staging: &'a mut StagingBelt,
    pub gpu: &'a Gpu,
    encoder: &'a mut wgpu::CommandEncoder,
    open: Option<(usize, wgpu::BufferViewMut)>,
    /// This copy out of the open buffer is not recorded yet, since the next write may extend it.
    copy: Option<PendingCopy>,
    cursor: usize,
    bytes: u64,
}

impl Upload<'_> {
    /// Writes `values` from element `first` of a buffer of them. Writes that follow each other in a
    /// buffer become one copy.
    pub fn write<T: Pod>(&mut self, target: &wgpu::Buffer, first: usize, values: &[T]) {
        let mut rest: &[u8] = bytemuck::cast_slice(values);
        let mut offset = (first * size_of::<T>()) as u64;
        while !rest.is_empty() {
            let room = if self.room() == 0 { BUFFER_BYTES } else { self.room() };
            let (now, later) = rest.split_at(rest.len().min(room));
            self.write_with(target, offset, now.len(), |mut staged| staged.copy_from_slice(now));
            (offset, rest) = (offset + now.len() as u64, later);
        }
    }

    /// Has `fill` write all of `length` bytes, which go to `offset` in a buffer.
    #[inline]
    pub fn write_with(
        &mut self,
        target: &wgpu::Buffer,
        offset: u64,
        length: usize,
        fill: impl FnOnce(wgpu::WriteOnly<'_, [u8]>),
    ) {
        if self.room() < length {
            self.open_next(length);
        }
        let Some((_, view)) = &mut self.open else { return };
        fill(view.slice(self.cursor..self.cursor + length));
        let size = length as u64;
        match &mut self.copy {
            Some(copy) if copy.target_offset + copy.size == offset && copy.target == *target => {
                copy.size += size;
            }
            _ => {
                self.record_copy();
                let (target, source_offset) = (target.clone(), self.cursor as u64);
                self.copy =
                    Some(PendingCopy { target, source_offset, target_offset: offset, size });
            }
        }
        (self.cursor, self.bytes) = (self.cursor + length, self.bytes + size);
    }

    /// Writes whole rows from the top of a texture.
    pub fn write_texture_rows<T: Pod>(
        &mut self,
        target: &wgpu::Texture,
        row_length: usize,
        values: &[T],
    ) {
        self.write_texture_area(target, [0, 0], target.width(), values, row_length);
    }

    /// Writes rows that are `width` texels wide, from the texel `[x, y]` down. Each takes
    /// `row_length` of the values.
    pub fn write_texture_area<T: Pod>(
        &mut self,
        target: &wgpu::Texture,
        [x, y]: [u32; 2],
        width: u32,
        values: &[T],
        row_length: usize,
    ) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.bytes += bytes.len() as u64;
        self.record_copy();
        self.cursor = self.cursor.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        if self.room() < bytes.len() {
            self.open_next(bytes.len());
        }
        let Some((staged, view)) = &mut self.open else { return };
        view.slice(self.cursor..self.cursor + bytes.len()).copy_from_slice(bytes);
        let bytes_per_row = Some((row_length * size_of::<T>()) as u32);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: self.cursor as u64,
            bytes_per_row,
            rows_per_image: None,
        };
        self.encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &self.staging.buffers[*staged].buffer, layout },
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..target.as_image_copy()
            },
            wgpu::Extent3d { width, height: (values.len() / row_length) as u32, ..target.size() },
        );
        self.cursor += bytes.len();
    }

    /// Submits the uploads so far and waits for them, so that the next ones reuse their memory.
    pub fn flush(&mut self) {
        self.close();
        let next = self.gpu.device().create_command_encoder(&Default::default());
        let copies = std::mem::replace(self.encoder, next).finish();
        self.gpu.wait_for(Some(self.gpu.queue().submit([copies])));
    }

    /// Ends the frame's uploads, and returns the number of bytes that were written.
    pub fn finish(mut self) -> u64 {
        self.close();
        // The first frame sends everything, so what only it needed goes as soon as it is free.
        let is_spare = |staged: &StagingBuffer| {
            staged.last_frame == 1 && staged.is_mapped.load(Ordering::Acquire)
        };
        if self.bytes > 0 {
            self.staging.buffers.retain(|staged| !is_spare(staged));
        }
        self.bytes
    }

    /// Gives the bytes that are left in the open buffer.
    #[inline]
    fn room(&self) -> usize {
        self.open.as_ref().map_or(0, |(_, view)| view.len().saturating_sub(self.cursor))
    }

    /// Opens the smallest free buffer that holds `length` bytes, or else a new one.
    fn open_next(&mut self, length: usize) {
        self.close();
        let StagingBelt { buffers, frame } = self.staging;
        let size = length.next_multiple_of(BUFFER_BYTES) as u64;
        let fits = |staged: &StagingBuffer| {
            staged.buffer.size() >= size && staged.is_mapped.load(Ordering::Acquire)
        };
        let free = (0..buffers.len())
            .filter(|&index| fits(&buffers[index]))
            .min_by_key(|&index| buffers[index].buffer.size());
        let index = free.unwrap_or_else(|| {
            let buffer = self.gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            });
            buffers.push(StagingBuffer { buffer, is_mapped: Arc::default(), last_frame: 0 });
            buffers.len() - 1
        });
        buffers[index].is_mapped.store(false, Ordering::Relaxed);
        buffers[index].last_frame = *frame;
        let view = buffers[index].buffer.get_mapped_range_mut(..).map_err(|_| self.gpu.mark_lost());
        (self.open, self.cursor) = (view.ok().map(|view| (index, view)), 0);
    }

    fn record_copy(&mut self) {
        if let (Some(copy), Some((staged, _))) = (self.copy.take(), &self.open) {
            let PendingCopy { target, source_offset, target_offset, size } = copy;
            let source = &self.staging.buffers[*staged].buffer;
            self.encoder.copy_buffer_to_buffer(source, source_offset, &target, target_offset, size);
        }
    }

    fn close(&mut self) {
        self.record_copy();
        let Some((index, view)) = self.open.take() else { return };
        drop(view);
        let StagingBuffer { buffer, is_mapped, .. } = &self.staging.buffers[index];
        buffer.unmap();
        let is_mapped = Arc::clone(is_mapped);
        self.encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Write, .., move |mapped| {
            is_mapped.store(mapped.is_ok(), Ordering::Release);
        });
    }
}
