//! Implements `throng battle`, which runs the rules of `throng-battle` and shows them.

mod archery;
mod character;
pub mod flags;
mod gear;
mod hills;
mod light;
pub mod metadata;
mod model_matching;
pub mod prefabs;
pub mod scenery;
mod setup;
mod sounds;
mod team_region;
mod torches;
mod windowed;
mod windowless;

use throng::Bridge;
use throng_battle::Battle;

use crate::error::CommandResult;
use crate::output;
use crate::viewer::WindowOutcome;
use flags::Flags;
use prefabs::BattlePrefabs;
use setup::Watcher;

const DEFAULT_COUNT: u32 = 10_000;
const SOFTWARE_COUNT: u32 = 600;
/// The battle runs this many ticks for the picture that stands in for a window.
const STILL_TICKS: u64 = 300;

pub fn run(flags: &Flags) -> CommandResult {
    if flags.picture.gpu.list_if_asked()? {
        return Ok(());
    }
    if let Some(threads) = flags.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    let ticks = flags.ticks.unwrap_or(STILL_TICKS);
    if flags.headless {
        // The model is not shown, but a recording must spare its files all the same.
        let model = flags.record.as_ref().map(|_| flags.characters.files()).unwrap_or_default();
        flags.check_outputs(model.iter().map(AsRef::as_ref), None)?;
        return windowless::headless(
            flags,
            Battle::new(flags.count.unwrap_or(DEFAULT_COUNT) as usize, flags.seed),
            ticks,
        );
    }
    let mut bridge = Bridge::new();
    let prefabs = BattlePrefabs::new(&mut bridge, &flags.characters, &flags.picture.settings())?;
    flags.check_outputs(prefabs.files(), flags.picture.screenshot.as_deref())?;
    let gpu = if flags.no_gpu { throng::Gpu::noop()? } else { flags.picture.gpu.open()? };
    // With --ticks the crowd stays the same as headless, so that the two can be compared.
    let smaller =
        gpu.is_software() && flags.count.is_none() && flags.ticks.is_none() && !flags.no_gpu;
    if gpu.is_software() && !flags.no_gpu {
        let crowd = if smaller {
            format!(", so the battle has {SOFTWARE_COUNT} fighters; --count changes that")
        } else {
            String::new()
        };
        output::message(format_args!(
            "{} is a software adapter, which is slow{crowd}.",
            gpu.name()
        ));
    }
    let new_battle = || {
        Battle::new(
            flags.count.unwrap_or(if smaller { SOFTWARE_COUNT } else { DEFAULT_COUNT }) as usize,
            flags.seed,
        )
    };
    let battle = new_battle();
    let mut watcher = Watcher::new(flags, &battle, bridge, prefabs)?;
    if !flags.wants_window() {
        return windowless::rendered(flags, battle, &mut watcher, &gpu, ticks);
    }
    match windowed::run(flags, battle, &mut watcher, &gpu)? {
        WindowOutcome::Closed => Ok(()),
        WindowOutcome::NoDisplay => {
            flags.check_outputs(watcher.prefabs.files(), Some(windowless::STILL.as_ref()))?;
            windowless::rendered(flags, new_battle(), &mut watcher, &gpu, ticks)
        }
    }
}
