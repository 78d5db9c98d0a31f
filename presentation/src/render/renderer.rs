//! Defines the renderer and the order of a frame: prepare, upload, encode the passes, and submit.

use std::collections::VecDeque;
use std::time::Instant;

use super::device::gpu::Gpu;
use super::device::queries::GpuQueries;
use super::device::staging::StagingBelt;
use super::error::RenderError;
use super::layout::FrameUniforms;
use super::passes::cull::CullPass;
use super::passes::effects::Effects;
use super::passes::outline::OutlinePass;
use super::passes::picture::PicturePasses;
use super::passes::pose::PosePass;
use super::passes::post::PostProcessing;
use super::passes::recorder::PassRecorder;
use super::passes::update::UpdatePass;
use super::passes::{shadow, sky};
use super::pipelines::PipelineCache;
use super::resources::gpu_scene::{GpuScene, SceneGroups};
use super::resources::scratch::RECORDS_PER_LINE;
use super::resources::targets;
use super::resources::targets::{Attachments, Target};
use super::settings::Settings;
use super::stats::{CpuTimes, Stats};
use super::variant::Variant;
use super::warm_up;
use crate::scene::Scene;

const MAX_NODES: usize = 1 << 22;
/// Each frame in flight holds staging memory, so the CPU may run only this far ahead.
const FRAMES_IN_FLIGHT: usize = 3;

/// Draws a [`Scene`].
///
/// It holds nothing that the scene does not, so a new one gives the same picture. Making one
/// compiles shaders, and so does the first frame with each kind of material. The first frame after
/// a look is registered makes its model's levels of detail. [`warm_up`](Self::warm_up) does both
/// while you load. Keep one renderer for each scene: drawing another scene sends everything again.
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
#[doc(alias("forward renderer", "GPU-driven", "instancing"))]
pub struct Renderer {
    gpu: Gpu,
    settings: Settings,
    gpu_scene: GpuScene,
    staging: StagingBelt,
    update: UpdatePass,
    cull: CullPass,
    pose: PosePass,
    outlines: OutlinePass,
    effects: Effects,
    post: PostProcessing,
    pipelines: PipelineCache,
    queries: GpuQueries,
    attachments: Option<Attachments>,
    scene_groups: Option<SceneGroups>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    stats: Stats,
    /// The GPU refused the last frame, so it lacks what that frame uploaded or created.
    is_out_of_sync: bool,
    loads_in_background: bool,
    /// Pipelines were last compiled ahead for this revision of the batches, lighting and target.
    compiled_ahead_for: Option<(u64, Variant, Target)>,
}

impl Renderer {
    /// Makes a renderer. It fails on a device that is lost, or has less than WebGPU's default limits.
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self, RenderError> {
        gpu.check_limits()?;
        gpu.catch_errors(|| {
            let (device, gpu_scene) = (gpu.device(), GpuScene::new(gpu));
            Ok(Self {
                gpu: gpu.clone(),
                settings,
                staging: StagingBelt::default(),
                update: UpdatePass::new(device),
                cull: CullPass::new(device),
                pose: PosePass::new(device),
                outlines: OutlinePass::default(),
                effects: Effects::new(device),
                post: PostProcessing::default(),
                pipelines: PipelineCache::new(gpu, &gpu_scene.batches.uploader),
                gpu_scene,
                queries: GpuQueries::new(device),
                attachments: None,
                scene_groups: None,
                in_flight: VecDeque::new(),
                stats: Stats::default(),
                is_out_of_sync: false,
                loads_in_background: false,
                compiled_ahead_for: None,
            })
        })
    }

    /// Returns the GPU that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Returns its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes its settings from the next frame on.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Chooses whether `render` makes new LODs on other threads and draws what it has meanwhile, as a
    /// window's renderer does. Pipelines that later frames may need are then compiled there too.
    ///
    /// It is off by default, so that every picture is complete. While it is on, a figure or an
    /// attachment whose model is new appears some frames late; see [`Stats::loading`].
    #[doc(alias("asynchronous", "streaming"))]
    pub fn set_background_loading(&mut self, is_on: bool) {
        self.loads_in_background = is_on;
    }

    /// Returns the most nodes that a scene may have: 4,194,304 with WebGPU's default limits.
    pub fn max_nodes(&self) -> usize {
        let lines = self.gpu.device().limits().max_texture_dimension_2d as usize;
        MAX_NODES.min(lines * RECORDS_PER_LINE)
    }

    /// Returns the last frame's depth, to test your own drawing against. It is `Depth32Float`, 1
    /// nearest and 0 farthest, with the picture's size and samples, and is replaced when those change.
    #[doc(alias("depth buffer", "z-buffer"))]
    pub fn depth_view(&self) -> Option<&wgpu::TextureView> {
        self.attachments.as_ref().map(|attachments| &attachments.depth)
    }

    /// Returns what the last frame cost.
    pub fn stats(&self) -> Stats {
        self.queries.fill_stats(self.stats)
    }

    /// Draws the scene over the whole of `view` and submits the work. It does not wait for that
    /// frame, but it blocks while the GPU is more than three frames behind.
    ///
    /// The size and format are those of the view's texture. An 8-bit target gets sRGB whether or
    /// not its format says so, and a float one gets linear light. Colours are multiplied by alpha.
    #[doc(alias = "draw")]
    pub fn render(&mut self, scene: &Scene, view: &wgpu::TextureView) -> Result<(), RenderError> {
        self.guarded(|renderer| renderer.render_frame(scene, view))
    }

    /// Does now what later frames would otherwise stop for, and draws nothing. It makes and uploads
    /// the LODs of every look that is registered or shown, and compiles their pipelines for targets
    /// like `view` under the current settings: solid and faded, with and without point lights.
    #[doc(alias("precompile", "preload", "prewarm"))]
    pub fn warm_up(&mut self, scene: &Scene, view: &wgpu::TextureView) -> Result<(), RenderError> {
        self.guarded(|renderer| {
            let Self { gpu, settings, gpu_scene, pipelines, effects, .. } = renderer;
            let target = targets::describe(gpu.device(), view, settings)?;
            gpu_scene.prepare(gpu, scene, true)?;
            effects.warm_up(gpu.device(), gpu.queue(), &target, settings.is_hdr());
            let frame = FrameUniforms::new(scene, settings, target.size);
            let options =
                gpu_scene.lighting(&frame, settings) | Variant::BLENDED.when(settings.smooth_fades);
            let of_lighting = |lighting| warm_up::pipelines_of(&gpu_scene.batches, lighting);
            let kinds = [options, options | Variant::LIGHTS].into_iter().flat_map(of_lighting);
            pipelines.compile_now(gpu, kinds.chain([sky::pipeline(scene, options)]), &target)?;
            renderer.post.warm_up(renderer.gpu.device(), &renderer.settings, target);
            Ok(())
        })
    }

    /// Runs `work` and catches the GPU's errors. After one, the next call starts afresh.
    fn guarded(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), RenderError>,
    ) -> Result<(), RenderError> {
        if self.is_out_of_sync {
            let loads_in_background = self.loads_in_background;
            *self = Self { loads_in_background, ..Self::new(&self.gpu, self.settings)? };
        }
        let outcome = self.gpu.clone().catch_errors(|| work(self));
        self.is_out_of_sync =
            matches!(outcome, Err(RenderError::Refused(_) | RenderError::Unsuitable { .. }));
        outcome
    }

    fn render_frame(&mut self, scene: &Scene, view: &wgpu::TextureView) -> Result<(), RenderError> {
        let mut clock = Instant::now();
        let mut lap = || {
            let start = std::mem::replace(&mut clock, Instant::now());
            clock - start
        };
        let (target, extent) = self.prepare(scene, view)?;
        let prepare = lap();
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let (frame, bytes_uploaded) = self.upload(&mut encoder, scene, &target, extent);
        let upload = lap();
        let draw_calls = self.encode(&mut encoder, scene, &frame, target, view);
        let commands = encoder.finish();
        if self.loads_in_background {
            self.compile_ahead(&frame, target);
        }
        let encode = lap();
        self.in_flight.push_back(self.gpu.queue().submit([commands]));
        if self.in_flight.len() > FRAMES_IN_FLIGHT {
            self.gpu.wait_for(self.in_flight.pop_front());
        }
        self.stats = Stats {
            draw_calls,
            bytes_uploaded,
            slots: extent,
            outfits: self.gpu_scene.batches.uploaded_count(),
            loading: self.gpu_scene.batches.pending_count(),
            pipelines: self.pipelines.len(),
            cpu: CpuTimes { prepare, upload, encode, submit: lap() },
            ..Stats::default()
        };
        Ok(())
    }

    /// Has other threads compile the pipelines that figures which appear or fade later will need.
    fn compile_ahead(&mut self, frame: &FrameUniforms, target: Target) {
        let lights = self.gpu_scene.variant(frame, &self.settings) & Variant::LIGHTS;
        let fades = Variant::BLENDED.when(self.settings.smooth_fades);
        let lighting = lights | fades | self.gpu_scene.lighting(frame, &self.settings);
        let wanted = (self.gpu_scene.batches.revision, lighting, target);
        if self.compiled_ahead_for.replace(wanted) != Some(wanted) {
            let kinds = warm_up::pipelines_of(&self.gpu_scene.batches, lighting);
            self.pipelines.compile_ahead(kinds, target);
            self.effects.warm_up(
                self.gpu.device(),
                self.gpu.queue(),
                &target,
                self.settings.is_hdr(),
            );
        }
    }

    /// Returns the target's description and the number of rows to draw. All that can refuse a frame
    /// happens here, before any row is taken as uploaded.
    fn prepare(
        &mut self,
        scene: &Scene,
        view: &wgpu::TextureView,
    ) -> Result<(Target, usize), RenderError> {
        let target = targets::describe(self.gpu.device(), view, &self.settings)?;
        let (extent, most) = (scene.instances.extent(), self.max_nodes());
        if extent > most {
            return Err(RenderError::TooManyNodes { nodes: extent, most });
        }
        self.gpu_scene.prepare(&self.gpu, scene, !self.loads_in_background)?;
        self.pipelines.free_unused_shaders(&self.gpu_scene.batches);
        Ok((target, extent))
    }

    /// Uploads what changed, and returns the frame's uniforms and the number of bytes uploaded.
    fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        target: &Target,
        extent: usize,
    ) -> (FrameUniforms, u64) {
        let mut upload = self.staging.begin(&self.gpu, encoder);
        let frame = self.gpu_scene.upload(&mut upload, scene, &self.settings, target.size, extent);
        self.effects.prepare(self.gpu.device(), self.gpu.queue(), scene, target, &self.settings);
        (frame, upload.finish())
    }

    /// Records every pass in order, and returns the number of draw calls.
    fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        frame: &FrameUniforms,
        target: Target,
        view: &wgpu::TextureView,
    ) -> u32 {
        if self.gpu_scene.take_replaced() {
            self.scene_groups = None;
        }
        let (device, gpu_scene) = (self.gpu.device(), &self.gpu_scene);
        let groups = self.scene_groups.get_or_insert_with(|| {
            self.update.bind(device, gpu_scene);
            self.cull.bind(device, gpu_scene);
            self.pose.bind(device, gpu_scene);
            gpu_scene.bind(device, &self.pipelines.compiler.scene_layout)
        });
        self.attachments.take_if(|attachments| attachments.target != target);
        let attachments = self.attachments.get_or_insert_with(|| Attachments::new(device, target));
        attachments.set_hdr(device, self.settings.is_hdr());
        let scene_variant = gpu_scene.variant(frame, &self.settings);
        let blends_fades = scene_variant.contains(Variant::BLENDED);
        if blends_fades {
            attachments.ensure_layer_depth(device);
        }
        if scene_variant.contains(Variant::TRANSLUCENT) {
            attachments.ensure_oit(device, &self.pipelines.compiler.oit_layout);
        }
        let front_fades = gpu_scene.fade_layers.front.as_ref();
        let surfaces = front_fades.map(|front| &front.surfaces);
        let mut post = self.post.prepare(device, &self.settings, attachments, surfaces);
        if let Some(post) = &mut post {
            let projection = scene.camera().projection;
            post.upload(&self.gpu, frame, projection, &self.settings, attachments, blends_fades);
        }
        self.outlines.prepare(device, &self.pipelines.compiler.scene_layout, frame, target);

        gpu_scene.scratch.clear(encoder, frame);
        let timestamp_writes = self.queries.compute_timestamps();
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        self.update.record(&mut pass, gpu_scene);
        if !gpu_scene.instances.pages.is_empty() && frame.draws_per_list > 0 {
            self.cull.record(&mut pass, gpu_scene, frame);
            self.pose.record(&mut pass, gpu_scene, frame);
        }
        drop(pass);

        let mut recorder = PassRecorder {
            pipelines: &mut self.pipelines,
            frame,
            batches: &gpu_scene.batches,
            groups,
            attachments,
            view,
            queries: &self.queries,
            scene_variant,
            draw_calls: 0,
        };
        if let Some(shadow_map) = gpu_scene.shadow_map(frame) {
            shadow::record(&mut recorder, encoder, shadow_map);
        }
        let (effects, post) = (&self.effects, post.as_deref());
        PicturePasses { scene, frame, outlines: &self.outlines, effects, front_fades, post }
            .record(&mut recorder, encoder);
        let draw_calls = recorder.draw_calls;

        let counters = &gpu_scene.scratch.buffer;
        self.queries.request_readback(&self.gpu, encoder, counters);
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
