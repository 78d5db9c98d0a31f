//! Regions: the areas of a model that each figure can show in a colour of its own.
//!
//! A model keeps only the [`rule`] of each region. [`paint`] applies the rules to a primitive, and
//! `lod/regions.rs` turns the result into vertex data and textures for the renderer.

pub(crate) mod color_key;
pub(crate) mod main_colors;
pub(crate) mod paint;
pub(crate) mod rule;
pub(crate) mod surface_points;
pub(crate) mod swatches;

use std::sync::Arc;

use super::Model;
use super::data::ModelData;
use super::material::Texture;
use crate::color::Color;
use crate::error::SceneError;
use color_key::ColorKey;
use rule::Rule;

/// A figure has this many colours of its own.
pub(crate) const SLOTS: usize = 4;

/// One of the four independent colours of a figure. The names are only a convention: each slot
/// colours whatever [`Region`] a model gives it, on the figure and on its attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("dye", "palette swap", "team color"))]
pub enum ColorSlot {
    /// The colour of the figure's side.
    Team,
    /// The colour of its other clothes.
    Cloth,
    /// The colour of its skin.
    Skin,
    /// The colour of its hair.
    Hair,
}

impl ColorSlot {
    pub(crate) const ALL: [Self; SLOTS] = [Self::Team, Self::Cloth, Self::Skin, Self::Hair];
}

/// An area of a model's surface, for [`Model::with_region`].
///
/// ```
/// use throng_presentation::{Color, Region};
///
/// let red = Region::color(Color::hex(0xb8262e));
/// let heraldry = Region::part("cape").or(red.and(Region::part("shield")));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias("recolor", "color mask", "color key"))]
pub struct Region(pub(crate) Rule);

impl Region {
    /// The whole model.
    pub fn all() -> Self {
        Self(Rule::Always(true))
    }

    /// Every part with this name.
    pub fn part(name: impl Into<String>) -> Self {
        Self(Rule::Part(name.into()))
    }

    /// Everything that is drawn with a material of this name.
    pub fn material(name: impl Into<String>) -> Self {
        Self(Rule::Material(name.into()))
    }

    /// Whatever is painted in this colour or a lighter or darker shade of it, or glows in it.
    /// [`Model::main_colors`] lists the colours that a model has.
    pub fn color(color: Color) -> Self {
        Self::color_within(color, 1.0)
    }

    /// Like [`color`](Self::color), with `tolerance` times the usual range of colours.
    pub fn color_within(color: Color, tolerance: f32) -> Self {
        Self(Rule::Color(ColorKey::of(color.to_linear().truncate()), tolerance))
    }

    /// Where an image is white and opaque. Greys are partly inside, and only red is read.
    ///
    /// The image is stretched over each material's base colour map, or else over its emissive map.
    /// On a material with neither, it is read as any texture is.
    pub fn mask(image: Texture) -> Self {
        Self(Rule::Mask(image))
    }

    /// What is in both regions.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.and(other.0))
    }

    /// What is in either region.
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// What is in this region and not in the other.
    pub fn except(self, other: Self) -> Self {
        Self(self.0.and(other.0.inverse()))
    }
}

impl Model {
    /// This model with a region that takes one of each figure's colours. It replaces the slot's
    /// earlier region, and where the regions of two slots overlap, the later one wins.
    ///
    /// A figure with no colour in the slot looks as before. It is an error if the region names a
    /// part or a material that the model lacks, or covers nothing.
    ///
    /// ```
    /// use throng_presentation::{Color, ColorSlot, Look, Model, Region};
    ///
    /// let soldier = Model::soldier().with_region(ColorSlot::Team, Region::part("cloth"))?;
    /// let green = Look::new(soldier).color(ColorSlot::Team, Color::hex(0x2fa84f));
    /// # Ok::<(), throng_presentation::SceneError>(())
    /// ```
    pub fn with_region(&self, slot: ColorSlot, region: Region) -> Result<Model, SceneError> {
        region.0.check(self)?;
        let mut model = ModelData::clone(&self.0);
        model.regions.retain(|(other, _)| *other != slot);
        model.regions.push((slot, region));
        let regions = paint::PrimitiveRegions::of_model(&model);
        if surface_points::mean_region_colors(&model, &regions)[slot as usize].is_none() {
            let colors = self.main_colors();
            let colors: Vec<String> = colors.iter().take(8).map(|it| it.hex()).collect();
            return Err(SceneError::Invalid(format!(
                "the {slot:?} region covers nothing of {}, whose main colours are: {}",
                self.name(),
                colors.join(", ")
            )));
        }
        Ok(Model(Arc::new(model)))
    }

    /// Whether the model has a region for this colour.
    pub fn has_region(&self, slot: ColorSlot) -> bool {
        self.0.regions.iter().any(|(own, _)| *own == slot)
    }
}
