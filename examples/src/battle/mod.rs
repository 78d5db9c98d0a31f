//! `throng battle`: how the rules of `throng-battle` are run and shown.

pub mod cast;
mod casting;
mod live;
pub mod note;
pub mod scenery;
mod sounds;
mod timed;

use std::path::PathBuf;

use throng::{Bridge, Capturer, Orbit, Recorder};
use throng_battle::{Battle, Field, Health, Velocity};

use crate::Outcome;
use crate::flags::{PictureFlags, positive};
use crate::viewer::Shown;
use cast::{Cast, CastFlags};

const FULL_CROWD: u32 = 10_000;
const SOFTWARE_CROWD: u32 = 600;
/// How long the battle runs for the picture that stands in for a window.
const STILL_TICKS: u64 = 300;

#[derive(clap::Args)]
pub struct Flags {
    /// Fighters [default: 10000, or 600 on a software adapter with no --ticks]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=3_000_000))]
    count: Option<u32>,
    /// The same seed gives the same battle
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Runs this many ticks, 30 to a second, with no window, and draws only the last frame
    #[arg(long)]
    ticks: Option<u64>,
    /// Frames presented in a simulated second, with --ticks
    #[arg(long, default_value_t = 60.0, value_parser = positive)]
    fps: f64,
    /// Worker threads [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Runs the ticks with no bridge, scene or GPU
    #[arg(long, conflicts_with_all = ["screenshot", "video", "no_gpu"])]
    headless: bool,
    /// Draws every frame on wgpu's noop backend, to time the CPU's share
    #[arg(long, conflicts_with_all = ["screenshot", "video"])]
    no_gpu: bool,
    /// Prints the result as one line of JSON
    #[arg(long)]
    json: bool,
    /// Saves a recording for `throng replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Writes every frame as numbered PNGs in a folder, or with "-" as raw RGBA to standard output
    #[arg(long, value_name = "FOLDER")]
    video: Option<PathBuf>,
    #[command(flatten)]
    cast: CastFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

impl Flags {
    fn wants_window(&self) -> bool {
        self.ticks.is_none()
            && self.picture.screenshot.is_none()
            && self.video.is_none()
            && !(self.headless || self.no_gpu || self.json)
    }

    fn recorder(&self, battle: &Battle) -> Outcome<Option<Recorder>> {
        Ok(self
            .record
            .as_ref()
            .map(|path| Recorder::create(path, &note::write(half_extent(battle))))
            .transpose()?)
    }
}

fn half_extent(battle: &Battle) -> throng::glam::Vec2 {
    battle.world.resource::<Field>().map(Field::half_extent).unwrap_or_default()
}

/// The values that the prefabs read.
fn bind(capturer: &mut Capturer) {
    capturer.bind("speed", |velocity: &Velocity| velocity.0.length());
    capturer.bind("health", Health::fraction);
}

/// A bridge that is ready to show a battle.
struct Stage {
    bridge: Bridge,
    cast: Cast,
    orbit: Orbit,
}

impl Stage {
    fn new(flags: &Flags, battle: &Battle, mut bridge: Bridge, cast: Cast) -> Outcome<Self> {
        bind(bridge.capturer());
        let orbit = scenery::set(
            bridge.scene_mut(),
            half_extent(battle),
            flags.cast.night,
            &flags.picture,
        )?;
        Ok(Self { bridge, cast, orbit })
    }
}

pub fn run(flags: &Flags) -> Outcome {
    if flags.picture.gpu.listed()? {
        return Ok(());
    }
    if let Some(threads) = flags.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    let ticks = flags.ticks.unwrap_or(STILL_TICKS);
    if flags.headless {
        return timed::headless(
            flags,
            Battle::new(flags.count.unwrap_or(FULL_CROWD) as usize, flags.seed),
            ticks,
        );
    }
    let mut bridge = Bridge::new();
    let cast = Cast::new(&mut bridge, &flags.cast)?;
    let gpu = if flags.no_gpu { throng::Gpu::noop()? } else { flags.picture.gpu.open()? };
    // With --ticks the crowd stays the same as headless, so that the two can be compared.
    let smaller =
        gpu.is_software() && flags.count.is_none() && flags.ticks.is_none() && !flags.no_gpu;
    if gpu.is_software() && !flags.no_gpu {
        let crowd = if smaller {
            format!(", so the battle has {SOFTWARE_CROWD} fighters; --count changes that")
        } else {
            String::new()
        };
        eprintln!("{} is a software adapter, which is slow{crowd}.", gpu.name());
    }
    let new_battle = || {
        Battle::new(
            flags.count.unwrap_or(if smaller { SOFTWARE_CROWD } else { FULL_CROWD }) as usize,
            flags.seed,
        )
    };
    let battle = new_battle();
    let mut stage = Stage::new(flags, &battle, bridge, cast)?;
    if !flags.wants_window() {
        return timed::watched(flags, battle, &mut stage, &gpu, ticks);
    }
    match live::open(flags, battle, &mut stage, &gpu)? {
        Shown::InWindow => Ok(()),
        Shown::Nowhere => timed::watched(flags, new_battle(), &mut stage, &gpu, ticks),
    }
}
