//! Takes a running model's arrays tick by tick.

use std::sync::{Mutex, PoisonError};

use numpy::{PyArray3, PyReadonlyArray1};
use pyo3::prelude::*;
use throng_trajectories::Tick;

use crate::error::exception;
use crate::interrupt::draw_frames;
use crate::output::{FilmRequest, Written, pixels, written};
use crate::style::Style;

/// A run that is drawn while it happens.
#[pyclass(module = "throng_crowd._native")]
pub(crate) struct Live {
    /// The mutex only makes the class `Sync`, since PyO3 lends it to one caller at a time.
    live: Mutex<throng_trajectories::Live>,
}

#[pymethods]
impl Live {
    #[new]
    fn new(py: Python<'_>, style: &Style, request: Option<FilmRequest>) -> PyResult<Self> {
        let mut live = throng_trajectories::Live::new(&style.open(py)?).map_err(exception)?;
        if let Some(request) = request {
            py.detach(|| live.start_film(&request.path, &request.options())).map_err(exception)?;
        }
        Ok(Self { live: Mutex::new(live) })
    }

    /// Adds a tick. `positions` holds each agent's x and y in turn. One of `numbers` and `categories`
    /// may colour them.
    fn push(
        mut this: PyRefMut<'_, Self>,
        time: f64,
        ids: PyReadonlyArray1<'_, u64>,
        positions: PyReadonlyArray1<'_, f64>,
        numbers: Option<PyReadonlyArray1<'_, f64>>,
        categories: Option<(PyReadonlyArray1<'_, u32>, Vec<String>)>,
        heights: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<()> {
        let (ids, positions) = (ids.as_array().to_vec(), positions.as_array().to_vec());
        let [numbers, heights] = [numbers, heights].map(|array| Some(array?.as_array().to_vec()));
        let categories = categories.map(|(codes, labels)| (codes.as_array().to_vec(), labels));

        let mut tick = Tick::new(time, &ids, positions.as_chunks().0);
        tick = numbers.iter().fold(tick, |tick, numbers| tick.numbers(numbers));
        tick = categories.iter().fold(tick, |tick, (codes, labels)| tick.categories(codes, labels));
        tick = heights.iter().fold(tick, |tick, heights| tick.heights(heights));
        let py = this.py();
        let live = this.live();
        draw_frames(py, None, |report| live.push_with(tick, report))
    }

    /// Draws the last tick.
    fn picture<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let live = self.live();
        pixels(py, &py.detach(|| live.picture()).map_err(exception)?)
    }

    /// Waits for the encoder, and puts the film in its place.
    fn finish_film(&mut self, py: Python<'_>) -> PyResult<Written> {
        let live = self.live();
        py.detach(|| live.finish_film()).map(written).map_err(exception)
    }

    /// Drops any unfinished film, and frees the GPU.
    fn close(&mut self, py: Python<'_>) -> PyResult<()> {
        let empty = throng_trajectories::Live::new(&Default::default()).map_err(exception)?;
        let live = self.live();
        py.detach(|| *live = empty);
        Ok(())
    }

    /// Returns the assumptions and the warnings so far.
    fn messages(&mut self) -> (Vec<String>, Vec<String>) {
        let live = self.live();
        (live.assumptions().to_vec(), live.warnings().to_vec())
    }
}

impl Live {
    fn live(&mut self) -> &mut throng_trajectories::Live {
        self.live.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
