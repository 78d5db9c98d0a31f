//! Uploads an image with its mipmaps, which are made on the CPU with a box filter.

use std::borrow::Cow;
use std::sync::LazyLock;

use image::RgbaImage;

use crate::color::{Color, SRGB_TO_LINEAR};
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;

const STEPS: usize = 8192;

/// This table holds the sRGB byte for each step of linear light.
static LINEAR_TO_SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |step: usize| Color::linear(step as f32 / STEPS as f32, 0.0, 0.0).to_bytes()[0];
    (0..=STEPS).map(byte).collect()
});

/// Uploads an image. One that is larger than the device allows starts from its first mipmap that
/// fits.
pub(crate) fn upload(gpu: &Gpu, image: &RgbaImage, srgb: bool) -> wgpu::TextureView {
    let mut image = Cow::Borrowed(image);
    while image.width().max(image.height()) > gpu.device().limits().max_texture_dimension_2d {
        image = Cow::Owned(downsample(&image, srgb));
    }
    let format =
        if srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let mut descriptor = binding::describe_texture("map", image.dimensions().into(), format, usage);
    descriptor.mip_level_count = image.width().max(image.height()).ilog2() + 1;
    let texture = gpu.device().create_texture(&descriptor);
    for mip_level in 0..descriptor.mip_level_count {
        let (width, height) = image.dimensions();
        gpu.queue().write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            image.as_raw(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        image = Cow::Owned(downsample(&image, srgb));
    }
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

/// Halves an image. Colours are averaged in linear light, which keeps fine patterns from darkening
/// with distance.
fn downsample(image: &RgbaImage, srgb: bool) -> RgbaImage {
    let (width, height) = image.dimensions();
    let (linear, encoded) = (&*SRGB_TO_LINEAR, &LINEAR_TO_SRGB[..]);
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(across, down)| {
            image.get_pixel((2 * x + across).min(width - 1), (2 * y + down).min(height - 1)).0
        });
        image::Rgba(std::array::from_fn(|channel| {
            if srgb && channel < 3 {
                let sum: f32 = four.iter().map(|texel| linear[usize::from(texel[channel])]).sum();
                encoded[((sum * 0.25 * STEPS as f32 + 0.5) as usize).min(STEPS)]
            } else {
                ((four.iter().map(|texel| u16::from(texel[channel])).sum::<u16>() + 2) / 4) as u8
            }
        }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_halve_to_half_the_light() {
        let checks = RgbaImage::from_fn(2, 2, |x, y| image::Rgba([255 * ((x + y) % 2) as u8; 4]));
        assert_eq!(downsample(&checks, true).get_pixel(0, 0).0, [188, 188, 188, 128]);
        assert_eq!(downsample(&checks, false).get_pixel(0, 0).0, [128; 4]);
    }
}
