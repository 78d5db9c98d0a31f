//! The textures that are drawn into besides the user's own.

use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::render::device::binding;
use crate::render::error::RenderError;
use crate::render::passes::cascades::TEXELS;
use crate::render::passes::effects::Target;
use crate::render::settings::Settings;

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// The weighted sum of the blended layers' colours, and how much they cover.
pub(crate) const LAYER_FORMATS: [TextureFormat; 2] =
    [TextureFormat::Rgba16Float, TextureFormat::R16Float];
const READABLE: TextureUsages =
    TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// What the user's view is like, if it can be drawn into.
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

/// Whether the shaders must encode sRGB themselves. Float targets take linear light.
pub(crate) fn needs_encoding(format: TextureFormat) -> bool {
    matches!(
        format,
        TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm
    )
}

/// With no shadows it is a single texel, bound only to fill the layout.
pub(crate) fn shadow_map(device: &wgpu::Device, shadows: bool) -> TextureView {
    let side = if shadows { 2 * TEXELS } else { 1 };
    binding::view(device, &binding::describe_texture("shadows", [side; 2], DEPTH_FORMAT, READABLE))
}

pub(crate) struct Layers {
    pub resolved: [TextureView; 2],
    pub multisampled: [Option<TextureView>; 2],
    pub group: wgpu::BindGroup,
}

pub(crate) struct Targets {
    pub target: Target,
    pub depth: TextureView,
    pub multisampled: Option<TextureView>,
    /// Made when a blended material is first drawn.
    pub layers: Option<Layers>,
}

impl Targets {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let usage = READABLE | TextureUsages::COPY_SRC;
        let depth = binding::describe_texture("depth", target.size, DEPTH_FORMAT, usage);
        Self {
            depth: binding::view(
                device,
                &wgpu::TextureDescriptor { sample_count: target.samples, ..depth },
            ),
            multisampled: multisampled(device, &target, target.format),
            layers: None,
            target,
        }
    }

    pub fn need_layers(&mut self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) {
        self.layers.get_or_insert_with(|| {
            let resolved = LAYER_FORMATS.map(|format| {
                binding::view(
                    device,
                    &binding::describe_texture("layers", self.target.size, format, READABLE),
                )
            });
            Layers {
                group: binding::group(
                    device,
                    layout,
                    resolved.iter().map(wgpu::BindingResource::TextureView),
                ),
                multisampled: LAYER_FORMATS
                    .map(|format| multisampled(device, &self.target, format)),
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
    let plain =
        binding::describe_texture("samples", target.size, format, TextureUsages::RENDER_ATTACHMENT);
    let descriptor = wgpu::TextureDescriptor { sample_count: target.samples, ..plain };
    (target.samples > 1).then(|| binding::view(device, &descriptor))
}
