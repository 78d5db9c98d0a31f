//! Raising placements by the height of the user's terrain.

use throng_presentation::Placement;

/// The terrain's height as a function of x and z. By default it is 0 everywhere.
#[derive(Default)]
pub(crate) struct Ground {
    height: Option<Box<dyn Fn(f32, f32) -> f32 + Send + Sync>>,
}

impl Ground {
    pub fn new(height: impl Fn(f32, f32) -> f32 + Send + Sync + 'static) -> Self {
        Self { height: Some(Box::new(height)) }
    }

    /// Whether [`raise`](Self::raise) can change anything.
    pub fn has_terrain(&self) -> bool {
        self.height.is_some()
    }

    /// Adds the terrain's height to a placement. Where that height is not finite, it counts as 0.
    #[inline]
    pub fn raise(&self, mut placement: Placement) -> Placement {
        if let Some(height) = &self.height {
            let position = placement.translation;
            let raised = position.y + height(position.x, position.z);
            if raised.is_finite() {
                placement.translation.y = raised;
            }
        }
        placement
    }
}
