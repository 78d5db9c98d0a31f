//! Turns the trajectories of people and vehicles into pictures and films.
//!
//! A [`Player`] shows a recorded run at any time, and [`Live`] shows a model while it runs. Both
//! take [`Options`], need no display, and open a GPU only for their first picture.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use throng_trajectories::{FilmOptions, Options, Player, ReadOptions, Trajectories};
//!
//! let run = Trajectories::read("run.csv", &ReadOptions::new().rate(25.0))?;
//! let mut player = Player::new(run, &Options::new().geometry_file("walls.wkt").color("speed"))?;
//! player.seek(12.0)?;
//! player.picture()?.save("run.png")?;
//! player.write_film("run.mp4", &FilmOptions::new(), |_| ControlFlow::Continue(()))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotations;
mod axes;
mod color;
mod error;
mod figure;
mod film;
mod live;
mod options;
mod player;
mod plot;
mod scenery;
mod ticks;

pub use throng;
pub use throng_trajectory_reader as reader;
pub use throng_trajectory_reader::{ReadOptions, Table, Trajectories, Unit};

pub use color::map::ColorMap;
pub use error::ShowError;
pub use film::options::FilmOptions;
pub use film::{Film, FilmWriter, Progress};
pub use live::Live;
pub use live::tick::Tick;
pub use options::{Options, People, View};
pub use player::Player;
pub use plot::camera::Viewpoint;

/// Compiles the snippets of this crate's page of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/trajectories.md")]
mod manual {}
