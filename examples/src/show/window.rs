//! Runs the window of `throng show`: a timeline over the picture, and a panel for the selected agent.

use throng::winit::event::WindowEvent;
use throng::winit::keyboard::PhysicalKey;
use throng::{Canvas, Frame, Gpu, Host, KeyCode, MouseButton, Orbit, Overlay, Scene};
use throng_trajectories::Player;

use super::flags::{Flags, camera_flags};
use crate::error::CommandResult;
use crate::output;
use crate::viewer::egui_layer::EguiLayer;
use crate::viewer::{self, WindowOutcome, panel};

/// The bracket keys skip this many seconds.
const SKIP_SECONDS: f64 = 5.0;
/// A step is one of the file's frames, or else this many seconds.
const STEP_SECONDS: f64 = 0.1;
const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=1000.0;

struct ShowWindow<'a> {
    player: &'a mut Player,
    /// The next frame shows this time. The first frame starts the run, so that a window which fails
    /// to open leaves the player as it was.
    seek_to: Option<f64>,
    paused: bool,
    speed: f64,
    selected: Option<usize>,
    /// The inspector keeps to the side that does not cover the agent who was clicked.
    inspector_at_right: bool,
    first_orbit: Orbit,
    egui: Option<EguiLayer>,
    panel_hidden: bool,
    title: String,
    result: CommandResult,
}

pub fn open(player: &mut Player, flags: &Flags, gpu: &Gpu) -> CommandResult<WindowOutcome> {
    let mut host = ShowWindow {
        seek_to: Some(flags.at.unwrap_or(player.span().0)),
        paused: flags.at.is_some(),
        speed: flags.film.speed,
        selected: player.followed(),
        inspector_at_right: false,
        first_orbit: player.orbit(),
        player,
        egui: None,
        panel_hidden: false,
        title: String::new(),
        result: Ok(()),
    };
    let outcome = viewer::run(&mut host, &flags.picture, gpu)?;
    host.result.map(|()| outcome)
}

impl ShowWindow<'_> {
    fn take_input(&mut self, frame: &Frame<'_>) {
        let input = frame.input();
        let pressed = |key: KeyCode| input.was_pressed(key);
        self.panel_hidden ^= pressed(KeyCode::F1);
        if pressed(KeyCode::Space) {
            self.toggle_pause();
        }
        if let Some(pixel) = input.click(MouseButton::Left) {
            self.selected = self.player.pick(pixel);
            self.player.highlight(self.selected);
            self.inspector_at_right = pixel.x < 0.4 * frame.size()[0] as f32;
        }
        if pressed(KeyCode::KeyF) {
            self.toggle_following();
        }
        let mut orbit = self.player.orbit();
        orbit.steer(input, frame.size(), frame.elapsed());
        if pressed(KeyCode::KeyR) {
            self.player.follow(None);
            orbit = self.first_orbit;
        }
        self.player.set_orbit(orbit);
        if pressed(KeyCode::KeyC) {
            self.print_camera();
        }
    }

    /// Takes a key of which every press counts, as do its repeats while it is held.
    fn take_repeating_key(&mut self, key: KeyCode) {
        let faster = |factor: f64| (self.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
        match key {
            KeyCode::Comma => self.step(-1.0),
            KeyCode::Period => self.step(1.0),
            KeyCode::BracketLeft => self.seek_to = Some(self.next_time() - SKIP_SECONDS),
            KeyCode::BracketRight => self.seek_to = Some(self.next_time() + SKIP_SECONDS),
            KeyCode::Minus => self.speed = faster(0.5),
            KeyCode::Equal => self.speed = faster(2.0),
            _ => {}
        }
    }

    /// Returns the time of a seek that is yet to be shown, or else the time that is shown.
    fn next_time(&self) -> f64 {
        let (first, last) = self.player.trajectories().span();
        self.seek_to.unwrap_or(self.player.time()).clamp(first, last)
    }

    fn advance(&mut self, frame: &Frame<'_>) -> CommandResult {
        self.player.resize(frame.size()[0], frame.size()[1])?;
        let ((first, last), now) = (self.player.trajectories().span(), self.player.time());
        match self.seek_to.take().map(|time| time.clamp(first, last)) {
            // A short step forward keeps each stride going.
            Some(time) if time > now && time - now <= self.step_seconds() * 1.01 => {
                self.player.play_to(time)?;
            }
            Some(time) => self.player.seek(time)?,
            None if self.paused => {}
            None => {
                self.player
                    .play_to((now + self.speed * frame.elapsed().as_secs_f64()).min(last))?;
                self.paused = self.player.time() >= last;
            }
        }
        Ok(())
    }

    fn toggle_pause(&mut self) {
        self.paused = !self.paused;
        let (first, last) = self.player.trajectories().span();
        if !self.paused && self.player.time() >= last {
            self.seek_to = Some(first);
        }
    }

    fn toggle_following(&mut self) {
        self.player.follow(self.selected.filter(|_| self.player.followed() != self.selected));
    }

    fn step_seconds(&self) -> f64 {
        self.player.trajectories().rate().map_or(STEP_SECONDS, f64::recip)
    }

    /// Pauses, and moves by whole frames of the file.
    fn step(&mut self, steps: f64) {
        let (first, step) = (self.player.trajectories().span().0, self.step_seconds());
        self.paused = true;
        self.seek_to = Some(first + (((self.next_time() - first) / step).round() + steps) * step);
    }

    /// Prints the flags that make a still or a film of this view, and returns them.
    fn print_camera(&self) -> String {
        let followed = self.player.followed().map(|agent| self.player.id_to_follow(agent));
        let camera = camera_flags(self.player.viewpoint(), followed.as_deref());
        let flags = output::escape_controls(&format!("--at {:.3} {camera}", self.player.time()));
        // The window stays open even if nobody reads its output.
        output::line(&flags).ok();
        flags
    }

    fn timeline(&mut self, ui: &mut egui::Ui) {
        let pause = egui::Button::new(if self.paused { "Play" } else { "Pause" });
        if ui.add_sized([48.0, 18.0], pause).on_hover_text("Space").clicked() {
            self.toggle_pause();
        }
        for (label, key, steps) in [("<", "Step back (,)", -1.0), (">", "Step (.)", 1.0)] {
            if ui.button(label).on_hover_text(key).clicked() {
                self.step(steps);
            }
        }
        let speed = egui::DragValue::new(&mut self.speed).range(SPEEDS).speed(0.02);
        ui.add(speed.clamp_existing_to_range(false).suffix("x")).on_hover_text("Speed (- and =)");
        if ui.button("Camera").on_hover_text("Print and copy the camera's flags (C)").clicked() {
            ui.ctx().copy_text(self.print_camera());
        }
        let ((first, last), mut time) = (self.player.trajectories().span(), self.player.time());
        ui.spacing_mut().slider_width = (ui.available_width() - 90.0).max(40.0);
        let slider =
            egui::Slider::new(&mut time, first..=last).clamping(egui::SliderClamping::Edits);
        let slider = slider.custom_formatter(|seconds, _| format!("{seconds:.2}")).suffix(" s");
        if ui.add(slider.smart_aim(false).trailing_fill(true)).changed() {
            self.seek_to = Some(time);
        }
    }

    fn inspector(&mut self, ui: &mut egui::Ui, agent: usize) {
        let rows = self.player.describe(agent);
        panel::table(ui, "agent", rows.iter().map(|(name, text)| (&**name, text.clone())));
        if ui.selectable_label(self.player.followed() == Some(agent), "Follow (F)").clicked() {
            self.toggle_following();
        }
    }

    fn title(&self) -> String {
        let paused = if self.paused { ", paused" } else { "" };
        let verb = if self.player.followed() == self.selected { "following" } else { "selected" };
        let id = |agent: usize| self.player.trajectories().agents()[agent].id().to_string();
        let selected = self.selected.map(|agent| format!(", {verb} {}", id(agent)));
        let time = self.player.time();
        let time = if self.paused { format!("{time:.2}") } else { format!("{time:.0}") };
        output::escape_controls(&format!(
            "Throng: {time} s{paused}{}",
            selected.unwrap_or_default()
        ))
    }
}

impl Host for ShowWindow<'_> {
    fn frame(&mut self, frame: &mut Frame<'_>) {
        self.take_input(frame);
        if self.result.is_ok() {
            self.result = self.advance(frame);
        }
        if frame.input().was_pressed(KeyCode::Escape) || self.result.is_err() {
            frame.quit();
        }
        let title = self.title();
        if title != self.title {
            frame.set_title(&title);
            self.title = title;
        }
    }

    fn scene(&self) -> &Scene {
        self.player.scene()
    }

    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        Some(self)
    }
}

impl Overlay for ShowWindow<'_> {
    fn event(&mut self, window: &throng::winit::window::Window, event: &WindowEvent) -> bool {
        let egui = self.egui.as_mut().filter(|_| !self.panel_hidden);
        let is_consumed = egui.is_some_and(|egui| egui.event(window, event));
        if let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event
            && let PhysicalKey::Code(key) = event.physical_key
            && event.state.is_pressed()
            && !is_consumed
        {
            self.take_repeating_key(key);
        }
        is_consumed
    }

    fn draw(&mut self, canvas: &Canvas<'_>) {
        if self.panel_hidden {
            return;
        }
        let mut egui = self.egui.take().unwrap_or_else(|| EguiLayer::new(canvas));
        egui.draw(canvas, |context| {
            context.set_theme(egui::Theme::Light);
            egui::Area::new(egui::Id::unique("timeline")).fixed_pos([0.0, 0.0]).show(
                context,
                |ui| {
                    egui::Frame::side_top_panel(ui.style()).inner_margin(6).show(ui, |ui| {
                        ui.set_width(context.content_rect().width() - 12.0);
                        ui.horizontal(|ui| self.timeline(ui));
                    });
                },
            );
            if let Some(agent) = self.selected {
                let (corner, x) = match self.inspector_at_right {
                    true => (egui::Align2::RIGHT_TOP, -8.0),
                    false => (egui::Align2::LEFT_TOP, 8.0),
                };
                let panel = egui::Window::new("Agent").anchor(corner, [x, 40.0]).resizable(false);
                panel.default_width(220.0).show(context, |ui| self.inspector(ui, agent));
            }
        });
        self.egui = Some(egui);
    }

    fn device_replaced(&mut self) {
        self.egui = None;
    }
}
