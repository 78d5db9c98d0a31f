//! Renders to a texture with no window, and reads the picture back to the CPU.

use std::path::Path;

use super::device::binding;
use super::device::gpu::Gpu;
use super::error::RenderError;
use crate::color::Color;

/// Pictures are read back in bands of about this size, well within any buffer.
const BAND_BYTES: u32 = 32 << 20;

/// An sRGB texture to draw into and read back.
#[derive(Debug)]
#[doc(alias("render target", "headless", "framebuffer"))]
pub struct Offscreen {
    gpu: Gpu,
    view: wgpu::TextureView,
    size: [u32; 2],
}

impl Offscreen {
    /// Makes a target. A side may be 0, which gives empty pictures. It fails if a side is longer
    /// than the GPU allows, if the GPU's memory is full, or if the device is lost.
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Result<Self, RenderError> {
        let most = gpu.device().limits().max_texture_dimension_2d;
        if width.max(height) > most {
            return Err(RenderError::TargetTooLarge { width, height, most });
        }
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::COPY_SRC;
        let (size, format) = ([width.max(1), height.max(1)], wgpu::TextureFormat::Rgba8UnormSrgb);
        let texture = binding::describe_texture("offscreen", size, format, usage);
        let view = gpu.catch_errors(|| Ok(binding::view(gpu.device(), &texture)))?;
        Ok(Self { gpu: gpu.clone(), view, size: [width, height] })
    }

    /// Returns the view to hand to [`Renderer::render`](crate::Renderer::render).
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Returns the width and the height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Waits for the GPU, and copies out what was last drawn. Fails if the device is lost.
    #[doc(alias = "readback")]
    pub fn read(&self) -> Result<Picture, RenderError> {
        let [width, height] = self.size;
        let mut rgba = Vec::with_capacity(4 * width as usize * height as usize);
        if let Some(band) = BAND_BYTES.checked_div(4 * width) {
            for top in (0..height).step_by(band as usize) {
                self.gpu.catch_errors(|| self.read_band(top, band.min(height - top), &mut rgba))?;
            }
        }
        for pixel in
            rgba.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| !matches!(pixel[3], 0 | 255))
        {
            let premultiplied = Color::from_bytes(*pixel).to_linear();
            let straight = premultiplied.truncate() / premultiplied.w;
            *pixel = Color::linear(straight.x, straight.y, straight.z)
                .with_alpha(premultiplied.w)
                .to_bytes();
        }
        Ok(Picture { size: self.size, rgba })
    }

    fn read_band(&self, top: u32, height: u32, rgba: &mut Vec<u8>) -> Result<(), RenderError> {
        let (device, width) = (self.gpu.device(), self.size[0]);
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = binding::buffer(device, "picture", u64::from(stride * height), usage);
        let mut encoder = device.create_command_encoder(&Default::default());
        let origin = wgpu::Origin3d { x: 0, y: top, z: 0 };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.gpu.queue().submit([encoder.finish()]);
        self.gpu.wait();
        let bytes = buffer.get_mapped_range(..).map_err(|_| self.gpu.mark_lost())?;
        for line in bytes.chunks_exact(stride as usize) {
            rgba.extend_from_slice(&line[..4 * width as usize]);
        }
        Ok(())
    }
}

/// An image that has been read back to the CPU.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias("image", "screenshot"))]
pub struct Picture {
    size: [u32; 2],
    rgba: Vec<u8>,
}

impl Picture {
    /// Returns the width and the height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns four bytes for each pixel, from the top left: sRGB, and straight (not premultiplied)
    /// alpha.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// Writes a PNG, whatever the path ends in.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), RenderError> {
        let (path, [width, height]) = (path.as_ref(), self.size);
        let failed = |cause: String| RenderError::Save { path: path.to_owned(), cause };
        let mut png = std::io::Cursor::new(Vec::new());
        let (color, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
        image::write_buffer_with_format(&mut png, &self.rgba, width, height, color, format)
            .map_err(|error| failed(error.to_string()))?;
        std::fs::write(path, png.into_inner()).map_err(|error| failed(error.to_string()))
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}
