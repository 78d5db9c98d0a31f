//! The memory that compute passes fill each frame for the draws to read.

use wgpu::TextureFormat;

use super::looks::Demand;
use crate::render::device::binding;
use crate::render::layout::{Counters, Frame, Pool, VIEWS};

/// How many of each thing lie along one row of its texture, as in `frame.wgsl`.
const ENTRIES_ACROSS: usize = 4096;
pub(crate) const RECORDS_ACROSS: usize = 512;
const JOINTS_ACROSS: usize = 1024;

/// Together, 96 MiB of palettes.
const FINE: Demand = Demand { poses: 1 << 17, joints: 3 << 19 };
const ROUGH: Demand = Demand { poses: 1 << 15, joints: 1 << 19 };

pub(crate) const ENTRY_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub(crate) const RECORD_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
pub(crate) const PALETTE_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

pub(crate) struct Scratch {
    pub work: wgpu::Buffer,
    pub entries: wgpu::TextureView,
    pub records: wgpu::TextureView,
    pub palettes: wgpu::TextureView,
    pools: [Pool; 2],
    /// The cells that count each draw's figures.
    counts: usize,
    pose_room: usize,
}

impl Scratch {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            work: work_buffer(device, 1),
            entries: table(device, ENTRIES_ACROSS, 1, ENTRY_FORMAT),
            records: table(device, 4 * RECORDS_ACROSS, 1, RECORD_FORMAT),
            palettes: table(device, 3 * JOINTS_ACROSS, 1, PALETTE_FORMAT),
            pools: [Pool::default(); 2],
            counts: 0,
            pose_room: FINE.poses / 4,
        }
    }

    /// Makes room for the worst that a frame can need, tells `frame` where things are, and says
    /// whether anything was replaced.
    pub fn fit(
        &mut self,
        device: &wgpu::Device,
        frame: &mut Frame,
        rows: usize,
        demand: Demand,
        poses_used: u32,
    ) -> bool {
        // Small figures share poses, so the table follows what frames have used, unless none are shared.
        self.pose_room = self.pose_room.max(2 * poses_used as usize).min(FINE.poses);
        let room = if frame.detail > 0.0 { self.pose_room } else { FINE.poses };
        let fine = Pool {
            cells: 2 * demand.poses.clamp(64, room).next_power_of_two() as u32,
            joints: demand.joints.max(JOINTS_ACROSS).next_power_of_two().min(FINE.joints) as u32,
            ..Pool::default()
        };
        let may_overflow = demand.poses > room || demand.joints > FINE.joints;
        let rough = if may_overflow { ROUGH } else { Demand { poses: 8, joints: 0 } };
        let rough = Pool {
            first_cell: fine.cells,
            cells: 2 * rough.poses as u32,
            first_joint: fine.joints,
            joints: rough.joints as u32,
        };
        (self.pools, self.counts) = ([fine, rough], 2 * VIEWS * frame.lane as usize);
        (frame.pools, frame.table) = (self.pools, self.counts as u32);
        frame.jobs = frame.table + 2 * (fine.cells + rough.cells);

        let cells = frame.jobs as usize + 3 * self.most_jobs() as usize;
        let is_short = (size_of::<Counters>() + 4 * cells) as u64 > self.work.size();
        if is_short {
            self.work = work_buffer(device, cells + cells / 64);
        }
        let joints = (fine.joints + rough.joints) as usize;
        is_short
            | refit(
                device,
                &mut self.entries,
                (frame.views as usize * rows).div_ceil(ENTRIES_ACROSS),
                4,
            )
            | refit(device, &mut self.records, rows.div_ceil(RECORDS_ACROSS), 4)
            | refit(device, &mut self.palettes, joints.div_ceil(JOINTS_ACROSS), usize::MAX)
    }

    pub fn most_jobs(&self) -> u32 {
        (self.pools[0].cells + self.pools[1].cells) / 2
    }

    /// Zeroes the counters, the counts and the keys of the table of poses.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        let kept = std::mem::offset_of!(Counters, figures);
        let end = size_of::<Counters>() + 4 * (self.counts + 2 * self.most_jobs() as usize);
        encoder.clear_buffer(&self.work, kept as u64, Some((end - kept) as u64));
    }
}

fn work_buffer(device: &wgpu::Device, cells: usize) -> wgpu::Buffer {
    let usage = binding::UPLOADED | wgpu::BufferUsages::COPY_SRC;
    binding::buffer(device, "work", (size_of::<Counters>() + 4 * cells) as u64, usage)
}

fn table(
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

/// Replaces a table that is too short, or far too tall, leaving one spare line in `spare`.
fn refit(device: &wgpu::Device, held: &mut wgpu::TextureView, lines: usize, spare: usize) -> bool {
    let texture = held.texture();
    let is_unfit = !(lines..=8 * lines + 64).contains(&(texture.height() as usize));
    if is_unfit {
        let height =
            (lines + lines / spare).clamp(1, device.limits().max_texture_dimension_2d as usize);
        *held = table(device, texture.width() as usize, height, texture.format());
    }
    is_unfit
}
