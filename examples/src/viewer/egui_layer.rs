//! Draws egui over a window's picture, and passes the window's events to it.

use throng::winit::event::WindowEvent;
use throng::winit::window::Window;
use throng::{Canvas, wgpu};

pub struct EguiLayer {
    state: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    /// These events wait for the next frame.
    deferred: Vec<egui::Event>,
}

impl EguiLayer {
    pub fn new(canvas: &Canvas<'_>) -> Self {
        let scale = Some(canvas.window.scale_factor() as f32);
        Self {
            state: egui_winit::State::new(
                egui::Context::default(),
                egui::ViewportId::ROOT,
                canvas.window,
                scale,
                None,
                None,
            ),
            renderer: egui_wgpu::Renderer::new(
                canvas.device,
                canvas.format,
                egui_wgpu::RendererOptions::default(),
            ),
            deferred: Vec::new(),
        }
    }

    /// Returns whether egui used the event.
    pub fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.state.on_window_event(window, event).consumed
    }

    pub fn draw(&mut self, canvas: &Canvas<'_>, mut build: impl FnMut(&egui::Context)) {
        let Canvas { device, queue, window, .. } = *canvas;
        let context = self.state.egui_ctx().clone();
        let mut input = self.state.take_egui_input(window);
        input.events.splice(..0, self.deferred.drain(..));
        self.deferred = split_at_release(&mut input.events);
        let mut output = context.run_ui(input, |ui| build(ui.ctx()));
        self.state.handle_platform_output(window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: canvas.size,
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let target = wgpu::RenderPassColorAttachment {
            view: canvas.view,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let pass =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        self.renderer.render(
            &mut encoder.begin_render_pass(&pass).forget_lifetime(),
            &shapes,
            &screen,
        );
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
    }
}

/// Removes and returns the events from the release of a button that is also pressed in `events`.
/// egui's sliders ignore a click that begins and ends within one frame, as a tap on a touchpad does.
fn split_at_release(events: &mut Vec<egui::Event>) -> Vec<egui::Event> {
    let is_button = |event: &egui::Event, down: bool| matches!(event, egui::Event::PointerButton { pressed, .. } if *pressed == down);
    let press = events.iter().position(|event| is_button(event, true)).unwrap_or(events.len());
    let release = (press..events.len()).find(|&index| is_button(&events[index], false));
    events.split_off(release.unwrap_or(events.len()))
}
