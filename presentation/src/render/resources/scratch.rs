//! Sizes and clears the memory that the compute passes fill each frame for the draws to read.

use wgpu::TextureFormat;

use super::outfits::PoseDemand;
use crate::render::device::binding;
use crate::render::layout::{Counters, FrameUniforms, PosePool, VIEWS};

/// These say how many of each thing lie along one line of its texture, as in `crowd/frame.wgsl`.
const VISIBLE_PER_LINE: usize = 4096;
pub(crate) const RECORDS_PER_LINE: usize = 512;
const JOINTS_PER_LINE: usize = 1024;

/// These are the capacities of the two pose pools, which together take 96 MiB of palettes.
const FINE_POOL: PoseDemand = PoseDemand { poses: 1 << 17, joints: 3 << 19 };
const COARSE_POOL: PoseDemand = PoseDemand { poses: 1 << 15, joints: 1 << 19 };

pub(crate) const VISIBLE_ROW_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub(crate) const RECORD_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
pub(crate) const PALETTE_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

pub(crate) struct Scratch {
    pub buffer: wgpu::Buffer,
    pub visible_rows: wgpu::TextureView,
    pub records: wgpu::TextureView,
    pub palettes: wgpu::TextureView,
    pose_pools: [PosePool; 2],
    /// This many words at the start of the buffer count each draw's figures.
    draw_counts: usize,
    pose_capacity: usize,
}

impl Scratch {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: scratch_buffer(device, 1),
            visible_rows: table_texture(device, VISIBLE_PER_LINE, 1, VISIBLE_ROW_FORMAT),
            records: table_texture(device, 4 * RECORDS_PER_LINE, 1, RECORD_FORMAT),
            palettes: table_texture(device, 3 * JOINTS_PER_LINE, 1, PALETTE_FORMAT),
            pose_pools: [PosePool::default(); 2],
            draw_counts: 0,
            pose_capacity: FINE_POOL.poses / 4,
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
        poses_used: u32,
    ) -> bool {
        // Small figures share poses, so the pool grows with what frames have used, unless none are
        // shared.
        self.pose_capacity = self.pose_capacity.max(2 * poses_used as usize).min(FINE_POOL.poses);
        let capacity = if frame.detail > 0.0 { self.pose_capacity } else { FINE_POOL.poses };
        let fine = PosePool {
            buckets: 2 * demand.poses.clamp(64, capacity).next_power_of_two() as u32,
            joints: demand.joints.max(JOINTS_PER_LINE).next_power_of_two().min(FINE_POOL.joints)
                as u32,
            ..PosePool::default()
        };
        let may_overflow = demand.poses > capacity || demand.joints > FINE_POOL.joints;
        let coarse = if may_overflow { COARSE_POOL } else { PoseDemand { poses: 8, joints: 0 } };
        let coarse = PosePool {
            first_bucket: fine.buckets,
            buckets: 2 * coarse.poses as u32,
            first_joint: fine.joints,
            joints: coarse.joints as u32,
        };
        (self.pose_pools, self.draw_counts) =
            ([fine, coarse], 2 * VIEWS * frame.draws_per_list as usize);
        (frame.pose_pools, frame.pose_table) = (self.pose_pools, self.draw_counts as u32);
        frame.job_list = frame.pose_table + 2 * (fine.buckets + coarse.buckets);

        let words = frame.job_list as usize + 3 * self.max_jobs() as usize;
        let is_short = (size_of::<Counters>() + 4 * words) as u64 > self.buffer.size();
        if is_short {
            self.buffer = scratch_buffer(device, words + words / 64);
        }
        let joints = (fine.joints + coarse.joints) as usize;
        is_short
            | resize_to_fit(
                device,
                &mut self.visible_rows,
                (frame.views as usize * rows).div_ceil(VISIBLE_PER_LINE),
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

    pub fn max_jobs(&self) -> u32 {
        (self.pose_pools[0].buckets + self.pose_pools[1].buckets) / 2
    }

    /// Zeroes the counters, the draws' counts and the keys of the hash table of poses.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        let kept = std::mem::offset_of!(Counters, figures);
        let end = size_of::<Counters>() + 4 * (self.draw_counts + 2 * self.max_jobs() as usize);
        encoder.clear_buffer(&self.buffer, kept as u64, Some((end - kept) as u64));
    }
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
