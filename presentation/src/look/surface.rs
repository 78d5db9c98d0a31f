//! The colours and the surface shaders of a look.

use super::Look;
use super::shader::{ShaderSet, SurfaceShader, check_value};
use crate::color::Color;
use crate::error::SceneError;
use crate::instances::surfaces::SHADER_VALUES;
use crate::model::region::{ColorSlot, SLOTS};

/// What a look says about its surface, before it is checked.
#[derive(Clone, Debug, Default)]
pub(super) struct LookSurface {
    colors: [Option<Color>; SLOTS],
    values: Vec<(usize, f32)>,
    pub shaders: ShaderSet,
}

/// What a figure takes from its look. It keeps whatever is `None` here.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StartingSurface {
    pub colors: [Option<[u8; 4]>; SLOTS],
    pub values: [Option<f32>; SHADER_VALUES],
    pub has_shader: bool,
}

impl Look {
    /// The colour that each figure starts with in one [region](crate::Model::with_region) of the
    /// model and its attachments. Looks that differ only in their colours share their draws.
    #[doc(alias("recolor", "dye", "team_color"))]
    pub fn color(mut self, slot: ColorSlot, color: Color) -> Self {
        self.surface.colors[slot as usize] = Some(color);
        self
    }

    /// Whether its model, or that of an attachment, has a region for this colour.
    pub fn has_region(&self, slot: ColorSlot) -> bool {
        self.model.has_region(slot) || self.attachments.iter().any(|it| it.model.has_region(slot))
    }

    /// Runs a shader for every pixel of the figure and its attachments, in place of any earlier one.
    pub fn shader(mut self, shader: SurfaceShader) -> Self {
        self.surface.shaders.always = Some(shader);
        self
    }

    /// Adds a shader that can draw a figure's fade in place of transparency, once
    /// [`NodeMut::set_fade_shader`](crate::NodeMut::set_fade_shader) has chosen it. Solid figures
    /// do not run it. A look can have eight.
    pub fn fade_shader(mut self, shader: SurfaceShader) -> Self {
        if self.surface.shaders.fade_number(&shader).is_none() {
            self.surface.shaders.fades.push(shader);
        }
        self
    }

    /// The value that each figure starts with as its shaders' `values[index]`, which is otherwise 0.
    pub fn shader_value(mut self, index: usize, value: f32) -> Self {
        self.surface.values.push((index, value));
        self
    }

    /// Checks the colours and values. It returns `None` if a figure has nothing to take from them.
    pub(crate) fn resolve_surface(&self) -> Result<Option<StartingSurface>, SceneError> {
        let LookSurface { colors, values, shaders } = &self.surface;
        for (slot, color) in ColorSlot::ALL.into_iter().zip(colors) {
            let name = self.model.name();
            if color.is_some() && !self.has_region(slot) {
                return Err(SceneError::Invalid(format!(
                    "{name} has no {slot:?} region to colour; give it one with Model::with_region"
                )));
            }
            if color.is_some_and(|color| !color.to_linear().is_finite()) {
                let problem = format!("the {slot:?} colour of {name} holds NaN or infinity");
                return Err(SceneError::Invalid(problem));
            }
        }
        let mut surface = StartingSurface {
            colors: colors.map(|color| color.map(Color::to_bytes)),
            values: [None; SHADER_VALUES],
            has_shader: shaders.always.is_some(),
        };
        for &(index, value) in values {
            check_value(index, value)?;
            surface.values[index] = Some(value);
        }
        Ok(Some(surface).filter(|surface| *surface != StartingSurface::default()))
    }
}
