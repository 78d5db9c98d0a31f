//! Creates the render targets besides the user's own: depth, MSAA colour, the shadow map, and the
//! targets of high dynamic range (HDR) and of order-independent transparency (OIT).

use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::render::device::binding;
use crate::render::error::RenderError;
use crate::render::settings::Settings;

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// The first HDR target holds the scene's light, and the second the `Shares` of `output.wgsl`.
pub(crate) const HDR_FORMATS: [TextureFormat; 2] =
    [TextureFormat::Rgba16Float, TextureFormat::Rg16Float];
/// Half floats keep an outline's colour exact after it is multiplied by a pixel's coverage.
pub(crate) const OUTLINE_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub(crate) const READABLE: TextureUsages =
    TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// What a pass draws into. Its depth is `Depth32Float`, with reversed Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub format: TextureFormat,
    pub samples: u32,
    pub size: [u32; 2],
}

/// Describes the user's view, or fails if it cannot be drawn into.
pub(crate) fn describe(
    device: &wgpu::Device,
    view: &TextureView,
    settings: &Settings,
) -> Result<Target, RenderError> {
    use wgpu::TextureFormatFeatureFlags as Flags;
    let (texture, format) = (view.texture(), view.texture().format());
    let offered = format.guaranteed_format_features(device.features()).flags;
    let is_usable = texture.usage().contains(TextureUsages::RENDER_ATTACHMENT)
        && texture.dimension() == wgpu::TextureDimension::D2
        && texture.sample_count() == 1
        && offered.contains(Flags::BLENDABLE);
    if !is_usable {
        return Err(RenderError::UnusableTarget(format));
    }
    let resolves = offered.contains(Flags::MULTISAMPLE_X4 | Flags::MULTISAMPLE_RESOLVE);
    let samples = if settings.samples > 1 && resolves { 4 } else { 1 };
    Ok(Target { format, samples, size: [texture.width(), texture.height()] })
}

/// Returns whether the shaders must encode sRGB themselves. Float targets take linear light.
pub(crate) fn needs_srgb_encoding(format: TextureFormat) -> bool {
    matches!(
        format,
        TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm
    )
}

/// The first OIT target holds the weighted sum of translucent colours, and the second their
/// coverage. With HDR, it also holds the coverage of those whose colours are exact.
pub(crate) fn oit_formats(is_hdr: bool) -> [TextureFormat; 2] {
    let coverage = if is_hdr { TextureFormat::Rg16Float } else { TextureFormat::R16Float };
    [TextureFormat::Rgba16Float, coverage]
}

/// Makes the shadow map, which holds two by two cascades. With no shadows it is a single texel, bound
/// only to fill the layout.
pub(crate) fn shadow_map(device: &wgpu::Device, side: u32) -> TextureView {
    binding::view(device, &binding::describe_texture("shadows", [side; 2], DEPTH_FORMAT, READABLE))
}

pub(crate) struct OitTargets {
    pub resolved: [TextureView; 2],
    pub multisampled: [Option<TextureView>; 2],
    pub group: wgpu::BindGroup,
}

/// The textures that must match the size, the format and the samples of the user's target.
pub(crate) struct Attachments {
    pub target: Target,
    pub depth: TextureView,
    pub multisampled: Option<TextureView>,
    /// With these, the scene is drawn into them, and post-processing writes the user's target.
    pub hdr: Option<[TextureView; 2]>,
    /// This second depth is made when a fade is first blended.
    pub layer_depth: Option<TextureView>,
    /// These are made when a blended material is first drawn.
    pub oit: Option<OitTargets>,
}

impl Attachments {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let usage = READABLE | TextureUsages::COPY_SRC;
        let depth = binding::describe_texture("depth", target.size, DEPTH_FORMAT, usage);
        Self {
            depth: binding::view(
                device,
                &wgpu::TextureDescriptor { sample_count: target.samples, ..depth },
            ),
            multisampled: multisampled(device, &target, target.format),
            hdr: None,
            layer_depth: None,
            oit: None,
            target,
        }
    }

    /// Makes or drops the HDR targets. The depth stays the same texture.
    pub fn set_hdr(&mut self, device: &wgpu::Device, is_hdr: bool) {
        if is_hdr != self.hdr.is_some() {
            let target = |format| with_samples(device, &self.target, format, READABLE);
            (self.hdr, self.oit) = (is_hdr.then(|| HDR_FORMATS.map(target)), None);
        }
    }

    pub fn ensure_layer_depth(&mut self, device: &wgpu::Device) {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_DST;
        self.layer_depth
            .get_or_insert_with(|| with_samples(device, &self.target, DEPTH_FORMAT, usage));
    }

    pub fn ensure_oit(&mut self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) {
        let formats = oit_formats(self.hdr.is_some());
        self.oit.get_or_insert_with(|| {
            let resolved = formats.map(|format| {
                binding::view(
                    device,
                    &binding::describe_texture("oit", self.target.size, format, READABLE),
                )
            });
            OitTargets {
                group: binding::group(
                    device,
                    layout,
                    resolved.iter().map(wgpu::BindingResource::TextureView),
                ),
                multisampled: formats.map(|format| multisampled(device, &self.target, format)),
                resolved,
            }
        });
    }
}

fn multisampled(
    device: &wgpu::Device,
    target: &Target,
    format: TextureFormat,
) -> Option<TextureView> {
    (target.samples > 1)
        .then(|| with_samples(device, target, format, TextureUsages::RENDER_ATTACHMENT))
}

/// Makes a texture with the target's size and samples.
fn with_samples(
    device: &wgpu::Device,
    target: &Target,
    format: TextureFormat,
    usage: TextureUsages,
) -> TextureView {
    let plain = binding::describe_texture("samples", target.size, format, usage);
    binding::view(device, &wgpu::TextureDescriptor { sample_count: target.samples, ..plain })
}
