//! Renders with no window, to one still picture or to the frames of a video.

use std::io::Write;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use throng::{Gpu, Offscreen, Picture, Renderer, Scene, Settings, Stats};

use crate::error::CommandResult;
use crate::output;
use crate::overwrite::{frame_name, frame_number};

/// Pairs a renderer with a texture to draw in.
pub struct OffscreenRenderer {
    renderer: Renderer,
    target: Offscreen,
}

impl OffscreenRenderer {
    pub fn new(gpu: &Gpu, settings: Settings, [width, height]: [u32; 2]) -> CommandResult<Self> {
        Ok(Self {
            renderer: Renderer::new(gpu, settings)?,
            target: Offscreen::new(gpu, width, height)?,
        })
    }

    /// Draws, and waits for the device.
    pub fn draw(&mut self, scene: &Scene) -> CommandResult<Stats> {
        self.renderer.render(scene, self.target.view())?;
        self.renderer.gpu().wait();
        Ok(self.renderer.stats())
    }

    /// Returns what was last drawn.
    pub fn picture(&self) -> CommandResult<Picture> {
        Ok(self.target.read()?)
    }

    pub fn save(&self, path: &Path) -> CommandResult {
        Ok(self.picture()?.save(path)?)
    }
}

/// Returns the folder that the value of `--video` names, unless it stands for standard output.
pub fn video_folder(to: &Path) -> Option<&Path> {
    (to != Path::new("-")).then_some(to)
}

/// Starts the bar that counts a video's frames on a terminal.
pub fn progress_bar(frames: u64) -> CommandResult<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?;
    Ok(ProgressBar::new(frames).with_style(style))
}

/// Writes frames as numbered PNGs in a folder, or as raw RGBA to standard output.
pub struct VideoWriter {
    folder: Option<PathBuf>,
    /// These frames of an earlier video are removed when the first new one is ready.
    replaced: Vec<PathBuf>,
    progress: ProgressBar,
}

impl VideoWriter {
    /// Starts a video in the folder `to`, where `-` stands for standard output. It replaces an
    /// earlier video there, but refuses one with more frames, which would be left among the new.
    pub fn new(to: &Path, frames: u64) -> CommandResult<Self> {
        let folder = video_folder(to).map(Path::to_owned);
        let mut replaced = Vec::new();
        if let Some(folder) = &folder {
            std::fs::create_dir_all(folder)
                .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
            replaced = earlier_frames(folder, frames)?;
        }
        Ok(Self { folder, replaced, progress: progress_bar(frames)? })
    }

    pub fn add(&mut self, picture: &Picture) -> CommandResult {
        // Writing over them one by one would mix two videos if this one were cut short, and would
        // change any file that one of them is a link to.
        for frame in self.replaced.drain(..) {
            std::fs::remove_file(&frame)
                .map_err(|error| format!("cannot replace {}: {error}", frame.display()))?;
        }
        match &self.folder {
            Some(folder) => picture.save(folder.join(frame_name(self.progress.position())))?,
            None => std::io::stdout().write_all(picture.rgba())?,
        }
        self.progress.inc(1);
        Ok(())
    }

    pub fn finish(self) -> CommandResult {
        self.progress.finish_and_clear();
        std::io::stdout().flush()?;
        let place = self
            .folder
            .map_or_else(|| "standard output".to_owned(), |folder| folder.display().to_string());
        output::message(format_args!("wrote {} frames to {place}", self.progress.position()));
        Ok(())
    }
}

/// Lists the frames that are in a folder already. It fails unless `count` new ones replace them all.
fn earlier_frames(folder: &Path, count: u64) -> CommandResult<Vec<PathBuf>> {
    let unreadable = |error| format!("cannot read the folder {}: {error}", folder.display());
    let mut frames = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        match frame_number(&entry.file_name()) {
            Some(number) if number >= count => {
                return Err(format!(
                    "{} holds a longer video, whose last frames would be left after these {count}; \
                     remove its frames, or give --video another folder",
                    folder.display()
                )
                .into());
            }
            Some(_) => frames.push(entry.path()),
            None => {}
        }
    }
    Ok(frames)
}
