//! Defines the errors of opening a GPU, drawing and saving a picture.

use std::path::PathBuf;

/// Why a GPU could not be opened, or a picture could not be drawn or saved.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// No driver offers a GPU.
    #[error(
        "no GPU was found ({0}); install a Vulkan, Metal or DirectX 12 driver. On Debian or Ubuntu, \
         the package mesa-vulkan-drivers has one that needs no graphics card"
    )]
    NoGpu(String),
    /// No adapter has the name or index that was asked for.
    #[error("no GPU matches {wanted:?}; choose by index or by part of a name from {known:?}")]
    #[non_exhaustive]
    UnknownAdapter {
        /// This is the name or index that was asked for.
        wanted: String,
        /// These are the adapters that there are.
        known: Vec<String>,
    },
    /// The GPU lacks something that WebGPU's defaults promise.
    #[error(
        "the GPU {name:?} cannot be used: {cause}; update its driver or choose another adapter"
    )]
    #[non_exhaustive]
    Unsuitable {
        /// This is the adapter's name.
        name: String,
        /// This says what the adapter lacks.
        cause: String,
    },
    /// The device is gone, as after a driver reset.
    #[error("the GPU device was lost; open a new `Gpu` and make a new `Renderer` on it")]
    Lost,
    /// wgpu refused the work, as when the GPU's memory is full or the target is another device's.
    #[error(
        "the GPU refused the work; check that the target belongs to it and that it has memory to \
         spare. It said: {0}"
    )]
    Refused(String),
    /// The scene is past the ceiling of [`Renderer::max_nodes`](crate::Renderer::max_nodes).
    #[error("the scene needs {nodes} nodes, but this GPU draws at most {most}; show fewer at once")]
    #[non_exhaustive]
    TooManyNodes {
        /// This counts nodes up to the last one in use, in blocks of 64.
        nodes: usize,
        /// This is the most that the GPU draws.
        most: usize,
    },
    /// Something does not fit in one of the GPU's buffers or textures.
    #[error("{what} cannot be drawn: {cause}; simplify it or split it up")]
    #[non_exhaustive]
    TooLarge {
        /// This is a model's name, or the part of the scene.
        what: String,
        /// This names the limit that it is past.
        cause: String,
    },
    /// The picture is larger than a texture can be.
    #[error("a picture of {width} x {height} is too large; this GPU allows {most} pixels a side")]
    #[non_exhaustive]
    TargetTooLarge {
        /// This is the picture's width in pixels.
        width: u32,
        /// This is the picture's height in pixels.
        height: u32,
        /// This is the longest side that the GPU allows, in pixels.
        most: u32,
    },
    /// The texture cannot be drawn into.
    #[error(
        "cannot draw into this {0:?} texture; give a 2D one with one sample, the usage \
         RENDER_ATTACHMENT and a format that blends, such as Rgba8UnormSrgb or Rgba16Float"
    )]
    UnusableTarget(wgpu::TextureFormat),
    /// A picture could not be written.
    #[error("cannot save the picture to {path}: {cause}")]
    #[non_exhaustive]
    Save {
        /// The picture was to be written to this path.
        path: PathBuf,
        /// This says what went wrong.
        cause: String,
    },
}

impl RenderError {
    /// Refuses `bytes` of `contents` that one buffer of at most `most` cannot hold.
    pub(super) fn check_size(
        what: &str,
        contents: &str,
        bytes: usize,
        most: u64,
    ) -> Result<(), Self> {
        if bytes as u64 <= most {
            return Ok(());
        }
        let (needed, most) = (bytes.div_ceil(1 << 20), most >> 20);
        let cause = format!("its {contents} take {needed} MiB, and a buffer holds {most} MiB");
        Err(Self::TooLarge { what: what.to_owned(), cause })
    }
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for RenderError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
