//! The choices that shape a picture. Each has a default that suits a figure in a paper.

use std::path::PathBuf;

use throng::glam::{DVec2, Vec2};
use throng::{Gpu, Model, Settings};
use throng_trajectory_reader::{Geometry, Trajectories};

use crate::color::map::ColorMap;
use crate::error::{ShowError, check_range};

/// Where the camera stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// It looks down at an angle, from about the south.
    #[default]
    Angled,
    /// It looks straight down, with north at the top.
    Above,
}

/// What people look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum People {
    /// They wear everyday clothes, and a colour scale colours only their tops.
    Clothed,
    /// They are plain, and a colour scale colours them all over.
    Mannequins,
}

#[derive(Clone, Debug)]
enum GeometrySource {
    File(PathBuf),
    Wkt(String),
}

/// How a [`Player`](crate::Player) or a [`Live`](crate::Live) run is shown. Lengths are in metres,
/// and places are on the data's own axes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    geometry: Option<GeometrySource>,
    pub(crate) size: [u32; 2],
    pub(crate) color: Option<String>,
    pub(crate) color_map: Option<ColorMap>,
    pub(crate) color_range: Option<[f64; 2]>,
    pub(crate) color_label: Option<String>,
    pub(crate) trails: f64,
    pub(crate) people: Option<People>,
    pub(crate) model: Option<Model>,
    pub(crate) view: View,
    pub(crate) follow: Option<String>,
    pub(crate) bounds: Option<[[f64; 2]; 2]>,
    pub(crate) center: Option<[f64; 3]>,
    pub(crate) span: Option<f64>,
    pub(crate) azimuth: Option<f64>,
    pub(crate) elevation: Option<f64>,
    pub(crate) perspective: Option<bool>,
    pub(crate) wall_height: f64,
    pub(crate) walled: Option<bool>,
    pub(crate) title: Option<String>,
    pub(crate) legend: bool,
    pub(crate) clock: bool,
    pub(crate) scale_bar: bool,
    pub(crate) settings: Settings,
    pub(crate) gpu: Option<Gpu>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            geometry: None,
            size: [1280, 720],
            color: None,
            color_map: None,
            color_range: None,
            color_label: None,
            trails: 0.0,
            people: None,
            model: None,
            view: View::default(),
            follow: None,
            bounds: None,
            center: None,
            span: None,
            azimuth: None,
            elevation: None,
            perspective: None,
            wall_height: 0.9,
            walled: None,
            title: None,
            legend: true,
            clock: true,
            scale_bar: true,
            settings: Settings::default().with_shadows(true).with_samples(4),
            gpu: None,
        }
    }
}

impl Options {
    /// Starts from the defaults: clothed people at an angle, with a clock and a scale bar.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes walls or streets from a file of WKT, a Vadere scenario, a SUMO network or a JuPedSim
    /// database, in place of any that the trajectories have.
    pub fn geometry_file(self, path: impl Into<PathBuf>) -> Self {
        Self { geometry: Some(GeometrySource::File(path.into())), ..self }
    }

    /// Takes the walkable area from WKT, in place of any that the trajectories have.
    pub fn geometry_wkt(self, text: impl Into<String>) -> Self {
        Self { geometry: Some(GeometrySource::Wkt(text.into())), ..self }
    }

    /// Sets the picture's size in pixels. The default is 1280 by 720.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Colours agents by a column of the data, or by `speed`, `density`, `id`, `kind`, `height`, `x`,
    /// `y`, `z` or `time`. A live run derives `speed` and `density`, and otherwise uses the name as
    /// the label of the values that its ticks bring.
    pub fn color(self, by: impl Into<String>) -> Self {
        Self { color: Some(by.into()), ..self }
    }

    /// Chooses the colours. A palette makes each distinct number a category, and a gradient makes
    /// numbers continuous.
    pub fn color_map(self, map: ColorMap) -> Self {
        Self { color_map: Some(map), ..self }
    }

    /// Sets the values at the two ends of the colour map, in place of those found in the data.
    pub fn color_range(self, low: f64, high: f64) -> Self {
        Self { color_range: Some([low, high]), ..self }
    }

    /// Sets the legend's heading.
    pub fn color_label(self, label: impl Into<String>) -> Self {
        Self { color_label: Some(label.into()), ..self }
    }

    /// Draws where each agent has been in the last `seconds`.
    pub fn trails(self, seconds: f64) -> Self {
        Self { trails: seconds, ..self }
    }

    /// Chooses what people look like. By default they are mannequins only when they are coloured.
    pub fn people(self, people: People) -> Self {
        Self { people: Some(people), ..self }
    }

    /// Shows every person as this character, whose idle, walk and run clips are found by name. A
    /// humanoid that has none borrows the civilian's.
    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Chooses where the camera stands.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Keeps the agent with this id in the middle of the picture.
    pub fn follow(self, id: impl Into<String>) -> Self {
        Self { follow: Some(id.into()), ..self }
    }

    /// Frames the rectangle between two corners, in place of all the data. Give a live run its
    /// field's corners, so that the camera holds still.
    pub fn bounds(self, min: [f64; 2], max: [f64; 2]) -> Self {
        Self { bounds: Some([min, max]), ..self }
    }

    /// Sets the x, y and z of the point in the middle of the picture.
    pub fn center(self, point: [f64; 3]) -> Self {
        Self { center: Some(point), ..self }
    }

    /// Sets the distance from the picture's bottom edge to its top, at the point in its middle.
    pub fn span(self, metres: f64) -> Self {
        Self { span: Some(metres), ..self }
    }

    /// Moves the camera anticlockwise around the scene. At 0 it stands in the south, and at 90 in the east.
    pub fn azimuth(self, degrees: f64) -> Self {
        Self { azimuth: Some(degrees), ..self }
    }

    /// Sets how steeply the camera looks down. At 90 it is overhead.
    pub fn elevation(self, degrees: f64) -> Self {
        Self { elevation: Some(degrees), ..self }
    }

    /// Chooses whether far things are smaller. By default they are not, so that the scale bar holds
    /// all over the picture, unless an angled view follows an agent.
    pub fn perspective(self, perspective: bool) -> Self {
        Self { perspective: Some(perspective), ..self }
    }

    /// Sets the height of walls and obstacles. The default of 0.9 m hides nobody.
    pub fn wall_height(self, metres: f64) -> Self {
        Self { wall_height: metres, ..self }
    }

    /// Chooses whether the outline of the walkable area is a wall, or only a line on the floor. By
    /// default it is a wall unless it is convex.
    pub fn walled(self, walled: bool) -> Self {
        Self { walled: Some(walled), ..self }
    }

    /// Writes a title at the top of the picture.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Shows or hides the legend.
    pub fn legend(self, shown: bool) -> Self {
        Self { legend: shown, ..self }
    }

    /// Shows or hides the clock.
    pub fn clock(self, shown: bool) -> Self {
        Self { clock: shown, ..self }
    }

    /// Shows or hides the scale bar.
    pub fn scale_bar(self, shown: bool) -> Self {
        Self { scale_bar: shown, ..self }
    }

    /// Sets the renderer's quality. The default has shadows and multisampling.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Draws on this GPU. By default, the fastest is opened for the first picture.
    pub fn gpu(self, gpu: Gpu) -> Self {
        Self { gpu: Some(gpu), ..self }
    }

    /// Reads the geometry, on the axes of `data`.
    pub(crate) fn geometry_for(&self, data: &Trajectories) -> Result<Option<Geometry>, ShowError> {
        Ok(match &self.geometry {
            Some(GeometrySource::File(path)) => Some(Geometry::read(path, data)?),
            Some(GeometrySource::Wkt(text)) => Some(Geometry::from_wkt(text, data)?),
            None => data.geometry().cloned(),
        })
    }

    /// Returns the bounds that were asked for, on a plan with this origin.
    pub(crate) fn bounds_from(&self, origin: DVec2) -> Option<(Vec2, Vec2)> {
        let on_plan = |corner: [f64; 2]| (DVec2::from(corner) - origin).as_vec2();
        self.bounds.map(|[min, max]| (on_plan(min), on_plan(max)))
    }

    pub(crate) fn check(&self) -> Result<(), ShowError> {
        let refuse = |message: &str| Err(ShowError::Option(message.to_owned()));
        if self.size.contains(&0) {
            return refuse("a picture needs a width and a height of at least one pixel");
        }
        let is_ordered = |low: f64, high: f64| low < high && (high - low).is_finite();
        if self.color_range.is_some_and(|[low, high]| !is_ordered(low, high)) {
            return refuse("the colour range must run from a lower number to a higher one");
        }
        if self.bounds.is_some_and(|[min, max]| (0..2).any(|i| !is_ordered(min[i], max[i]))) {
            return refuse("the bounds must run from a lower x and y to a higher x and y");
        }
        let places = self.center.iter().flatten().chain(self.bounds.iter().flatten().flatten());
        for &metres in places {
            check_range("a coordinate of the centre or the bounds", Some(metres), -1e9..=1e9)?;
        }
        check_range("the seconds of a trail", Some(self.trails), 0.0..=f64::INFINITY)?;
        check_range("the span in metres", self.span, 0.01..=1e8)?;
        check_range("the azimuth in degrees", self.azimuth, -360.0..=360.0)?;
        check_range("the elevation in degrees", self.elevation, -90.0..=90.0)?;
        check_range("the wall height in metres", Some(self.wall_height), 0.0..=1000.0)
    }
}
