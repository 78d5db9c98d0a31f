//! The renderer, and the order of a frame.

use std::collections::VecDeque;
use std::time::Instant;

use wgpu::BindingResource::{Sampler, TextureView};

use super::device::binding;
use super::device::gpu::Gpu;
use super::device::queries::Meter;
use super::device::staging::Staging;
use super::error::RenderError;
use super::layout::Frame;
use super::passes::cascades;
use super::passes::compute::Compute;
use super::passes::draw::Passes;
use super::passes::effects::{Effects, Target};
use super::pipelines::Pipelines;
use super::resources::instance_pages::Pages;
use super::resources::lights::Lamps;
use super::resources::looks::Catalogue;
use super::resources::scratch::{RECORDS_ACROSS, Scratch};
use super::resources::targets;
use super::resources::targets::Targets;
use super::settings::Settings;
use super::stats::{CpuTimes, Stats};
use super::variant::Variant;
use crate::scene::Scene;

const MOST_NODES: usize = 1 << 22;
/// Each frame in flight holds staging memory, so the CPU may run only this far ahead.
const FRAMES_IN_FLIGHT: usize = 3;

/// Draws a [`Scene`].
///
/// It holds nothing that the scene does not, so a new one gives the same picture. Making one
/// compiles shaders, and so does the first frame with each kind of material. The first frame after
/// a look is registered makes its levels of detail. Keep one renderer for each scene: drawing
/// another scene sends everything again.
///
/// ```
/// use throng_presentation::{Color, Gpu, Look, Model, Offscreen, Placement, Renderer, Scene, Settings};
///
/// let mut scene = Scene::new();
/// let ground = scene.register(Look::new(Model::ground(50.0, Color::hex(0x59734d))))?;
/// scene.spawn_figure(ground, Placement::IDENTITY);
///
/// let gpu = Gpu::new()?;
/// let target = Offscreen::new(&gpu, 320, 180)?;
/// Renderer::new(&gpu, Settings::default())?.render(&scene, target.view())?;
/// assert_eq!(target.read()?.size(), [320, 180]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Renderer {
    gpu: Gpu,
    settings: Settings,
    catalogue: Catalogue,
    pages: Pages,
    lamps: Lamps,
    scratch: Scratch,
    staging: Staging,
    compute: Compute,
    pipelines: Pipelines,
    effects: Effects,
    meter: Meter,
    frame_buffer: wgpu::Buffer,
    sent_frame: Option<Frame>,
    targets: Option<Targets>,
    shadow_map: Option<wgpu::TextureView>,
    /// For the shadow pass and for the picture. `None` when something in them was replaced.
    scene_groups: Option<[wgpu::BindGroup; 2]>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    stats: Stats,
}

impl Renderer {
    /// Fails on a device that is lost, or has less than WebGPU's default limits.
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self, RenderError> {
        gpu.check()?;
        gpu.guard(|| Ok(Self::on(gpu, settings)))
    }

    fn on(gpu: &Gpu, settings: Settings) -> Self {
        let device = gpu.device();
        let catalogue = Catalogue::new(gpu);
        let uniform = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            gpu: gpu.clone(),
            settings,
            pages: Pages::default(),
            lamps: Lamps::new(device),
            scratch: Scratch::new(device),
            staging: Staging::default(),
            compute: Compute::new(device),
            pipelines: Pipelines::new(device, &catalogue.workshop),
            catalogue,
            effects: Effects::new(device),
            meter: Meter::new(device),
            frame_buffer: binding::buffer(device, "frame", size_of::<Frame>() as u64, uniform),
            sent_frame: None,
            targets: None,
            shadow_map: None,
            scene_groups: None,
            in_flight: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    /// The GPU that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes its settings from the next frame on.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// The most nodes that a scene may have: 4,194,304 with WebGPU's default limits.
    pub fn max_nodes(&self) -> usize {
        let lines = self.gpu.device().limits().max_texture_dimension_2d as usize;
        MOST_NODES.min(lines * RECORDS_ACROSS)
    }

    /// The last frame's depth, to test your own drawing against: `Depth32Float`, 1 nearest and 0
    /// farthest, with the picture's size and samples. It is replaced when those change.
    pub fn depth_view(&self) -> Option<&wgpu::TextureView> {
        self.targets.as_ref().map(|targets| &targets.depth)
    }

    /// What the last frame cost.
    pub fn stats(&self) -> Stats {
        self.meter.complete(self.stats)
    }

    /// Draws the scene over the whole of `view` and submits the work, without waiting for it.
    ///
    /// The size and format are those of the view's texture. An 8-bit target gets sRGB whether or
    /// not its format says so, and a float one gets linear light. Colours are multiplied by alpha.
    pub fn render(&mut self, scene: &Scene, view: &wgpu::TextureView) -> Result<(), RenderError> {
        self.gpu.clone().guard(|| self.draw(scene, view))
    }

    fn draw(&mut self, scene: &Scene, view: &wgpu::TextureView) -> Result<(), RenderError> {
        let mut clock = Instant::now();
        let mut lap = || {
            let start = std::mem::replace(&mut clock, Instant::now());
            clock - start
        };
        let (target, span) = self.prepare(scene, view)?;
        let prepare = lap();
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let (frame, bytes_uploaded) = self.upload(&mut encoder, scene, &target, span);
        let upload = lap();
        let draw_calls = self.encode(&mut encoder, scene, &frame, target, view);
        let commands = encoder.finish();
        let encode = lap();
        self.in_flight.push_back(self.gpu.queue().submit([commands]));
        if self.in_flight.len() > FRAMES_IN_FLIGHT {
            self.gpu.wait_for(self.in_flight.pop_front());
        }
        self.stats = Stats {
            draw_calls,
            bytes_uploaded,
            slots: span,
            outfits: self.catalogue.entries.len(),
            cpu: CpuTimes { prepare, upload, encode, submit: lap() },
            ..Stats::default()
        };
        Ok(())
    }

    /// All that can refuse a frame happens here, before any row is taken as sent.
    fn prepare(
        &mut self,
        scene: &Scene,
        view: &wgpu::TextureView,
    ) -> Result<(Target, usize), RenderError> {
        let target = targets::describe(self.gpu.device(), view, &self.settings)?;
        let (span, most) = (scene.instances.extent(), self.max_nodes());
        if span > most {
            return Err(RenderError::TooManyNodes { nodes: span, most });
        }
        let binding = self.gpu.device().limits().max_storage_buffer_binding_size;
        RenderError::fit(
            "the scene",
            "blended clips",
            Pages::most_track_bytes(&scene.instances),
            binding,
        )?;
        if self.catalogue.update(&self.gpu, scene)? {
            self.scene_groups = None;
            self.pages.survey.note_outfits();
        }
        Ok((target, span))
    }

    fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        target: &Target,
        span: usize,
    ) -> (Frame, u64) {
        let poses_used = self.stats().poses;
        let device = self.gpu.device();
        let mut upload = self.staging.begin(&self.gpu, encoder);
        let mut frame =
            Frame::new(scene.camera(), scene.environment(), &self.settings, target.size);
        frame.lane = self.catalogue.lane as u32;
        let mut replaced = self.pages.update(&mut upload, &scene.instances, span);
        if self.settings.shadows
            && let Some(field) = self.pages.survey.field(&scene.instances, &self.catalogue.reaches)
        {
            cascades::fit(&mut frame, field, target.size);
        }
        let aspect = target.size[0] as f32 / target.size[1] as f32;
        replaced |= self.lamps.update(&mut upload, scene, &mut frame, aspect);
        replaced |= self.scratch.fit(device, &mut frame, span, self.catalogue.demand(), poses_used);
        if self.settings.shadows != self.shadow_map.is_some() {
            self.shadow_map = self.settings.shadows.then(|| targets::shadow_map(device, true));
            replaced = true;
        }
        if replaced {
            self.scene_groups = None;
        }
        if self.sent_frame.replace(frame) != Some(frame) {
            upload.write(&self.frame_buffer, 0, &[frame]);
        }
        self.effects.prepare(device, self.gpu.queue(), scene, target);
        (frame, upload.finish())
    }

    fn bind(&mut self) -> [wgpu::BindGroup; 2] {
        let device = self.gpu.device();
        self.compute.bind(
            device,
            &self.frame_buffer,
            &self.pages.pages,
            &self.catalogue,
            &self.scratch,
        );
        let comparer = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let blank = targets::shadow_map(device, false);
        [&blank, self.shadow_map.as_ref().unwrap_or(&blank)].map(|shadow_map| {
            let resources = [
                self.frame_buffer.as_entire_binding(),
                TextureView(&self.scratch.entries),
                TextureView(&self.scratch.records),
                TextureView(&self.scratch.palettes),
                TextureView(shadow_map),
                Sampler(&comparer),
                TextureView(&self.lamps.lamps),
                self.lamps.lists.as_entire_binding(),
            ];
            binding::group(device, &self.pipelines.scene_layout, resources)
        })
    }

    /// Gives the number of draw calls.
    fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        frame: &Frame,
        target: Target,
        view: &wgpu::TextureView,
    ) -> u32 {
        let groups = self.scene_groups.take().unwrap_or_else(|| self.bind());
        let [caster_group, scene_group] = self.scene_groups.insert(groups);
        let device = self.gpu.device();
        self.targets.take_if(|targets| targets.target != target);
        let targets = self.targets.get_or_insert_with(|| Targets::new(device, target));
        let sheer = self.catalogue.any_sheer();
        if sheer {
            targets.need_layers(device, &self.pipelines.layers_layout);
        }

        self.scratch.clear(encoder);
        let timestamp_writes = self.meter.compute_stamps();
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        self.compute.run(&mut pass, frame, &self.pages.pages, self.scratch.most_jobs());
        drop(pass);

        let shadow_map = self.shadow_map.as_ref().filter(|_| frame.views > 1);
        let mut passes = Passes {
            pipelines: &mut self.pipelines,
            catalogue: &self.catalogue,
            targets,
            meter: &self.meter,
            options: Variant::SHADOWS.when(shadow_map.is_some())
                | Variant::LAMPS.when(self.lamps.are_on())
                | Variant::DITHER.when(self.pages.survey.any_faded())
                | Variant::MIRRORED.when(self.pages.survey.any_mirrored())
                | Variant::SHEER.when(sheer),
            draw_calls: 0,
        };
        if let Some(map) = shadow_map {
            passes.shadows(encoder, map, caster_group);
        }
        passes.picture(encoder, view, scene_group, scene.environment(), &self.effects);
        let draw_calls = passes.draw_calls;
        self.meter.read(&self.gpu, encoder, &self.scratch.work, shadow_map.is_some());
        draw_calls
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = out.debug_struct("Renderer");
        fields
            .field("gpu", &self.gpu.name())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
