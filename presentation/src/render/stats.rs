//! What a frame cost.

use std::time::Duration;

/// What the last frame cost.
///
/// The figures that the GPU counts are read back with no stall, so they lag by a frame or two
/// unless [`Gpu::wait`](crate::Gpu::wait) came first. They are 0 on the noop backend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// In every pass. They grow with the kinds of figure, not with their number.
    pub draw_calls: u32,
    /// For figures, lights and the camera. Models, which are sent once, and effects are left out.
    pub bytes_uploaded: u64,
    /// Nodes that the GPU holds, up to the last one in use, in blocks of 64.
    pub slots: usize,
    /// Kinds of figure whose meshes the GPU holds.
    pub outfits: usize,
    /// Counted by the GPU: triangles of figures, shadow casters included.
    pub triangles: u64,
    /// Counted by the GPU: figures in view.
    pub visible_figures: u32,
    /// Counted by the GPU: the distinct poses that figures shared.
    pub poses: u32,
    /// The time that `render` took.
    pub cpu: CpuTimes,
    /// The time that the GPU took, if it offers timestamps.
    pub gpu: Option<GpuTimes>,
}

/// The CPU's time in each stage of [`Renderer::render`](crate::Renderer::render).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CpuTimes {
    /// Making levels and textures for new looks.
    pub prepare: Duration,
    /// Copying what changed to staging memory.
    pub upload: Duration,
    /// Recording passes, and compiling pipelines on their first use.
    pub encode: Duration,
    /// Handing the work over, and waiting if the GPU is three frames behind.
    pub submit: Duration,
}

impl CpuTimes {
    /// All stages together.
    pub fn total(&self) -> Duration {
        self.prepare + self.upload + self.encode + self.submit
    }
}

/// The GPU's time in each pass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuTimes {
    /// Culling, choosing levels and posing.
    pub cull_and_pose: Duration,
    /// Drawing the shadow map.
    pub shadows: Duration,
    /// Drawing the picture.
    pub draw: Duration,
}

impl GpuTimes {
    /// All passes together.
    pub fn total(&self) -> Duration {
        self.cull_and_pose + self.shadows + self.draw
    }
}
