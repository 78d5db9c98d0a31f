//! Staging memory that is mapped once a frame and used again, so that uploads allocate nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::gpu::Gpu;

const CHUNK_BYTES: usize = 1 << 20;
/// Frames after which a chunk that has not been needed is freed.
const PATIENCE: u64 = 256;

struct Chunk {
    buffer: wgpu::Buffer,
    is_mapped: Arc<AtomicBool>,
    last_frame: u64,
}

#[derive(Default)]
pub(crate) struct Staging {
    chunks: Vec<Chunk>,
    frame: u64,
}

impl Staging {
    pub fn begin<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> Upload<'a> {
        self.frame += 1;
        self.chunks.retain(|chunk| chunk.last_frame + PATIENCE > self.frame);
        Upload { staging: self, gpu, encoder, open: None, filled: 0, bytes: 0 }
    }
}

/// One frame's uploads. If memory cannot be mapped, the GPU is marked as lost.
pub(crate) struct Upload<'a> {
    staging: &'a mut Staging,
    pub gpu: &'a Gpu,
    encoder: &'a mut wgpu::CommandEncoder,
    open: Option<(usize, wgpu::BufferViewMut)>,
    filled: usize,
    bytes: u64,
}

impl Upload<'_> {
    /// Writes `values` from element `first` of a buffer of them.
    pub fn write<T: Pod>(&mut self, target: &wgpu::Buffer, first: usize, values: &[T]) {
        let mut rest: &[u8] = bytemuck::cast_slice(values);
        let mut offset = (first * size_of::<T>()) as u64;
        self.bytes += rest.len() as u64;
        while !rest.is_empty() {
            if self.open.is_none() || self.filled == CHUNK_BYTES {
                self.open_next();
            }
            let Some((chunk, view)) = &mut self.open else { return };
            let (now, later) = rest.split_at(rest.len().min(CHUNK_BYTES - self.filled));
            view.slice(self.filled..self.filled + now.len()).copy_from_slice(now);
            let (source, size) = (&self.staging.chunks[*chunk].buffer, now.len() as u64);
            self.encoder.copy_buffer_to_buffer(source, self.filled as u64, target, offset, size);
            (self.filled, offset, rest) = (self.filled + now.len(), offset + size, later);
        }
    }

    /// Writes whole lines from the top of a texture. They must fit in one chunk.
    pub fn write_lines<T: Pod>(&mut self, target: &wgpu::Texture, line: usize, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.bytes += bytes.len() as u64;
        self.filled = self.filled.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        if self.open.is_none() || self.filled + bytes.len() > CHUNK_BYTES {
            self.open_next();
        }
        let Some((chunk, view)) = &mut self.open else { return };
        view.slice(self.filled..self.filled + bytes.len()).copy_from_slice(bytes);
        let bytes_per_row = Some((line * size_of::<T>()) as u32);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: self.filled as u64,
            bytes_per_row,
            rows_per_image: None,
        };
        self.encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &self.staging.chunks[*chunk].buffer, layout },
            target.as_image_copy(),
            wgpu::Extent3d { height: (values.len() / line) as u32, ..target.size() },
        );
        self.filled += bytes.len();
    }

    /// Gives the bytes that were written.
    pub fn finish(mut self) -> u64 {
        self.close();
        // The first frame sends everything, so what only it needed goes as soon as it is free.
        let is_spare =
            |chunk: &Chunk| chunk.last_frame == 1 && chunk.is_mapped.load(Ordering::Acquire);
        if self.bytes > 0 {
            self.staging.chunks.retain(|chunk| !is_spare(chunk));
        }
        self.bytes
    }

    fn open_next(&mut self) {
        self.close();
        let Staging { chunks, frame } = self.staging;
        let free = chunks.iter().position(|chunk| chunk.is_mapped.swap(false, Ordering::Acquire));
        let index = free.unwrap_or_else(|| {
            let buffer = self.gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size: CHUNK_BYTES as u64,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            });
            chunks.push(Chunk { buffer, is_mapped: Arc::default(), last_frame: 0 });
            chunks.len() - 1
        });
        chunks[index].last_frame = *frame;
        let view = chunks[index].buffer.get_mapped_range_mut(..).map_err(|_| self.gpu.lose());
        (self.open, self.filled) = (view.ok().map(|view| (index, view)), 0);
    }

    fn close(&mut self) {
        let Some((index, view)) = self.open.take() else { return };
        drop(view);
        let Chunk { buffer, is_mapped, .. } = &self.staging.chunks[index];
        buffer.unmap();
        let is_mapped = Arc::clone(is_mapped);
        self.encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Write, .., move |mapped| {
            is_mapped.store(mapped.is_ok(), Ordering::Release);
        });
    }
}
