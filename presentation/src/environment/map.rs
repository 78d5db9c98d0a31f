//! An image of a scene's surroundings in high dynamic range, which lights the scene.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::Environment;
use super::prefilter::{Prefiltered, prefilter};
use crate::color::Color;
use crate::model::error::{Fault, ModelError};
use crate::model::import::{files, radiance};
use crate::model::limits;
use crate::workers;

/// A panorama that surfaces reflect and are lit by, in place of the sky's and the ground's light.
/// Give it to [`Scene::set_environment_map`](crate::Scene::set_environment_map).
///
/// The image is equirectangular: its top row is straight up, and its middle lies along -Z. A value
/// of 1 all round gives a white matt surface the colour white. Making a map blurs it for every
/// roughness on all cores, so do that while loading. Clones share the image.
///
/// ```
/// use throng_presentation::{EnvironmentMap, Scene};
///
/// let (sky, ground) = ([0.6, 0.8, 1.2], [0.2, 0.15, 0.1]);
/// let map = EnvironmentMap::from_rgb(1, 2, &[sky, ground])?;
/// Scene::new().set_environment_map(map.with_intensity(0.8).as_background());
/// # Ok::<(), throng_presentation::ModelError>(())
/// ```
#[derive(Clone)]
#[doc(alias("HDRI", "IBL", "image-based lighting", "skybox", "reflection probe"))]
pub struct EnvironmentMap {
    pub(crate) image: Arc<Prefiltered>,
    pub(crate) intensity: f32,
    pub(crate) rotation: f32,
    pub(crate) is_background: bool,
}

impl EnvironmentMap {
    /// Loads a Radiance `.hdr` file, within the limits of any other image.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        Self::from_bytes(&name, &files::read_file(path).map_err(|fault| fault.in_file(&name))?)
    }

    /// Loads the bytes of a Radiance `.hdr` file. Errors call it by `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, ModelError> {
        let image = radiance::decode(bytes).map_err(|fault| fault.in_file(name))?;
        Self::from_rgb(image.width(), image.height(), image.as_raw().as_chunks().0)
    }

    /// Makes a map from rows of linear red, green and blue, top row first. Negative values and NaN
    /// count as 0, and infinity as 65,504.
    pub fn from_rgb(width: u32, height: u32, pixels: &[[f32; 3]]) -> Result<Self, ModelError> {
        let fail = |fault: Fault| fault.in_file("environment map");
        let size = [width as usize, height as usize];
        limits::IMAGE_SIDE.check(size[0].max(size[1])).map_err(fail)?;
        if pixels.is_empty() || pixels.len() != size[0] * size[1] {
            return Err(fail(Fault::invalid(format_args!(
                "{} pixels do not make an image of {width} by {height}; give at least one pixel, \
                 and as many as the width times the height",
                pixels.len()
            ))));
        }
        let image = Arc::new(workers::LOADING.run(|| prefilter(size, pixels)));
        Ok(Self { image, intensity: 1.0, rotation: 0.0, is_background: false })
    }

    /// Multiplies the image's light. The default is 1, and a negative factor or NaN counts as 0.
    #[must_use]
    pub fn with_intensity(self, factor: f32) -> Self {
        Self { intensity: if factor > 0.0 { factor.min(1e12) } else { 0.0 }, ..self }
    }

    /// Turns the surroundings about the vertical, anticlockwise as seen from above. An angle that is
    /// not finite counts as 0.
    #[must_use]
    pub fn with_rotation(self, radians: f32) -> Self {
        Self { rotation: if radians.is_finite() { radians } else { 0.0 }, ..self }
    }

    /// Also shows the image behind the scene, in place of the sky's gradient.
    #[must_use]
    pub fn as_background(self) -> Self {
        Self { is_background: true, ..self }
    }

    /// Gives an environment the image's light from above and below, for what is lit by those alone.
    pub(crate) fn lighting(&self, environment: Environment) -> Environment {
        let color = |light: Vec3| Color::linear(light.x, light.y, light.z);
        Environment {
            sky_light: color(self.intensity * self.image.from_above),
            ground_light: color(self.intensity * self.image.from_below),
            ..environment
        }
    }
}

impl std::fmt::Debug for EnvironmentMap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("EnvironmentMap")
            .field("intensity", &self.intensity)
            .field("rotation", &self.rotation)
            .field("is_background", &self.is_background)
            .finish_non_exhaustive()
    }
}
