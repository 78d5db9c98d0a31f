//! Renders with no window, to one still picture or to the frames of a video.

use std::io::Write;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use throng::{Gpu, Offscreen, Picture, Renderer, Scene, Settings, Stats};

use crate::error::CommandResult;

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

/// Writes frames as numbered PNGs in a folder, or as raw RGBA to standard output.
pub struct VideoWriter {
    folder: Option<PathBuf>,
    progress: ProgressBar,
}

impl VideoWriter {
    /// Starts a video in the folder `to`, where `-` stands for standard output.
    pub fn new(to: &Path, frames: u64) -> CommandResult<Self> {
        let folder = (to != Path::new("-")).then(|| to.to_owned());
        if let Some(folder) = &folder {
            std::fs::create_dir_all(folder)
                .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?;
        Ok(Self { folder, progress: ProgressBar::new(frames).with_style(style) })
    }

    pub fn add(&mut self, picture: &Picture) -> CommandResult {
        match &self.folder {
            Some(folder) => {
                picture.save(folder.join(format!("{:06}.png", self.progress.position())))?
            }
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
        eprintln!("wrote {} frames to {place}", self.progress.position());
        Ok(())
    }
}
