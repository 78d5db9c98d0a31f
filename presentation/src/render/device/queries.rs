//! Reads the GPU's counters and timestamp queries back asynchronously, so that a frame never
//! stalls.
//!
//! On Metal, timestamps that are resolved before their passes have finished come back zero or stale
//! (wgpu issue 9414). There, each frame resolves those of the latest frame that has finished.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::binding;
use super::gpu::Gpu;
use crate::render::layout::Counters;
use crate::render::stats::{GpuTimes, Stats};

const COUNTER_BYTES: u64 = size_of::<Counters>() as u64;
/// A frame times at most this many passes or runs of passes. With every effect on it has 12.
const MAX_SPANS: usize = 16;
const TIMESTAMPS: u32 = 2 * MAX_SPANS as u32;
/// The query set holds the timestamps of this many frames, which is over twice those in flight.
const TIMED_FRAMES: u64 = 8;
const READBACK_BYTES: u64 = COUNTER_BYTES + 8 * TIMESTAMPS as u64;

/// A field of [`GpuTimes`]. The times of all passes of one kind are added up.
#[derive(Clone, Copy)]
pub(crate) enum TimedPass {
    Compute,
    Shadows,
    Draw,
    AmbientOcclusion,
    Bloom,
    ToneMapping,
}

/// A frame whose timestamps were written. Its spans take two each, in the order of recording, so that
/// no query is resolved that was not written.
#[derive(Clone, Copy)]
struct TimedFrame {
    number: u64,
    spans: [TimedPass; MAX_SPANS],
    span_count: u32,
}

impl TimedFrame {
    fn new(number: u64) -> Self {
        Self { number, spans: [TimedPass::Draw; MAX_SPANS], span_count: 0 }
    }

    fn queries(self) -> Range<u32> {
        let first = first_query(self.number);
        first..first + 2 * self.span_count
    }
}

fn first_query(frame: u64) -> u32 {
    (frame % TIMED_FRAMES) as u32 * TIMESTAMPS
}

/// The latest results and the free buffers, which the mapping callbacks write.
#[derive(Default)]
struct Readback {
    free: Vec<wgpu::Buffer>,
    finished: Option<TimedFrame>,
    counters: Counters,
    times: Option<GpuTimes>,
}

pub(crate) struct GpuQueries {
    /// This holds the query set and the buffer that it resolves to, if the device has timestamps.
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    readback: Arc<Mutex<Readback>>,
    /// This is the frame that is being recorded.
    frame: Mutex<TimedFrame>,
    resolves_late: bool,
}

impl GpuQueries {
    pub fn new(device: &wgpu::Device) -> Self {
        let timestamps = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let ty = wgpu::QueryType::Timestamp;
            let queries = wgpu::QuerySetDescriptor {
                label: Some("timestamps"),
                ty,
                count: TIMED_FRAMES as u32 * TIMESTAMPS,
            };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (
                device.create_query_set(&queries),
                binding::buffer(device, "timestamps", READBACK_BYTES, usage),
            )
        });
        let resolves_late = device.adapter_info().backend == wgpu::Backend::Metal;
        Self {
            timestamps,
            readback: Arc::default(),
            frame: Mutex::new(TimedFrame::new(0)),
            resolves_late,
        }
    }

    /// Adds a span to this frame if `begins`, and returns the first query of its latest span.
    fn span(&self, stage: TimedPass, begins: bool) -> u32 {
        let mut frame = lock(&self.frame);
        if begins {
            let next = frame.span_count as usize;
            frame.spans[next] = stage;
            frame.span_count += 1;
        }
        frame.queries().end - 2
    }

    pub fn compute_timestamps(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, _) = self.timestamps.as_ref()?;
        let first = self.span(TimedPass::Compute, true);
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    /// Returns the timestamp writes of a pass that is timed by itself.
    pub fn render_timestamps(
        &self,
        stage: TimedPass,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.span_timestamps(stage, true, true)
    }

    /// Returns the timestamp writes of one of several passes in a row that are timed together. It
    /// `begins` them, `ends` them, or lies between.
    pub fn span_timestamps(
        &self,
        stage: TimedPass,
        begins: bool,
        ends: bool,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, _) = self.timestamps.as_ref().filter(|_| begins || ends)?;
        let first = self.span(stage, begins);
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: begins.then_some(first),
            end_of_pass_write_index: ends.then_some(first + 1),
        })
    }

    /// Records the copies that read this frame's results back. Call it after the last pass.
    pub fn request_readback(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scratch: &wgpu::Buffer,
    ) {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let free = lock(&self.readback).free.pop();
        let buffer = free
            .unwrap_or_else(|| binding::buffer(gpu.device(), "readback", READBACK_BYTES, usage));
        encoder.copy_buffer_to_buffer(scratch, 0, &buffer, 0, COUNTER_BYTES);
        let frame = *lock(&self.frame);
        *lock(&self.frame) = TimedFrame::new(frame.number + 1);
        let timed = if self.resolves_late { lock(&self.readback).finished } else { Some(frame) };
        let timed = timed.filter(|_| self.timestamps.is_some());
        if let (Some((query_set, resolved)), Some(timed)) = (&self.timestamps, timed) {
            encoder.resolve_query_set(query_set, timed.queries(), resolved, 0);
            let bytes = 8 * timed.queries().len() as u64;
            encoder.copy_buffer_to_buffer(resolved, 0, &buffer, COUNTER_BYTES, bytes);
        }

        let (readback, mapped_buffer) = (Arc::clone(&self.readback), buffer.clone());
        let period = gpu.queue().get_timestamp_period();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| {
            let Some(bytes) = mapped.ok().and_then(|()| mapped_buffer.get_mapped_range(..).ok())
            else {
                return;
            };
            let (counters, stamps) = bytes.split_at(COUNTER_BYTES as usize);
            let counters = bytemuck::pod_read_unaligned(counters);
            let times = timed.map(|timed| {
                let stamps: [[u64; 2]; MAX_SPANS] = bytemuck::pod_read_unaligned(stamps);
                times(&stamps, &timed.spans[..timed.span_count as usize], period)
            });
            drop(bytes);
            mapped_buffer.unmap();
            let mut readback = lock(&readback);
            if readback.finished.is_none_or(|latest| frame.number > latest.number) {
                (readback.finished, readback.counters, readback.times) =
                    (Some(frame), counters, times);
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

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Converts timestamps to durations. `period` is the length of a timestamp's unit in nanoseconds.
fn times(stamps: &[[u64; 2]], spans: &[TimedPass], period: f32) -> GpuTimes {
    let mut times = GpuTimes::default();
    for (&[start, end], stage) in stamps.iter().zip(spans) {
        // Metal gives 0 or the largest value for a timestamp that it could not take.
        let ticks = if start == 0 || end == u64::MAX { 0 } else { end.saturating_sub(start) };
        *match stage {
            TimedPass::Compute => &mut times.cull_and_pose,
            TimedPass::Shadows => &mut times.shadows,
            TimedPass::Draw => &mut times.draw,
            TimedPass::AmbientOcclusion => &mut times.ambient_occlusion,
            TimedPass::Bloom => &mut times.bloom,
            TimedPass::ToneMapping => &mut times.tone_mapping,
        } += Duration::from_nanos((ticks as f64 * f64::from(period)) as u64);
    }
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_that_are_resolved_late_come_back_with_the_next_frame() {
        let gpu = Gpu::new().unwrap();
        let mut queries = GpuQueries { resolves_late: true, ..GpuQueries::new(gpu.device()) };
        let counters =
            binding::buffer(gpu.device(), "counters", COUNTER_BYTES, wgpu::BufferUsages::COPY_SRC);
        for frame in 0..2 * TIMED_FRAMES {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            let timestamp_writes = queries.compute_timestamps();
            encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            queries.request_readback(&gpu, &mut encoder, &counters);
            gpu.queue().submit([encoder.finish()]);
            gpu.wait();
            let times = queries.fill_stats(Stats::default()).gpu;
            assert_eq!(times.is_some(), frame > 0 && queries.timestamps.is_some());
        }
    }

    #[test]
    fn a_timestamp_that_was_not_taken_gives_no_time() {
        let spans = [TimedPass::Compute, TimedPass::Draw, TimedPass::Shadows];
        let times = times(&[[10, 30], [0, 50], [60, u64::MAX]], &spans, 2.0);
        assert_eq!(
            (times.cull_and_pose, times.total()),
            (Duration::from_nanos(40), Duration::from_nanos(40))
        );
    }
}
