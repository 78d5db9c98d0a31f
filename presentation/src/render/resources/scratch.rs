//! Sizes and clears the memory that the compute passes fill each frame for the draws to read.

use wgpu::TextureFormat;

use super::batches::PoseDemand;
use crate::render::device::binding;
use crate::render::layout::{Counters, FrameUniforms};

/// These say how many of each thing lie along one line of its texture, as in `crowd/frame.wgsl`.
const VISIBLE_PER_LINE: usize = 4096;
pub(crate) const RECORDS_PER_LINE: usize = 512;
const JOINTS_PER_LINE: usize = 1024;

/// A frame that asks for more poses than the budget coarsens some. Those also have the rest of the
/// capacity, which takes 96 MiB of palettes in all.
const POSE_BUDGET: PoseDemand = PoseDemand { poses: 1 << 17, joints: 3 << 19 };
const POSE_CAPACITY: PoseDemand = PoseDemand { poses: 5 << 15, joints: 4 << 19 };

/// One workgroup goes through a tile's rows, and one thread through a draw's tiles, so neither may
/// be many. A row's rank in its tile must also fit in 16 bits.
const MAX_TILES: usize = 512;
const MIN_TILE_ROWS: usize = 512;
const MAX_TILE_ROWS: usize = 1 << 15;
/// Each tile has a count for each draw. Tiles grow to keep those to one for each row, or this many.
const MIN_COUNT_WORDS: usize = 1 << 16;
/// The buffer is replaced when it has eight times the bytes that it needs, and this many more.
const SPARE_BYTES: u64 = 1 << 20;

pub(crate) const VISIBLE_ROW_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub(crate) const RECORD_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
pub(crate) const PALETTE_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

pub(crate) struct Scratch {
    pub buffer: wgpu::Buffer,
    pub visible_rows: wgpu::TextureView,
    pub records: wgpu::TextureView,
    pub palettes: wgpu::TextureView,
}

impl Scratch {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: scratch_buffer(device, 1),
            visible_rows: table_texture(device, VISIBLE_PER_LINE, 1, VISIBLE_ROW_FORMAT),
            records: table_texture(device, 4 * RECORDS_PER_LINE, 1, RECORD_FORMAT),
            palettes: table_texture(device, 3 * JOINTS_PER_LINE, 1, PALETTE_FORMAT),
        }
    }

    /// Makes room for the most that a frame can need, writes the layout to `frame`, and returns
    /// whether anything was replaced.
    pub fn reserve(
        &mut self,
        device: &wgpu::Device,
        frame: &mut FrameUniforms,
        rows: usize,
        demand: PoseDemand,
    ) -> bool {
        divide_into_tiles(frame, rows);
        let poses = demand.poses.max(64).next_power_of_two().min(POSE_CAPACITY.poses);
        let joints =
            demand.joints.max(JOINTS_PER_LINE).next_power_of_two().min(POSE_CAPACITY.joints);
        frame.pose_capacity = [poses as u32, joints as u32];
        frame.pose_budget =
            [poses.min(POSE_BUDGET.poses) as u32, joints.min(POSE_BUDGET.joints) as u32];
        frame.pose_table = frame.tiles * frame.draw_count();
        frame.pose_buckets = (poses + poses / 2).next_power_of_two() as u32;
        frame.job_list = frame.pose_table + 2 * frame.pose_buckets;

        let words = frame.job_list as usize + 2 * poses;
        let bytes = (size_of::<Counters>() + 4 * words) as u64;
        let needs_resize = !(bytes..=8 * bytes + SPARE_BYTES).contains(&self.buffer.size());
        if needs_resize {
            self.buffer = scratch_buffer(device, words + words / 8);
        }
        let lists = frame.views as usize + usize::from(frame.outline_view != 0);
        needs_resize
            | resize_to_fit(
                device,
                &mut self.visible_rows,
                (lists * rows).div_ceil(VISIBLE_PER_LINE),
                4,
            )
            | resize_to_fit(device, &mut self.records, rows.div_ceil(RECORDS_PER_LINE), 4)
            | resize_to_fit(
                device,
                &mut self.palettes,
                joints.div_ceil(JOINTS_PER_LINE),
                usize::MAX,
            )
    }

    /// Zeroes the counters, the tiles' counts and the keys of the hash table of poses.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder, frame: &FrameUniforms) {
        let words = u64::from(frame.pose_table + frame.pose_buckets);
        encoder.clear_buffer(&self.buffer, 0, Some(size_of::<Counters>() as u64 + 4 * words));
    }
}

/// Chooses the tiles of the sort by draw. Their size is a power of two, so none crosses a page.
fn divide_into_tiles(frame: &mut FrameUniforms, rows: usize) {
    let draws = frame.draw_count().max(1) as usize;
    let most = (rows.max(MIN_COUNT_WORDS) / draws).clamp(1, MAX_TILES);
    let tile_rows = rows.div_ceil(most).next_power_of_two().clamp(MIN_TILE_ROWS, MAX_TILE_ROWS);
    (frame.tile_rows, frame.tiles) = (tile_rows as u32, rows.div_ceil(tile_rows) as u32);
}

fn scratch_buffer(device: &wgpu::Device, words: usize) -> wgpu::Buffer {
    let usage = binding::STORAGE_USAGE | wgpu::BufferUsages::COPY_SRC;
    binding::buffer(device, "scratch", (size_of::<Counters>() + 4 * words) as u64, usage)
}

fn table_texture(
    device: &wgpu::Device,
    width: usize,
    height: usize,
    format: TextureFormat,
) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
    binding::view(
        device,
        &binding::describe_texture("table", [width as u32, height as u32], format, usage),
    )
}

/// Replaces a texture that is too short, or far too tall, and adds a spare line for every `spare`
/// lines. Returns whether it did.
fn resize_to_fit(
    device: &wgpu::Device,
    current: &mut wgpu::TextureView,
    lines: usize,
    spare: usize,
) -> bool {
    let texture = current.texture();
    let needs_resize = !(lines..=8 * lines + 64).contains(&(texture.height() as usize));
    if needs_resize {
        let height =
            (lines + lines / spare).clamp(1, device.limits().max_texture_dimension_2d as usize);
        *current = table_texture(device, texture.width() as usize, height, texture.format());
    }
    needs_resize
}
