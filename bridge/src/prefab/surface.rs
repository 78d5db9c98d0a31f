//! What a prefab says about its companions' colours and surface shaders.

use throng_presentation::writer::{Row, SceneWriter};
use throng_presentation::{Color, ColorRamp, ColorSlot, Look, SceneError, SurfaceShader};
use throng_sim::Name;

use super::Prefab;
use super::variety::pick;

/// Each slot's picks have a salt of their own from this one up, which no list of looks reaches.
const FIRST_SALT: u64 = 1 << 32;

#[derive(Clone, Default)]
pub(crate) struct PrefabSurface {
    /// Each entity gets one colour from each slot's list.
    colors: Vec<(ColorSlot, Vec<Color>)>,
    /// These slots follow bound values.
    bound_colors: Vec<ColorSlot>,
    /// The shader values with these indices follow bound values.
    bound_values: Vec<usize>,
    fade_shader: Option<SurfaceShader>,
}

impl Prefab {
    /// Gives every companion this colour in one [region](crate::Model::with_region) of its model
    /// and its attachments.
    #[doc(alias("recolor", "dye", "team_color"))]
    pub fn color(self, slot: ColorSlot, color: Color) -> Self {
        self.pick_color(slot, [color])
    }

    /// Gives each entity one of these colours in a region, by its id. Each slot is picked on its
    /// own, and any number of mixes costs no further look or draw.
    ///
    /// ```
    /// use throng::{Color, ColorSlot, Model, Prefab, Region};
    ///
    /// let soldier = Model::soldier().with_region(ColorSlot::Cloth, Region::part("cloth"))?;
    /// let tunics = [0x7a2e22, 0x2f5d3a, 0xd8cfb4].map(Color::hex);
    /// let levy = Prefab::new(soldier).pick_color(ColorSlot::Cloth, tunics);
    /// throng::Bridge::new().prefab("levy", levy)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pick_color(mut self, slot: ColorSlot, colors: impl IntoIterator<Item = Color>) -> Self {
        self.surface.colors.retain(|(other, _)| *other != slot);
        self.surface.colors.push((slot, colors.into_iter().collect()));
        self.map_look("color", |look| look)
    }

    /// Takes the colour of a region from a bound value.
    pub fn color_by(mut self, slot: ColorSlot, name: impl Into<Name>, ramp: ColorRamp) -> Self {
        self.surface.bound_colors.push(slot);
        self.on_value(name, move |node, value| node.set_color(slot, ramp.at(value)))
            .map_look("color_by", |look| look)
    }

    /// Applies [`Look::shader`] to the prefab's look.
    pub fn shader(self, shader: SurfaceShader) -> Self {
        self.map_look("shader", |look| look.shader(shader))
    }

    /// Applies [`Look::shader_value`] to the prefab's look.
    pub fn shader_value(self, index: usize, value: f32) -> Self {
        self.map_look("shader_value", |look| look.shader_value(index, value))
    }

    /// Gives its shaders a bound value as their `values[index]`, where `index` is 0 to 3.
    pub fn shader_value_by(mut self, index: usize, name: impl Into<Name>) -> Self {
        self.surface.bound_values.push(index);
        // The index is checked when the prefab is registered.
        self.on_value(name, move |node, value| _ = node.set_shader_value(index, value))
            .map_look("shader_value_by", |look| look)
    }

    /// Draws every fade of its companions with this shader in place of transparency. With
    /// [`opacity_by`](Self::opacity_by), a bound value can then dissolve a living figure.
    pub fn fade_shader(mut self, shader: SurfaceShader) -> Self {
        self.surface.fade_shader = Some(shader.clone());
        self.map_look("fade_shader", |look| look.fade_shader(shader))
    }
}

impl PrefabSurface {
    /// Refuses empty lists, wrong indices, and colours for which none of `looks` has a region.
    pub fn check(&self, looks: &[Look]) -> Result<(), SceneError> {
        let invalid = |problem: String| Err(SceneError::Invalid(problem));
        for (slot, colors) in &self.colors {
            if colors.is_empty() || colors.iter().any(|color| !color.to_linear().is_finite()) {
                return invalid(format!("the {slot:?} slot needs at least one colour, and no NaN"));
            }
        }
        let mut slots = self.colors.iter().map(|(slot, _)| slot).chain(&self.bound_colors);
        if let Some(slot) = slots.find(|&&slot| !looks.iter().any(|look| look.has_region(slot))) {
            let name = looks.first().map_or("the prefab", |look| look.model().name());
            return invalid(format!(
                "{name} has no {slot:?} region to colour; give it one with Model::with_region"
            ));
        }
        self.bound_values.iter().try_for_each(|&index| check_value_index(index))
    }

    /// Gives the new companion of the entity with this id its colours and its fade shader.
    #[inline]
    pub fn apply(&self, writer: &mut SceneWriter<'_>, row: Row, id: u64) {
        for (slot, colors) in &self.colors {
            let color = pick(colors, id, FIRST_SALT + *slot as u64).copied();
            writer.row_mut(row).set_color(*slot, color);
        }
        if let Some(shader) = &self.fade_shader {
            // Every look of the prefab has this shader.
            _ = writer.row_mut(row).set_fade_shader(Some(shader));
        }
    }
}

pub(super) fn check_value_index(index: usize) -> Result<(), SceneError> {
    match index {
        0..4 => Ok(()),
        _ => Err(SceneError::Invalid(format!(
            "there is no shader value {index}; a figure has the values 0 to 3"
        ))),
    }
}
