//! Implements `throng replay`, which plays a recorded battle.

use std::path::{Path, PathBuf};

use throng::{Bridge, Frame, KeyCode, Orbit, Replay, Scene};
use throng_battle::RATE;

use crate::battle::prefabs::{BattlePrefabs, CharacterFlags};
use crate::battle::{metadata, scenery};
use crate::error::CommandResult;
use crate::flags::{PictureFlags, not_negative, positive};
use crate::offscreen::{OffscreenRenderer, VideoWriter, video_folder};
use crate::output;
use crate::overwrite::check_outputs;
use crate::viewer::selection::Selection;
use crate::viewer::{self, Content, WindowOutcome, panel};

/// The bracket keys skip this many seconds.
const SKIP_SECONDS: f64 = 5.0;
/// With no display, this picture stands in for the window.
const STILL: &str = "replay.png";

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `throng battle --record`
    file: PathBuf,
    /// Seeks to this many seconds into the recording
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = not_negative)]
    at: f64,
    /// Recorded seconds in a second of the window or the video
    #[arg(long, default_value_t = 1.0, value_parser = positive)]
    speed: f64,
    /// Writes every frame as numbered PNGs in a folder, or with "-" as raw RGBA to standard output
    #[arg(long, value_name = "FOLDER", conflicts_with = "screenshot")]
    video: Option<PathBuf>,
    /// The video's frames a second
    #[arg(long, default_value_t = 60.0, value_parser = positive, requires = "video")]
    fps: f64,
    /// Recorded seconds that the video covers [default: to the end]
    #[arg(long, value_parser = positive, requires = "video")]
    seconds: Option<f64>,
    #[command(flatten)]
    characters: CharacterFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

struct ReplayPlayer {
    replay: Replay,
    bridge: Bridge,
    prefabs: BattlePrefabs,
    selection: Selection,
}

impl ReplayPlayer {
    fn seek(&mut self, position: f64) -> CommandResult {
        self.replay.seek(&mut self.bridge, position)?;
        self.prefabs.update_torches(&mut self.bridge)
    }

    fn play_to(&mut self, position: f64) -> CommandResult {
        self.replay.play_to(&mut self.bridge, position)?;
        self.prefabs.update_torches(&mut self.bridge)
    }

    fn step(&mut self) -> CommandResult {
        self.replay.set_paused(true);
        self.play_to(self.replay.position() + 1.0 / f64::from(RATE))
    }
}

impl Content for ReplayPlayer {
    fn scene(&self) -> &Scene {
        self.bridge.scene()
    }

    fn title(&self) -> String {
        format!(
            "replay at {:.0} s{}",
            self.replay.position(),
            self.selection.summary(self.replay.is_paused())
        )
    }

    fn advance(&mut self, frame: &Frame<'_>, orbit: &mut Orbit) -> CommandResult {
        let pressed = |key: KeyCode| frame.input().was_pressed(key);
        self.selection.take_input(&mut self.bridge, frame);
        self.replay.set_paused(self.replay.is_paused() ^ pressed(KeyCode::Space));
        let skip =
            f64::from(pressed(KeyCode::BracketRight)) - f64::from(pressed(KeyCode::BracketLeft));
        if skip != 0.0 {
            self.seek(self.replay.position() + skip * SKIP_SECONDS)?;
        } else if pressed(KeyCode::Period) {
            self.step()?;
        } else {
            self.replay.advance(&mut self.bridge, frame.elapsed())?;
            self.prefabs.update_torches(&mut self.bridge)?;
        }
        self.selection.update_camera(&mut self.bridge, orbit);
        Ok(())
    }

    fn panel(&mut self, ui: &mut egui::Ui) -> CommandResult {
        let (mut paused, mut speed, mut position) =
            (self.replay.is_paused(), self.replay.speed(), self.replay.position());
        let step = panel::playback_controls(ui, &mut paused, &mut speed);
        let timeline = ui.add(
            egui::Slider::new(&mut position, 0.0..=self.replay.seconds())
                .clamping(egui::SliderClamping::Edits)
                .suffix(" s")
                .text("[ ]"),
        );
        self.replay.set_paused(paused);
        self.replay.set_speed(speed);
        self.selection.panel(ui, &self.bridge, &[]);
        if timeline.changed() {
            self.seek(position)?;
        }
        if step { self.step() } else { Ok(()) }
    }

    fn load(&mut self, path: &Path) -> CommandResult {
        self.prefabs.replace_model(&mut self.bridge, path)
    }
}

pub fn run(flags: &Flags) -> CommandResult {
    let picture = &flags.picture;
    if picture.gpu.list_if_asked()? {
        return Ok(());
    }
    let mut replay = Replay::open(&flags.file)?.with_bodies();
    if flags.at > replay.seconds() + 0.5 {
        output::message(format_args!(
            "warning: the recording lasts {:.2} s, so this shows its end",
            replay.seconds()
        ));
    }
    replay.set_speed(flags.speed);
    let mut bridge = Bridge::new();
    let prefabs = BattlePrefabs::new(&mut bridge, &flags.characters, &picture.settings())?;
    let orbit = scenery::spawn(
        bridge.scene_mut(),
        metadata::decode(replay.note()),
        &flags.characters,
        picture,
    )?;
    flags.characters.environment.apply(bridge.scene_mut())?;
    let mut player = ReplayPlayer { replay, bridge, prefabs, selection: Selection::default() };
    player.seek(flags.at)?;

    let gpu = picture.gpu.open()?;
    if picture.screenshot.is_none()
        && flags.video.is_none()
        && viewer::open(&mut player, picture, &gpu, orbit)? == WindowOutcome::Closed
    {
        return Ok(());
    }
    let output = match &flags.video {
        Some(to) => ("--video", video_folder(to)),
        None => ("--screenshot", Some(picture.still_path(STILL))),
    };
    check_outputs(player.prefabs.files().chain([&*flags.file]), &[output])?;
    let mut renderer = OffscreenRenderer::new(&gpu, picture.settings(), picture.size)?;
    let Some(to) = &flags.video else {
        renderer.draw(player.scene())?;
        return viewer::save_still(&renderer, picture, STILL);
    };
    let (start, step) = (player.replay.position(), flags.speed / flags.fps);
    let length = flags.seconds.unwrap_or(f64::MAX).min(player.replay.seconds() - start);
    let frames = ((length / step).round() as u64).max(1);
    let mut video = VideoWriter::new(to, frames)?;
    for frame in 0..frames {
        player.play_to(start + frame as f64 * step)?;
        renderer.draw(player.scene())?;
        video.add(&renderer.picture()?)?;
    }
    video.finish()
}
