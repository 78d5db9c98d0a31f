//! Defines the counts and times that the renderer reports for a frame.

use std::time::Duration;

/// What the last frame cost.
///
/// The numbers that the GPU counts are read back with no stall, so they lag by a frame or two
/// unless [`Gpu::wait`](crate::Gpu::wait) came first. They are 0 on the noop backend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("profiling", "metrics"))]
pub struct Stats {
    /// This counts the draw calls of all passes. They grow with the kinds of figure, not with their
    /// number.
    pub draw_calls: u32,
    /// This counts the bytes uploaded for figures, lights and the camera. Models, which are sent
    /// once, and effects are left out.
    pub bytes_uploaded: u64,
    /// The GPU holds this many nodes, counted up to the last one in use, in blocks of 64.
    pub slots: usize,
    /// The GPU holds the meshes of this many batches. Outfits of one model that differ only in size,
    /// shown parts and attachments mostly share one.
    pub outfits: usize,
    /// This many batches are not drawn yet, or lack an attachment, because other threads are still
    /// making their LODs. It is 0 without [background loading](crate::Renderer::set_background_loading).
    pub loading: usize,
    /// This many pipelines for figures and the sky are compiled, or are being compiled ahead.
    pub pipelines: usize,
    /// The GPU counted this many triangles of figures, shadow casters included. The parts
    /// that a figure hides count too if another figure of its batch shows them.
    pub triangles: u64,
    /// The GPU counted this many figures in view.
    pub visible_figures: u32,
    /// The GPU counted this many distinct poses, which the figures shared.
    pub poses: u32,
    /// This is the time that `render` took.
    pub cpu: CpuTimes,
    /// This is the time that the GPU took, if it offers timestamps. On Metal it is that of the frame
    /// before the one that the other counts are from.
    pub gpu: Option<GpuTimes>,
}

/// The CPU's time in each stage of [`Renderer::render`](crate::Renderer::render).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CpuTimes {
    /// This time went to making LODs and textures for new looks.
    pub prepare: Duration,
    /// This time went to copying what changed to staging memory.
    pub upload: Duration,
    /// This time went to recording passes, and to compiling pipelines on their first use.
    pub encode: Duration,
    /// This time went to submitting the work, and to waiting if the GPU was three frames behind.
    pub submit: Duration,
}

impl CpuTimes {
    /// Returns the time of all stages together.
    pub fn total(&self) -> Duration {
        self.prepare + self.upload + self.encode + self.submit
    }
}

/// The GPU's time in each pass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "timestamp queries")]
pub struct GpuTimes {
    /// This time went to culling, selecting LODs and posing.
    pub cull_and_pose: Duration,
    /// This time went to drawing the shadow map.
    pub shadows: Duration,
    /// This time went to drawing the figures, the sky and the effects.
    pub draw: Duration,
    /// This time went to estimating ambient occlusion.
    pub ambient_occlusion: Duration,
    /// This time went to blurring the bloom.
    pub bloom: Duration,
    /// This time went to tone mapping, which also applies the occlusion and the bloom.
    pub tone_mapping: Duration,
}

impl GpuTimes {
    /// Returns the time of all passes together.
    pub fn total(&self) -> Duration {
        self.cull_and_pose
            + self.shadows
            + self.draw
            + self.ambient_occlusion
            + self.bloom
            + self.tone_mapping
    }
}
