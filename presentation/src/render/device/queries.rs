//! Reads the GPU's counters and timestamp queries back asynchronously, so that a frame never
//! stalls.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::binding;
use super::gpu::Gpu;
use crate::render::layout::Counters;
use crate::render::stats::{GpuTimes, Stats};

const COUNTER_BYTES: u64 = size_of::<Counters>() as u64;
const TIMESTAMPS: u32 = 6;
const READBACK_BYTES: u64 = COUNTER_BYTES + 8 * TIMESTAMPS as u64;

/// A stage's value is the index of the first of its two timestamps. Shadows come last, because they
/// may be left out.
#[derive(Clone, Copy)]
pub(crate) enum TimedPass {
    Compute = 0,
    Draw = 2,
    Shadows = 4,
}

/// The latest results and the free buffers, which the mapping callbacks write.
#[derive(Default)]
struct Readback {
    free: Vec<wgpu::Buffer>,
    frame: u64,
    counters: Counters,
    times: Option<GpuTimes>,
}

pub(crate) struct GpuQueries {
    /// This holds the query set and the buffer that it resolves to, if the device has timestamps.
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    readback: Arc<Mutex<Readback>>,
    frame: u64,
}

impl GpuQueries {
    pub fn new(device: &wgpu::Device) -> Self {
        let timestamps = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let ty = wgpu::QueryType::Timestamp;
            let queries =
                wgpu::QuerySetDescriptor { label: Some("timestamps"), ty, count: TIMESTAMPS };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (
                device.create_query_set(&queries),
                binding::buffer(device, "timestamps", READBACK_BYTES, usage),
            )
        });
        Self { timestamps, readback: Arc::default(), frame: 0 }
    }

    pub fn compute_timestamps(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.timestamps.as_ref().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(TimedPass::Compute as u32),
            end_of_pass_write_index: Some(TimedPass::Compute as u32 + 1),
        })
    }

    /// Returns the timestamp writes of a pass that `begins` its stage, `ends` it, or both.
    pub fn render_timestamps(
        &self,
        stage: TimedPass,
        begins: bool,
        ends: bool,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.timestamps.as_ref().map(|(query_set, _)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: begins.then_some(stage as u32),
            end_of_pass_write_index: ends.then_some(stage as u32 + 1),
        })
    }

    /// Records the copies that read this frame's results back. Call it after the last pass.
    pub fn request_readback(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scratch: &wgpu::Buffer,
        shadows: bool,
    ) {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let free = lock(&self.readback).free.pop();
        let buffer = free
            .unwrap_or_else(|| binding::buffer(gpu.device(), "readback", READBACK_BYTES, usage));
        encoder.copy_buffer_to_buffer(scratch, 0, &buffer, 0, COUNTER_BYTES);
        let written = if shadows { TIMESTAMPS } else { TimedPass::Shadows as u32 };
        if let Some((queries, resolved)) = &self.timestamps {
            encoder.resolve_query_set(queries, 0..written, resolved, 0);
            encoder.copy_buffer_to_buffer(
                resolved,
                0,
                &buffer,
                COUNTER_BYTES,
                8 * u64::from(written),
            );
        }

        self.frame += 1;
        let (frame, readback, mapped_buffer) =
            (self.frame, Arc::clone(&self.readback), buffer.clone());
        let period = self.timestamps.is_some().then(|| gpu.queue().get_timestamp_period());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| {
            let Some(bytes) = mapped.ok().and_then(|()| mapped_buffer.get_mapped_range(..).ok())
            else {
                return;
            };
            let (counters, stamps) = bytes.split_at(COUNTER_BYTES as usize);
            let counters = bytemuck::pod_read_unaligned(counters);
            let times =
                period.map(|period| times(bytemuck::pod_read_unaligned(stamps), period, shadows));
            drop(bytes);
            mapped_buffer.unmap();
            let mut readback = lock(&readback);
            if frame > readback.frame {
                (readback.frame, readback.counters, readback.times) = (frame, counters, times);
            }
            readback.free.push(mapped_buffer);
        });
    }

    /// Fills in the latest results that have come back.
    pub fn fill_stats(&self, stats: Stats) -> Stats {
        let readback = lock(&self.readback);
        let [low, high] = readback.counters.triangles.map(u64::from);
        Stats {
            triangles: high << 32 | low,
            visible_figures: readback.counters.figures,
            poses: readback.counters.jobs,
            gpu: readback.times,
            ..stats
        }
    }
}

fn lock(readback: &Mutex<Readback>) -> MutexGuard<'_, Readback> {
    readback.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Converts timestamps to durations. `period` is the length of a timestamp's unit in nanoseconds.
fn times(stamps: [u64; TIMESTAMPS as usize], period: f32, shadows: bool) -> GpuTimes {
    let of = |stage: TimedPass| {
        let ticks = stamps[stage as usize + 1].saturating_sub(stamps[stage as usize]);
        Duration::from_nanos((ticks as f64 * f64::from(period)) as u64)
    };
    GpuTimes {
        cull_and_pose: of(TimedPass::Compute),
        shadows: if shadows { of(TimedPass::Shadows) } else { Duration::ZERO },
        draw: of(TimedPass::Draw),
    }
}
