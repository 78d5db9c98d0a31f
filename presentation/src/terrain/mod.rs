//! Terrain: a height field that gives both the ground's mesh and the ground that figures stand on.

pub(crate) mod footing;
pub(crate) mod height_field;
pub(crate) mod mesh;
mod orbit;
mod ray_cast;

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::camera::Ray;
use crate::color::Color;
use crate::error::SceneError;
use crate::model::material::Material;
use height_field::HeightField;

/// Gives the colour of the ground from a point on it and its normal there.
type Coloring = Arc<dyn Fn(Vec3, Vec3) -> Color + Send + Sync>;

/// Ground with hills: a grid of heights, centred on the origin, with two flat triangles in each cell.
///
/// Those triangles are what is drawn and what every height is read from, on the CPU and the GPU.
/// Past the grid nothing is drawn, and the height is that of the nearest edge. Cloning a terrain
/// shares its heights, and it can cross threads, so a simulation can read them too.
///
/// ```
/// use throng_presentation::{Scene, Terrain};
///
/// let hills = Terrain::from_fn("hills", [80.0, 80.0], 1.0, |x, z| 3.0 * (0.1 * x).sin() * (0.1 * z).cos())?;
/// assert_eq!(hills.height(0.0, 0.0), 0.0);
/// Scene::new().set_terrain(hills)?;
/// # Ok::<(), throng_presentation::SceneError>(())
/// ```
#[derive(Clone)]
#[must_use]
#[doc(alias("height field", "heightmap", "landscape", "ground"))]
pub struct Terrain {
    name: Arc<str>,
    pub(crate) field: HeightField,
    /// Whether a figure's own y already includes the ground's height.
    pub(crate) has_absolute_heights: bool,
    coloring: Option<Coloring>,
    material: Option<Material>,
    is_drawn: bool,
}

impl Terrain {
    /// Makes a terrain of `[columns, rows]` points that are `spacing` metres apart. The heights run
    /// along +X, row after row along +Z. Errors call it by `name`.
    ///
    /// It fails unless there is one finite height for each point, with 2 to 8,192 points on each
    /// side and at most 4,097² in all.
    pub fn from_grid(
        name: &str,
        points: [usize; 2],
        spacing: f32,
        heights: impl IntoIterator<Item = f32>,
    ) -> Result<Self, SceneError> {
        Self::named(name, HeightField::new(points, spacing, heights.into_iter()))
    }

    /// Makes a terrain that covers at least `[width, depth]` metres, by calling `height` with x and
    /// z every `spacing` metres. Errors call it by `name`.
    pub fn from_fn(
        name: &str,
        size: [f32; 2],
        spacing: f32,
        height: impl FnMut(f32, f32) -> f32,
    ) -> Result<Self, SceneError> {
        Self::named(name, HeightField::sample(size.into(), spacing, height))
    }

    fn named(name: &str, field: Result<HeightField, String>) -> Result<Self, SceneError> {
        let invalid = |cause| SceneError::Invalid(format!("the terrain \"{name}\" {cause}"));
        Ok(Self {
            name: name.into(),
            field: field.map_err(invalid)?,
            has_absolute_heights: false,
            coloring: None,
            material: None,
            is_drawn: true,
        })
    }

    /// Moves the whole terrain so that its centre is at this x and z.
    ///
    /// # Panics
    /// If a number is not finite.
    #[track_caller]
    pub fn centred_at(mut self, x: f32, z: f32) -> Self {
        assert!(x.is_finite() && z.is_finite(), "the centre of \"{}\" is not finite", self.name);
        self.field.corner = Vec2::new(x, z) - 0.5 * self.field.size();
        self
    }

    /// Says that the simulation knows the terrain, so a figure's y is its height in the world and
    /// not above the ground. Figures still tilt, and are kept from going under the ground.
    pub fn with_absolute_heights(self) -> Self {
        Self { has_absolute_heights: true, ..self }
    }

    /// Colours each vertex by its position and its normal. By default, gentle slopes are grass
    /// and steep ones are rock.
    pub fn with_colors(self, color: impl Fn(Vec3, Vec3) -> Color + Send + Sync + 'static) -> Self {
        Self { coloring: Some(Arc::new(color)), ..self }
    }

    /// Draws it with a material in place of the default colours. A texture is stretched once over
    /// the whole terrain, with its top left corner at the least x and z.
    pub fn with_material(self, material: impl Into<Material>) -> Self {
        Self { material: Some(material.into()), ..self }
    }

    /// Draws nothing, for a scene that has a mesh of the same ground already.
    pub fn without_mesh(self) -> Self {
        Self { is_drawn: false, ..self }
    }

    /// Returns the name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the least and the greatest corner of the box around it.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.field.bounds()
    }

    /// Returns the height of the ground at a point. NaN counts as the least x or z.
    #[inline]
    pub fn height(&self, x: f32, z: f32) -> f32 {
        self.field.height(Vec2::new(x, z))
    }

    /// Returns the unit normal of the triangle at a point.
    #[inline]
    pub fn normal(&self, x: f32, z: f32) -> Vec3 {
        let slope = self.field.height_and_slope(Vec2::new(x, z)).1;
        Vec3::new(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y)
    }

    /// Returns where a ray first comes down on the terrain. Like the picture, it ignores the underside.
    #[doc(alias("raycast", "pick"))]
    pub fn cast(&self, ray: Ray) -> Option<Vec3> {
        let distance = ray_cast::first_hit(&self.field, ray.origin, ray.direction)?;
        Some(ray.origin + ray.direction * distance)
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Terrain")
            .field("name", &self.name)
            .field("points", &self.field.points)
            .field("spacing", &self.field.spacing)
            .finish_non_exhaustive()
    }
}
