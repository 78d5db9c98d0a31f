//! Shows a model while it runs. Its future is unknown, so speeds and headings come from the past, and
//! the frame and the colour scale grow to hold what has been seen.

mod coloring;
mod stream;
pub(crate) mod tick;
mod tracks;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use throng::{Picture, Scene};

use crate::error::ShowError;
use crate::film::options::FilmOptions;
use crate::film::{Film, FilmWriter, MAX_FRAMES, Progress};
use crate::options::Options;
use stream::Stream;
use tick::Tick;

/// In a film, the camera follows a growing frame with this time constant, in the film's seconds.
const CAMERA_SECONDS: f64 = 0.3;

/// Takes a running model's ticks one by one, and gives pictures or adds frames to a film. It keeps only
/// the last second, or as much as the trails show.
///
/// ```no_run
/// use throng_trajectories::{FilmOptions, Live, Options, Tick};
///
/// let mut live = Live::new(&Options::new().bounds([0.0, 0.0], [20.0, 10.0]).color("speed"))?;
/// live.start_film("walk.mp4", &FilmOptions::new())?;
/// for second in (0..10).map(f64::from) {
///     live.push(Tick::new(second, &[7], &[[1.3 * second, 5.0]]))?;
/// }
/// live.finish_film()?;
/// # Ok::<(), throng_trajectories::ShowError>(())
/// ```
pub struct Live {
    options: Options,
    /// It starts with the first tick that has an agent.
    stream: Option<Stream>,
    latest: Option<f64>,
    recording: Option<Recording>,
    seen_ids: HashSet<u64>,
}

struct Recording {
    writer: FilmWriter,
    options: FilmOptions,
    /// This is the time of the first frame, once a tick has given it.
    start: Option<f64>,
}

impl Live {
    /// Starts a run with nobody in it. Any geometry is read with the first agent.
    pub fn new(options: &Options) -> Result<Self, ShowError> {
        options.check()?;
        if let Some(id) = options.follow.as_ref().filter(|id| id.parse::<u64>().is_err()) {
            return Err(ShowError::Option(format!(
                "a live run's ids are numbers, so it cannot follow {id:?}"
            )));
        }
        let options = options.clone();
        Ok(Self { options, stream: None, latest: None, recording: None, seen_ids: HashSet::new() })
    }

    /// Makes each later tick add the frames that lead up to it to a film, as a [`FilmWriter`] does.
    /// Agents move in straight lines from tick to tick. A film that was not finished is dropped.
    pub fn start_film(
        &mut self,
        path: impl AsRef<Path>,
        options: &FilmOptions,
    ) -> Result<(), ShowError> {
        let writer = FilmWriter::create(path, options)?;
        self.recording = Some(Recording { writer, options: options.clone(), start: None });
        Ok(())
    }

    /// Adds a tick, which must be later than the last. A tick that is refused changes nothing.
    pub fn push(&mut self, tick: Tick<'_>) -> Result<(), ShowError> {
        self.push_with(tick, |_| ControlFlow::Continue(()))
    }

    /// Does what [`push`](Self::push) does, and calls `progress` after each frame of the film. If that
    /// cancels, the film keeps the frames so far, and can still be finished.
    pub fn push_with(
        &mut self,
        tick: Tick<'_>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), ShowError> {
        tick.check(self.latest, &mut self.seen_ids)?;
        let due = self.recording.as_ref().map_or(Ok(0), |film| film.frames_by(tick.time))?;
        if self.stream.is_none() && tick.placed().next().is_some() {
            self.stream = Some(Stream::new(&self.options, &tick)?);
        }
        self.stream.as_mut().map(|stream| stream.add(&tick)).transpose()?;
        self.latest = Some(tick.time);
        let (Some(stream), Some(film)) = (&mut self.stream, &mut self.recording) else {
            return Ok(());
        };
        let start = *film.start.get_or_insert(film.first_time(tick.time));
        let share = 1.0 - (-1.0 / (film.options.fps * CAMERA_SECONDS)).exp();
        for frame in film.writer.film().frames..due {
            let time = start + frame as f64 * film.options.step();
            // A frame that rounding has put beside the tick shows the tick itself.
            let is_tick = tick.time - time < 1e-6 * film.options.step();
            stream.show(if is_tick { tick.time } else { time }, share as f32)?;
            film.writer.add(&stream.plot.picture()?)?;
            if progress(Progress { frames: frame + 1, total: None }).is_break() {
                return Err(ShowError::Cancelled);
            }
        }
        Ok(())
    }

    /// Ends the film that [`start_film`](Self::start_film) began.
    pub fn finish_film(&mut self) -> Result<Film, ShowError> {
        let film = self.recording.take();
        film.ok_or_else(|| ShowError::Option("no film has been started".to_owned()))?
            .writer
            .finish()
    }

    /// Draws the last tick.
    pub fn picture(&mut self) -> Result<Picture, ShowError> {
        self.show_latest()?.plot.picture()
    }

    /// Returns the scene at the last tick, for a window or a renderer of your own.
    pub fn scene(&mut self) -> Result<&Scene, ShowError> {
        Ok(self.show_latest()?.plot.scene())
    }

    /// Returns what was taken for granted so far, as whole sentences.
    pub fn assumptions(&self) -> &[String] {
        self.stream.as_ref().map_or(&[], |stream| &stream.plot.assumptions)
    }

    /// Returns what was left out of the geometry or looks wrong in it, as whole sentences.
    pub fn warnings(&self) -> &[String] {
        self.stream.as_ref().map_or(&[], |stream| &stream.plot.warnings)
    }

    fn show_latest(&mut self) -> Result<&mut Stream, ShowError> {
        let (Some(stream), Some(time)) = (&mut self.stream, self.latest) else {
            return Err(ShowError::Tick(
                "there is nothing to draw until a tick has an agent".to_owned(),
            ));
        };
        // A film's camera must keep its own pace.
        stream.show(time, f32::from(self.recording.is_none()))?;
        Ok(stream)
    }
}

impl Recording {
    /// Returns the time of the first frame, if the next tick is at `time`.
    fn first_time(&self, time: f64) -> f64 {
        self.start.unwrap_or_else(|| self.options.start.map_or(time, |start| start.max(time)))
    }

    /// Returns how many frames the film has once it has reached `time`.
    fn frames_by(&self, time: f64) -> Result<u64, ShowError> {
        let step = self.options.step();
        let reached = ((time - self.first_time(time)) / step + 1e-6).floor() + 1.0;
        let asked =
            self.options.seconds.map_or(f64::MAX, |seconds| (seconds / step).round().max(1.0));
        match reached.min(asked) as u64 {
            frames @ ..=MAX_FRAMES => Ok(frames),
            frames => Err(ShowError::Tick(format!(
                "a tick at {time} s would take the film to {frames} frames, and the limit is \
                 {MAX_FRAMES}. Give times in seconds, or raise the film's speed"
            ))),
        }
    }
}

impl std::fmt::Debug for Live {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Live").field("time", &self.latest).finish_non_exhaustive()
    }
}
