//! The exits that end a body through a surface shader, such as by burning it away.

use std::time::Duration;

use throng_presentation::writer::{Row, SceneWriter};
use throng_presentation::{Color, Look, SceneError, SurfaceShader};

use super::exit::Exit;
use super::surface::check_value_index;

/// What an exit does to its body's shaders in its last stage, after the clip and the hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExitShading {
    fade_shader: Option<SurfaceShader>,
    /// Each is the index of a shader value, and the seconds in which that goes from 0 to 1.
    ramps: Vec<(usize, f64)>,
}

impl Exit {
    /// Burns the body away after the clip and the hold, in place of a fade.
    ///
    /// ```
    /// use throng::{Exit, Model, Prefab, secs};
    ///
    /// let orc = Prefab::new(Model::soldier())
    ///     .exit(Exit::play("Death").hold(secs(5)).fade(secs(1)))
    ///     .exit_for("fire", Exit::play("Death").burn(secs(2)));
    /// throng::Bridge::new().prefab("orc", orc)?;
    /// # Ok::<(), throng::SceneError>(())
    /// ```
    pub fn burn(self, duration: Duration) -> Self {
        self.fade_with(SurfaceShader::burn(), duration)
    }

    /// Dissolves the body after the clip and the hold, along edges that glow in this colour.
    #[doc(alias = "disintegrate")]
    pub fn dissolve(self, edge: Color, duration: Duration) -> Self {
        self.fade_with(SurfaceShader::dissolve(edge), duration)
    }

    /// Fades the body through a shader of your own, whose `fade` goes from 0 to 1. The shader
    /// replaces transparency, and living figures that are solid do not run it.
    pub fn fade_with(mut self, shader: SurfaceShader, duration: Duration) -> Self {
        self.shading.fade_shader = Some(shader);
        self.fade(duration)
    }

    /// Takes `values[index]` of the body's shaders from 0 to 1, after the clip and the hold. The
    /// body lasts until that ends. It can fade and sink at the same time.
    pub fn ramp_shader_value(mut self, index: usize, duration: Duration) -> Self {
        self.shading.ramps.push((index, duration.as_secs_f64()));
        self
    }
}

impl ExitShading {
    pub fn check(&self, has_model: bool) -> Result<(), SceneError> {
        if !has_model && (self.fade_shader.is_some() || !self.ramps.is_empty()) {
            let problem = "an exit drives a shader, but its prefab has no model";
            return Err(SceneError::Invalid(problem.to_owned()));
        }
        self.ramps.iter().try_for_each(|&(index, _)| check_value_index(index))
    }

    /// Returns the look with the shader that this exit needs.
    pub fn added_to(&self, look: Look) -> Look {
        self.fade_shader.iter().cloned().fold(look, Look::fade_shader)
    }

    /// Returns the seconds that its longest ramp takes.
    pub fn duration(&self) -> f64 {
        self.ramps.iter().map(|&(_, seconds)| seconds).fold(0.0, f64::max)
    }

    /// Brings a body to `age` seconds into the last stage.
    #[inline]
    pub fn apply(&self, writer: &mut SceneWriter<'_>, row: Row, age: f64) {
        if let Some(shader) = &self.fade_shader {
            // A body that was given another look may lack the shader, and then fades plainly.
            _ = writer.row_mut(row).set_fade_shader(Some(shader));
        }
        for &(index, seconds) in &self.ramps {
            let share = if age < seconds { age.max(0.0) / seconds } else { 1.0 };
            _ = writer.row_mut(row).set_shader_value(index, share as f32);
        }
    }
}
