//! Reads a recorded run from a file or from arrays, and draws its stills and films.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{PyArray3, PyReadonlyArray1};
use pyo3::prelude::*;
use throng_trajectories::reader::Kind;
use throng_trajectories::{ReadOptions, Table, Trajectories, Unit};

use crate::error::{bad_value, exception, exception_for};
use crate::interrupt::{draw_frames, wait_for};
use crate::output::{FilmRequest, Written, pixels, written};
use crate::style::Style;

#[derive(FromPyObject)]
enum Source<'py> {
    Table(Vec<(String, Column<'py>)>),
    File(PathBuf),
}

#[derive(FromPyObject)]
enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Categories(PyReadonlyArray1<'py, i64>, Vec<String>),
}

impl Source<'_> {
    fn read(self, py: Python<'_>, options: ReadOptions) -> PyResult<Trajectories> {
        let data = match self {
            Self::File(path) => wait_for(py, move || Trajectories::read(path, &options)),
            Self::Table(columns) => {
                let table = columns.into_iter().fold(Table::new(), add_column);
                wait_for(py, move || Trajectories::from_table(&table, &options))
            }
        };
        data?.map_err(exception)
    }
}

fn add_column(table: Table<'static>, (name, column): (String, Column<'_>)) -> Table<'static> {
    match column {
        Column::Numbers(values) => table.numbers(name, values.as_array().to_vec()),
        Column::Integers(values) => table.integers(name, values.as_array().to_vec()),
        Column::Categories(codes, labels) => {
            table.categories(name, codes.as_array().to_vec(), labels)
        }
    }
}

fn kind_named(name: &str) -> PyResult<Kind> {
    match name {
        "person" => Ok(Kind::Person),
        "bicycle" => Ok(Kind::Bicycle),
        "car" => Ok(Kind::Car),
        "bus" => Ok(Kind::Bus),
        "truck" => Ok(Kind::Truck),
        _ => Err(bad_value("kinds", format!("{name:?} is not person, bicycle, car, bus or truck"))),
    }
}

/// A recorded run that is ready to be drawn.
#[pyclass(module = "throng_crowd._native")]
pub(crate) struct Player {
    /// The mutex only makes the class `Sync`, since PyO3 lends it to one caller at a time.
    player: Mutex<throng_trajectories::Player>,
    /// These say what was taken for granted.
    #[pyo3(get)]
    assumptions: Vec<String>,
    /// These say what was dropped or looks wrong.
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Player {
    #[new]
    fn new(
        py: Python<'_>,
        source: Source<'_>,
        rate: Option<f64>,
        unit: Option<&str>,
        columns: Vec<String>,
        kinds: Vec<(String, String)>,
        style: &Style,
    ) -> PyResult<Self> {
        let unit = unit.map(str::parse::<Unit>).transpose().map_err(exception)?;
        let mut reading = ReadOptions::new().rate(rate).unit(unit).columns(columns);
        for (label, name) in kinds {
            reading = reading.kind(label, kind_named(&name)?);
        }
        let data = source.read(py, reading)?;
        // The style has checked all but the two options that name something in the data.
        let lacks_followed = style.follow.as_ref().is_some_and(|id| data.find(id).is_none());
        let keyword = if lacks_followed { "follow" } else { "color" };
        let options = style.open(py)?;
        let player = wait_for(py, move || throng_trajectories::Player::new(data, &options))?
            .map_err(|error| exception_for(keyword, error))?;
        let (assumptions, warnings) = (player.assumptions().to_vec(), player.warnings().to_vec());
        Ok(Self { player: Mutex::new(player), assumptions, warnings })
    }

    /// Draws a time, or else a busy moment, and returns the pixels and that time.
    fn picture<'py>(
        &mut self,
        py: Python<'py>,
        at: Option<f64>,
    ) -> PyResult<(Bound<'py, PyArray3<u8>>, f64)> {
        let player = self.checked_at(at)?;
        let picture = py.detach(|| {
            at.map(|at| player.seek(at)).transpose()?;
            player.picture()
        });
        Ok((pixels(py, &picture.map_err(exception)?)?, player.time()))
    }

    /// Writes a film, and calls `progress` with the frames so far and their total.
    fn write_film(
        &mut self,
        py: Python<'_>,
        request: FilmRequest,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Written> {
        let (player, options) = (self.checked_at(request.start)?, request.options());
        let film = draw_frames(py, progress.as_ref(), |report| {
            player.write_film(&request.path, &options, report)
        });
        film.map(written)
    }
}

impl Player {
    /// Returns the player, unless `at` is outside its run.
    fn checked_at(&mut self, at: Option<f64>) -> PyResult<&mut throng_trajectories::Player> {
        let player = self.player.get_mut().unwrap_or_else(PoisonError::into_inner);
        at.map_or(Ok(()), |at| player.check_time(at))
            .map_err(|error| exception_for("at", error))?;
        Ok(player)
    }
}
