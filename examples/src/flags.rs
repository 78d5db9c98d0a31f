//! Defines and parses the flags that several commands share.

use std::path::{Path, PathBuf};

use throng::glam::Vec3;
use throng::{Gpu, Settings};

use crate::error::CommandResult;
use crate::lighting::EffectFlags;
use crate::output;

/// Much beyond this, the square of the distance between two points overflows.
const MAX_COORDINATE: f32 = 1e18;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// Writes one PNG instead of opening a window
    #[arg(long, value_name = "OUT.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window or the pictures
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<Vec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
    /// The pixels of error allowed to levels of detail; 0 is full detail
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, value_parser = not_negative)]
    pub detail: f64,
    /// Turns shadows, multisampling and all effects off, as a window on a software adapter does
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub gpu: GpuFlag,
    #[command(flatten)]
    pub effects: EffectFlags,
}

impl PictureFlags {
    /// Returns where a still goes. With no `--screenshot`, that is `fallback`.
    pub fn still_path<'a>(&'a self, fallback: &'a str) -> &'a Path {
        self.screenshot.as_deref().unwrap_or(Path::new(fallback))
    }

    /// Returns the best picture, less what the flags turn off.
    pub fn settings(&self) -> Settings {
        self.settings_from(Settings::high_quality())
    }

    /// Returns a command's `usual` picture with the changes that the flags ask for.
    pub fn settings_from(&self, usual: Settings) -> Settings {
        let start = if self.plain { Settings::default() } else { usual };
        self.effects.apply(start.with_detail(self.detail as f32))
    }
}

#[derive(clap::Args, Clone)]
pub struct GpuFlag {
    /// The GPU to use, by index or part of its name; with no value or "list", lists them
    #[arg(long, value_name = "GPU", num_args = 0..=1, default_missing_value = "list")]
    pub adapter: Option<String>,
}

impl GpuFlag {
    /// Lists the GPUs if that was asked for, and says whether it was.
    pub fn list_if_asked(&self) -> CommandResult<bool> {
        if self.adapter.as_deref() != Some("list") {
            return Ok(false);
        }
        let adapters = Gpu::adapters();
        if adapters.is_empty() {
            Gpu::new()?;
        }
        adapters
            .iter()
            .enumerate()
            .try_for_each(|(index, adapter)| output::line(format!("{index}: {adapter}")))?;
        Ok(true)
    }

    pub fn open(&self) -> CommandResult<Gpu> {
        Ok(self.adapter.as_deref().map_or_else(Gpu::new, Gpu::with_adapter)?)
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides
        .filter(|sides| !sides.contains(&0))
        .ok_or_else(|| "write a width and a height in pixels, such as 1280x720".to_owned())
}

fn point(text: &str) -> Result<Vec3, String> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).map(Vec3::from);
    let point = point
        .filter(|point| point.is_finite())
        .ok_or_else(|| "write three numbers, such as 0,1.5,-4".to_owned())?;
    if point.abs().max_element() > MAX_COORDINATE {
        return Err(format!("that is too far away; keep each number within {MAX_COORDINATE:e}"));
    }
    Ok(point)
}

pub fn not_negative(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (0.0..1e12).contains(number))
        .ok_or_else(|| "write a number that is 0 or more".to_owned())
}

pub fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (1e-9..1e9).contains(number))
        .ok_or_else(|| "write a number above 0".to_owned())
}
