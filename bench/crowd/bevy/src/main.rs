//! Runs the crowd workload of `../WORKLOAD.md` on Bevy, and prints one line of JSON.

use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{
    RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue, WgpuWrapper,
};
use bevy::render::settings::RenderCreation;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::tasks::block_on;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::world_serialization::WorldInstanceReady;

const STEP: f32 = 1.0 / 60.0;
const WARM_UP_FRAMES: u32 = 4;

/// Times a crowd of animated glTF characters.
#[derive(argh::FromArgs, Resource, Clone)]
struct Options {
    /// the character's glTF file
    #[argh(option)]
    model: PathBuf,
    /// the clip that every character loops
    #[argh(option, default = "String::from(\"Run\")")]
    clip: String,
    /// uniform scale of a character
    #[argh(option, default = "0.01")]
    scale: f32,
    /// characters in the crowd
    #[argh(option, default = "1000")]
    count: u32,
    /// characters replaced each frame
    #[argh(option, default = "0")]
    churn: u32,
    /// frames timed
    #[argh(option, default = "30")]
    frames: u32,
    /// cast shadows from the sun
    #[argh(switch)]
    shadows: bool,
    /// use wgpu's no-op backend, leaving only the CPU's share of a frame
    #[argh(switch)]
    no_gpu: bool,
    /// save the frame after the timed ones as a PNG
    #[argh(option)]
    screenshot: Option<PathBuf>,
}

impl Options {
    /// Returns the number of cells along one edge of the field.
    fn side(&self) -> u32 {
        f64::from(self.count).sqrt().ceil() as u32
    }
}

/// Says which cell of the field a character runs in.
#[derive(Component, Clone, Copy)]
struct Cell(u32);

impl Cell {
    fn phase(self) -> f32 {
        (f64::from(self.0) * 0.618_033_988_75).fract() as f32
    }

    fn transform(self, options: &Options, seconds: f32) -> Transform {
        let side = options.side();
        let middle = |index: u32| 2.0 * index as f32 - (side - 1) as f32;
        let angle = TAU * self.phase() + 2.0 * seconds;
        let (sin, cos) = angle.sin_cos();
        Transform {
            translation: Vec3::new(
                middle(self.0 % side) + 0.5 * cos,
                0.0,
                middle(self.0 / side) + 0.5 * sin,
            ),
            rotation: Quat::from_rotation_y(-angle),
            scale: Vec3::splat(options.scale),
        }
    }
}

#[derive(Resource)]
struct Crowd {
    model: Handle<WorldAsset>,
    graph: Handle<AnimationGraph>,
    clip: AnimationNodeIndex,
    clip_seconds: f32,
    oldest_first: VecDeque<(Entity, Cell)>,
    animated: u32,
}

impl Crowd {
    fn add(&mut self, commands: &mut Commands, cell: Cell) {
        let member = commands.spawn((cell, WorldAssetRoot(self.model.clone()))).id();
        self.oldest_first.push_back((member, cell));
    }
}

fn start_clip(
    ready: On<WorldInstanceReady>,
    mut crowd: ResMut<Crowd>,
    mut commands: Commands,
    cells: Query<&Cell>,
    children: Query<&Children>,
    mut players: Query<&mut AnimationPlayer>,
) {
    let Ok(cell) = cells.get(ready.entity) else {
        return;
    };
    let rig = children.iter_descendants(ready.entity).find(|part| players.contains(*part));
    let rig = rig.expect("the model has no animated rig");
    let mut player = players.get_mut(rig).expect("found just above");
    player.play(crowd.clip).repeat().seek_to(cell.phase() * crowd.clip_seconds);
    commands.entity(rig).insert(AnimationGraphHandle(crowd.graph.clone()));
    crowd.animated += 1;
}

fn spawn_and_churn(options: Res<Options>, mut crowd: ResMut<Crowd>, mut commands: Commands) {
    if crowd.oldest_first.is_empty() {
        (0..options.count).for_each(|index| crowd.add(&mut commands, Cell(index)));
        return;
    }
    for _ in 0..options.churn {
        let (member, cell) = crowd.oldest_first.pop_front().expect("the crowd is not empty");
        commands.entity(member).despawn();
        crowd.add(&mut commands, cell);
    }
}

fn run_in_circles(
    options: Res<Options>,
    time: Res<Time>,
    mut crowd: Query<(&Cell, &mut Transform)>,
) {
    crowd.par_iter_mut().for_each(|(cell, mut transform)| {
        *transform = cell.transform(&options, time.elapsed_secs());
    });
}

/// Adds the ground, the sun and the camera. Returns the image that the camera draws to.
fn spawn_scene(world: &mut World, options: &Options) -> Handle<Image> {
    let half = options.side() as f32;
    let ground = Plane3d::new(Vec3::Y, Vec2::splat(half + 2.0));
    let ground = world.resource_mut::<Assets<Mesh>>().add(ground);
    let grass = Color::srgb(0.35, 0.45, 0.3);
    let grass = world.resource_mut::<Assets<StandardMaterial>>().add(grass);
    world.spawn((Mesh3d(ground), MeshMaterial3d(grass)));

    let reach = 3.0 * half + 20.0;
    world.spawn((
        DirectionalLight { shadow_maps_enabled: options.shadows, illuminance: 3000.0, ..default() },
        CascadeShadowConfigBuilder { maximum_distance: reach, ..default() }.build(),
        Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.0), Vec3::Y),
    ));

    let target_image = Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None);
    let target_image = world.resource_mut::<Assets<Image>>().add(target_image);
    let eye = Vec3::new(0.0, 2.0 + 0.1 * half, half + 4.0);
    world.spawn((
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection { far: reach, ..default() }),
        RenderTarget::from(target_image.clone()),
        Msaa::Off,
        Tonemapping::None,
        Transform::from_translation(eye).looking_at(Vec3::new(0.0, 0.0, 0.5 * half), Vec3::Y),
    ));
    target_image
}

fn load_crowd(app: &mut App, options: &Options) -> Crowd {
    let name = options.model.file_name().expect("--model names a file");
    let server = app.world().resource::<AssetServer>().clone();
    let file: Handle<Gltf> = server.load(PathBuf::from(name));
    while !server.is_loaded_with_dependencies(&file) {
        assert!(!server.load_state(&file).is_failed(), "the model did not load");
        app.update();
    }
    let world = app.world_mut();
    let gltf = world.resource::<Assets<Gltf>>().get(&file).expect("loaded above");
    let model = gltf.scenes[0].clone();
    let clip = gltf.named_animations.get(options.clip.as_str()).expect("no such clip").clone();
    let clips = world.resource::<Assets<AnimationClip>>();
    let clip_seconds = clips.get(&clip).expect("loaded above").duration();
    let (graph, clip) = AnimationGraph::from_clip(clip);
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    Crowd { model, graph, clip, clip_seconds, oldest_first: VecDeque::new(), animated: 0 }
}

/// Returns a device that accepts every command and runs none. It claims a desktop GPU's features
/// and limits, so that Bevy takes its GPU-driven paths.
fn noop_gpu() -> RenderCreation {
    let mut backend = wgpu::InstanceDescriptor::new_without_display_handle();
    backend.backends = wgpu::Backends::NOOP;
    backend.backend_options.noop.enable = true;
    backend.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(backend);
    let adapter = block_on(instance.request_adapter(&default())).expect("the no-op adapter");
    let left_out = wgpu::Features::all_experimental_mask()
        | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS
        | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let wanted = wgpu::DeviceDescriptor {
        required_features: adapter.features() - left_out,
        required_limits: wgpu::Limits {
            max_bind_groups: 8,
            max_buffer_size: 1 << 30,
            max_storage_buffer_binding_size: 1 << 30,
            max_storage_buffers_per_shader_stage: 64,
            max_storage_textures_per_shader_stage: 64,
            max_sampled_textures_per_shader_stage: 128,
            max_samplers_per_shader_stage: 128,
            max_binding_array_elements_per_shader_stage: 500_000,
            max_binding_array_sampler_elements_per_shader_stage: 500_000,
            max_immediate_size: 256,
            ..default()
        },
        ..default()
    };
    let (device, queue) = block_on(adapter.request_device(&wanted)).expect("the no-op device");
    RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    )
}

fn build_app(options: &Options) -> App {
    let model = options.model.canonicalize().expect("--model exists");
    let folder = model.parent().expect("a file has a folder").to_string_lossy().into_owned();
    let gpu = if options.no_gpu { noop_gpu() } else { RenderCreation::default() };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(AssetPlugin { file_path: folder, ..default() })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                render_creation: gpu,
                synchronous_pipeline_compilation: true,
                ..default()
            }),
    )
    .insert_resource(options.clone())
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP)))
    .add_observer(start_clip)
    .add_systems(
        Update,
        (spawn_and_churn, run_in_circles).chain().run_if(resource_exists::<Crowd>),
    );
    app.finish();
    app.cleanup();
    app
}

fn frame(app: &mut App) {
    app.update();
    let device = app.world().resource::<RenderDevice>();
    device.poll(PollType::wait_indefinitely()).expect("the device answers");
}

fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kilobytes.unwrap_or(0.0) / 1024.0
}

fn main() {
    let options: Options = argh::from_env();
    let mut app = build_app(&options);
    let crowd = load_crowd(&mut app, &options);
    let target_image = spawn_scene(app.world_mut(), &options);
    app.insert_resource(crowd);

    while app.world().resource::<Crowd>().animated < options.count {
        frame(&mut app);
    }
    (0..WARM_UP_FRAMES).for_each(|_| frame(&mut app));

    let start = Instant::now();
    (0..options.frames).for_each(|_| frame(&mut app));
    let frame_ms = start.elapsed().as_secs_f64() * 1e3 / f64::from(options.frames);
    println!(
        r#"{{"engine":"bevy 0.19.1","count":{},"frame_ms":{frame_ms:.3},"peak_mb":{:.0}}}"#,
        options.count,
        peak_megabytes(),
    );

    if let Some(path) = options.screenshot {
        app.world_mut().spawn(Screenshot::image(target_image)).observe(save_to_disk(path));
        (0..6).for_each(|_| frame(&mut app));
    }
}
