//! Culls the point and spot lights, and uploads those that reach into the view with their clusters.

use bytemuck::Zeroable;

use super::light_clusters::{LightBounds, LightClusters};
use crate::render::device::binding;
use crate::render::device::binding::STORAGE_USAGE;
use crate::render::device::staging::Upload;
use crate::render::layout::{FrameUniforms, GpuLight};
use crate::scene::Scene;

/// One row of the texture holds this many lights, as in `lighting.wgsl`.
const LIGHTS_PER_ROW: usize = 256;
/// When more lights than this are in view, the farthest go dark.
const MAX_LIGHTS: usize = 1 << 14;

pub(crate) struct GpuLights {
    pub texture: wgpu::TextureView,
    pub lists: wgpu::Buffer,
    /// Each light in view has its place in the scene's order, which breaks ties in depth.
    visible: Vec<(LightBounds, GpuLight, usize)>,
    /// These are the lights that the GPU has, padded to whole rows of the texture.
    uploaded: Vec<GpuLight>,
    /// This holds the number of those lights, and the projection that they were clustered for.
    uploaded_for: (usize, [f32; 16]),
    clusters: LightClusters,
}

impl GpuLights {
    pub fn new(device: &wgpu::Device) -> Self {
        let size = [3 * LIGHTS_PER_ROW, MAX_LIGHTS / LIGHTS_PER_ROW].map(|side| side as u32);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let lights =
            binding::describe_texture("lights", size, wgpu::TextureFormat::Rgba32Float, usage);
        Self {
            texture: binding::view(device, &lights),
            lists: binding::buffer(device, "clusters", 512, STORAGE_USAGE),
            visible: Vec::new(),
            uploaded: Vec::new(),
            uploaded_for: (0, [0.0; 16]),
            clusters: LightClusters::default(),
        }
    }

    pub fn any_visible(&self) -> bool {
        !self.visible.is_empty()
    }

    /// Brings the lights up to date, and returns whether a buffer was replaced.
    pub fn update(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        frame: &mut FrameUniforms,
        aspect: f32,
    ) -> bool {
        let camera = scene.camera();
        self.visible.clear();
        self.visible.extend(scene.world_lights().enumerate().filter_map(|(order, light)| {
            let offset = light.position - camera.eye;
            let bounds = LightBounds::in_view(offset, light.range, camera, aspect)?;
            let packed = GpuLight {
                offset: offset.into(),
                falloff: light.range.powi(-2),
                color: light.color.into(),
                cone_scale: light.cone[0],
                direction: light.direction.into(),
                cone_offset: light.cone[1],
            };
            Some((bounds, packed, order))
        }));
        self.visible.sort_unstable_by(|a, b| a.0.depth.total_cmp(&b.0.depth).then(a.2.cmp(&b.2)));
        self.visible.truncate(MAX_LIGHTS);

        let (now, lights) = (
            (self.visible.len(), frame.clip_from_offset),
            self.visible.iter().map(|visible| visible.1),
        );
        let is_same = self.uploaded_for == now
            && lights.clone().zip(&self.uploaded).all(|(new, old)| new == *old);
        let mut replaced = false;
        if self.any_visible() && !is_same {
            self.clusters.assign(self.visible.iter().map(|visible| visible.0), camera, aspect);
            self.uploaded.clear();
            self.uploaded.extend(lights);
            self.uploaded.resize(now.0.next_multiple_of(LIGHTS_PER_ROW), GpuLight::zeroed());
            self.uploaded_for = now;
            let lists = &self.clusters.lists;
            replaced = binding::resize_to_fit(
                upload.gpu.device(),
                &mut self.lists,
                "clusters",
                4 * lists.len(),
            );
            upload.write_texture_rows(self.texture.texture(), LIGHTS_PER_ROW, &self.uploaded);
            upload.write(&self.lists, 0, lists);
        }
        frame.cluster_slices = self.clusters.slices;
        replaced
    }
}
