//! Passes pictures and films between Python and the library.

use std::path::PathBuf;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use numpy::{PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use throng::Picture;
use throng_trajectories::{Film, FilmOptions};

/// The fields of the package's `FilmRequest`.
#[derive(FromPyObject)]
pub(crate) struct FilmRequest {
    pub(crate) path: PathBuf,
    fps: Option<f64>,
    speed: Option<f64>,
    pub(crate) start: Option<f64>,
    seconds: Option<f64>,
    ffmpeg: Option<PathBuf>,
}

impl FilmRequest {
    pub(crate) fn options(&self) -> FilmOptions {
        let options = self.fps.into_iter().fold(FilmOptions::new(), FilmOptions::fps);
        let options = self.speed.into_iter().fold(options, FilmOptions::speed);
        let options = self.start.into_iter().fold(options, FilmOptions::start);
        let options = self.seconds.into_iter().fold(options, FilmOptions::seconds);
        self.ffmpeg.iter().fold(options, FilmOptions::ffmpeg)
    }
}

/// A film's path and frames, and whether it is PNGs for want of ffmpeg.
pub(crate) type Written = (PathBuf, u64, bool);

pub(crate) fn written(film: Film) -> Written {
    (film.path, film.frames, film.lacks_ffmpeg)
}

/// Copies a picture into an array of rows, columns and RGBA.
pub(crate) fn pixels<'py>(
    py: Python<'py>,
    picture: &Picture,
) -> PyResult<Bound<'py, PyArray3<u8>>> {
    let [width, height] = picture.size().map(|side| side as usize);
    PyArray1::from_slice(py, picture.rgba()).reshape([height, width, 4])
}

/// Returns the bytes of a PNG file of an array of rows, columns and RGBA.
#[pyfunction]
pub(crate) fn encode_png(py: Python<'_>, pixels: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<u8>> {
    let (height, width, 4) = pixels.as_array().dim() else {
        return Err(PyValueError::new_err("a picture needs four values for each pixel"));
    };
    let rgba: Vec<u8> = pixels.as_array().iter().copied().collect();
    let (width, height, mut png) = (u32::try_from(width)?, u32::try_from(height)?, Vec::new());
    py.detach(|| {
        PngEncoder::new(&mut png).write_image(&rgba, width, height, ExtendedColorType::Rgba8)
    })
    .map_err(|error| PyValueError::new_err(error.to_string()))?;
    Ok(png)
}
