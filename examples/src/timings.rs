//! Adds up the CPU time of frames, stage by stage.

use std::time::Duration;

use serde_json::{Value, json};
use throng::{StageTimes, Stats};

const STAGES: [&str; 8] =
    ["tick", "capture", "present", "animate", "prepare", "upload", "encode", "submit"];

#[derive(Default)]
pub struct FrameTimings {
    totals: [Duration; STAGES.len()],
    frames: u32,
}

impl FrameTimings {
    pub fn add_tick(&mut self, systems: Duration, times: &StageTimes) {
        self.totals[0] += systems;
        self.totals[1] += times.capture;
    }

    pub fn add_frame(&mut self, times: &StageTimes, stats: &Stats) {
        let stages = [
            times.present,
            times.animate,
            stats.cpu.prepare,
            stats.cpu.upload,
            stats.cpu.encode,
            stats.cpu.submit,
        ];
        self.totals[2..].iter_mut().zip(stages).for_each(|(total, time)| *total += time);
        self.frames += 1;
    }

    /// Returns each stage's mean for a frame.
    pub fn stages_ms(&self) -> Value {
        STAGES
            .iter()
            .zip(self.totals)
            .map(|(&stage, total)| (stage, milliseconds(total / self.frames.max(1))))
            .collect()
    }

    /// Returns the nanoseconds of every stage but the tick, for one companion in one frame.
    pub fn nanoseconds_each(&self, companions: usize) -> Value {
        let total: Duration = self.totals[1..].iter().sum();
        json!(
            (total.as_secs_f64() * 1e10 / f64::from(self.frames.max(1)) / companions.max(1) as f64)
                .round()
                / 10.0
        )
    }
}

/// Converts a time to milliseconds, rounded to a tenth of a microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e7).round() / 1e4
}

/// Returns the process's peak resident memory, where the system tells it.
pub fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: f64 = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some((kilobytes / 102.4).round() / 10.0)
}
