//! A whole program: a window, an orbiting camera and a fixed-step loop.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use glam::Vec3;
use throng_presentation::{
    Frame, Gpu, Host, Input, KeyCode, Offscreen, Orbit, Overlay, Picture, RenderError, Renderer,
    Scene, Settings, Window, WindowError,
};
use throng_sim::{Schedule, World};

use crate::present::Bridge;
use crate::simulation::Simulation;

const OFFSCREEN_FRAME: Duration = Duration::from_nanos(16_666_667);

type Hook = Box<dyn FnMut(&mut Turn<'_>)>;
type ExitHook = Box<dyn FnOnce(&mut Turn<'_>)>;

/// What an [`App`]'s hooks get in each frame.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias = "frame context")]
pub struct Turn<'a> {
    /// The bridge, and through it the scene.
    pub bridge: &'a mut Bridge,
    /// The simulation, if the app runs one.
    pub simulation: Option<&'a mut Simulation>,
    /// What moves the camera. Set it to `None` to move the scene's camera yourself.
    pub orbit: &'a mut Option<Orbit>,
    /// What the user did since the last frame. Offscreen, nothing.
    pub input: &'a Input,
    /// Real time since the last frame.
    pub elapsed: Duration,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// Set it to end the run.
    pub quit: bool,
}

/// Shows a bridge in a window. Drag to orbit, right-drag to pan, scroll to zoom, and Escape to quit.
///
/// The bridge's warnings go to standard error, unless a `tracing` subscriber takes them.
///
/// It only calls [`Window`], [`Simulation`] and [`Renderer`], as a program with its own loop can.
#[must_use]
#[doc(alias = "game loop", alias = "runner")]
pub struct App {
    bridge: Bridge,
    simulation: Option<Simulation>,
    orbit: Option<Orbit>,
    title: String,
    size: [u32; 2],
    settings: Settings,
    before: Vec<Hook>,
    after: Vec<Hook>,
    on_exit: Vec<ExitHook>,
    overlay: Option<Box<dyn Overlay>>,
    #[cfg(feature = "sound-device")]
    speakers: Option<throng_presentation::Speakers>,
}

impl App {
    /// Shows whatever captures the bridge is sent, 1280 by 720, with shadows and multisampling.
    pub fn new(bridge: Bridge) -> Self {
        Self {
            bridge,
            simulation: None,
            orbit: Some(Orbit::looking_at(Vec3::new(0.0, 6.0, 14.0), Vec3::Y)),
            title: "Throng".to_owned(),
            size: [1280, 720],
            settings: Settings::default().with_shadows(true).with_samples(4),
            before: Vec::new(),
            after: Vec::new(),
            on_exit: Vec::new(),
            overlay: None,
            #[cfg(feature = "sound-device")]
            speakers: None,
        }
    }

    /// Runs a world at its own rate, on the window's thread.
    pub fn simulate(self, world: World, schedule: Schedule) -> Self {
        self.simulation(Simulation::new(world, schedule))
    }

    /// Runs a simulation that you have set up, with channels or on its own thread.
    pub fn simulation(mut self, simulation: Simulation) -> Self {
        self.simulation = Some(simulation);
        self
    }

    /// Where the orbiting camera starts. [`Bridge::follow`] overrides it.
    pub fn camera(mut self, eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Self {
        self.orbit = Some(Orbit::looking_at(eye.into(), target.into()));
        self
    }

    /// Sets the window's title.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// The size of the window or the screenshot.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = [width, height];
        self
    }

    /// How pictures are drawn.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Draws the best picture. It is short for [`settings`](Self::settings) with
    /// [`Settings::high_quality`].
    #[doc(alias("HDR", "bloom", "tone mapping"))]
    pub fn high_quality(self) -> Self {
        self.settings(Settings::high_quality())
    }

    /// Runs at the start of each frame: the place for input, and for ticking a simulation of your own.
    pub fn before_present(mut self, hook: impl FnMut(&mut Turn<'_>) + 'static) -> Self {
        self.before.push(Box::new(hook));
        self
    }

    /// Runs just before each picture: the place for births, deaths and changes to companions.
    pub fn after_present(mut self, hook: impl FnMut(&mut Turn<'_>) + 'static) -> Self {
        self.after.push(Box::new(hook));
        self
    }

    /// Runs once after the last frame: the place to save. Cmd+Q on macOS ends the process with no
    /// return from [`run`](Self::run), but this still runs. The simulation and the other hooks are
    /// dropped next, which finishes any [`Recorder`](crate::Recorder) that they hold.
    pub fn on_exit(mut self, hook: impl FnOnce(&mut Turn<'_>) + 'static) -> Self {
        self.on_exit.push(Box::new(hook));
        self
    }

    /// Draws an interface over the window's picture. It sees input first.
    pub fn overlay(mut self, overlay: impl Overlay + 'static) -> Self {
        self.overlay = Some(Box::new(overlay));
        self
    }

    /// Opens the window, and returns when it is closed. With the feature `sound-device`, sounds play.
    pub fn run(mut self) -> Result<(), WindowError> {
        self.open()
    }

    /// Runs for `duration` with no window, at 60 frames a second, and draws the last frame. It takes
    /// that long in real time only if the captures may come from another thread.
    pub fn screenshot(mut self, duration: Duration) -> Result<Picture, RenderError> {
        let gpu = Gpu::new()?;
        let mut renderer = Renderer::new(&gpu, self.settings)?;
        let target = Offscreen::new(&gpu, self.size[0], self.size[1])?;
        let input = Input::default();
        for _ in 0..duration.div_duration_f64(OFFSCREEN_FRAME).round().max(1.0) as u64 {
            if self.run_frame(&input, OFFSCREEN_FRAME, self.size) {
                break;
            }
            if self.simulation.as_ref().and_then(Simulation::world).is_none() {
                std::thread::sleep(OFFSCREEN_FRAME);
            }
        }
        let drawn = renderer.render(self.bridge.scene(), target.view());
        self.finish(self.size);
        drawn.and_then(|()| target.read())
    }

    /// [`run`](Self::run), or with no display a [`screenshot`](Self::screenshot) saved as a PNG.
    /// Returns whether it saved one.
    pub fn run_or_screenshot(
        mut self,
        path: impl AsRef<Path>,
        duration: Duration,
    ) -> Result<bool, WindowError> {
        match self.open() {
            Err(WindowError::NoDisplay { .. }) => self.screenshot(duration)?.save(path)?,
            shown => return shown.map(|()| false),
        }
        Ok(true)
    }

    fn open(&mut self) -> Result<(), WindowError> {
        Window::new(&self.title)
            .size(self.size[0], self.size[1])
            .settings(self.settings)
            .run(AppHost { size: self.size, app: self, first: true })
    }

    /// Runs the exit hooks, and then drops all that the program has handed over to run.
    fn finish(&mut self, size: [u32; 2]) {
        let mut turn = Turn {
            bridge: &mut self.bridge,
            simulation: self.simulation.as_mut(),
            orbit: &mut self.orbit,
            input: &Input::default(),
            elapsed: Duration::ZERO,
            size,
            quit: true,
        };
        self.on_exit.drain(..).for_each(|hook| hook(&mut turn));
        (self.simulation, self.before, self.after, self.overlay) = Default::default();
    }

    /// Runs the hooks and presents one frame. It returns whether a hook asked to quit.
    fn run_frame(&mut self, input: &Input, elapsed: Duration, size: [u32; 2]) -> bool {
        let (bridge, simulation) = (&mut self.bridge, self.simulation.as_mut());
        let mut turn =
            Turn { bridge, simulation, orbit: &mut self.orbit, input, elapsed, size, quit: false };
        self.before.iter_mut().for_each(|hook| hook(&mut turn));
        if let Some(orbit) = turn.orbit {
            let scene = turn.bridge.scene_mut();
            *scene.camera_mut() = if let Some(terrain) = scene.terrain() {
                orbit.steer_above(terrain, input, size, elapsed);
                orbit.camera_above(terrain)
            } else {
                orbit.steer(input, size, elapsed);
                orbit.camera()
            };
        }
        match &mut turn.simulation {
            Some(simulation) => simulation.advance(turn.bridge, elapsed),
            None => turn.bridge.present_after(elapsed),
        }
        if !tracing::enabled!(tracing::Level::WARN) {
            turn.bridge
                .warnings()
                .iter()
                .take(8)
                .for_each(|warning| _ = writeln!(std::io::stderr(), "warning: {warning}"));
        }
        self.after.iter_mut().for_each(|hook| hook(&mut turn));
        turn.quit
    }

    #[cfg(feature = "sound-device")]
    fn play_sounds(&mut self, first: bool) {
        if first {
            self.speakers = throng_presentation::Speakers::open()
                .inspect_err(|error| tracing::warn!("{error}"))
                .ok();
        }
        self.speakers.iter_mut().for_each(|speakers| speakers.update(self.bridge.scene()));
    }

    #[cfg(not(feature = "sound-device"))]
    fn play_sounds(&mut self, _first: bool) {}
}

/// Keeps the host's methods out of the app's own API.
struct AppHost<'a> {
    app: &'a mut App,
    first: bool,
    /// This is the size of the last frame.
    size: [u32; 2],
}

impl Host for AppHost<'_> {
    fn frame(&mut self, frame: &mut Frame<'_>) {
        self.size = frame.size();
        if self.app.run_frame(frame.input(), frame.elapsed(), self.size)
            || frame.input().was_pressed(KeyCode::Escape)
        {
            frame.quit();
        }
        self.app.play_sounds(std::mem::take(&mut self.first));
    }

    fn scene(&self) -> &Scene {
        self.app.bridge.scene()
    }

    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        self.app.overlay.as_deref_mut().map(|overlay| overlay as &mut dyn Overlay)
    }

    fn window_closed(&mut self) {
        self.app.finish(self.size);
    }
}

impl std::fmt::Debug for App {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("App")
            .field("title", &self.title)
            .field("bridge", &self.bridge)
            .finish_non_exhaustive()
    }
}
