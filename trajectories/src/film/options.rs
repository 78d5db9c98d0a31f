//! The choices that shape a film.

use std::path::PathBuf;

use crate::error::{ShowError, check_range};

/// Which part of a run a film shows, how fast, and which program encodes it.
#[derive(Clone, Debug)]
#[must_use]
pub struct FilmOptions {
    pub(crate) fps: f64,
    pub(crate) speed: f64,
    pub(crate) start: Option<f64>,
    pub(crate) seconds: Option<f64>,
    pub(crate) ffmpeg: Option<PathBuf>,
}

impl Default for FilmOptions {
    fn default() -> Self {
        Self { fps: 30.0, speed: 1.0, start: None, seconds: None, ffmpeg: None }
    }
}

impl FilmOptions {
    /// Starts from the defaults: the whole run in real time, at 30 frames a second.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the film's frames a second.
    pub fn fps(self, fps: f64) -> Self {
        Self { fps, ..self }
    }

    /// Sets how many seconds of the run pass in a second of the film.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Starts the film at this time on the run's own clock.
    pub fn start(self, seconds: f64) -> Self {
        Self { start: Some(seconds), ..self }
    }

    /// Ends the film after this many seconds of the run.
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// Runs this ffmpeg, in place of the one on the `PATH`. It is then an error if it cannot be run.
    pub fn ffmpeg(self, program: impl Into<PathBuf>) -> Self {
        Self { ffmpeg: Some(program.into()), ..self }
    }

    /// Returns the seconds of the run from one frame to the next.
    pub(crate) fn step(&self) -> f64 {
        self.speed / self.fps
    }

    pub(crate) fn check(&self) -> Result<(), ShowError> {
        check_range("a film's frames a second", Some(self.fps), 0.01..=1000.0)?;
        check_range("a film's speed", Some(self.speed), 1e-6..=1e9)?;
        check_range("a film's start", self.start, -1e15..=1e15)?;
        check_range("the seconds that a film covers", self.seconds, 0.0..=f64::INFINITY)
    }
}
