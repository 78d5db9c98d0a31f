//! What the user did since the last frame.

use std::path::PathBuf;

use glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// The cursor may move this many pixels between the press and the release of a click.
const DRAG_THRESHOLD: f32 = 4.0;
/// This many pixels of a touchpad's scrolling count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

/// The keyboard, the mouse and dropped files, for one frame. Positions are the picture's own
/// pixels from its top left, as [`Scene::pick`](crate::Scene::pick) takes them.
#[derive(Clone, Debug, Default)]
pub struct Input {
    held: Vec<KeyCode>,
    pressed: Vec<KeyCode>,
    /// It is kept when the cursor leaves, since a drag goes on outside the window.
    position: Vec2,
    is_inside: bool,
    presses: Vec<Press>,
    clicks: Vec<(MouseButton, Vec2)>,
    moves: Vec<(MouseButton, Vec2)>,
    rectangles: Vec<(MouseButton, [Vec2; 2])>,
    scroll: f32,
    dropped: Vec<PathBuf>,
}

/// A mouse button that is down.
#[derive(Clone, Copy, Debug)]
struct Press {
    button: MouseButton,
    start: Vec2,
    is_drag: bool,
}

impl Input {
    /// Whether a key is down. Keys are named by their place on a US keyboard.
    pub fn is_held(&self, key: KeyCode) -> bool {
        self.held.contains(&key)
    }

    /// Whether a key went down since the last frame. A held key's repeats do not count.
    pub fn was_pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&key)
    }

    /// Whether either Shift key is down.
    pub fn is_shift_held(&self) -> bool {
        self.is_held(KeyCode::ShiftLeft) || self.is_held(KeyCode::ShiftRight)
    }

    /// Whether a mouse button is down.
    pub fn is_button_held(&self, button: MouseButton) -> bool {
        self.presses.iter().any(|press| press.button == button)
    }

    /// Where the cursor is, while it is over the window.
    pub fn cursor(&self) -> Option<Vec2> {
        self.is_inside.then_some(self.position)
    }

    /// Where a button was released with no drag since the last frame.
    pub fn click(&self, button: MouseButton) -> Option<Vec2> {
        last_of(&self.clicks, button)
    }

    /// How far the cursor was dragged with a button since the last frame.
    pub fn drag(&self, button: MouseButton) -> Vec2 {
        self.moves.iter().filter(|(moved, _)| *moved == button).map(|(_, way)| *way).sum()
    }

    /// Where a drag that is still going on began, and where it is now.
    pub fn dragging(&self, button: MouseButton) -> Option<[Vec2; 2]> {
        let press = self.presses.iter().find(|press| press.button == button && press.is_drag)?;
        Some([press.start, self.position])
    }

    /// The two ends of a drag that was released since the last frame.
    pub fn dragged(&self, button: MouseButton) -> Option<[Vec2; 2]> {
        last_of(&self.rectangles, button)
    }

    /// Notches that the wheel turned away from the user since the last frame.
    pub fn scroll(&self) -> f32 {
        self.scroll
    }

    /// The files that were dropped on the window since the last frame. On Wayland there are none;
    /// see [`Frame::takes_dropped_files`](crate::Frame::takes_dropped_files).
    pub fn dropped_files(&self) -> &[PathBuf] {
        &self.dropped
    }

    /// Takes in an event. Only a program with its own event loop calls this.
    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let PhysicalKey::Code(key) = event.physical_key else { return };
                self.held.retain(|&held| held != key);
                if event.state.is_pressed() {
                    self.held.push(key);
                    self.pressed.extend((!event.repeat && !is_synthetic).then_some(key));
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.move_to(Vec2::new(position.x as f32, position.y as f32));
            }
            WindowEvent::CursorLeft { .. } => self.is_inside = false,
            WindowEvent::MouseInput { state, button, .. } => {
                self.set_button(*button, state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } => {
                self.scroll += match delta {
                    MouseScrollDelta::LineDelta(_, notches) => *notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                };
            }
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            // The releases will go to another window.
            WindowEvent::Focused(false) => {
                self.held.clear();
                self.presses.clear();
            }
            _ => {}
        }
    }

    /// Takes in an event that an overlay has used: it starts nothing, but can end what is held.
    pub(super) fn handle_consumed(&mut self, event: &WindowEvent) {
        let starts = match event {
            WindowEvent::KeyboardInput { event, .. } => event.state.is_pressed(),
            WindowEvent::MouseInput { state, .. } => state.is_pressed(),
            WindowEvent::MouseWheel { .. } | WindowEvent::DroppedFile(_) => true,
            _ => false,
        };
        if !starts {
            self.handle(event);
        }
    }

    /// Forgets what lasts one frame. Only a program with its own event loop calls this.
    pub fn end_frame(&mut self) {
        self.pressed.clear();
        self.clicks.clear();
        self.moves.clear();
        self.rectangles.clear();
        self.dropped.clear();
        self.scroll = 0.0;
    }

    fn move_to(&mut self, position: Vec2) {
        for press in &mut self.presses {
            let from = if press.is_drag { self.position } else { press.start };
            press.is_drag |= position.distance(press.start) > DRAG_THRESHOLD;
            if press.is_drag {
                self.moves.push((press.button, position - from));
            }
        }
        (self.position, self.is_inside) = (position, true);
    }

    fn set_button(&mut self, button: MouseButton, is_down: bool) {
        let earlier = self.presses.iter().position(|press| press.button == button);
        match earlier.map(|index| self.presses.swap_remove(index)) {
            _ if is_down => {
                self.presses.push(Press { button, start: self.position, is_drag: false })
            }
            Some(press) if press.is_drag => {
                self.rectangles.push((button, [press.start, self.position]))
            }
            Some(press) => self.clicks.push((button, press.start)),
            None => {}
        }
    }
}

fn last_of<T: Copy>(list: &[(MouseButton, T)], wanted: MouseButton) -> Option<T> {
    list.iter().rfind(|(button, _)| *button == wanted).map(|&(_, value)| value)
}
