//! Defines the flags of `throng battle`.

use std::path::{Path, PathBuf};

use super::prefabs::CharacterFlags;
use crate::error::CommandResult;
use crate::flags::{PictureFlags, positive};
use crate::offscreen::video_folder;
use crate::overwrite::check_outputs;

#[derive(clap::Args)]
pub struct Flags {
    /// Fighters [default: 10000, or 600 on a software adapter with no --ticks]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=3_000_000))]
    pub count: Option<u32>,
    /// The same seed gives the same battle
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Runs this many ticks, 30 to a second, with no window, and draws only the last frame
    #[arg(long)]
    pub ticks: Option<u64>,
    /// Frames presented in a simulated second, with --ticks
    #[arg(long, default_value_t = 60.0, value_parser = positive)]
    pub fps: f64,
    /// Worker threads [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Runs the ticks with no bridge, scene or GPU
    #[arg(long, conflicts_with_all = ["screenshot", "video", "no_gpu"])]
    pub headless: bool,
    /// Draws every frame on wgpu's noop backend, to time the CPU's share
    #[arg(long, conflicts_with_all = ["screenshot", "video"])]
    pub no_gpu: bool,
    /// Prints the result as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Saves a recording for `throng replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Writes every frame as numbered PNGs in a folder, or with "-" as raw RGBA to standard output
    #[arg(long, value_name = "FOLDER")]
    pub video: Option<PathBuf>,
    #[command(flatten)]
    pub characters: CharacterFlags,
    #[command(flatten)]
    pub picture: PictureFlags,
}

impl Flags {
    /// Checks that the recording, the video and `still` spare the inputs and each other.
    pub fn check_outputs<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Path>,
        still: Option<&Path>,
    ) -> CommandResult {
        let (record, video) =
            (self.record.as_deref(), self.video.as_deref().and_then(video_folder));
        check_outputs(inputs, &[("--record", record), ("--video", video), ("--screenshot", still)])
    }

    pub fn wants_window(&self) -> bool {
        self.ticks.is_none()
            && self.picture.screenshot.is_none()
            && self.video.is_none()
            && !(self.headless || self.no_gpu || self.json)
    }
}
