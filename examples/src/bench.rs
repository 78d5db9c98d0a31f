//! Implements `throng bench`, which times a square field of characters that each run in a small
//! circle.

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use throng::glam::{Quat, Vec3};
use throng::{
    Bridge, Camera, Color, Component, Entity, Environment, Gpu, Model, Placement, Play, Prefab,
    Settings, Stats, Transform, Visual, World,
};

use crate::error::CommandResult;
use crate::flags::{GpuFlag, positive};
use crate::lighting::{EffectFlags, EnvironmentFlag};
use crate::models::{find_clip, load_or_soldier};
use crate::offscreen::OffscreenRenderer;
use crate::output;
use crate::overwrite::check_outputs;
use crate::timings::{FrameTimings, milliseconds, peak_megabytes};

const WARM_UP_FRAMES: u32 = 4;

#[derive(clap::Args)]
pub struct Flags {
    /// A glTF, VRM or FBX character, with all its parts shown [default: the built-in soldier]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The clip that each one loops
    #[arg(long, default_value = "Run")]
    clip: String,
    /// Uniform scale [default: 0.01 with --model, else 1]
    #[arg(long, value_parser = positive)]
    scale: Option<f64>,
    /// Characters
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=8_000_000))]
    count: u32,
    /// The oldest so many are despawned and spawned again in each frame
    #[arg(long, default_value_t = 0)]
    churn: u32,
    /// Frames timed
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// The sun casts shadows over the whole field
    #[arg(long)]
    shadows: bool,
    /// Uses wgpu's noop backend, which leaves the CPU's share of a frame
    #[arg(long, conflicts_with_all = ["screenshot", "adapter"])]
    no_gpu: bool,
    /// No levels of detail
    #[arg(long)]
    full_detail: bool,
    /// One character in this many is half faded
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    fade_every: Option<u32>,
    /// Saves a frame after the timed ones
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    gpu: GpuFlag,
    #[command(flatten)]
    effects: EffectFlags,
    #[command(flatten)]
    environment: EnvironmentFlag,
}

/// Says which cell of the field a character runs in.
#[derive(Clone, Copy)]
struct Cell(u32);

impl Component for Cell {}

impl Cell {
    fn phase(self) -> f32 {
        let turns = f64::from(self.0) * 0.618_033_988_75;
        (turns - f64::from(turns as u32)) as f32
    }

    fn transform(self, side: u32, scale: f32, seconds: f32) -> Transform {
        let middle = |index: u32| 2.0 * index as f32 - (side - 1) as f32;
        let angle = TAU * self.phase() + 2.0 * seconds;
        let (sin, cos) = angle.sin_cos();
        Transform::at(middle(self.0 % side) + 0.5 * cos, 0.0, middle(self.0 / side) + 0.5 * sin)
            .with_rotation(Quat::from_rotation_y(-angle))
            .with_scale(scale)
    }
}

struct Crowd {
    world: World,
    bridge: Bridge,
    /// This holds each cell's entity. It is empty unless some are to be replaced.
    members: Vec<Entity>,
    oldest: usize,
    churn: u32,
    fade_every: Option<u32>,
    side: u32,
    scale: f32,
    clip: usize,
    visual: Visual,
}

impl Crowd {
    fn new(flags: &Flags) -> CommandResult<Self> {
        let model = load_or_soldier(flags.model.as_deref())?;
        check_outputs(
            model.files().chain(flags.environment.file()),
            &[("--screenshot", flags.screenshot.as_deref())],
        )?;
        let clip = find_clip(&model, &flags.clip)?;
        let scale = flags.scale.unwrap_or(if flags.model.is_some() { 0.01 } else { 1.0 }) as f32;
        let side = f64::from(flags.count).sqrt().ceil() as u32;
        let mut bridge = Bridge::new();
        bridge.prefab("runner", Prefab::new(model))?;

        let (scene, half) = (bridge.scene_mut(), side as f32);
        scene.spawn_look(
            Model::ground(half + 2.0, Color::srgb(0.35, 0.45, 0.3)),
            Placement::IDENTITY,
        )?;
        *scene.environment_mut() = Environment::day().with_background(Color::hex(0x2b2c2f));
        scene.environment_mut().sun_direction = Vec3::new(-1.0, -2.0, -1.0);
        flags.environment.apply(scene)?;
        *scene.camera_mut() = Camera::looking_at(
            Vec3::new(0.0, 2.0 + 0.1 * half, half + 4.0),
            Vec3::new(0.0, 0.0, 0.5 * half),
        );

        let (mut world, visual) = (World::with_rate(60), Visual::new("runner"));
        let members = world
            .spawn_batch((0..flags.count).map(|index| (Cell(index), Transform::IDENTITY, visual)));
        let members = if flags.churn > 0 { members.to_vec() } else { Vec::new() };
        Ok(Self {
            world,
            bridge,
            members,
            oldest: 0,
            churn: flags.churn,
            fade_every: flags.fade_every,
            side,
            scale,
            clip,
            visual,
        })
    }

    fn tick(&mut self) {
        for _ in 0..self.churn {
            self.world.despawn(self.members[self.oldest]);
            self.members[self.oldest] =
                self.world.spawn((Cell(self.oldest as u32), Transform::IDENTITY, self.visual));
            self.oldest = (self.oldest + 1) % self.members.len();
        }
        self.world.advance();
        let (side, scale, seconds) = (self.side, self.scale, self.world.seconds() as f32);
        let crowd = self.world.query_mut::<(&Cell, &mut Transform)>();
        crowd.par_for_each(|(cell, transform)| *transform = cell.transform(side, scale, seconds));
    }

    /// Starts each newcomer's clip at its cell's phase.
    fn start_clips(&mut self) -> CommandResult {
        for index in 0..self.bridge.births().len() {
            let birth = self.bridge.births()[index];
            let cell = birth.entity().and_then(|entity| self.world.get::<Cell>(entity)).copied();
            let phase = cell.map_or(0.0, Cell::phase);
            if let Some(mut companion) = self.bridge.scene_mut().node_mut(birth.node) {
                companion.play(Play::index(self.clip).from_phase(phase))?;
                if cell.zip(self.fade_every).is_some_and(|(cell, every)| cell.0 % every == 0) {
                    companion.set_opacity(0.5);
                }
            }
        }
        Ok(())
    }

    fn frame(
        &mut self,
        renderer: &mut OffscreenRenderer,
        timings: &mut FrameTimings,
    ) -> CommandResult<Stats> {
        let started = Instant::now();
        self.tick();
        let ticked = started.elapsed();
        self.bridge.after_tick(&mut self.world);
        // The frame is half way between two ticks, so that every transform is really interpolated.
        self.bridge.present(0.5);
        self.start_clips()?;
        let stats = renderer.draw(self.bridge.scene())?;
        timings.add_tick(ticked, &self.bridge.times());
        timings.add_frame(&self.bridge.times(), &stats);
        Ok(stats)
    }
}

pub fn run(flags: &Flags) -> CommandResult {
    if flags.gpu.list_if_asked()? {
        return Ok(());
    }
    let mut crowd = Crowd::new(flags)?;
    let gpu = if flags.no_gpu { Gpu::noop()? } else { flags.gpu.open()? };
    let settings = flags.effects.apply(Settings::default().with_shadows(flags.shadows));
    let mut renderer = OffscreenRenderer::new(
        &gpu,
        if flags.full_detail { settings.with_detail(0.0) } else { settings },
        [1280, 720],
    )?;
    for _ in 0..WARM_UP_FRAMES {
        crowd.frame(&mut renderer, &mut FrameTimings::default())?;
    }

    let (mut timings, mut stats) = (FrameTimings::default(), Stats::default());
    let started = Instant::now();
    for _ in 0..flags.frames {
        stats = crowd.frame(&mut renderer, &mut timings)?;
    }
    let frame: Duration = started.elapsed() / flags.frames;
    let gpu_ms = stats.gpu.filter(|_| !flags.no_gpu).map(|times| {
        json!({
            "cull_and_pose": milliseconds(times.cull_and_pose),
            "shadows": milliseconds(times.shadows),
            "draw": milliseconds(times.draw),
            "ambient_occlusion": milliseconds(times.ambient_occlusion),
            "bloom": milliseconds(times.bloom),
            "tone_mapping": milliseconds(times.tone_mapping),
        })
    });
    let printed = output::line(json!({
        "engine": concat!("throng ", env!("CARGO_PKG_VERSION")),
        "adapter": gpu.name(),
        "count": flags.count,
        "frame_ms": milliseconds(frame),
        "peak_mb": peak_megabytes(),
        "cpu_ms": timings.stages_ms(),
        "shown_ns": timings.nanoseconds_each(flags.count as usize),
        "gpu_ms": gpu_ms,
        "draw_calls": stats.draw_calls,
        "triangles": stats.triangles,
        "visible": stats.visible_figures,
    }));
    if let Some(path) = &flags.screenshot {
        crowd.frame(&mut renderer, &mut timings)?;
        renderer.save(path)?;
    }
    Ok(printed?)
}
