//! Reads the GPU's counters and timestamps back without waiting for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::binding;
use super::gpu::Gpu;
use crate::render::layout::Counters;
use crate::render::stats::{GpuTimes, Stats};

const COUNTERS: u64 = size_of::<Counters>() as u64;
const STAMPS: u32 = 6;
const SIZE: u64 = COUNTERS + 8 * STAMPS as u64;

/// The first of a pass's two timestamps. Shadows come last, because they may be left out.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Compute = 0,
    Draw = 2,
    Shadows = 4,
}

#[derive(Default)]
struct Shared {
    free: Vec<wgpu::Buffer>,
    frame: u64,
    counters: Counters,
    times: Option<GpuTimes>,
}

pub(crate) struct Meter {
    /// The queries, and the buffer that they resolve to.
    clock: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    shared: Arc<Mutex<Shared>>,
    frame: u64,
}

impl Meter {
    pub fn new(device: &wgpu::Device) -> Self {
        let clock = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let ty = wgpu::QueryType::Timestamp;
            let queries = wgpu::QuerySetDescriptor { label: Some("stamps"), ty, count: STAMPS };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (device.create_query_set(&queries), binding::buffer(device, "stamps", SIZE, usage))
        });
        Self { clock, shared: Arc::default(), frame: 0 }
    }

    pub fn compute_stamps(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.clock.as_ref().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(Stage::Compute as u32),
            end_of_pass_write_index: Some(Stage::Compute as u32 + 1),
        })
    }

    /// For a pass that `begins` its stage, `ends` it, or both.
    pub fn render_stamps(
        &self,
        stage: Stage,
        begins: bool,
        ends: bool,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.clock.as_ref().map(|(query_set, _)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: begins.then_some(stage as u32),
            end_of_pass_write_index: ends.then_some(stage as u32 + 1),
        })
    }

    /// Asks for this frame's figures, after its last pass.
    pub fn read(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        work: &wgpu::Buffer,
        shadows: bool,
    ) {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let free = lock(&self.shared).free.pop();
        let buffer = free.unwrap_or_else(|| binding::buffer(gpu.device(), "meter", SIZE, usage));
        encoder.copy_buffer_to_buffer(work, 0, &buffer, 0, COUNTERS);
        let written = if shadows { STAMPS } else { Stage::Shadows as u32 };
        if let Some((queries, resolved)) = &self.clock {
            encoder.resolve_query_set(queries, 0..written, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &buffer, COUNTERS, 8 * u64::from(written));
        }

        self.frame += 1;
        let (frame, shared, held) = (self.frame, Arc::clone(&self.shared), buffer.clone());
        let period = self.clock.is_some().then(|| gpu.queue().get_timestamp_period());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| {
            let Some(bytes) = mapped.ok().and_then(|()| held.get_mapped_range(..).ok()) else {
                return;
            };
            let (counters, stamps) = bytes.split_at(COUNTERS as usize);
            let counters = bytemuck::pod_read_unaligned(counters);
            let times =
                period.map(|period| times(bytemuck::pod_read_unaligned(stamps), period, shadows));
            drop(bytes);
            held.unmap();
            let mut shared = lock(&shared);
            if frame > shared.frame {
                (shared.frame, shared.counters, shared.times) = (frame, counters, times);
            }
            shared.free.push(held);
        });
    }

    /// Fills in the latest figures that have come back.
    pub fn complete(&self, stats: Stats) -> Stats {
        let shared = lock(&self.shared);
        let [low, high] = shared.counters.triangles.map(u64::from);
        Stats {
            triangles: high << 32 | low,
            visible_figures: shared.counters.figures,
            poses: shared.counters.jobs,
            gpu: shared.times,
            ..stats
        }
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `period` is a tick's length in nanoseconds.
fn times(stamps: [u64; STAMPS as usize], period: f32, shadows: bool) -> GpuTimes {
    let of = |stage: Stage| {
        let ticks = stamps[stage as usize + 1].saturating_sub(stamps[stage as usize]);
        Duration::from_nanos((ticks as f64 * f64::from(period)) as u64)
    };
    GpuTimes {
        cull_and_pose: of(Stage::Compute),
        shadows: if shadows { of(Stage::Shadows) } else { Duration::ZERO },
        draw: of(Stage::Draw),
    }
}
