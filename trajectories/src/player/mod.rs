//! Plays a recorded run. Each frame is worked out from the trajectories and its time alone, so a seek
//! costs the same anywhere.

mod headings;
mod inspect;
pub(crate) mod motion;
mod quantity;
mod sampler;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use throng::{Orbit, Picture, Scene};
use throng_trajectory_reader::{Format, Geometry, Kind, TIME_TOLERANCE, Trajectories};

use crate::color::density;
use crate::error::{ShowError, check_range};
use crate::film::options::FilmOptions;
use crate::film::{Film, FilmWriter, MAX_FRAMES, Progress};
use crate::options::Options;
use crate::plot::Plot;
use crate::plot::camera::Viewpoint;
use motion::{Motion, SPEED_WINDOW};
use quantity::Quantity;
use sampler::Sampler;

/// Shows a recorded run at any time, as a scene, a picture or a film.
///
/// An agent is named by its index in [`Trajectories::agents`].
pub struct Player {
    sampler: Sampler,
    plot: Plot,
    time: f64,
    followed: Option<usize>,
}

impl Player {
    /// Reads any geometry, derives headings and the colour scale, frames the camera, and seeks to a
    /// moment at which the crowd is large. It takes time in proportion to the number of samples.
    pub fn new(data: impl Into<Arc<Trajectories>>, options: &Options) -> Result<Self, ShowError> {
        let data = data.into();
        options.check()?;
        let followed = options.follow.as_ref().map(|id| find_agent(&data, id)).transpose()?;
        let mut sampler = Sampler::new(data.clone(), options)?;
        let geometry = options.geometry_for(&data)?;
        let mut options = options.clone();
        if data.format() == Format::JuPedSim && geometry.as_ref().is_some_and(has_only_outlines) {
            // Nobody can cross JuPedSim's outline, and this one encloses no other walls.
            options.walled.get_or_insert(true);
        }
        let options = &options;
        let mut plot = Plot::new(options, data.origin(), geometry.as_ref())?;
        plot.crowd.placed_by_bumper = data.format() == Format::Sumo;
        sampler.scale(options).into_iter().for_each(|scale| plot.set_scale(scale));
        let top = data.elevations().unwrap_or_default().iter().copied().fold(0.0, f32::max);
        plot.orbit = plot.frame(data.bounds(), top)?;
        plot.assumptions.splice(..0, data.assumptions().iter().cloned());
        plot.assumptions.extend(method_of(sampler.quantity.as_ref()));
        plot.warnings.splice(..0, data.warnings().iter().cloned());

        let mut time = sampler.busy_time;
        if let Some(index) = followed {
            let agent = &data.agents()[index];
            time = agent.span().0.midpoint(agent.span().1);
            plot.close_in_on(index as u64, agent.kind() != Kind::Person);
        }
        let mut player = Self { sampler, plot, time, followed };
        player.seek(time)?;
        Ok(player)
    }

    /// Returns the trajectories that it plays.
    pub fn trajectories(&self) -> &Trajectories {
        &self.motion().data
    }

    /// Returns what was taken for granted in reading and in showing the run, as whole sentences.
    pub fn assumptions(&self) -> &[String] {
        &self.plot.assumptions
    }

    /// Returns what was dropped or looks wrong, as whole sentences.
    pub fn warnings(&self) -> &[String] {
        &self.plot.warnings
    }

    /// Returns the time that is shown, in seconds on the data's own clock.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Shows a time. The picture is the same whatever was shown before. Outside the run's span,
    /// nobody is there.
    pub fn seek(&mut self, seconds: f64) -> Result<(), ShowError> {
        check_range("a time in seconds", Some(seconds), -1e15..=1e15)?;
        self.plot.crowd.restart();
        self.show(seconds)
    }

    /// Moves on to a later time, with each stride carrying on from the last frame. For an earlier
    /// time it seeks.
    pub fn play_to(&mut self, seconds: f64) -> Result<(), ShowError> {
        if (self.time..=1e15).contains(&seconds) { self.show(seconds) } else { self.seek(seconds) }
    }

    fn show(&mut self, seconds: f64) -> Result<(), ShowError> {
        self.time = seconds;
        self.sampler.figures(seconds, &mut self.plot.figures);
        self.sampler.trails(seconds, &mut self.plot.segments);
        self.aim_at_followed();
        self.plot.show(seconds, (seconds - self.trajectories().span().0).max(0.0))
    }

    /// Returns the scene, for a window or a renderer of your own.
    pub fn scene(&self) -> &Scene {
        self.plot.scene()
    }

    /// Draws the time that is shown.
    pub fn picture(&mut self) -> Result<Picture, ShowError> {
        self.plot.picture()
    }

    /// Writes a film as a [`FilmWriter`] does. By default it covers the whole run, or the span of
    /// the agent that is followed. `progress` is called before the first frame and after each, and
    /// can cancel the film.
    pub fn write_film(
        &mut self,
        path: impl AsRef<Path>,
        options: &FilmOptions,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Film, ShowError> {
        let times = self.film_times(options)?;
        let total = times.len() as u64;
        let mut report = |frames| match progress(Progress { frames, total: Some(total) }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(ShowError::Cancelled),
        };
        let mut film = FilmWriter::create(path, options)?;
        report(0)?;
        self.plot.crowd.restart();
        for (frame, time) in (0..).zip(times) {
            self.show(time)?;
            film.add(&self.picture()?)?;
            report(frame + 1)?;
        }
        film.finish()
    }

    /// Returns the time of each frame that [`write_film`](Self::write_film) would draw. There is at least one.
    pub fn film_times(
        &self,
        options: &FilmOptions,
    ) -> Result<impl ExactSizeIterator<Item = f64> + use<>, ShowError> {
        options.check()?;
        let (first, last) = self.span();
        let start = options.start.unwrap_or(first);
        self.check_time(start)?;
        let to_end = ((last - start).max(0.0) / options.step() + 1e-6).floor() + 1.0;
        let asked = options.seconds.map(|seconds| (seconds / options.step()).round().max(1.0));
        let frames = asked.map_or(to_end, |asked| asked.min(to_end));
        if frames > MAX_FRAMES as f64 {
            return Err(ShowError::Option(format!(
                "the film would have {frames} frames, and the limit is {MAX_FRAMES}. \
                 Raise its speed, or cover fewer seconds"
            )));
        }
        let step = options.step();
        Ok((0..frames as u32).map(move |frame| start + f64::from(frame) * step))
    }

    /// Returns the first and the last time of the agent that is followed, or else of the run.
    pub fn span(&self) -> (f64, f64) {
        let data = self.trajectories();
        self.followed.map_or(data.span(), |agent| data.agents()[agent].span())
    }

    /// Fails, with a message that gives the [`span`](Self::span), if a time is outside it.
    pub fn check_time(&self, seconds: f64) -> Result<(), ShowError> {
        let (first, last) = self.span();
        if (first - TIME_TOLERANCE..=last + TIME_TOLERANCE).contains(&seconds) {
            return Ok(());
        }
        let [first, last] = [first, last].map(|time| (time * 1e3).round() / 1e3);
        let absence =
            if self.followed.is_some() { "the agent to follow is not" } else { "nobody is" };
        Err(ShowError::Option(format!(
            "{absence} there at {seconds} s. Choose a time from {first} to {last} s"
        )))
    }

    /// Changes the picture's size, as a window does. The camera keeps its span.
    pub fn resize(&mut self, width: u32, height: u32) -> Result<(), ShowError> {
        let size = [width.max(1), height.max(1)];
        if size == self.plot.options.size {
            return Ok(());
        }
        self.plot.resize(size);
        self.show(self.time)
    }

    /// Returns the camera in the scene's space, for a window to steer.
    pub fn orbit(&self) -> Orbit {
        self.plot.orbit
    }

    /// Moves the camera. One that follows an agent keeps that agent as its target.
    pub fn set_orbit(&mut self, orbit: Orbit) {
        if orbit != self.plot.orbit {
            self.plot.orbit = orbit;
            self.aim_at_followed();
            self.plot.apply_camera();
        }
    }

    /// Returns the camera on the data's axes.
    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint::of(&self.plot.orbit, self.plot.origin)
    }

    /// Returns the agent that the camera follows.
    pub fn followed(&self) -> Option<usize> {
        self.followed
    }

    /// Makes the camera follow an agent, or with `None` stay where it is.
    pub fn follow(&mut self, agent: Option<usize>) {
        self.followed = agent.filter(|&agent| agent < self.trajectories().agents().len());
        self.aim_at_followed();
        self.plot.apply_camera();
    }

    fn aim_at_followed(&mut self) {
        if let Some(agent) = self.followed {
            self.plot.aim_at(self.motion().steady_position(agent, self.time));
        }
    }

    fn motion(&self) -> &Motion {
        &self.sampler.motion
    }
}

impl std::fmt::Debug for Player {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Player").field("time", &self.time).finish_non_exhaustive()
    }
}

fn has_only_outlines(geometry: &Geometry) -> bool {
    geometry.walls.is_empty() && geometry.walkable.iter().all(|area| area.holes.is_empty())
}

fn find_agent(data: &Trajectories, id: &str) -> Result<usize, ShowError> {
    data.find(id).ok_or_else(|| {
        let some: Vec<String> = data.agents().iter().take(8).map(|a| a.id().to_string()).collect();
        ShowError::Option(format!(
            "there is no agent {id:?} to follow. The first ids are {}",
            some.join(", ")
        ))
    })
}

/// Says how a quantity was worked out, where there is more than one way.
fn method_of(quantity: Option<&Quantity>) -> Option<String> {
    match quantity? {
        Quantity::Speed => Some(format!("Speed is the distance covered in {SPEED_WINDOW} s around each moment.")),
        Quantity::Density => Some(format!(
            "Density is measured with a Gaussian kernel of radius {} m, which ignores walls.",
            density::RADIUS
        )),
        Quantity::NumberedCategories(..) => Some(
            "The column's numbers are taken for categories. A gradient as the colour map makes them continuous."
                .to_owned(),
        ),
        _ => None,
    }
}
