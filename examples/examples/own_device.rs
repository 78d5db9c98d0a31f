//! This program uses its own wgpu device and loop. Throng draws the crowd; the program then draws
//! water against its depth, and egui over both.

use throng::glam::Vec3;
use throng::{
    Animator, Bridge, Camera, Gpu, Model, Offscreen, Prefab, Renderer, Settings, Transform, Visual,
    World, wgpu,
};

const SIZE: [u32; 2] = [1280, 720];

/// Builds a pipeline that draws a square of water at knee height.
fn water(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    camera: &Camera,
) -> wgpu::RenderPipeline {
    let matrix = camera.clip_from_world(SIZE[0] as f32 / SIZE[1] as f32).to_cols_array();
    let source = format!(
        "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
             return mat4x4f({}) * vec4f(f32(i & 1) * 24 - 12, 0.5, f32(i >> 1) * 24 - 16, 1);
         }}
         @fragment fn color() -> @location(0) vec4f {{ return vec4f(0.02, 0.12, 0.3, 0.85); }}",
        matrix.map(|number| format!("{number:?}")).join(", ")
    );
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let target =
        wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        // Depth is reversed: nearer is greater.
        depth_stencil: Some(wgpu::DepthStencilState {
            format: wgpu::TextureFormat::Depth32Float,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// Begins a pass that keeps what is already in the picture.
fn begin_overlay_pass(
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops,
    })];
    let depth_stencil_attachment = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: None,
        stencil_ops: None,
    });
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            depth_stencil_attachment,
            ..Default::default()
        })
        .forget_lifetime()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let gpu = Gpu::from_device(device.clone(), queue.clone());
    // It stands in for your surface's texture. Any view that can be drawn into will do.
    let target = Offscreen::new(&gpu, SIZE[0], SIZE[1])?;
    let (view, format) = (target.view(), target.view().texture().format());

    let (mut world, mut bridge) = (World::new(), Bridge::new());
    world.spawn_batch((0..64).map(|n| {
        (
            Transform::at((n % 8) as f32 * 1.5 - 5.0, 0.0, (n / 8) as f32 * -1.5),
            Visual::new("wader"),
        )
    }));
    bridge.prefab("wader", Prefab::new(Model::soldier()).animator(Animator::clip("Walk")))?;
    *bridge.scene_mut().camera_mut() =
        Camera::looking_at(Vec3::new(3.0, 3.5, 7.0), Vec3::new(0.0, 0.8, -2.0));
    // The water is drawn at one sample, and is tested against the renderer's depth.
    let mut renderer = Renderer::new(&gpu, Settings::high_quality().with_samples(1))?;
    let water = water(&device, format, bridge.scene().camera());
    let (egui, mut painter) =
        (egui::Context::default(), egui_wgpu::Renderer::new(&device, format, Default::default()));
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: SIZE, pixels_per_point: 1.0 };

    for frame in 0..4 {
        world.advance();
        bridge.after_tick(&mut world);
        bridge.present(1.0);
        renderer.render(bridge.scene(), view)?;

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = begin_overlay_pass(&mut encoder, view, renderer.depth_view());
        pass.set_pipeline(&water);
        pass.draw(0..4, 0..1);
        drop(pass);

        let input = egui::RawInput { time: Some(frame.into()), ..Default::default() };
        let mut ui = egui.run_ui(input, |ui| {
            _ = egui::Window::new("My game")
                .show(ui.ctx(), |ui| ui.label(format!("{} wading", bridge.census().live)))
        });
        for (id, deltas) in ui.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| painter.update_texture(&device, &queue, id, delta));
        }
        let shapes = egui.tessellate(ui.shapes, 1.0);
        let uploads = painter.update_buffers(&device, &queue, &mut encoder, &shapes, &screen);
        painter.render(&mut begin_overlay_pass(&mut encoder, view, None), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        ui.textures_delta.free.drain().for_each(|id| painter.free_texture(&id));
    }
    Ok(target.read()?.save("own_device.png")?)
}
