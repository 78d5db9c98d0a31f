//! Surface shaders: the user's own WGSL, which changes or discards a surface before it is lit.

#[cfg(feature = "render")]
mod check;
#[cfg(feature = "render")]
pub(crate) mod link;
#[cfg(feature = "render")]
mod tokens;

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::color::Color;
use crate::error::SceneError;
use crate::instances::surfaces::SHADER_VALUES;
use crate::model::error::sanitize_name;

const MAX_FADE_SHADERS: usize = 8;

/// WGSL that changes or discards each pixel of a figure before it is lit, at every level of detail
/// and in shadows. Give it to [`Look::shader`](crate::Look::shader).
///
/// The text defines `fn surface(in: Surface) -> Surface`, and any functions, constants and structs
/// that this needs, under any names. It sees nothing of the renderer but this struct:
///
/// ```wgsl
#[doc = include_str!("surface.wgsl")]
/// ```
///
/// ```
/// use throng_presentation::{Look, Model, Scene, SurfaceShader};
///
/// let frost = SurfaceShader::new("frost", "
///     fn surface(in: Surface) -> Surface {
///         var out = in;
///         out.color = mix(in.color, vec3f(0.8, 0.9, 1.0), in.values.x * saturate(in.normal.y));
///         return out;
///     }");
/// Scene::new().register(Look::new(Model::soldier()).shader(frost).shader_value(0, 1.0))?;
/// # Ok::<(), throng_presentation::SceneError>(())
/// ```
#[derive(Clone)]
#[doc(alias("custom material", "material hook", "onBeforeCompile", "wgsl"))]
pub struct SurfaceShader(Arc<Source>);

struct Source {
    name: String,
    wgsl: String,
    checked: OnceLock<Result<(), SceneError>>,
}

impl SurfaceShader {
    /// Makes a shader that errors call by `name`. It is checked when a look that has it is registered.
    pub fn new(name: &str, wgsl: impl Into<String>) -> Self {
        let (name, wgsl) = (sanitize_name(name), wgsl.into());
        // Some editors start a file with a byte order mark.
        let wgsl = wgsl.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(wgsl);
        Self(Arc::new(Source { name, wgsl, checked: OnceLock::new() }))
    }

    /// A fade shader that eats holes in a figure, whose edges glow in this colour.
    pub fn dissolve(edge: Color) -> Self {
        let edge = edge.to_linear().truncate();
        Self::erosion("dissolve", if edge.is_finite() { edge } else { Vec3::ZERO }, false)
    }

    /// A fade shader that chars a figure and burns it away behind a line of embers.
    pub fn burn() -> Self {
        Self::erosion("burn", Vec3::new(1.0, 0.2, 0.02), true)
    }

    fn erosion(name: &str, edge: Vec3, chars: bool) -> Self {
        let [red, green, blue] = edge.clamp(Vec3::ZERO, Vec3::splat(1e3)).to_array();
        let constants =
            format!("const EDGE = vec3f({red}, {green}, {blue});\nconst CHARS = {chars};");
        Self::new(name, format!("{constants}\n{}", include_str!("dissolve.wgsl")))
    }

    /// The name that it was made with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Checks the WGSL now, as registering a look would. An error gives the line and the column.
    /// Without the `render` feature there is no compiler and nothing is drawn, so any text passes.
    pub fn check(&self) -> Result<(), SceneError> {
        #[cfg(feature = "render")]
        let check = || check::check(self);
        #[cfg(not(feature = "render"))]
        let check = || Ok(());
        self.0.checked.get_or_init(check).clone()
    }
}

/// Two shaders are equal when they have the same text.
impl PartialEq for SurfaceShader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.wgsl == other.0.wgsl
    }
}

impl std::fmt::Debug for SurfaceShader {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("SurfaceShader").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// The shaders of one look.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ShaderSet {
    /// This one runs on every figure.
    pub always: Option<SurfaceShader>,
    /// One of these runs after it, on a faded figure that has chosen it.
    pub fades: Vec<SurfaceShader>,
}

impl ShaderSet {
    pub fn is_empty(&self) -> bool {
        self.always.is_none() && self.fades.is_empty()
    }

    /// Returns the number by which a figure chooses a fade shader. The numbers start at 1.
    pub fn fade_number(&self, shader: &SurfaceShader) -> Option<u32> {
        self.fades.iter().position(|own| own == shader).map(|index| index as u32 + 1)
    }

    pub fn check(&self, model: &str) -> Result<(), SceneError> {
        if self.fades.len() > MAX_FADE_SHADERS {
            return Err(SceneError::Invalid(format!(
                "a look of {model} has {} fade shaders, and the most is {MAX_FADE_SHADERS}",
                self.fades.len()
            )));
        }
        self.always.iter().chain(&self.fades).try_for_each(SurfaceShader::check)
    }
}

/// Refuses a shader value whose index is out of range, or that is not finite.
pub(crate) fn check_value(index: usize, value: f32) -> Result<(), SceneError> {
    if index < SHADER_VALUES && value.is_finite() {
        return Ok(());
    }
    Err(SceneError::Invalid(match value.is_finite() {
        true => format!("there is no shader value {index}; a figure has the values 0 to 3"),
        false => format!("the shader value {index} must be finite, not {value}"),
    }))
}
