//! Drives an orbit from the mouse and the arrow keys.

use std::time::Duration;

use glam::Vec2;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use super::input::Input;
use crate::orbit::Orbit;

/// A drag over the picture's height turns by this many radians.
const TURN: f32 = 3.0;
/// One notch of the wheel multiplies the distance by this.
const ZOOM: f32 = 0.87;
/// In a second, the arrow keys slide by this share of the distance to the target.
const SLIDE: f32 = 0.9;

impl Orbit {
    /// Applies one frame's input: a left drag turns, a right or middle drag pans, the wheel zooms,
    /// and the arrow keys slide. A left drag with Shift is left free, such as for selecting.
    pub fn steer(&mut self, input: &Input, size: [u32; 2], elapsed: Duration) {
        let turn = input.drag(MouseButton::Left) * TURN / size[1].max(1) as f32;
        if turn != Vec2::ZERO && !input.is_shift_held() {
            self.turn(-turn.x, turn.y);
        }
        self.pan(input.drag(MouseButton::Right) + input.drag(MouseButton::Middle), size);
        if input.scroll() != 0.0 {
            self.zoom(ZOOM.powf(input.scroll()));
        }
        let axis = |less, more| f32::from(input.is_held(more)) - f32::from(input.is_held(less));
        let way = Vec2::new(
            axis(KeyCode::ArrowLeft, KeyCode::ArrowRight),
            axis(KeyCode::ArrowDown, KeyCode::ArrowUp),
        );
        // A stall must not throw the camera far.
        self.slide(
            way.normalize_or_zero() * SLIDE * self.distance * elapsed.as_secs_f32().min(0.25),
        );
    }
}
