//! What a window asks of the program that it shows.

use std::time::Duration;

use winit::event::WindowEvent;

use super::input::Input;
use crate::render::device::gpu::Gpu;
use crate::render::settings::Settings;
use crate::render::stats::Stats;
use crate::scene::Scene;

/// The program in a [`Window`](crate::Window).
pub trait Host {
    /// Brings the scene up to date. It is called before each picture, and about 30 times a second
    /// while the window cannot be seen.
    fn frame(&mut self, frame: &mut Frame<'_>);

    /// Returns the scene that the window draws.
    fn scene(&self) -> &Scene;

    /// The interface over the picture, if there is one. A host can be its own overlay.
    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        None
    }

    /// Is called once, after the last frame, however the window closes. Finish writing files here:
    /// after Cmd+Q on macOS the process ends, with no return from [`run`](crate::Window::run) and
    /// nothing dropped.
    #[doc(alias = "on_exit", alias = "exiting")]
    fn window_closed(&mut self) {}
}

/// Lends a host to a window, to have it back afterwards.
impl<H: Host + ?Sized> Host for &mut H {
    fn frame(&mut self, frame: &mut Frame<'_>) {
        (**self).frame(frame);
    }

    fn scene(&self) -> &Scene {
        (**self).scene()
    }

    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        (**self).overlay()
    }

    fn window_closed(&mut self) {
        (**self).window_closed();
    }
}

/// One turn of a window's loop.
#[derive(Debug)]
pub struct Frame<'a> {
    pub(super) elapsed: Duration,
    pub(super) input: &'a Input,
    pub(super) size: [u32; 2],
    pub(super) is_drawn: bool,
    pub(super) takes_dropped_files: bool,
    pub(super) stats: &'a Stats,
    pub(super) settings: &'a mut Settings,
    pub(super) gpu: &'a Gpu,
    pub(super) window: &'a winit::window::Window,
    pub(super) quits: bool,
}

impl<'a> Frame<'a> {
    /// Real time since the last frame began. It is zero in the first.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// What the user did since the last frame, less what the overlay took.
    pub fn input(&self) -> &'a Input {
        self.input
    }

    /// The picture's width and height in pixels. Neither is ever 0.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether a picture follows. None does while the window is minimised or covered: keep
    /// simulating then, and skip what only serves the picture.
    pub fn is_drawn(&self) -> bool {
        self.is_drawn
    }

    /// Whether files can be dropped on the window. They cannot on Wayland, so offer another way to
    /// open them there, or see [`Window::prefer_x11`](crate::Window::prefer_x11).
    pub fn takes_dropped_files(&self) -> bool {
        self.takes_dropped_files
    }

    /// What the last picture took.
    pub fn stats(&self) -> &'a Stats {
        self.stats
    }

    /// How pictures are drawn.
    pub fn settings(&self) -> &Settings {
        self.settings
    }

    /// Changes how pictures are drawn, from this one on.
    pub fn settings_mut(&mut self) -> &mut Settings {
        self.settings
    }

    /// The GPU in use. It is another one after a lost device.
    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The window itself, such as to go full screen.
    pub fn window(&self) -> &'a winit::window::Window {
        self.window
    }

    /// Changes the window's title.
    pub fn set_title(&mut self, title: &str) {
        self.window.set_title(title);
    }

    /// Closes the window, and makes [`Window::run`](crate::Window::run) return.
    pub fn quit(&mut self) {
        self.quits = true;
    }
}

/// An interface that is drawn over the picture and sees input first, such as egui.
pub trait Overlay {
    /// Sees an event. Returning true keeps it from [`Input`], except that what is already held
    /// can still be moved and released.
    fn event(&mut self, window: &winit::window::Window, event: &WindowEvent) -> bool;

    /// Draws over the finished picture, and submits its own commands.
    fn draw(&mut self, canvas: &Canvas<'_>);

    /// The device was lost, and the next canvas has another. Drop all that was made with the old one.
    fn device_replaced(&mut self);
}

/// A finished picture, for an [`Overlay`] to draw on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Canvas<'a> {
    /// The device that owns `view`.
    pub device: &'a wgpu::Device,
    /// This is the queue of the window's device.
    pub queue: &'a wgpu::Queue,
    /// The picture, with one sample for each pixel. Load it, and do not clear it.
    pub view: &'a wgpu::TextureView,
    /// The view's format. It changes only with the device.
    pub format: wgpu::TextureFormat,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The window that shows it.
    pub window: &'a winit::window::Window,
}
