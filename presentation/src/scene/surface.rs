//! What one figure can change about its surface: its colours, its shader's values, the shader that
//! draws its fade, and its outline.

use super::Scene;
use super::node::{Node, NodeMut};
use crate::color::Color;
use crate::error::SceneError;
use crate::look::shader::{SurfaceShader, check_value};
use crate::look::surface::StartingSurface;
use crate::model::region::ColorSlot;

impl Node<'_> {
    /// One of its colours, or `None` if that region has the model's own.
    pub fn color(&self, slot: ColorSlot) -> Option<Color> {
        let bytes = self.scene.instances.surfaces.colors.get(self.row)[slot as usize];
        (bytes[3] != 0).then(|| Color::from_bytes(bytes))
    }

    /// The four values that its surface shaders read.
    pub fn shader_values(&self) -> [f32; 4] {
        self.scene.instances.surfaces.values.get(self.row)
    }

    /// The colour of its outline, if it has one.
    pub fn outline(&self) -> Option<Color> {
        let bytes = self.scene.instances.surfaces.marks.get(self.row).outline;
        (self.scene.instances.style(self.row).is_outlined != 0).then(|| Color::from_bytes(bytes))
    }
}

impl NodeMut<'_> {
    /// Shows one [region](crate::Model::with_region) of the figure and its attachments in this colour,
    /// with the model's own light and shade. The colour's alpha says how far it replaces the
    /// model's, and `None` gives that back.
    #[doc(alias("recolor", "dye"))]
    pub fn set_color(&mut self, slot: ColorSlot, color: impl Into<Option<Color>>) {
        let bytes = color.into().map_or([0; 4], Color::to_bytes);
        let (instances, row) = (&mut self.scene.instances, self.row);
        let revision = instances.revision();
        instances.surfaces.colors.update(row, revision, |colors| colors[slot as usize] = bytes);
    }

    /// Sets one of the four values that its [surface shaders](SurfaceShader) read. NaN and infinity
    /// are ignored. It is an error if `index` is above 3.
    pub fn set_shader_value(&mut self, index: usize, value: f32) -> Result<(), SceneError> {
        check_value(index, 0.0)?;
        if value.is_finite() {
            let (instances, row) = (&mut self.scene.instances, self.row);
            let revision = instances.revision();
            instances.surfaces.values.update(row, revision, |values| values[index] = value);
        }
        Ok(())
    }

    /// Chooses which of its look's [fade shaders](crate::Look::fade_shader) draws the figure while
    /// its opacity is below 1. With `None`, it turns transparent as usual.
    pub fn set_fade_shader(&mut self, shader: Option<&SurfaceShader>) -> Result<(), SceneError> {
        let outfit = self.scene.require_outfit(self.row)?;
        let number = match shader {
            None => 0,
            Some(shader) => outfit.shaders.fade_number(shader).ok_or_else(|| {
                SceneError::Invalid(format!(
                    "the look of {} lacks the fade shader {:?}; add it with Look::fade_shader",
                    outfit.model.name(),
                    shader.name()
                ))
            })?,
        };
        let seed = self.read().owner().unwrap_or(self.row.into());
        let (instances, row) = (&mut self.scene.instances, self.row);
        let revision = instances.revision();
        instances.surfaces.marks.update(row, revision, |marks| {
            marks.fade_shader = number;
            marks.seed = if number == 0 { marks.seed } else { unit_hash(seed) };
        });
        Ok(())
    }

    /// Draws a line of exactly this colour around the figure and its attachments, through whatever
    /// hides them. `None` takes it away. Its width is the renderer's `Settings::outline_width`.
    #[doc(alias("highlight", "select", "silhouette"))]
    pub fn set_outline(&mut self, color: impl Into<Option<Color>>) {
        let color = color.into();
        let bytes = color.map_or([0; 4], |color| color.with_alpha(1.0).to_bytes());
        let (instances, row) = (&mut self.scene.instances, self.row);
        let revision = instances.revision();
        instances.surfaces.marks.update(row, revision, |marks| marks.outline = bytes);
        if instances.style(row).is_outlined != u8::from(color.is_some()) {
            instances.style_mut(row).is_outlined = u8::from(color.is_some());
        }
    }
}

impl Scene {
    /// Gives a row the colours and values that its new look sets, and keeps its others.
    pub(super) fn assign_surface(&mut self, row: u32, surface: &StartingSurface, seed: u64) {
        let revision = self.instances.revision();
        let surfaces = &mut self.instances.surfaces;
        surfaces.colors.update(row, revision, |colors| {
            colors.iter_mut().zip(surface.colors).for_each(|(own, new)| *own = new.unwrap_or(*own));
        });
        surfaces.values.update(row, revision, |values| {
            values.iter_mut().zip(surface.values).for_each(|(own, new)| *own = new.unwrap_or(*own));
        });
        if surface.has_shader {
            surfaces.marks.update(row, revision, |marks| marks.seed = unit_hash(seed));
        }
    }

    /// Forgets a row's fade shader, whose number means nothing in another look.
    pub(super) fn clear_fade_shader(&mut self, row: u32) {
        let revision = self.instances.revision();
        self.instances.surfaces.marks.update(row, revision, |marks| marks.fade_shader = 0);
    }
}

/// Spreads ids over the range from 0 to 1, by Fibonacci hashing.
fn unit_hash(id: u64) -> f32 {
    (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f32 / (1 << 24) as f32
}
