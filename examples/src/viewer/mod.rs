//! The command's window: an orbiting camera and a panel around whatever is shown.

mod egui_layer;
pub mod panel;
pub mod watch;

use std::path::Path;

use throng::winit::event::WindowEvent;
use throng::{
    Canvas, Frame, Gpu, Host, KeyCode, Orbit, Overlay, Scene, Settings, Stats, Window, WindowError,
};

use crate::Outcome;
use crate::flags::PictureFlags;
use crate::pictures::Studio;
use egui_layer::EguiLayer;

/// A battle, a replay or a model.
pub trait Show {
    fn scene(&self) -> &Scene;
    fn title(&self) -> String;
    /// Takes the frame's input, places the camera and moves time on. An error closes the window.
    fn advance(&mut self, frame: &Frame<'_>, orbit: &mut Orbit) -> Outcome;
    /// Its own part of the panel. An error is shown there.
    fn panel(&mut self, ui: &mut egui::Ui) -> Outcome;
    /// Takes a model that was dropped on the window. An error is shown in the panel.
    fn load(&mut self, path: &Path) -> Outcome;
}

#[derive(PartialEq, Eq)]
pub enum Shown {
    InWindow,
    /// There is no display, so the caller makes a still.
    Nowhere,
}

struct Viewer<'a> {
    show: &'a mut dyn Show,
    orbit: Orbit,
    settings: Settings,
    egui: Option<EguiLayer>,
    panel_hidden: bool,
    title: String,
    adapter: String,
    stats: Stats,
    /// Seconds, smoothed.
    frame_time: f32,
    complaint: Option<String>,
    outcome: Outcome,
    #[cfg(feature = "sound-device")]
    speakers: Option<throng::Speakers>,
}

/// Runs the window until it is closed. `gpu` is of the adapter that it will use.
pub fn open(show: &mut dyn Show, flags: &PictureFlags, gpu: &Gpu, orbit: Orbit) -> Outcome<Shown> {
    let settings = if gpu.is_software() {
        flags.settings().with_shadows(false).with_samples(1)
    } else {
        flags.settings()
    };
    let mut window = Window::new("Throng").size(flags.size[0], flags.size[1]).settings(settings);
    if let Some(adapter) = &flags.gpu.adapter {
        window = window.adapter(adapter);
    }
    let mut viewer = Viewer {
        show,
        orbit,
        settings,
        egui: None,
        panel_hidden: false,
        title: String::new(),
        adapter: gpu.name().to_owned(),
        stats: Stats::default(),
        frame_time: 0.0,
        complaint: None,
        outcome: Ok(()),
        #[cfg(feature = "sound-device")]
        speakers: throng::Speakers::open().inspect_err(|error| eprintln!("warning: {error}")).ok(),
    };
    match window.run(&mut viewer) {
        Ok(()) => viewer.outcome.map(|()| Shown::InWindow),
        Err(WindowError::NoDisplay { .. }) => {
            eprintln!("There is no display, so this writes a picture instead.");
            Ok(Shown::Nowhere)
        }
        Err(error) => Err(error.into()),
    }
}

/// Saves what was last drawn where the flags say, or else under `fallback`, and says where that is.
pub fn save_still(studio: &Studio, flags: &PictureFlags, fallback: &str) -> Outcome {
    let path = flags.screenshot.as_deref().unwrap_or(Path::new(fallback));
    studio.save(path)?;
    if flags.screenshot.is_none() {
        eprintln!("wrote {}", std::path::absolute(path)?.display());
    }
    Ok(())
}

impl Host for Viewer<'_> {
    fn frame(&mut self, frame: &mut Frame<'_>) {
        let input = frame.input();
        self.panel_hidden ^= input.was_pressed(KeyCode::F1);
        for path in input.dropped_files() {
            self.complaint = self.show.load(path).err().map(|error| error.to_string());
        }
        self.orbit.steer(input, frame.size(), frame.elapsed());
        if self.outcome.is_ok() {
            self.outcome = self.show.advance(frame, &mut self.orbit);
        }
        if input.was_pressed(KeyCode::Escape) || self.outcome.is_err() {
            frame.quit();
        }
        #[cfg(feature = "sound-device")]
        self.speakers.iter_mut().for_each(|speakers| speakers.update(self.show.scene()));

        *frame.settings_mut() = self.settings;
        self.stats = *frame.stats();
        let elapsed = frame.elapsed().as_secs_f32();
        self.frame_time += (elapsed - self.frame_time) * (4.0 * elapsed).min(1.0);
        let title = format!("Throng: {}", self.show.title());
        if title != self.title {
            frame.set_title(&title);
            self.title = title;
        }
    }

    fn scene(&self) -> &Scene {
        self.show.scene()
    }

    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        (!self.panel_hidden).then_some(self)
    }
}

impl Viewer<'_> {
    fn panel(&mut self, ui: &mut egui::Ui) {
        if let Err(error) = self.show.panel(ui) {
            self.complaint = Some(error.to_string());
        }
        ui.separator();
        panel::drawing(ui, self.frame_time, &self.stats, &self.adapter);
        panel::settings(ui, &mut self.settings, &mut self.orbit);
        ui.weak("Drop a .glb or .gltf here to load it.");
        if let Some(complaint) = &self.complaint {
            ui.colored_label(ui.visuals().error_fg_color, complaint);
        }
    }
}

impl Overlay for Viewer<'_> {
    fn event(&mut self, window: &throng::winit::window::Window, event: &WindowEvent) -> bool {
        self.egui.as_mut().is_some_and(|egui| egui.event(window, event))
    }

    fn draw(&mut self, canvas: &Canvas<'_>) {
        let mut egui = self.egui.take().unwrap_or_else(|| EguiLayer::new(canvas));
        egui.draw(canvas, |context| {
            egui::Window::new("Throng (F1 hides)")
                .default_pos([10.0, 10.0])
                .default_width(230.0)
                .resizable(false)
                .show(context, |ui| {
                    let most = context.content_rect().height() - 80.0;
                    egui::ScrollArea::vertical()
                        .max_height(most)
                        .min_scrolled_height(most)
                        .show(ui, |ui| self.panel(ui));
                });
        });
        self.egui = Some(egui);
    }

    fn device_replaced(&mut self) {
        self.egui = None;
    }
}
