//! Runs a battle for a set number of ticks with no window, either headless or drawn offscreen, and
//! reports the result.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use throng::{Capturer, Gpu, Recorder};
use throng_battle::{Battle, RATE, Stats};

use super::flags::Flags;
use super::setup::{self, Watcher, bind};
use crate::error::CommandResult;
use crate::offscreen::{OffscreenRenderer, VideoWriter};
use crate::timings::{FrameTimings, milliseconds, peak_megabytes};
use crate::{output, viewer};

/// With no display, this picture stands in for the window.
pub const STILL: &str = "battle.png";

pub fn headless(flags: &Flags, mut battle: Battle, ticks: u64) -> CommandResult {
    let mut recorder = setup::recorder(flags, &battle)?;
    let mut capturer = Capturer::new();
    bind(&mut capturer, flags, &battle);
    let mut ticking = Duration::ZERO;
    for tick in 0..=ticks {
        if tick > 0 {
            let started = Instant::now();
            battle.tick();
            ticking += started.elapsed();
        }
        if let Some(recorder) = &mut recorder {
            recorder.write(&capturer.capture(&mut battle.world))?;
        }
    }
    recorder.map(Recorder::finish).transpose()?;
    report(flags, &battle, json!({"tick_ms": milliseconds(ticking.div_f64(ticks.max(1) as f64))}))
}

pub fn rendered(
    flags: &Flags,
    mut battle: Battle,
    watcher: &mut Watcher,
    gpu: &Gpu,
    ticks: u64,
) -> CommandResult {
    let Watcher { bridge, prefabs, .. } = watcher;
    let mut renderer = OffscreenRenderer::new(gpu, flags.picture.settings(), flags.picture.size)?;
    let rate = f64::from(RATE);
    let seconds = ticks as f64 / rate;
    let frames = ((seconds * flags.fps - 1e-6).ceil() as u64).max(1);
    let mut video = flags.video.as_deref().map(|to| VideoWriter::new(to, frames)).transpose()?;
    let mut recorder = setup::recorder(flags, &battle)?;
    let writes_files = recorder.is_some() || flags.picture.screenshot.is_some();
    let (mut timings, mut drawn, mut next_capture) =
        (FrameTimings::default(), throng::Stats::default(), 0);

    bridge.set_delay(Duration::ZERO);
    for frame in 1..=frames {
        let time = (frame as f64 / flags.fps).min(seconds);
        // The state before the first tick is captured too, as tick 0.
        while next_capture <= (time * rate - 1e-6).ceil() as u64 {
            let started = Instant::now();
            if next_capture > 0 {
                battle.tick();
            }
            let ticking = started.elapsed();
            let capture = bridge.capturer().capture(&mut battle.world);
            recorder.as_mut().map(|recorder| recorder.write(&capture)).transpose()?;
            bridge.receive(capture);
            timings.add_tick(ticking, &bridge.times());
            next_capture += 1;
        }
        bridge.present_at(time);
        prefabs.update_torches(bridge)?;
        if frame == frames || flags.no_gpu || video.is_some() {
            drawn = renderer.draw(bridge.scene())?;
        }
        timings.add_frame(&bridge.times(), &drawn);
        // The times are of the second half, when the battle is in full swing.
        if frame == frames / 2 {
            timings = FrameTimings::default();
        }
        if let Some(writer) = &mut video {
            match writer.add(&renderer.picture()?) {
                // The video's reader has had enough, but the files are still wanted.
                Err(error) if writes_files && output::is_closed_pipe(&*error) => video = None,
                added => added?,
            }
        }
    }
    recorder.map(Recorder::finish).transpose()?;
    if flags.picture.screenshot.is_some() || flags.wants_window() {
        viewer::save_still(&renderer, &flags.picture, STILL)?;
    }
    video.map(VideoWriter::finish).transpose()?;

    let census = bridge.census();
    let fighters = battle.world.query::<(throng::Entity, &throng_battle::Health)>().into_iter();
    let companions = fighters.filter(|&(entity, _)| bridge.companion(entity).is_some()).count();
    let mut measurements = json!({
        "companions": companions,
        "other_companions": census.live - companions,
        "leaving": census.leaving,
        "draw_calls": drawn.draw_calls,
    });
    if flags.no_gpu {
        measurements["cpu_ms"] = timings.stages_ms();
        measurements["shown_ns"] = timings.nanoseconds_each(companions);
    }
    report(flags, &battle, measurements)
}

fn report(flags: &Flags, battle: &Battle, mut report: Value) -> CommandResult {
    let stats = Stats::of(&battle.world);
    report["state_hash"] = format!("{:016x}", battle.state_hash()).into();
    report["alive"] = stats.alive.into();
    report["deaths"] = stats.deaths.into();
    report["peak_mb"] = peak_megabytes().into();
    let text = match flags.json {
        true => report.to_string(),
        false => format!(
            "{} alive and {} dead after {} ticks",
            stats.alive,
            stats.deaths,
            battle.world.tick()
        ),
    };
    // Standard output may be full of frames.
    if flags.video.as_deref() == Some(Path::new("-")) {
        output::message(text);
        return Ok(());
    }
    Ok(output::line(text)?)
}
