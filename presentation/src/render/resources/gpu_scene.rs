//! Keeps the GPU's copy of a scene up to date, and binds it for the render passes.

use wgpu::BindingResource::{Sampler, TextureView};

use super::batches::GpuBatches;
use super::environment_map::GpuEnvironmentMap;
use super::fade_layers::FadeLayers;
use super::figure_table::FigureTable;
use super::instance_pages::InstancePages;
use super::lights::GpuLights;
use super::scratch::Scratch;
use super::shadow_cascades::ShadowRange;
use super::terrain::GpuTerrain;
use super::{shadow_cascades, targets};
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::device::staging::Upload;
use crate::render::error::RenderError;
use crate::render::layout::FrameUniforms;
use crate::render::settings::Settings;
use crate::render::variant::Variant;
use crate::scene::Scene;

/// One dispatch can play this many bytes of mix steps, and every device can bind them.
const MAX_MIX_BYTES: u64 = 128 << 20;
/// The time that surface shaders see wraps at this many seconds, where an `f32` still has steps of 0.25 ms.
const SHADER_TIME_PERIOD: f64 = 3600.0;

/// Bind group 0 of the render passes.
pub(crate) struct SceneGroups {
    /// This group has placeholders for the shadow map and the front fades, so passes can draw into
    /// those.
    pub shadow: wgpu::BindGroup,
    pub color: wgpu::BindGroup,
    /// With smooth fades, there is a group like `color` for each `FadeLayer`.
    pub fade_layers: Vec<wgpu::BindGroup>,
}

/// Everything that the crowd's shaders read.
pub(crate) struct GpuScene {
    pub batches: GpuBatches,
    pub instances: InstancePages,
    pub scratch: Scratch,
    pub terrain: GpuTerrain,
    pub frame_buffer: wgpu::Buffer,
    pub fade_layers: FadeLayers,
    environment_map: GpuEnvironmentMap,
    figure_table: FigureTable,
    lights: GpuLights,
    shadow_map: Option<wgpu::TextureView>,
    uploaded_frame: Option<FrameUniforms>,
    has_replaced_resources: bool,
}

impl GpuScene {
    pub fn new(gpu: &Gpu) -> Self {
        let device = gpu.device();
        let uniform = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            batches: GpuBatches::new(gpu),
            instances: InstancePages::default(),
            scratch: Scratch::new(device),
            terrain: GpuTerrain::new(device),
            frame_buffer: binding::buffer(
                device,
                "frame",
                size_of::<FrameUniforms>() as u64,
                uniform,
            ),
            fade_layers: FadeLayers::new(gpu),
            environment_map: GpuEnvironmentMap::new(device),
            figure_table: FigureTable::new(device),
            lights: GpuLights::new(device),
            shadow_map: None,
            uploaded_frame: None,
            has_replaced_resources: false,
        }
    }

    /// Checks that the scene fits in the GPU's buffers, and uploads the batches that are new. Unless
    /// it `waits`, it leaves those whose LODs are not made yet to a later call.
    pub fn prepare(&mut self, gpu: &Gpu, scene: &Scene, waits: bool) -> Result<(), RenderError> {
        let limit = gpu.device().limits().max_storage_buffer_binding_size.min(MAX_MIX_BYTES);
        let mix_bytes = self.instances.encode_mixes(scene, scene.instances.extent());
        RenderError::check_size("the scene", "blended clips", mix_bytes, limit)?;
        self.has_replaced_resources |= self.environment_map.update(gpu, scene.environment_map());
        if self.batches.update(gpu, scene, waits)? {
            self.has_replaced_resources = true;
            self.instances.summary.invalidate_bounds();
        }
        Ok(())
    }

    /// Uploads what changed in the first `extent` rows and in the lights, and returns the frame's
    /// uniforms. `size` is the picture's.
    pub fn upload(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        settings: &Settings,
        size: [u32; 2],
        extent: usize,
    ) -> FrameUniforms {
        let device = upload.gpu.device();
        let mut frame = FrameUniforms::new(scene, settings, size);
        frame.draws_per_list = self.batches.draws_per_list as u32;
        frame.batches = self.batches.extent() as u32;
        let mut replaced = self.instances.update(upload, scene, extent);
        if self.terrain.update(device, upload.gpu.queue(), scene) {
            self.instances.summary.invalidate_bounds();
            replaced = true;
        }
        let (faded, styles) = (self.instances.summary.faded_rows(), &scene.instances.styles.values);
        self.batches.mark_faded(&scene.looks.outfits, faded.map(|row| styles[row].outfit));
        if settings.shadows {
            let (summary, radii) = (&mut self.instances.summary, &self.batches.outfits.radii);
            let range = ShadowRange::new(&frame, size);
            let margin = |centre, radius| range.margin(centre, radius);
            if let Some(all) = summary.bounds(&scene.instances, radii) {
                let near = summary.bounds_within(&scene.instances, radii, all, margin);
                shadow_cascades::fit(
                    &mut frame,
                    near.unwrap_or(all),
                    all,
                    size,
                    settings.has_soft_shadows(),
                );
            }
        }
        let outlined = self.instances.summary.outlined_rows().map(|row| styles[row].outfit);
        frame.add_views(settings, self.batches.mark_outlined(&scene.looks.outfits, outlined));
        if self.batches.shaders().next().is_some() {
            frame.time = scene.time().rem_euclid(SHADER_TIME_PERIOD) as f32;
        }
        replaced |= self.figure_table.update(upload, &scene.instances);
        let aspect = size[0] as f32 / size[1] as f32;
        replaced |= self.lights.update(upload, scene, &mut frame, aspect);
        let demand = self.batches.pose_demand(self.instances.pages.len());
        replaced |= self.scratch.reserve(device, &mut frame, extent, demand);
        let side = settings.shadows.then(|| 2 * settings.cascade_texels());
        if side != self.shadow_map.as_ref().map(|map| map.texture().width()) {
            self.shadow_map = side.map(|side| targets::shadow_map(device, side));
            replaced = true;
        }
        replaced |= self.fade_layers.resize(device, settings.smooth_fades.then_some(size));
        self.has_replaced_resources |= replaced;
        if self.uploaded_frame.replace(frame) != Some(frame) {
            upload.write(&self.frame_buffer, 0, &[frame]);
        }
        frame
    }

    /// Returns whether a buffer or a texture was replaced since the last call. Every bind group
    /// that holds this scene's resources must then be made again.
    pub fn take_replaced(&mut self) -> bool {
        std::mem::take(&mut self.has_replaced_resources)
    }

    /// Returns the shadow map if this frame has shadows to draw.
    pub fn shadow_map(&self, frame: &FrameUniforms) -> Option<&wgpu::TextureView> {
        self.shadow_map.as_ref().filter(|_| frame.views > 1)
    }

    /// Returns the options of `Variant::LIGHTING` that do not depend on what is in view, and
    /// `CROSS_FADE` if some figures may have that.
    pub fn lighting(&self, frame: &FrameUniforms, settings: &Settings) -> Variant {
        let has_map = self.environment_map.is_present();
        Variant::SHADOWS.when(settings.shadows)
            | Variant::CROSS_FADE.when(settings.lod_fade)
            | Variant::SOFT_SHADOWS.when(settings.has_soft_shadows())
            | Variant::SHADOW_DISTANCE.when(settings.shadows && frame.shadow_distance.is_finite())
            | Variant::HDR.when(settings.is_hdr())
            | Variant::REFLECTIONS.when(settings.reflections && !has_map)
            | Variant::ENVIRONMENT_MAP.when(has_map)
    }

    /// Returns whether any draw may have the option `DITHER`.
    fn any_faded(&self) -> bool {
        let mut in_use = self.batches.iter().filter(|(entry, _)| entry.figure_count > 0);
        in_use.any(|(entry, meshes)| {
            entry.has_faded
                || meshes.submeshes.iter().any(|it| it.variant.contains(Variant::DITHER))
        })
    }

    /// Returns the shader options that the whole scene calls for in this frame.
    pub fn variant(&self, frame: &FrameUniforms, settings: &Settings) -> Variant {
        let unused = Variant::SHADOWING.when(self.shadow_map(frame).is_none());
        (self.lighting(frame, settings) - unused)
            | Variant::BLENDED.when(settings.smooth_fades && self.any_faded())
            | Variant::LIGHTS.when(self.lights.any_visible())
            | Variant::MIRRORED.when(self.instances.summary.any_mirrored())
            | Variant::TRANSLUCENT.when(self.batches.any_translucent())
    }

    pub fn bind(&self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> SceneGroups {
        let comparison_sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let group = |shadow_map, front_fades, layer: &wgpu::Buffer| {
            let resources = [
                self.frame_buffer.as_entire_binding(),
                TextureView(&self.scratch.visible_rows),
                TextureView(&self.scratch.records),
                TextureView(&self.scratch.palettes),
                TextureView(shadow_map),
                Sampler(&comparison_sampler),
                TextureView(&self.lights.texture),
                self.lights.lists.as_entire_binding(),
                TextureView(&self.environment_map.texture),
                Sampler(&self.environment_map.sampler),
                TextureView(front_fades),
                layer.as_entire_binding(),
                TextureView(&self.figure_table.texture),
            ];
            binding::group(device, layout, resources)
        };
        let (placeholder, no_fades) = (targets::shadow_map(device, 1), &self.lights.texture);
        let shadow_map = self.shadow_map.as_ref().unwrap_or(&placeholder);
        let FadeLayers { front, selectors } = &self.fade_layers;
        let layers = front.iter().flat_map(|front| selectors.iter().map(move |it| (front, it)));
        SceneGroups {
            shadow: group(&placeholder, no_fades, &selectors[0]),
            color: group(shadow_map, no_fades, &selectors[0]),
            fade_layers: layers
                .map(|(front, layer)| group(shadow_map, &front.surfaces, layer))
                .collect(),
        }
    }
}
