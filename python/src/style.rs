//! Turns the keywords that shape a picture into the library's options.

use std::path::PathBuf;

use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use throng::{Gpu, Model, ModelError, ModelErrorKind, Settings};
use throng_trajectories::{Live, Options, People, View};

use crate::error::{bad_value, exception, exception_for};
use crate::interrupt::wait_for;

/// Checked options, with the user's model loaded.
#[pyclass(frozen, module = "throng_crowd._native")]
pub(crate) struct Style {
    options: Options,
    adapter: Option<String>,
    pub(crate) follow: Option<String>,
    /// These are the files that the model was read from.
    #[pyo3(get)]
    files: Vec<PathBuf>,
    /// These say what was left out of the model.
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Style {
    /// `models` holds the character's file, and then those that lend it clips.
    #[new]
    fn new(py: Python<'_>, keywords: &Bound<'_, PyDict>, models: Vec<PathBuf>) -> PyResult<Self> {
        let (mut options, mut adapter, mut follow) = (Options::new(), None, None);
        let (mut plain, mut settings) = (false, Settings::default());
        for (name, value) in keywords {
            let keyword = Keyword { name: name.extract()?, value };
            match &*keyword.name {
                "adapter" => adapter = Some(keyword.text()?),
                "follow" => follow = Some(keyword.text()?),
                "plain" => plain = keyword.flag()?,
                "detail" => match keyword.number()? {
                    pixels @ 0.0..1e12 => settings = settings.with_detail(pixels as f32),
                    _ => return Err(bad_value("detail", "give a number of pixels from 0 up")),
                },
                name => {
                    options = keyword.apply(options)?;
                    // Making a live run only checks the options, and the last keyword is all that is new.
                    Live::new(&options).map_err(|error| exception_for(name, error))?;
                }
            }
        }
        if !plain {
            settings = settings.with_shadows(true).with_samples(4);
        }
        options = follow.iter().fold(options.settings(settings), Options::follow);

        let model = wait_for(py, move || load_model(&models))?.map_err(model_exception)?;
        let files = model.iter().flat_map(Model::files).map(PathBuf::from).collect();
        let warnings = (model.iter())
            .flat_map(|model| model.warnings().map(|text| format!("{}: {text}", model.name())))
            .collect();
        options = model.into_iter().fold(options, Options::model);
        Ok(Self { options, adapter, follow, files, warnings })
    }
}

impl Style {
    /// Opens the GPU, and returns the options with it.
    pub(crate) fn open(&self, py: Python<'_>) -> PyResult<Options> {
        let gpu = py.detach(|| self.adapter.as_deref().map_or_else(Gpu::new, Gpu::with_adapter));
        Ok(self.options.clone().gpu(gpu.map_err(exception)?))
    }
}

fn load_model(paths: &[PathBuf]) -> Result<Option<Model>, ModelError> {
    let Some((character, clips)) = paths.split_first() else { return Ok(None) };
    let lend = |model: Model, path| model.with_clips_from(&Model::load(path)?);
    clips.iter().try_fold(Model::load(character)?, lend).map(Some)
}

fn model_exception(error: ModelError) -> PyErr {
    match error.kind() {
        ModelErrorKind::Unreadable => PyOSError::new_err(format!("model=: {error}")),
        _ => bad_value("model", error),
    }
}

struct Keyword<'py> {
    name: String,
    value: Bound<'py, PyAny>,
}

impl<'py> Keyword<'py> {
    fn apply(&self, options: Options) -> PyResult<Options> {
        Ok(match &*self.name {
            "geometry_file" => options.geometry_file(self.get::<PathBuf>("a path")?),
            "geometry_wkt" => options.geometry_wkt(self.text()?),
            "size" => {
                let [width, height] = self.get("a width and a height, such as (1280, 720)")?;
                options.size(width, height)
            }
            "color" => options.color(self.text()?),
            "color_map" => {
                let map = self.text()?.parse();
                options.color_map(map.map_err(|error| exception_for(&self.name, error))?)
            }
            "color_range" => {
                let [low, high] = self.get("a low and a high number, such as (0, 1.5)")?;
                options.color_range(low, high)
            }
            "color_label" => options.color_label(self.text()?),
            "trails" => options.trails(self.number()?),
            "people" => options.people(
                self.choice([("clothed", People::Clothed), ("mannequins", People::Mannequins)])?,
            ),
            "wall_height" => options.wall_height(self.number()?),
            "outline" => options.walled(self.choice([("wall", true), ("edge", false)])?),
            "title" => options.title(self.text()?),
            "legend" => options.legend(self.flag()?),
            "clock" => options.clock(self.flag()?),
            "scale_bar" => options.scale_bar(self.flag()?),
            "view" => {
                options.view(self.choice([("angled", View::Angled), ("above", View::Above)])?)
            }
            "bounds" => {
                let [west, south, east, north] = self.get("(min_x, min_y, max_x, max_y)")?;
                options.bounds([west, south], [east, north])
            }
            "center" => {
                let on_floor = self.value.extract().map(|[x, y]: [f64; 2]| [x, y, 0.0]);
                options.center(on_floor.or_else(|_| self.get("(x, y) or (x, y, z)"))?)
            }
            "span" => options.span(self.number()?),
            "azimuth" => options.azimuth(self.number()?),
            "elevation" => options.elevation(self.number()?),
            "projection" => {
                options.perspective(self.choice([("orthographic", false), ("perspective", true)])?)
            }
            name => return Err(PyTypeError::new_err(format!("there is no keyword {name}="))),
        })
    }

    fn get<T: FromPyObjectOwned<'py>>(&self, wanted: &str) -> PyResult<T> {
        self.value.extract().map_err(|_| PyTypeError::new_err(self.refusal(wanted)))
    }

    fn text(&self) -> PyResult<String> {
        self.get("a string")
    }

    fn number(&self) -> PyResult<f64> {
        self.get("a number")
    }

    fn flag(&self) -> PyResult<bool> {
        self.get("True or False")
    }

    fn choice<T>(&self, choices: [(&str, T); 2]) -> PyResult<T> {
        let wanted = format!("{:?} or {:?}", choices[0].0, choices[1].0);
        let given: String = self.get(&wanted)?;
        let found = choices.into_iter().find(|(name, _)| *name == given);
        found.map(|(_, choice)| choice).ok_or_else(|| PyValueError::new_err(self.refusal(&wanted)))
    }

    fn refusal(&self, wanted: &str) -> String {
        format!("{}= takes {wanted}, not {:.80}", self.name, format!("{:?}", self.value))
    }
}
