//! Sends the point and spot lights that reach into the view.

use bytemuck::Zeroable;

use super::light_clusters::{Clusters, Reach};
use crate::render::device::binding;
use crate::render::device::binding::UPLOADED;
use crate::render::device::staging::Upload;
use crate::render::layout::{Frame, Lamp};
use crate::scene::Scene;

/// Along one line of their texture, as in `light.wgsl`.
const LAMPS_ACROSS: usize = 256;
/// Past this many in view, the farthest go dark.
const MOST_LAMPS: usize = 1 << 14;

pub(crate) struct Lamps {
    pub lamps: wgpu::TextureView,
    pub lists: wgpu::Buffer,
    seen: Vec<(Reach, Lamp)>,
    /// What the GPU has, padded to whole lines.
    sent: Vec<Lamp>,
    /// How many lamps that is, and the view that they were sorted for.
    sent_for: (usize, [f32; 16]),
    clusters: Clusters,
}

impl Lamps {
    pub fn new(device: &wgpu::Device) -> Self {
        let size = [3 * LAMPS_ACROSS, MOST_LAMPS / LAMPS_ACROSS].map(|side| side as u32);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let lamps =
            binding::describe_texture("lamps", size, wgpu::TextureFormat::Rgba32Float, usage);
        Self {
            lamps: binding::view(device, &lamps),
            lists: binding::buffer(device, "clusters", 512, UPLOADED),
            seen: Vec::new(),
            sent: Vec::new(),
            sent_for: (0, [0.0; 16]),
            clusters: Clusters::default(),
        }
    }

    pub fn are_on(&self) -> bool {
        !self.seen.is_empty()
    }

    /// Says whether a buffer was replaced.
    pub fn update(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        frame: &mut Frame,
        aspect: f32,
    ) -> bool {
        let camera = scene.camera();
        self.seen.clear();
        self.seen.extend(scene.world_lights().filter_map(|lamp| {
            let offset = lamp.position - camera.eye;
            let reach = Reach::in_view(offset, lamp.range, camera, aspect)?;
            let packed = Lamp {
                offset: offset.into(),
                falloff: lamp.range.powi(-2),
                color: lamp.color.into(),
                cone_scale: lamp.cone[0],
                direction: lamp.direction.into(),
                cone_shift: lamp.cone[1],
            };
            Some((reach, packed))
        }));
        self.seen.sort_unstable_by(|a, b| a.0.depth.total_cmp(&b.0.depth));
        self.seen.truncate(MOST_LAMPS);

        let (now, lamps) =
            ((self.seen.len(), frame.clip_from_offset), self.seen.iter().map(|seen| seen.1));
        let is_same =
            self.sent_for == now && lamps.clone().zip(&self.sent).all(|(new, old)| new == *old);
        let mut replaced = false;
        if self.are_on() && !is_same {
            self.clusters.sort(self.seen.iter().map(|seen| seen.0), camera, aspect);
            self.sent.clear();
            self.sent.extend(lamps);
            self.sent.resize(now.0.next_multiple_of(LAMPS_ACROSS), Lamp::zeroed());
            self.sent_for = now;
            let lists = &self.clusters.lists;
            replaced =
                binding::refit(upload.gpu.device(), &mut self.lists, "clusters", 4 * lists.len());
            upload.write_lines(self.lamps.texture(), LAMPS_ACROSS, &self.sent);
            upload.write(&self.lists, 0, lists);
        }
        frame.slices = self.clusters.slices;
        replaced
    }
}
