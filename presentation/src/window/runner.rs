//! Opens the window and runs its loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::error::WindowError;
use super::host::{Frame, Host};
use super::input::Input;
use super::surface::{Options, WindowSurface};
use crate::render::settings::Settings;

/// This is the time between frames while nothing is drawn.
const HIDDEN_FRAME_PERIOD: Duration = Duration::from_millis(33);
/// Wayland says that a window is hidden only by no longer asking for pictures. After this long
/// with no request, it is taken to be.
const REDRAW_TIMEOUT: Duration = Duration::from_millis(100);

/// A window that draws a [`Host`]'s scene until it is closed.
///
/// It carries on through resizing, minimising, a change of scale factor, a lost surface and a lost
/// device. A process can run one window, once, and on macOS only from its main thread.
#[derive(Clone, Debug)]
pub struct Window {
    title: String,
    size: [u32; 2],
    settings: Settings,
    options: Options,
    prefers_x11: bool,
}

impl Window {
    /// A window of 1280 by 720 that keeps in step with the display.
    pub fn new(title: impl Into<String>) -> Self {
        let options = Options { adapter: None, vsync: true };
        Self {
            title: title.into(),
            size: [1280, 720],
            settings: Settings::default(),
            options,
            prefers_x11: false,
        }
    }

    /// Its first size, before the display's scale factor.
    #[must_use]
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height].map(|side| side.clamp(1, 16_384)), ..self }
    }

    /// How pictures are drawn at first.
    #[must_use]
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Draws with the GPU that [`Gpu::with_adapter`](crate::Gpu::with_adapter) would choose.
    #[must_use]
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.options.adapter = Some(name.into());
        self
    }

    /// Whether pictures wait for the display. Turn it off to measure speed.
    #[must_use]
    pub fn vsync(mut self, waits: bool) -> Self {
        self.options.vsync = waits;
        self
    }

    /// Whether to open through X11 wherever `DISPLAY` is set, even on a Wayland desktop. Dropped
    /// files then arrive, but a scaled display may blur the picture. It matters only on Linux.
    #[must_use]
    #[doc(alias = "xwayland")]
    pub fn prefer_x11(self, prefers_x11: bool) -> Self {
        Self { prefers_x11, ..self }
    }

    /// Opens the window, and returns when it is closed. Pass `&mut host` to keep the host, such as
    /// to draw a picture instead after [`WindowError::NoDisplay`].
    pub fn run(self, host: impl Host) -> Result<(), WindowError> {
        let has_x11 = std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty());
        let events = create_event_loop(self.prefers_x11 && has_x11)?;
        let mut runner = Runner {
            config: self,
            host,
            window: None,
            surface: None,
            input: Input::default(),
            is_occluded: false,
            awaits_redraw: false,
            last_frame: None,
            deadline: Instant::now(),
            outcome: Ok(()),
        };
        let ended = events.run_app(&mut runner);
        runner.outcome?;
        ended.map_err(WindowError::system)
    }
}

#[cfg(target_os = "linux")]
fn is_wayland(events: &ActiveEventLoop) -> bool {
    winit::platform::wayland::ActiveEventLoopExtWayland::is_wayland(events)
}

#[cfg(not(target_os = "linux"))]
fn is_wayland(_: &ActiveEventLoop) -> bool {
    false
}

fn create_event_loop(uses_x11: bool) -> Result<EventLoop<()>, WindowError> {
    // winit panics when a library that it loads at run time is missing.
    let built = std::panic::catch_unwind(|| {
        let mut builder = EventLoop::builder();
        #[cfg(target_os = "linux")]
        winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
        if uses_x11 {
            #[cfg(target_os = "linux")]
            winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
        }
        #[cfg(windows)]
        winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
        builder.build()
    });
    match built {
        Ok(Ok(events)) => Ok(events),
        Ok(Err(winit::error::EventLoopError::RecreationAttempt)) => {
            Err(WindowError::system("a process can run only one window, once"))
        }
        Ok(Err(error)) => {
            // winit puts the place in its own source first.
            let text = error.to_string();
            let cause = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
            let cause = cause.map_or(&*text, |(_, cause)| cause).trim_end_matches('.');
            Err(WindowError::NoDisplay { cause: cause.to_owned() })
        }
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str);
            let cause = cause.or(panic.downcast_ref::<&str>().copied());
            Err(WindowError::NoDisplay { cause: cause.unwrap_or("winit gave up").to_owned() })
        }
    }
}

struct Runner<H> {
    config: Window,
    host: H,
    surface: Option<WindowSurface>,
    window: Option<Arc<winit::window::Window>>,
    input: Input,
    is_occluded: bool,
    /// A deadline has passed, and the picture asked for then has not been granted.
    awaits_redraw: bool,
    last_frame: Option<Instant>,
    /// The host is called at this time even if no picture has been asked for.
    deadline: Instant,
    outcome: Result<(), WindowError>,
}

impl<H: Host> Runner<H> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), WindowError> {
        let [width, height] = self.config.size;
        let attributes = winit::window::Window::default_attributes()
            .with_title(&self.config.title)
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes).map_err(WindowError::system)?);
        self.surface =
            Some(WindowSurface::new(&window, &self.config.options, &self.config.settings)?);
        window.request_redraw();
        self.window = Some(window);
        self.deadline = Instant::now() + REDRAW_TIMEOUT;
        Ok(())
    }

    /// Calls the host once, and draws its scene if a picture was asked for and can be shown.
    fn run_frame(
        &mut self,
        events: &ActiveEventLoop,
        is_asked_for: bool,
    ) -> Result<(), WindowError> {
        let Some(window) = self.window.as_ref().filter(|_| !events.exiting()) else {
            return Ok(());
        };
        // The old surface must be gone before the window gets another.
        if self.surface.take_if(|surface| surface.is_lost()).is_some() {
            tracing::warn!("the GPU was lost; starting again with a new device");
            self.surface =
                Some(WindowSurface::recover(window, &self.config.options, &self.config.settings)?);
            self.host.overlay().into_iter().for_each(|overlay| overlay.device_replaced());
        }
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let is_shown = !self.is_occluded
            && window.is_minimized() != Some(true)
            && window.is_visible() != Some(false);
        let picture = if is_asked_for && is_shown { surface.acquire()? } else { None };

        let now = Instant::now();
        let mut frame = Frame {
            elapsed: self.last_frame.replace(now).map_or(Duration::ZERO, |last| now - last),
            input: &self.input,
            size: surface.size(),
            is_drawn: picture.is_some(),
            takes_dropped_files: !is_wayland(events),
            stats: &surface.stats,
            settings: &mut self.config.settings,
            gpu: &surface.gpu,
            window,
            quits: false,
        };
        self.host.frame(&mut frame);
        if frame.quits {
            events.exit();
        }
        self.input.end_frame();

        if let Some(picture) = picture {
            surface.draw(picture, &mut self.host, &self.config.settings)?;
            window.request_redraw();
            self.deadline = Instant::now() + REDRAW_TIMEOUT;
        } else {
            self.deadline = now + HIDDEN_FRAME_PERIOD;
        }
        Ok(())
    }

    fn exit_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<(), WindowError>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl<H: Host> ApplicationHandler for Runner<H> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_none() {
            let outcome = self.open(events);
            self.exit_on_error(events, outcome);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = &self.window else { return };
        if self.host.overlay().is_some_and(|overlay| overlay.event(window, &event)) {
            self.input.handle_consumed(&event);
        } else {
            self.input.handle(&event);
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::RedrawRequested => {
                self.awaits_redraw = false;
                let outcome = self.run_frame(events, true);
                self.exit_on_error(events, outcome);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if Instant::now() >= self.deadline {
            // A picture is asked for first. If that too goes unanswered, the host runs without one.
            if self.awaits_redraw {
                let outcome = self.run_frame(events, false);
                self.exit_on_error(events, outcome);
            } else {
                self.deadline = Instant::now() + HIDDEN_FRAME_PERIOD;
            }
            self.awaits_redraw = true;
            self.window.iter().for_each(|window| window.request_redraw());
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.deadline));
    }

    /// The surface and the window must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if self.window.is_some() {
            self.host.window_closed();
        }
        self.surface = None;
        self.window = None;
    }
}
