//! Runs the command's window, which puts an orbiting camera and a panel around whatever is shown.

pub mod egui_layer;
pub mod panel;
pub mod selection;

use std::path::{Path, PathBuf};

use throng::winit::event::WindowEvent;
use throng::{
    Canvas, Frame, Gpu, Host, KeyCode, Orbit, Overlay, Scene, Settings, Stats, Window, WindowError,
};

use crate::error::CommandResult;
use crate::flags::PictureFlags;
use crate::offscreen::OffscreenRenderer;
use crate::output;
use egui_layer::EguiLayer;

/// The window shows a value of this trait: a battle, a replay or a model.
pub trait Content {
    fn scene(&self) -> &Scene;
    fn title(&self) -> String;
    /// Changes the settings that depend on what is shown.
    fn adjust_settings(&self, _settings: &mut Settings) {}
    /// Takes the frame's input, places the camera and moves time on. An error closes the window.
    fn advance(&mut self, frame: &Frame<'_>, orbit: &mut Orbit) -> CommandResult;
    /// Draws the content's own part of the panel. An error is shown there.
    fn panel(&mut self, ui: &mut egui::Ui) -> CommandResult;
    /// Takes a model that was dropped on the window. An error is shown in the panel.
    fn load(&mut self, path: &Path) -> CommandResult;
    /// Finishes any file that is being written. The process may end as soon as this returns.
    fn finish(&mut self) -> CommandResult {
        Ok(())
    }
}

#[derive(PartialEq, Eq)]
pub enum WindowOutcome {
    Closed,
    /// There is no display, so the caller makes a still.
    NoDisplay,
}

struct Viewer<'a> {
    content: &'a mut dyn Content,
    orbit: Orbit,
    settings: Settings,
    egui: Option<EguiLayer>,
    panel_hidden: bool,
    title: String,
    adapter: String,
    stats: Stats,
    /// This is a moving average of a frame's length, in seconds.
    frame_time: f32,
    /// Where files cannot be dropped, the panel has a field for a path, and this is its text.
    typed_path: Option<String>,
    error_message: Option<String>,
    result: CommandResult,
    #[cfg(feature = "sound-device")]
    speakers: Option<throng::Speakers>,
}

/// Runs the window until it is closed. `gpu` is of the adapter that it will use.
pub fn open(
    content: &mut dyn Content,
    flags: &PictureFlags,
    gpu: &Gpu,
    orbit: Orbit,
) -> CommandResult<WindowOutcome> {
    let settings = window_settings(flags, gpu);
    let mut viewer = Viewer {
        content,
        orbit,
        settings,
        egui: None,
        panel_hidden: false,
        title: String::new(),
        adapter: gpu.name().to_owned(),
        stats: Stats::default(),
        frame_time: 0.0,
        typed_path: None,
        error_message: None,
        result: Ok(()),
        #[cfg(feature = "sound-device")]
        speakers: throng::Speakers::open()
            .inspect_err(|error| output::message(format_args!("warning: {error}")))
            .ok(),
    };
    let outcome = run(&mut viewer, flags, gpu)?;
    viewer.result.map(|()| outcome)
}

fn window_settings(flags: &PictureFlags, gpu: &Gpu) -> Settings {
    if gpu.is_software() { flags.settings_from(Settings::default()) } else { flags.settings() }
}

/// Runs any host in the window that the flags describe, until it is closed.
pub fn run(host: impl Host, flags: &PictureFlags, gpu: &Gpu) -> CommandResult<WindowOutcome> {
    let [width, height] = flags.size;
    let mut window =
        Window::new("Throng").size(width, height).settings(window_settings(flags, gpu));
    if let Some(adapter) = &flags.gpu.adapter {
        window = window.adapter(adapter);
    }
    match window.run(host) {
        Ok(()) => Ok(WindowOutcome::Closed),
        Err(WindowError::NoDisplay { .. }) => {
            output::message("There is no display, so this writes a picture instead.");
            Ok(WindowOutcome::NoDisplay)
        }
        Err(error) => Err(error.into()),
    }
}

/// Saves what was last drawn where the flags say, or else under `fallback`, and says where that is.
pub fn save_still(
    renderer: &OffscreenRenderer,
    flags: &PictureFlags,
    fallback: &str,
) -> CommandResult {
    let path = flags.still_path(fallback);
    renderer.save(path)?;
    if flags.screenshot.is_none() {
        output::message(format_args!("wrote {}", std::path::absolute(path)?.display()));
    }
    Ok(())
}

impl Host for Viewer<'_> {
    fn frame(&mut self, frame: &mut Frame<'_>) {
        let input = frame.input();
        self.panel_hidden ^= input.was_pressed(KeyCode::F1);
        input.dropped_files().iter().for_each(|path| self.load(path));
        if !frame.takes_dropped_files() {
            self.typed_path.get_or_insert_default();
        }
        match self.content.scene().terrain() {
            Some(terrain) => self.orbit.steer_above(terrain, input, frame.size(), frame.elapsed()),
            None => self.orbit.steer(input, frame.size(), frame.elapsed()),
        }
        if self.result.is_ok() {
            self.result = self.content.advance(frame, &mut self.orbit);
        }
        if input.was_pressed(KeyCode::Escape) || self.result.is_err() {
            frame.quit();
        }
        #[cfg(feature = "sound-device")]
        self.speakers.iter_mut().for_each(|speakers| speakers.update(self.content.scene()));

        self.content.adjust_settings(&mut self.settings);
        *frame.settings_mut() = self.settings;
        self.stats = *frame.stats();
        let elapsed = frame.elapsed().as_secs_f32();
        self.frame_time += (elapsed - self.frame_time) * (4.0 * elapsed).min(1.0);
        let title = format!("Throng: {}", self.content.title());
        if title != self.title {
            frame.set_title(&title);
            self.title = title;
        }
    }

    fn scene(&self) -> &Scene {
        self.content.scene()
    }

    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        (!self.panel_hidden).then_some(self)
    }

    fn window_closed(&mut self) {
        let finished = self.content.finish();
        if self.result.is_ok() {
            self.result = finished;
        }
    }
}

impl Viewer<'_> {
    fn load(&mut self, path: &Path) {
        self.error_message = self.content.load(path).err().map(|error| error.to_string());
    }

    fn panel(&mut self, ui: &mut egui::Ui) {
        if let Err(error) = self.content.panel(ui) {
            self.error_message = Some(error.to_string());
        }
        ui.separator();
        panel::render_stats(ui, self.frame_time, &self.stats, &self.adapter);
        panel::settings(ui, &mut self.settings, &mut self.orbit);
        if let Some(typed) = &mut self.typed_path {
            ui.weak("Type a model's path and press Enter to load it.");
            if ui.text_edit_singleline(typed).lost_focus()
                && ui.input(|input| input.key_pressed(egui::Key::Enter))
            {
                let path = PathBuf::from(typed.trim());
                self.load(&path);
            }
        } else {
            ui.weak("Drop a glTF, VRM or FBX file here to load it.");
        }
        if let Some(error_message) = &self.error_message {
            ui.colored_label(ui.visuals().error_fg_color, error_message);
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
                    let max_height = context.content_rect().height() - 80.0;
                    egui::ScrollArea::vertical()
                        .max_height(max_height)
                        .min_scrolled_height(max_height)
                        .show(ui, |ui| self.panel(ui));
                });
        });
        self.egui = Some(egui);
    }

    fn device_replaced(&mut self) {
        self.egui = None;
    }
}
